"""From a sentence to its terms: letters, numbers, names in any lexicon, cues and other words."""

import re
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from itertools import product
from typing import Any

from . import english

LETTERS = "ABCDE"
Words = tuple[str, ...]
Term = tuple[str, str]  # a token, and its role in `phrases.ROLES`

WORD = re.compile(
    r"\b[F-Zf-z][&/][A-Za-z]\b"  # "N/A" and "Q&A" hold no letter
    r"|[^\W\d_]+(?:'[^\W_]+|(?:\.\w\b){1,3})?"  # with "n't", and "e.g." as one
    r"|(?<![\w)])(?<!\d )(?:[-.~]|[<>≤≥]=? ?)\d+"  # "-1" and ">1" are no 1
    r"|\d+(?:[.,/]\d{3}\b|[./]\d+|\+(?! ?\d)|[^\W_]*)"  # nor are "1,000", "1.5", "1+" and "1st"
    r"|[-=]{1,2}>|(?<!\S)-(?!\S)|[,;:?()/&=+|→⇒➡—–✓✔✅✗✘❌]"
)
SET_OFF = re.compile(r"""[(\[*"'`]([A-Ea-e])[)\]*"'`]|(?<![\w'(./])([A-Ea-e])(?:\)|\.$)""")  # "(a)", "a)"
VERB = re.compile(r"(?!series)\w*[^\Wsui]s")  # "matches"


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
            term, node = (word, "name" if word.isdecimal() else "word"), self.root.get(word)
            start = reached = start + 1
            while node:
                if "" in node:
                    term, start = node[""], reached
                node, reached = node.get(words[reached]), reached + 1
            found.append(term)
        return found


def words_of(text: str) -> Words:
    """In lower case and without articles, except that an option's letter is a capital."""
    text = SET_OFF.sub(lambda letter: f" option {(letter[1] or letter[2]).upper()} ", text)
    for sign, (pattern, spelling) in english.RESPELT.items():
        text = pattern.sub(spelling, text) if sign in text else text
    raw, words = WORD.findall(text), list[str]()
    for index, word in enumerate(map(str.casefold, raw)):
        if word in ("b", "c", "d", "e") or (word == "a" and _is_letter(raw, index)):
            words.append(word.upper())
        elif word in english.SPELLINGS:
            words += english.SPELLINGS[word].split()
        elif "'" in word:
            stem, ending = word.split("'")
            words += [stem.removesuffix("n") if ending == "t" else stem, english.ENDINGS.get(ending, ending)]
        else:
            words.append(word)
    return tuple(words)


def _is_letter(words: list[str], index: int) -> bool:
    """Whether an "a" is the letter, which it is where no noun could follow."""
    before = [word.casefold() for word in words[max(index - 2, 0) : index]]
    later = (word.casefold() for word in words[index + 1 : index + 4])
    after = next((word for word in later if not word.endswith(("ly", "best", "most", "also"))), "")
    if before[-1:] in (["option"], ["choice"], ["letter"]) or after.split("n't")[0] in english.AFTER_A_LETTER:
        return True
    if words[index] == "a":
        return after in ",;:/)" if after else not before or "answer" in before  # "It was a" is cut off
    is_mid_sentence = index > 0 and words[index - 1].islower()  # where an article has no capital
    is_word = after[:1].isascii() and after[:1].isalpha()
    return not is_word or (after not in english.NOUNS and (is_mid_sentence or bool(VERB.fullmatch(after))))


@lru_cache(maxsize=64)
def phrasebook(*lexicons: tuple[Words, Words]) -> Phrasebook:
    """A lexicon is its tokens and their names. The first wins a clash, and a name wins over a made form."""
    names = [(token, tuple(token.split("_"))) for token in sorted(english.KINDS)]
    names += [(token, words_of(name)) for each in lexicons[::-1] for token, name in zip(*each, strict=True)]
    synonyms, inflected = list(_entries(english.SYNONYMS)), list(_inflected(names))
    names = [*_winged([*synonyms, *inflected]), *inflected, *synonyms, *names]
    cues = {words: (" ".join(words), role) for role, words in reversed(list(_entries(english.CUES)))}
    letters: dict[Words, Term] = {(letter,): (letter, "letter") for letter in LETTERS}
    return Phrasebook(cues | {words: (token, "name") for token, words in names} | letters)


def _entries(tables: Mapping[str, str]) -> Iterator[tuple[str, Words]]:
    """Each phrase that `english` abbreviates, after its key."""
    for key, table in tables.items():
        for phrase in table.split(","):
            for words in product(*([word] if word == "/" else word.split("/") for word in phrase.split())):
                yield key, tuple(" ".join(words).replace("_", " ").replace("comma", ",").split())


def _inflected(names: Iterable[tuple[str, Words]]) -> Iterator[tuple[str, Words]]:
    """Each thing's name in the plural, and as one word."""
    for (token, words), ending in product(names, ("", "s", "es")):
        if token in english.THINGS and words:
            yield from ((token, (*words[:-1], words[-1] + ending)), (token, ("".join(words) + ending,)))


def _winged(names: Iterable[tuple[str, Words]]) -> Iterator[tuple[str, Words]]:
    """An enemy with wings is another enemy: "flying red koopa", "red flying koopa", "goomba with wings"."""
    for token, name in names:
        if winged := english.WINGED.get(token):
            for wings in english.WINGS.split("/"):
                yield from ((winged, (wings, *name)), (winged, (name[0], wings, *name[1:])))
            yield from ((winged, (*name, *wings.split())) for wings in english.WITH_WINGS)
