"""Reading the answer out of a model's reply, strictly and with no judge model.

This file needs only the standard library, so that an exported task can carry a copy. An item is a mapping
with `ask`, `question`, `value`, `options` and `option_values`, and a lexicon gives each token's name.
"""

import re
import unicodedata
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import pairwise, product
from typing import Any, NamedTuple

Item = Mapping[str, Any]
Lexicons = Sequence[Mapping[str, str]]
Words = tuple[str, ...]

FIELDS = ("ask", "question", "value", "options", "option_values")
LETTERS = "ABCDE"
LONGEST_ANSWER = 2000  # characters, once the reasoning is set aside


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


WINGED = {"goomba": "para_goomba", "spiky": "para_spiky"}
WINGED |= {f"{colour}_koopa": f"{colour}_para_koopa" for colour in ("green", "red")}
ENEMIES = _set("plant bullet").union(WINGED, WINGED.values())
ITEMS = _set("coin mushroom fire_flower")
BLOCKS = _set("brick coin_block mushroom_block fire_flower_block")
PLACES = _set("ground hill stairs pipe cannon block air")
ANSWERS = {
    "target": ENEMIES | ITEMS | BLOCKS | _set("shell fireball pit"),
    "means": _set("stomp fireball shell"),
    "place": PLACES,
    "form": _set("small super fire"),
    "stage": _set("field cave castle"),
    "third": _set("beginning middle end"),
    "action": _set("kill stomp jump hit break shoot throw kick hold eat"),
}
# A cause is a deed, and what tells it from others of its sort.
DEEDS = {"jump": [PLACES], "shoot": [PLACES], "hit": [BLOCKS, PLACES], "kill": [ENEMIES, PLACES]}
DEEDS |= {deed: [ENEMIES] for deed in ("kick", "throw", "hold", "appear")}
VARIANTS = {
    "stomp": "stomped, stomping, jumped on, jumping on, jumps on, landed on, landing on, squashed",
    "fireball": "fire ball",
    "spiky": "spikies",
    "para_spiky": "para spikies",
    "green_para_koopa": "green winged koopa, green parakoopa, green paratroopa, green koopa paratroopa",
    "red_para_koopa": "red winged koopa, red parakoopa, red paratroopa, red koopa paratroopa",
    "brick": "brick block",
    "stairs": "stair, staircase",
    "air": "midair, airborne",
    "beginning": "start, first third",
    "middle": "second third",
    "end": "last third, final third",
    "kill": "killed, killing, defeated",
    "jump": "jumped, jumping",
    "hit": "hitting, bumped",
    "break": "broke, breaking, smashed",
    "shoot": "shot, shooting, fired",
    "throw": "threw, thrown, throwing",
    "kick": "kicked, kicking",
    "hold": "held, holding, carried, carrying, grabbed, picked up, picks up, pick up, picking up",
    "eat": "ate, eaten, eating, collected",
    "appear": "appeared, came along, came into view",
    "yes": "yeah, yep, true",
    "no": "nope, false",
    "whether": "is it true",  # which is no yes
    "0": "none, never",
    "1": "once",
    "2": "twice",
    "3": "thrice",
}
UNITS = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen
    sixteen seventeen eighteen nineteen"""
TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
NEGATIONS = _set("not no non never neither nor cannot without except than instead unlikely")
TEMPORAL = _set("after before when while as following once until")
BREAKS = _set(". , ; : ! ? but because so") | {"\n"}
JOINERS = _set(". , ; ? or and either maybe perhaps possibly") | {"\n"}
WINGS = _set("para winged flying")
# Beside a number, these make it a bound, part of a larger one, or a measure of the clip.
NO_COUNT = _set("least most over under + minus hundred thousand dozen s sec second seconds frame frames")


class Mention(NamedTuple):
    token: str
    start: int
    end: int


def score(reply: str, item: Item, lexicons: Lexicons, *, open_ended: bool = False) -> float:
    return float(read(reply, item, lexicons, open_ended=open_ended) == item["value"])


def read(reply: str, item: Item, lexicons: Lexicons, *, open_ended: bool = False) -> str | None:
    """The one value that a reply gives, or None if it gives none or several."""
    text, values = final_answer(reply), list(item["option_values"])
    if len(text) > LONGEST_ANSWER:
        return None
    if item["ask"] == "order":
        numbers = re.findall(r"[0-9]+", text)
        return " ".join(numbers) if sorted(numbers) == sorted(item["value"].split()) else None
    bare = _words(text.rstrip("."))
    for phrase, value in zip([*item["options"], *values], values * 2, strict=True):
        if bare == _words(phrase):
            return str(value)
    shown = [] if open_ended or item.get("open_ended") else values
    for part in (_without_reasons(text, values), text):
        lettered, rest = _letters(part, shown)
        if found := lettered | _Reading(rest, item, lexicons).values():
            return found.pop() if len(found) == 1 and found.isdisjoint(LETTERS) else None
    return None


def final_answer(reply: str) -> str:
    """What is left without reasoning and markup."""
    text = unicodedata.normalize("NFKC", reply).replace("\u2019", "'").replace("\u2212", "-")
    text = re.split(r"(?i)</think(?:ing)?>", text)[-1]
    text = re.split(r"(?i)<think(?:ing)?>", text)[0]  # reasoning that was cut off holds no answer
    text = re.sub(r"\\(?:text\w{0,2}|math\w{2})\{([^{}]*)\}", r"\1", text)
    for marked in (r"(?is)<answer>((?:(?!</?answer>).)*)", r"\\boxed\{([^{}]*)\}"):
        text = ", ".join(re.findall(marked, text) or [text])
    text = re.sub(r"[*`$\"\u201c\u201d{}#]|\\[()\[\]]|(?<![^\W_])_|_(?![^\W_])", "", text)
    *before, last = re.split(r"(?i)\banswer(?: is\b:?| would be\b| ?[:=])", text)
    lead = _clause(_words(before[-1][-LONGEST_ANSWER:])) if before else ()
    if not before or NEGATIONS.intersection(lead) or "or" in lead:  # "I don't think that the answer is"
        return text.strip()
    return last.strip().partition("\n\n")[0]


def _without_reasons(text: str, values: list[str]) -> str:
    """An answer may be followed by its reasons, which name other things."""
    line, _, below = text.partition("\n")
    if _letters(line, values)[0] and not _letters(below, values)[0]:
        text = line
    return re.split(r"(?i)\bbecause\b|\b(?:explanation|reason(?:ing)?):", text)[0]


def _letters(text: str, values: list[str]) -> tuple[set[str], str]:
    """The options that are named by letter, and the text without those letters."""
    found = set()

    def take(match: re.Match[str]) -> str:
        letter, before, after = match[0], text[: match.start()][-100:], text[match.end() :][:100]
        labelled = before.lower().endswith(("option ", "choice ", "letter "))
        leads_on = re.match(r" +(?!(?:or|and|is|was|seems|[A-Ea-e])\b)['\w]", after)
        is_article = leads_on or (letter == "a" and before.strip() and not after.startswith((")", "]")))
        if letter in "Aa" and is_article and not labelled:
            return letter
        if not _is_denied(_words(before), _words(after)):
            found.add(dict(zip(LETTERS, values, strict=False)).get(letter.upper(), letter))
        return ""

    return found, re.sub(r"(?<![\w'-])(?<!\w\.)[A-Ea-e](?![\w'-]|\.\w)", take, text)


class _Reading:
    """The names in a reply that it doesn't deny."""

    def __init__(self, text: str, item: Item, lexicons: Lexicons) -> None:
        book = _phrasebook(tuple(pair for names in reversed(lexicons) for pair in names.items()))
        if item["ask"] in ANSWERS and item["ask"] != "action":
            book = book | _phrases([*zip(item["option_values"], item["options"], strict=True)])
        self.item, self.words, self.question = item, _words(text), _words(item["question"])
        self.asked = [mention.token for mention in _mentions(self.question, book)]
        self.mentions = [
            mention
            for mention in _mentions(self.words, book)
            if not _is_denied(self.words[: mention.start], self.words[mention.end :])
        ]

    def values(self) -> set[str]:
        """Every answer that the words give."""
        ask = self.item["ask"]
        if ask in ANSWERS:
            return self._names(ask)
        if ask == "change":
            forms = [mention for mention in self.mentions if mention.token in ANSWERS["form"]]
            forms.sort(key=lambda form: "from" not in self.words[: form.start][-1:])
            return {f"{old.token}_to_{new.token}" for old, new in pairwise(forms)}
        return {"count": self._counts, "exists": self._verdicts}.get(ask, self._causes)()

    def _names(self, ask: str) -> set[str]:
        """An enemy that is asked for may be told with what killed it, so its own family comes first."""
        options = set(self.item["option_values"])
        family = options.union(*(each for each in (ENEMIES, ITEMS, BLOCKS) if each & options))
        unasked = ANSWERS[ask] - (set(self.asked) - family)
        listed = any({a.token, b.token} <= unasked for a, b in self._neighbours())
        named = self._among(family) if ask == "target" and not listed else set()
        named = named or self._among(ANSWERS[ask] | options)
        return {"kill" if (ask, token) == ("action", "stomp") else token for token in named}

    def _counts(self) -> set[str]:
        if any(
            self.words[mention.end :][:1] == ("or",) for mention in self.mentions if mention.token.isdecimal()
        ):
            return set()  # "3 or more"
        return {
            "0" if token == "no" else token
            for token, start, end in self.mentions
            if (token.isdecimal() and NO_COUNT.isdisjoint(self.words[max(start - 1, 0) : end + 1]))
            or (token == "no" and set(self.words[end : end + 1]) & {*self.question} - BREAKS)
        }

    def _verdicts(self) -> set[str]:
        """The "no" of "no idea" is none."""
        may_follow = JOINERS | BREAKS | {*self.question, "he", "it", "there"}
        return {
            token
            for token, _, end in self.mentions
            if token == "yes" or (token == "no" and may_follow.issuperset(self.words[end : end + 1]))
        }

    def _causes(self) -> set[str]:
        told = {mention.token for mention in self.mentions}
        deeds = self._among(DEEDS.keys() - {"hit", "kill"})
        if deeds <= {"jump"} and "hit" in told and self._among(BLOCKS):
            deeds = {"hit"}
        elif self.item["ask"] == "origin" or (not deeds and told & {"stomp", "kill"}):
            deeds = {"kill"}
        return {
            "_".join(parts) for deed in deeds for parts in product([deed], *map(self._among, DEEDS[deed]))
        }

    def _among(self, family: Collection[str]) -> set[str]:
        """Names from the question count only in a list, or where the reply has no other."""
        references, following = list(self.asked), {a: b.token for a, b in self._neighbours()}
        kept, listed = set(), set()
        for mention in self.mentions:
            if mention.token in references and TEMPORAL.intersection(_clause(self.words[: mention.start])):
                references.remove(mention.token)
            elif mention.token in family:
                kept.add(mention.token)
                if following.get(mention) in family:
                    listed |= {mention.token, following[mention]}
        return (kept - set(self.asked) | listed) or kept

    def _neighbours(self) -> list[tuple[Mention, Mention]]:
        """The names that follow each other as in a list."""
        return [(a, b) for a, b in pairwise(self.mentions) if JOINERS.issuperset(self.words[a.end : b.start])]


