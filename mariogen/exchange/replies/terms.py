"""From a sentence to its terms: letters, numbers, names in any lexicon, cues and other words."""

import re
from collections.abc import Iterable, Iterator, Mapping
from functools import cache, lru_cache
from itertools import product
from typing import Any

from .english import AFTER_A_LETTER, ANSWERS, CUES, NAMES, SYNONYMS, TENS, UNITS, WINGED, WINGS

LETTERS = "ABCDE"
Words = tuple[str, ...]
# A token, and its role: L for a letter, N for a name or number, w for an unknown word, or a cue's symbol.
Term = tuple[str, str]

WORD = re.compile(
    r"[^\W\d_]+(?:'[^\W_]+|(?:\.\w\b){1,3})?"  # with "n't", and "e.g." as one
    r"|(?<![\w)])(?<!\d )(?:[-.~]|[<>≤≥]=? ?)\d+"  # "-1" and ">1" are no 1
    r"|\d+(?:[.,/]\d{3}\b|[./]\d+|\+(?! ?\d)|[^\W_]*)"
    r"|[-=]{1,2}>|(?<!\S)-(?!\S)|[,;:?()/&=+|→⇒➡—–✓✔✅✗✘❌]"
)
# What only the signs or the word beside it can tell.
SET_OFF = re.compile(r"""[(\[*"'`]([A-Ea-e])[)\]*"'`]|(?<![\w'(./])([A-Ea-e])(?:\)|\.$)""")
RESPELT = {
    "/": (re.compile(r"(?i)\bn/a\b"), "unknown"),
    "nce ": (re.compile(r"(?i)\bonce(?= (?:an?|the|he|it|i|you|mario)\b)"), "after"),
    " one": (re.compile(r"(?i)\bthe (\w+ |)one\b"), r"\1it"),
    "0": (re.compile(r"(?<=\d)\.0(?![\w.])|(?<![\w.:,])0(?=[1-9]\b)"), ""),  # as a spreadsheet writes 3.0
}
SPELLINGS = {
    **dict.fromkeys(("a", "an", "the"), ()),
    **dict.fromkeys(("->", "-->", "=>", "==>", "⇒", "➡"), ("→",)),
    **dict.fromkeys(("can't", "cannot"), ("can", "not")),
    **{letter.lower(): (letter,) for letter in LETTERS[1:]},
    "won't": ("will", "not"),
    "never": ("did", "never"),
}
ENDINGS = {"t": "not", "d": "would", "ll": "will", "m": "am", "re": "are", "ve": "have"}
VERB = re.compile(r"(?!series)\w*[^\Wsui]s")  # as in "A matches"
NOUNS = {word for token in ANSWERS["target"] | ANSWERS["place"] for word in token.split("_")}


class Phrasebook:
    """Phrases as a tree of words. A node has the term of the phrase that ends there, under an empty word."""

    def __init__(self, phrases: Mapping[Words, Term]) -> None:
        self.phrases = phrases
        self.root: dict[str, Any] = {}
        for words, term in phrases.items():
            node = self.root
            for word in words:
                node = node.setdefault(word, {})
            node[""] = term

    def terms(self, text: str) -> list[Term]:
        """The longest phrase that fits is taken, so that "mushroom block" is no "mushroom"."""
        words, found, start = (*words_of(text), " "), [], 0
        while (word := words[start]) != " ":
            term, node, reached = (word, "N" if word.isdecimal() else "w"), self.root.get(word), start + 1
            start = reached
            while node:
                if "" in node:
                    term, start = node[""], reached
                node, reached = node.get(words[reached]), reached + 1
            found.append(term)
        return found


def words_of(text: str) -> Words:
    """In lower case and without articles, except that an option's letter is a capital."""
    text = SET_OFF.sub(lambda letter: f" option {(letter[1] or letter[2]).upper()} ", text)
    for sign, (pattern, spelling) in RESPELT.items():
        text = pattern.sub(spelling, text) if sign in text else text
    raw, words = WORD.findall(text), []
    for index, word in enumerate(map(str.casefold, raw)):
        if word == "a" and _is_letter(raw, index):
            words.append("A")
        elif word in SPELLINGS:
            words += SPELLINGS[word]
        elif "'" in word:
            stem, ending = word.split("'")
            words += [stem.removesuffix("n") if ending == "t" else stem, ENDINGS.get(ending, ending)]
        else:
            words.append(word)
    return tuple(words)


