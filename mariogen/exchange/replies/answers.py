"""What a phrase gives as the answer to one question, for each kind of question."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from functools import cached_property, lru_cache
from itertools import groupby, pairwise, product
from typing import Any

from .english import (
    ACTIONS,
    ANSWERS,
    BLOCKS,
    ENEMIES,
    FORMS,
    HINTS,
    ITEMS,
    MEASURES,
    NAMES,
    NO_COUNTS,
    PLACES,
)
from .phrases import BREAKS, Phrase
from .terms import LETTERS, Phrasebook, Term, words_of
from .text import Sentence, split

Item = Mapping[str, Any]

LONGEST_TEXT = 2000  # characters of a question, an option or a name
OTHER = "?"  # stands for an answer that is no value, as in "a goomba or something else"
# A cause is a deed, and what tells it from others of its sort.
DEEDS = {"jump": [PLACES], "shoot": [PLACES], "hit": [BLOCKS, PLACES], "kill": [ENEMIES, PLACES]}
DEEDS |= {deed: [ENEMIES] for deed in ("kick", "throw", "hold", "appear")}
_CAUSES = ENEMIES | BLOCKS | PLACES | {*DEEDS, "stomp", "shell", "fireball"}
PARTS = ANSWERS | {"change": FORMS, "cause": _CAUSES, "origin": _CAUSES}
FACTS = NAMES | {"before", "after", "appear", "die", "hurt"}


class Question:
    """An item, as the reader needs it."""

    def __init__(self, item: Item, book: Phrasebook, open_ended: bool) -> None:
        self.item, self.ask, self.values = item, item["ask"], list(item["option_values"])
        self.text = item["question"][:LONGEST_TEXT] if self.ask != "order" else ""  # a story gives no clue
        self.letters = None if open_ended else dict(zip(LETTERS, self.values, strict=False))
        self.parts = PARTS.get(self.ask, frozenset()).union(self.values)
        options = [_option(book, self.ask, *pair) for pair in zip(item["options"], self.values, strict=True)]
        self.option_words = {token for tokens, _ in options for token in tokens}
        unknown = tuple(name for _, name in options if name)
        self.book = _extended(book, unknown) if unknown else book

    @cached_property
    def sentences(self) -> list[list[str]]:
        return [self._tokens(terms) for terms in _terms(self.book, self.text)]

    @cached_property
    def tokens(self) -> Counter[str]:
        return Counter(token for sentence in self.sentences for token in sentence)

    @cached_property
    def topic(self) -> set[str]:
        """The action that is asked about, rather than one that only says when."""
        verbs = {*ACTIONS, "appear"}.intersection(self.tokens if self.ask in (*ANSWERS, "count") else ())
        if len(verbs) > 1:
            main = re.sub(r"(?i)\b(?:after|before)\b[^,.?]*", "", self.text)
            verbs &= {token for token, _ in self.book.terms(main)}
        verbs |= {"kill", "stomp"} if verbs & {"kill", "stomp"} else set()
        return set() if self.ask == "action" else verbs

    def read(self, text: str) -> Phrase:
        if self.ask in ("count", "order"):
            text = MEASURES.sub(" sometime ", text)
            text = NO_COUNTS.sub(" some ", text) if self.ask == "count" else text
        terms = self.book.terms(text)
        shape = "".join([self._role(token, role) if role in "NwL>" else role for token, role in terms])
        return Phrase(self._tokens(terms), shape)

    def _tokens(self, terms: list[Term]) -> list[str]:
        tokens = [token for token, _ in terms]
        return ["kill" if token == "stomp" else token for token in tokens] if self.ask == "action" else tokens

    def _role(self, token: str, role: str) -> str:
        if role == "L":
            return "f" if self.letters is None else role
        if role == ">":
            return "f" if token == "→" and self.ask in ("change", "order") else role
        if token == "no":
            return "0"  # until its neighbours settle it
        if token in self.parts or (token.isdecimal() and self.ask in ("count", "order")):
            return "N"
        return (
            "f"
            if token in self.option_words
            else "q"
            if token in self.tokens
            else "k"
            if role == "N"
            else "w"
        )

    def is_echoed_by(self, phrase: Phrase) -> bool:
        tokens = phrase.tokens[1:] if phrase.shape.startswith("=") else phrase.tokens
        return len(tokens) > 2 and tokens in self.sentences

    def is_about(self, phrase: Phrase) -> bool:
        return phrase.has("[qk]") and not self.topic.isdisjoint(phrase.tokens)

    def on_topic(self, phrase: Phrase) -> Phrase:
        """Of "he passed a plant and killed a goomba", the part with the action that is asked about."""
        parts = phrase.find(r"(?:[^,&b]|[,&b]+(?=[fv]*N+(?:[f)]*(?:[,&o]|$)|[kqw]$)))+")
        return Phrase.joined(part for part in parts if not self.topic.isdisjoint(part.tokens))

    def answers(self, phrase: Phrase) -> set[str]:
        """Every answer that its letters and names give."""
        letters = phrase.of_role("L") if "L" in phrase.shape else ()
        found = {(self.letters or {}).get(letter, OTHER) for letter in letters}
        if "N" not in phrase.shape:
            return found
        if self.ask == "count":
            return found | _counts(phrase)
        if self.ask == "order":
            return _orders(phrase, self.item["value"].split())
        if self.ask in ANSWERS:
            names = set(phrase.of_role("N"))
            return found | (names if len(names) == 1 else self._among(self._kind(phrase), phrase))
        whole = set(phrase.of_role("N")).intersection(self.values)
        return found | whole | (_changes(phrase) if self.ask == "change" else self._causes(phrase))

    def hinted(self, phrase: Phrase, text: str) -> set[str]:
        """An answer that isn't named, as "he never jumped" gives a count of 0."""
        if phrase.has("[dri?]"):
            return set()
        if self.ask not in ("count", "exists"):
            hints = {} if phrase.has("n") else HINTS.get(self.ask, {})
            return {value for value, words in hints.items() if {*words.split()} & {*phrase.of_role("wkf")}}
        is_short = phrase.has("^=?f?vnf*$")
        if is_short or phrase.has(rf"n[fv]*q[qfv]*(?:[{BREAKS}]|$)|q[qf]*v*n[fv]*$"):
            return {"0" if self.ask == "count" else "no"}
        return {"yes"} if self.ask == "exists" and self._is_affirmed_by(phrase, text) else set()

    def _is_affirmed_by(self, phrase: Phrase, text: str) -> bool:
        """Whether it asserts what the question asks, in words that aren't copied from it."""
        if not re.fullmatch("[>=,]*f[fvqt,]*", phrase.shape):
            return False
        told, asked = ([t for t in tokens if t in FACTS] for tokens in (phrase.tokens, self.sentences[-1]))
        is_copy = text.strip(" .").casefold() in self.text.casefold()
        return phrase.shape == "fv" or (told == asked != [] and not is_copy)

    def _kind(self, phrase: Phrase) -> Collection[str]:
        """An enemy that is asked for may be told with what killed it, so its own kind comes first."""
        if self.ask != "target" or phrase.has("N[,&o]*N"):
            return self.parts
        kind = set(self.values).union(*(each for each in (ENEMIES, ITEMS, BLOCKS) if each & {*self.values}))
        return kind if kind.intersection(phrase.of_role("N")) else self.parts

    def _among(self, kind: Collection[str], phrase: Phrase) -> set[str]:
        """Names from the question count only in a list, or where there is no other."""
        places = [i for i, role in enumerate(phrase.shape) if role == "N" and phrase.tokens[i] in kind]
        named = {phrase.tokens[i] for i in places}
        if len(named) < 2:
            return named
        lists = [(i, j) for i, j in pairwise(places) if not phrase.shape[i + 1 : j].strip(",&om()f")]
        return (named.difference(self.tokens) | {phrase.tokens[i] for pair in lists for i in pair}) or named

    def _causes(self, phrase: Phrase) -> set[str]:
        told = set(phrase.of_role("N"))
        deeds = self._among(DEEDS.keys() - {"hit", "kill"}, phrase)
        deeds = deeds - {"appear"} or deeds
        if self.ask == "origin":
            deeds = {"kill"}
        elif deeds <= {"jump", "appear"} and "hit" in told and told & BLOCKS:
            deeds = {"hit"}
        elif not deeds and told & {"stomp", "kill", "fireball"}:
            took_off = any(a == "from" and b in PLACES for a, b in pairwise(phrase.tokens))
            deeds = {"shoot" if "fireball" in told else "jump" if took_off else "kill"}
        elif not deeds and "shell" not in told and told.difference(self.tokens) & ENEMIES:
            deeds = {"appear"}  # "he ran into a goomba"
        details = {deed: [self._among(kind, phrase) for kind in DEEDS[deed]] for deed in deeds}
        return {"_".join(cause) for deed in deeds for cause in product([deed], *details[deed])}

    def gathered(self, last_first: Iterable[Sentence]) -> list[Sentence]:
        """An order that is given one picture a sentence, as one sentence."""
        found: list[Sentence] = []
        read = [(sentence, self.read(sentence.text)) for sentence in last_first][::-1]
        for has_one, group in groupby(read, lambda pair: pair[1].shape.count("N") == 1):
            run, phrases = zip(*group, strict=True)
            whole = Phrase.joined(phrases)
            numbers = whole.of_role("N")
            describes = whole.has("w") and numbers == list(map(str, range(len(numbers))))  # as they are shown
            is_order = has_one and len(run) >= len(self.item["value"].split()) and not describes
            found += [Sentence(" ".join(numbers), run[0].line)] if is_order else run
        return found[::-1]


