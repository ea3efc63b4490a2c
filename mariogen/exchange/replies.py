"""Reading the answer out of a model's reply, strictly and with no judge model.

This file needs only the standard library, so that an exported task can carry a copy. An item is a mapping
with `ask`, `question`, `value`, `options` and `option_values`, and `names` gives each token's name.
"""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from typing import Any, NamedTuple

Item = Mapping[str, Any]
Phrasebook = dict[tuple[str, ...], str]

FIELDS = ("ask", "question", "value", "options", "option_values")
LETTERS = "ABCDE"
LONGEST_ANSWER = 2000  # characters, once the reasoning is set aside

ENEMIES = "goomba para_goomba green_koopa green_para_koopa red_koopa red_para_koopa spiky para_spiky"
THINGS = "coin mushroom fire_flower brick coin_block mushroom_block fire_flower_block shell fireball pit"
ANSWERS = {
    "target": f"{ENEMIES} plant bullet {THINGS}",
    "means": "stomp fireball shell",
    "place": "ground hill stairs pipe cannon block air",
    "form": "small super fire",
    "stage": "field cave castle",
    "third": "beginning middle end",
    "action": "kill die hurt jump hit break shoot throw kick hold eat",
}
VARIANTS = {
    "stomp": "stomped, stomping, jumped on, jumping on, jumps on, landed on, landing on, squashed",
    "fireball": "fire ball",
    "spiky": "spikies",
    "para_spiky": "para spikies, winged spiky",
    "para_goomba": "paragoomba, winged goomba, flying goomba",
    "green_para_koopa": "green winged koopa, winged green koopa, flying green koopa, para green koopa",
    "red_para_koopa": "red winged koopa, winged red koopa, flying red koopa, para red koopa",
    "brick": "brick block",
    "stairs": "stair, staircase",
    "ground": "floor",
    "air": "midair, airborne",
    "beginning": "start, first third",
    "middle": "second third",
    "end": "last third, final third",
    "kill": "killed, killing, defeated",
    "die": "died",
    "jump": "jumped, jumping",
    "hit": "hitting, bumped",
    "break": "broke, breaking, smashed",
    "shoot": "shot, shooting, fired",
    "throw": "threw, thrown, throwing",
    "kick": "kicked, kicking",
    "hold": "held, holding, carried, carrying, picked up, picks up, pick up, picking up",
    "eat": "ate, eaten, eating, collected",
    "appear": "appeared, came along, came into view",
    "yes": "yeah, yep, true",
    "no": "nope, false",
    "0": "none, never",
    "1": "once, single",
    "2": "twice",
    "3": "thrice",
}
UNITS = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen
    sixteen seventeen eighteen nineteen"""
TENS = "twenty thirty forty fifty sixty"
NEGATIONS = {"not", "no", "never", "neither", "nor", "cannot", "without", "except", "than", "instead"}
# Next to a name, one of these makes it another thing: "goomba with wings", "half a dozen".
QUALIFIERS = {"para", "winged", "wings", "flying", "hundred", "thousand", "dozen", "least", "most", "minus"}
BREAKS = {".", ",", ";", ":", "!", "?", "\n", "but", "because", "so"}


class Mention(NamedTuple):
    token: str
    denied: bool


def score(reply: str, item: Item, names: Mapping[str, str]) -> float:
    return float(read(reply, item, names) == item["value"])


def read(reply: str, item: Item, names: Mapping[str, str]) -> str | None:
    """The one value that a reply gives, or None if it gives none or several."""
    text = final_answer(reply)
    if len(text) > LONGEST_ANSWER:
        return None
    if item["ask"] == "order":
        return _order(text, len(item["value"].split()))
    options = dict(zip(item["option_values"], item["options"], strict=True))
    for value, option in options.items():
        if _words(text.rstrip(".")) in (_words(option), _words(value)):
            return str(value)
    lettered, rest = _letters(text, list(options))
    values = lettered | _values(rest, item, _phrasebook(tuple({**names, **options}.items())), bool(lettered))
    return values.pop() if len(values) == 1 else None


def final_answer(reply: str) -> str:
    """What is left without reasoning and markup."""
    text = unicodedata.normalize("NFKC", reply).replace("\u2019", "'")
    text = re.split(r"(?i)</think(?:ing)?>", text)[-1]
    text = re.split(r"(?i)<think(?:ing)?>", text)[0]  # reasoning that was cut off holds no answer
    text = re.sub(r"\\(?:text\w{0,2}|math\w{2})\{([^{}]*)\}", r"\1", text)
    for marked in (r"(?is)<answer>((?:(?!</?answer>).)*)", r"\\boxed\{([^{}]*)\}"):
        text = ", ".join(re.findall(marked, text)) or text
    text = re.sub(r"[*`$\"\u201c\u201d{}#]|\\[()\[\]]", "", text)
    *before, last = re.split(r"(?i)\banswer(?: is\b:?| would be\b| ?[:=])", text)
    return (last.strip().partition("\n\n")[0] if before else last).strip(" \t\r\n_'")


def _order(text: str, count: int) -> str | None:
    numbers = re.findall(r"[0-9]+", text)
    return " ".join(numbers) if sorted(numbers) == sorted(map(str, range(count))) else None


def _letters(text: str, values: list[str]) -> tuple[set[str], str]:
    """The options that are named by letter, and the text without the letters."""
    found = set()

    def take(match: re.Match[str]) -> str:
        letter, before, after = match[0], text[: match.start()], text[match.end() :]
        follows = re.match(r" +(?!(?:or|and|is|because)\b)\w", after)
        labelled = re.search(r"(?i)\b(option|choice|letter) $", before[-8:])
        if follows and not labelled and (letter.islower() or letter == "A"):
            return letter  # an article
        if not NEGATIONS.intersection(_clause(_words(before))) and not _refuted(_words(after)):
            index = LETTERS.index(letter.upper())
            found.add(values[index] if index < len(values) else letter)
        return ""

    rest = re.sub(r"(?<![\w'-])(?<!\w\.)[A-Ea-e](?![\w'-]|\.\w)", take, text)
    return found, rest


def _values(text: str, item: Item, book: Phrasebook, has_letter: bool) -> set[str]:
    """Every answer that the words give."""
    ask, words = item["ask"], _words(text)
    if ask == "exists":
        return _verdicts(words, book)
    tokens = [token for token, denied in _mentions(words, book) if not denied]
    echoes = [mention.token for mention in _mentions(_words(item["question"]), book)]
    if ask == "count":
        return {token for token in tokens if token.isdecimal()} or ({"0"} if "no" in words else set())
    if ask in ("cause", "origin", "change"):
        return {token for token in tokens if token in item["option_values"]}
    named = {token for token in tokens if token in ANSWERS.get(ask, "").split() + item["option_values"]}
    return named - set(echoes) or (set() if has_letter else named)


def _verdicts(words: tuple[str, ...], book: Phrasebook) -> set[str]:
    return {token for token, denied in _mentions(words, book) if token in ("yes", "no") and not denied}


def _mentions(words: tuple[str, ...], book: Phrasebook) -> Iterator[Mention]:
    """Names, longest first, so that "mushroom block" is no "mushroom"."""
    start, longest = 0, max(map(len, book))
    while start < len(words):
        ends = range(min(start + longest, len(words)), start, -1)
        end = next((end for end in ends if words[start:end] in book), start + 1)
        if token := book.get(words[start:end], words[start] if words[start].isdecimal() else None):
            denied = NEGATIONS.intersection(_clause(words[:start])) or _refuted(words[end:])
            yield Mention(token, bool(denied))
        start = end


def _clause(words: tuple[str, ...]) -> Iterable[str]:
    """The words since the last break."""
    return words[max((i + 1 for i, word in enumerate(words) if word in BREAKS), default=0) :]


def _refuted(after: tuple[str, ...]) -> bool:
    return after[:1] in (("is",), ("was",)) and after[1:2] in (("not",), ("wrong",), ("incorrect",))


def _words(text: str) -> tuple[str, ...]:
    found = re.findall(r"\d+(?:\.\d+)?|[^\W\d_]+|[.,;:!?\n]", text.casefold().replace("n't", " not"))
    return tuple(word for word in found if word not in ("a", "an", "the"))


@lru_cache(maxsize=4096)
def _phrasebook(names: tuple[tuple[str, str], ...]) -> Phrasebook:
    """The token of each phrase. Later ones win, so the lexicon has the last word."""
    units = UNITS.split()
    numbers = units + [f"{ten} {unit}" for ten in TENS.split() for unit in ["", *units[1:10]]]
    phrases = [
        *((str(number), name) for number, name in enumerate(numbers)),
        *((token, variant) for token, variants in VARIANTS.items() for variant in variants.split(", ")),
        *((token, token) for token in [*" ".join(ANSWERS.values()).split(), *VARIANTS, *dict(names)]),
        *names,
    ]
    return {_words(phrase + ending): token for ending in ("es", "s", "") for token, phrase in phrases}
