"""A question's meaning, apart from its wording."""

import json
from enum import IntEnum
from typing import Any, NamedTuple, Self

import numpy as np

from mariogen.vocabulary import Action, Form, Kind, Means, Place, Stage, Target, Word


class Ask(IntEnum):
    TARGET = 0
    MEANS = 1
    PLACE = 2
    FORM = 3
    STAGE = 4
    THIRD = 5
    COUNT = 6


class Relation(Word):
    NONE = 0
    BEFORE = 1
    AFTER = 2
    PREVIOUS = 3
    NEXT = 4
    WHEN = 5


class Subset(IntEnum):
    NT = 0
    ET = 1
    HT = 2


class Third(Word):
    NONE = 0
    BEGINNING = 1
    MIDDLE = 2
    END = 3


VALUES = 32  # every answer is a number below this
STATE_ASKS = (Ask.FORM, Ask.STAGE)
NEAREST = (Relation.PREVIOUS, Relation.NEXT)
ANSWER_WORDS: dict[Ask, type[Word]] = {
    Ask.TARGET: Target,
    Ask.MEANS: Means,
    Ask.PLACE: Place,
    Ask.FORM: Form,
    Ask.STAGE: Stage,
    Ask.THIRD: Third,
}

# An event's signature holds its action, kind, target and means, a byte each, and then one flag.
# It matches a pattern when `signature & mask == bits`.
CHANGES_FORM = 1 << 32
MATCHER = np.dtype([("mask", "<i8"), ("bits", "<i8")])
PROGRAM = np.dtype([("ask", "u1"), ("relation", "u1"), ("of", MATCHER), ("reference", MATCHER)], align=True)
MATCHES_NOTHING = (0, 1)
MATCHES_CHANGES_OF_FORM = (CHANGES_FORM, CHANGES_FORM)


def signature(action: Any, kind: Any, target: Any, means: Any) -> Any:
    return action | kind << 8 | target << 16 | means << 24


def token_of(ask: Ask, value: int) -> str:
    return str(value) if ask == Ask.COUNT else ANSWER_WORDS[ask](value).token


class Pattern(NamedTuple):
    """The values that an event must have. NONE leaves an argument free."""

    action: Action
    kind: Kind = Kind.NONE
    target: Target = Target.NONE
    means: Means = Means.NONE

    @classmethod
    def from_tokens(cls, tokens: dict[str, str]) -> Self:
        return cls(**{name: cls.__annotations__[name].of(token) for name, token in tokens.items()})

    def tokens(self) -> dict[str, str]:
        return {name: word.token for name, word in zip(self._fields, self, strict=True) if word}

    def matcher(self) -> tuple[int, int]:
        return signature(*(0xFF if word else 0 for word in self)), signature(*self)


class Program(NamedTuple):
    ask: Ask
    of: Pattern | None = None
    relation: Relation = Relation.NONE
    reference: Pattern | None = None

    @classmethod
    def from_json(cls, text: str) -> Self:
        parts = json.loads(text)
        of, reference = (Pattern.from_tokens(parts[k]) if k in parts else None for k in ("of", "reference"))
        return cls(Ask[parts["ask"].upper()], of, Relation.of(parts.get("relation", "none")), reference)

    def to_json(self) -> str:
        parts: dict[str, Any] = {"ask": self.ask.name.lower()}
        if self.of:
            parts["of"] = self.of.tokens()
        if self.reference:
            parts |= {"relation": self.relation.token, "reference": self.reference.tokens()}
        return json.dumps(parts)

    @property
    def type(self) -> str:
        return "count" if self.ask == Ask.COUNT else "state" if self.ask in STATE_ASKS else "event"

    def without_relation(self) -> "Program":
        return Program(self.ask, self.of)

    def record(self) -> tuple[Any, ...]:
        """This program as a PROGRAM record. A question of form is about the events that change it."""
        state = MATCHES_CHANGES_OF_FORM if self.ask == Ask.FORM else MATCHES_NOTHING
        of = self.of.matcher() if self.of else state
        return self.ask, self.relation, of, self.reference.matcher() if self.reference else MATCHES_NOTHING