def _counts(phrase: Phrase) -> set[str]:
    total, *parts = numbers = phrase.of_role("N")
    may_add_up = len(parts) > 1 and all(len(number) < 4 and number.isdecimal() for number in numbers)
    if may_add_up and int(total) == sum(map(int, parts)) and phrase.has("N[^N]*N.*[wkq]"):
        return {total}  # "4 enemies, 2 goombas and 2 plants"
    return {*numbers, OTHER} if phrase.has("N[wkq]+[&,]N[wkq]") else set(numbers)  # "1 plant and 1 goomba"


def _orders(phrase: Phrase, pictures: list[str]) -> set[str]:
    numbers = phrase.of_role("N")
    if len(numbers) == 1 and len(numbers[0]) == len(pictures) > 3:  # fewer digits may be one number
        numbers = list(numbers[0])
    if sorted(numbers) == sorted(pictures):
        return {" ".join(numbers)}
    return {OTHER} if len(numbers) >= len(pictures) or phrase.is_bare else set()


def _changes(phrase: Phrase) -> set[str]:
    told = list(pairwise(["", *phrase.tokens]))
    told = [pair for pair, role in zip(told, phrase.shape, strict=True) if role == "N" and pair[1] in FORMS]
    told.sort(key=lambda pair: pair[0] != "from")
    forms = [form for form, _ in groupby(form for _, form in told)]
    return {f"{old}_to_{new}" for old, new in pairwise(forms)}


@lru_cache(maxsize=4096)  # the same questions and options come again and again
def _terms(book: Phrasebook, question: str) -> list[list[Term]]:
    return [book.terms(text.rstrip("?")) for text in split(question)]


@lru_cache(maxsize=4096)
def _option(book: Phrasebook, ask: str, text: str, value: str) -> tuple[list[str], tuple[str, str] | None]:
    """An option's words, and the name that it is, if no known lexicon has it."""
    question = Question(
        {"ask": ask, "question": "", "value": "", "options": [], "option_values": []}, book, True
    )
    phrase = question.read(text)
    return (
        (phrase.tokens, None) if value == text or question.answers(phrase) == {value} else ([], (text, value))
    )


@lru_cache(maxsize=64)
def _extended(book: Phrasebook, names: tuple[tuple[str, str], ...]) -> Phrasebook:
    return Phrasebook({**book.phrases, **{words_of(text): (value, "N") for text, value in names}})