def _mentions(words: Words, book: Mapping[Words, str]) -> Iterator[Mention]:
    """Names, longest first, so that "mushroom block" is no "mushroom"."""
    start, longest = 0, max(map(len, book))
    while start < len(words):
        ends = range(min(start + longest, len(words)), start, -1)
        end = next((end for end in ends if words[start:end] in book), start + 1)
        if token := book.get(words[start:end], words[start] if words[start].isdecimal() else None):
            winged = WINGS.intersection(words[:start][-1:]) or words[end : end + 2] == ("with", "wings")
            yield Mention(WINGED.get(token, token) if winged else token, start, end)
        start = end


def _is_denied(before: Words, after: Words) -> bool:
    refuted = re.match(r"(is|was|did) (not|wrong|incorrect)\b|\? no\b", " ".join(after[:2]))
    return bool(refuted or NEGATIONS.intersection(_clause(before)))


def _clause(words: Words) -> Words:
    """The words since the last break."""
    return words[next((i for i in range(len(words), 0, -1) if words[i - 1] in BREAKS), 0) :]


@lru_cache(maxsize=4096)  # the same names and options come again and again
def _words(text: str) -> Words:
    text = re.sub(r"n't|\b(?:anything|all) but\b", " not", text.casefold())
    text = re.sub(r"(?<=\d)\.0+(?!\w)|(?<![\w.])0+(?=\d)", "", text)  # as a spreadsheet writes 3.0
    found = re.findall(r"(?<!\w)[-.<>]\d+|\d+\.\d+|[^\W_]+|[.,;:!?+\n]", text)
    return tuple(word for word in found if word not in ("a", "an", "the"))


def _phrases(names: Sequence[tuple[str, str]]) -> dict[Words, str]:
    """The token of each name, in the plural too, and written as one word. Later names win."""
    forms = (("", ""), (" ", "es"), (" ", "s"), (" ", ""))
    return {_words(gap.join(_words(name)) + end): token for gap, end in forms for token, name in names}


@lru_cache(maxsize=64)
def _phrasebook(names: tuple[tuple[str, str], ...]) -> dict[Words, str]:
    units = UNITS.split()
    numbers = units + [f"{ten} {unit}" for ten in TENS.split() for unit in ["", *units[1:10]]]
    tokens = sorted(set(VARIANTS).union(*ANSWERS.values()))
    variants = [(token, variant) for token, each in VARIANTS.items() for variant in each.split(", ")]
    book = _phrases([*variants, *zip(tokens, tokens, strict=True), *names])
    return {_words(name): str(number) for number, name in enumerate(numbers)} | book
