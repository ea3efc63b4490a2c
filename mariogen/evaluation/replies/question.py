"""A question, and the role that it gives each term of a reply."""

import re
from collections.abc import Mapping
from functools import cached_property, lru_cache
from typing import Any

from .english import ACTIONS, ALIASES, ANSWERS, MEASURES, NO_COUNTS
from .phrases import Phrase
from .terms import LETTERS, Phrasebook
from .text import split

Item = Mapping[str, Any]

LONGEST_TEXT = 2000  # characters of a question, an option or a name
LONGEST_SENTENCE = 200  # terms, of which the last are read, so that patterns take bounded time
TIME_CLAUSE = re.compile(r"(?i)\b(?:after|before)\b[^,.?]*")


class Question:
    def __init__(self, item: Item, book: Phrasebook, open_ended: bool) -> None:
        self.item, self.book, self.ask, self.values = item, book, item["ask"], list(item["option_values"])
        # A storyboard has no options, and its synopsis gives no clue.
        self.text = item["question"][:LONGEST_TEXT] if self.values or self.ask != "order" else ""
        self.letters = {} if open_ended else dict(zip(LETTERS, self.values, strict=False))
        self.names, self.aliases = {*ANSWERS.get(self.ask, ()), *self.values}, ALIASES.get(self.ask, {})

    @cached_property
    def option_tokens(self) -> set[str]:
        return {token for option in self.item["options"] for token in _tokens(self.book, option)}

    @cached_property
    def sentences(self) -> list[list[str]]:
        sentences = (_tokens(self.book, text.rstrip("?")) for text in split(self.text))
        return [[self.aliases.get(token, token) for token in tokens] for tokens in sentences]

    @cached_property
    def tokens(self) -> set[str]:
        return {token for sentence in self.sentences for token in sentence}

    @cached_property
    def topic(self) -> set[str]:
        """The action that is asked about, rather than one that only says when."""
        if self.ask in ("action", "cause", "origin", "change", "exists"):
            return set()
        verbs = {*ACTIONS, "appear"}.intersection(_tokens(self.book, TIME_CLAUSE.sub("", self.text)))
        return verbs | {"kill", "stomp"} if verbs & {"kill", "stomp"} else verbs

    def is_about(self, phrase: Phrase) -> bool:
        return not self.topic.isdisjoint(phrase.tokens)

    def is_echoed_by(self, phrase: Phrase) -> bool:
        tokens = phrase.tokens
        return len(tokens) > 2 and (tokens[1:] if phrase.has("^ mark") else tokens) in self.sentences

    def read(self, text: str) -> Phrase:
        if self.ask in ("count", "order"):
            text = MEASURES.sub(" sometime ", text)
        if self.ask == "count":
            text = NO_COUNTS.sub(" some ", text)
        terms = self.book.terms(text)[-LONGEST_SENTENCE:]
        tokens = [self.aliases.get(token, token) for token, _ in terms]
        return Phrase.of(tokens, map(self._role, tokens, [role for _, role in terms]))

    def _role(self, token: str, role: str) -> str:
        if (role == "letter" and not self.letters) or (token == "→" and self.ask in ("change", "order")):
            return "filler"  # no options were shown, or the arrow only joins the answer's parts
        if role not in ("name", "word"):
            return role
        if token == "no":
            return "no"
        if token in self.names or (token.isdecimal() and self.ask in ("count", "order")):
            return "name"
        if token in self.option_tokens:
            return "filler"  # as "shell" is in "he kicked a shell"
        return "asked" if token in self.tokens else "word"


@lru_cache(maxsize=4096)  # the same questions and options come again and again
def _tokens(book: Phrasebook, text: str) -> list[str]:
    return [token for token, _ in book.terms(text)]
