"""The values that a phrase gives. An ask whose value is more than one name has a function in `READERS`."""

from collections.abc import Set
from functools import lru_cache
from itertools import groupby, pairwise, product

from .english import BLOCKS, DEEDS, ENEMIES, FORMS, ITEMS, KINDS
from .phrases import Phrase
from .question import Item, Question
from .terms import Phrasebook, words_of

OTHER = "?"  # stands for an answer that is no value, as in "a goomba or something else"

LISTED = "name ([comma and or maybe open close filler]* name)+"  # "a spiky and then a goomba"
ADJACENT = "name [comma and or]* name"  # "a goomba and a coin"
TALLY = "name content+ [and comma] name content"  # "1 plant and 1 goomba"
DID_NOT = "^ mark? filler? verb denial filler* $"  # "He didn't."
NONE_OF_IT = "denial [filler verb]* asked [asked filler verb]* (break | $)"  # "He ate no coins."
DID_NOTHING = "asked [filler verb]* denial [filler verb]* $"  # "He killed nothing."


def answers(phrase: Phrase, question: Question) -> set[str]:
    letters = phrase.tokens_of("letter") if phrase.has("letter") else ()
    found = {question.letters.get(letter, OTHER) for letter in letters}
    if not phrase.has("name"):
        return found
    reader = READERS.get(question.ask)
    return found | (reader(phrase, question) if reader else _among(question.names, phrase, question))


def implied(phrase: Phrase, question: Question) -> set[str]:
    """The 0 or "no" of a sentence that only denies what is asked about."""
    nothing = {"count": "0", "exists": "no"}.get(question.ask)
    if not nothing or phrase.has("[denied refusal if query]"):
        return set()
    return {nothing} if phrase.has(f"{DID_NOT} | {NONE_OF_IT} | {DID_NOTHING}") else set()


def is_word_list(phrase: Phrase) -> bool:
    """Answers to several kinds of question, given in the hope that one is asked for."""
    kinds = {KINDS[token] for token in phrase.tokens if token in KINDS}
    return len(kinds) > 2 and not phrase.has("[filler verb when denial open]")


def _targets(phrase: Phrase, question: Question) -> set[str]:
    """An enemy may be told with what killed it, so the options' own kind comes first."""
    names, values = set(phrase.tokens_of("name")), set(question.values)
    if len(names) == 1:
        return names
    kind = values.union(*(each for each in (ENEMIES, ITEMS, BLOCKS) if each & values))
    has_own_kind = kind & names and not phrase.has(ADJACENT)
    return _among(kind if has_own_kind else question.names, phrase, question)


def _counts(phrase: Phrase, question: Question) -> set[str]:
    return {OTHER} if phrase.has(TALLY) else set(phrase.tokens_of("name"))


def _orders(phrase: Phrase, question: Question) -> set[str]:
    numbers, pictures = phrase.tokens_of("name"), question.item["value"].split()
    # In a storyboard, which has no options, three digits may be one number.
    if len(numbers) == 1 and len(numbers[0]) == len(pictures) > 3 - bool(question.values):
        numbers = list(numbers[0])
    if sorted(numbers) == sorted(pictures):
        return {" ".join(numbers)}
    return {OTHER} if len(numbers) >= len(pictures) else set()


def _changes(phrase: Phrase, question: Question) -> set[str]:
    """Forms are taken in their order, except that one after "from" comes first."""
    told = phrase.tokens_of("name")
    starts = {token for before, token in pairwise(phrase.tokens) if before == "from"}
    forms = sorted((name for name in told if name in FORMS), key=lambda form: form not in starts)
    changes = {f"{old}_to_{new}" for old, new in pairwise(form for form, _ in groupby(forms))}
    return changes | (set(told) - FORMS)  # with any option that is named whole


def _causes(phrase: Phrase, question: Question) -> set[str]:
    """A deed with its details, as "jump_hill". A kill or an appearance is one only if no other is told."""
    told = set(phrase.tokens_of("name"))
    deeds = _among(DEEDS.keys() - {"hit", "kill"}, phrase, question)
    deeds = deeds - {"appear"} or deeds
    if question.ask == "origin":
        deeds = {"kill"}
    elif deeds <= {"jump", "appear"} and "hit" in told and told & BLOCKS:
        deeds = {"hit"}  # "he jumped from a hill and hit a brick"
    elif not deeds and told & {"stomp", "kill", "fireball"}:
        deeds = {"shoot" if "fireball" in told else "jump" if "from" in phrase.tokens else "kill"}
    causes = (product([deed], *(_among(kind, phrase, question) for kind in DEEDS[deed])) for deed in deeds)
    return told.intersection(question.values) | {"_".join(parts) for each in causes for parts in each}


def _among(kind: Set[str], phrase: Phrase, question: Question) -> set[str]:
    """The names of this kind. One from the question counts only in a list, or where there is no other."""
    named = {name for name in phrase.tokens_of("name") if name in kind}
    if len(named) < 2:
        return named
    lists = (named.intersection(each.tokens) for each in phrase.find(LISTED))
    return (named - question.tokens).union(*(each for each in lists if len(each) > 1)) or named


READERS = {"target": _targets, "count": _counts, "order": _orders, "change": _changes}
READERS |= {"cause": _causes, "origin": _causes}


def with_options(book: Phrasebook, item: Item) -> Phrasebook:
    """An option in words that no lexicon has becomes a name for its value."""
    options = zip(item["options"], item["option_values"], strict=True)
    unknown = [(text, value) for text, value in options if not _is_known(book, item["ask"], text, value)]
    return _extended(book, tuple(unknown)) if unknown else book


@lru_cache(maxsize=4096)
def _is_known(book: Phrasebook, ask: str, text: str, value: str) -> bool:
    item = {"ask": ask, "question": "", "value": value, "options": [], "option_values": []}
    question = Question(item, book, open_ended=True)
    return text == value or answers(question.read(text), question) == {value}


@lru_cache(maxsize=64)
def _extended(book: Phrasebook, options: tuple[tuple[str, str], ...]) -> Phrasebook:
    return Phrasebook({**book.phrases, **{words_of(text): (value, "name") for text, value in options}})