def _is_letter(words: list[str], index: int) -> bool:
    """Whether an "a" is the letter, by what an article needs after it."""
    before = [word.casefold() for word in words[max(index - 2, 0) : index]]
    after = [word.casefold() for word in words[index + 1 : index + 4]]
    after = [word for word in after if not word.endswith("ly") and word not in ("best", "most", "also")]
    if before[-1:] in (["option"], ["choice"], ["letter"]):
        return True
    if not after:
        return words[index] == "A" or not before or "answer" in before  # "It was a" is cut off
    if not (after[0][0].isascii() and after[0][0].isalpha()):
        return words[index] == "A" or after[0] in ",;:/)"
    if after[0] in AFTER_A_LETTER or after[0].endswith("n't"):
        return True
    is_mid_sentence = index > 0 and words[index - 1].islower()
    return (
        words[index] == "A" and after[0] not in NOUNS and (is_mid_sentence or bool(VERB.fullmatch(after[0])))
    )


@lru_cache(maxsize=64)
def phrasebook(lexicons: tuple[tuple[tuple[str, str], ...], ...]) -> Phrasebook:
    """Where names clash, the first lexicon wins, and a name wins over a form made from another."""
    names = [(token, words_of(name)) for lexicon in reversed(lexicons) for token, name in lexicon]
    tokens = [(token, tuple(token.split("_"))) for token in sorted(NAMES)]
    synonyms = [(token, words) for token, table in SYNONYMS.items() for words in _phrases(table)]
    forms = [*_winged([*synonyms, *tokens, *names]), *_inflected([*tokens, *names])]
    named = {words: (token, "N") for token, words in [*forms, *_numbers(), *synonyms, *tokens, *names]}
    return Phrasebook(_cues() | named | {(letter,): (letter, "L") for letter in LETTERS})


@cache
def _cues() -> dict[Words, Term]:
    return {words: (" ".join(words), role) for role in reversed(CUES) for words in _phrases(CUES[role])}


def _phrases(table: str) -> Iterator[Words]:
    for phrase in table.split(","):
        choices = ([word] if word == "/" else word.split("/") for word in phrase.split())
        for words in product(*choices):
            yield tuple(" ".join(words).replace("_", " ").replace("comma", ",").split())


def _numbers() -> Iterator[tuple[str, Words]]:
    units = UNITS.split()
    names = units + [f"{ten} {unit}" for ten in TENS.split() for unit in ["", *units[1:10]]]
    return ((str(number), tuple(name.split())) for number, name in enumerate(names))


def _inflected(names: Iterable[tuple[str, Words]]) -> Iterator[tuple[str, Words]]:
    """Each name as one word, and each thing's in the plural."""
    things = ANSWERS["target"] | ANSWERS["place"] | {"enemy", "item", "power_up"}
    for token, words in names:
        for ending in ("", "s", "es") if token in things and words else ():
            yield token, (*words[:-1], words[-1] + ending)
            yield token, ("".join(words) + ending,)


def _winged(names: Iterable[tuple[str, Words]]) -> Iterator[tuple[str, Words]]:
    """An enemy with wings is another enemy, wherever the wings are named."""
    for token, name in names:
        if winged := WINGED.get(token, token if token in WINGED.values() else None):
            for words in (name, *(form for _, form in _inflected([(token, name)]))):
                for wings in WINGS.split("/"):
                    yield winged, (wings, *words)
                    yield (
                        winged,
                        (*words[:1], wings, *words[1:]) if len(words) > 1 else (wings + "".join(words),),
                    )
                for wings in ("with wings", "with white wings", "( winged )", "( with wings )", "( para )"):
                    yield winged, (*words, *wings.split())
