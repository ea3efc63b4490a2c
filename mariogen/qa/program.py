"""A question's meaning, apart from its wording."""

import json
from enum import IntEnum
from functools import cache
from typing import Any, NamedTuple, Self

import numpy as np

from mariogen.qa.deeds import DEEDS
from mariogen.vocabulary import Action, Form, Kind, Means, Place, Stage, Target, Word


class Ask(IntEnum):
    TARGET = 0
    MEANS = 1
    PLACE = 2
    FORM = 3
    STAGE = 4
    ACTION = 5
    CHANGE = 6
    CAUSE = 7
    ORIGIN = 8
    # The answers to those above stand in the log with each event. These are worked out.
    THIRD = 9
    COUNT = 10
    EXISTS = 11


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


class Change(Word):
    NONE = 0
    SMALL_TO_SUPER = 1
    SMALL_TO_FIRE = 2
    SUPER_TO_SMALL = 3
    SUPER_TO_FIRE = 4
    FIRE_TO_SUPER = 5

    @property
    def forms(self) -> list[Form]:
        return [Form.of(token) for token in self.token.split("_to_")]


class Truth(Word):
    NONE = 0
    NO = 1
    YES = 2


VALUES = 64  # every answer is a number below this
LOGGED_ASKS = Ask.ORIGIN + 1
STATE_ASKS = (Ask.FORM, Ask.STAGE)
CAUSAL_ASKS = (Ask.CAUSE, Ask.ORIGIN)
RELATIVE_ASKS = (Ask.ACTION, Ask.CHANGE)  # these mean nothing without a reference
NEAREST = (Relation.PREVIOUS, Relation.NEXT)
ANSWER_WORDS: dict[Ask, type[Word]] = {
    Ask.TARGET: Target,
    Ask.MEANS: Means,
    Ask.PLACE: Place,
    Ask.FORM: Form,
    Ask.STAGE: Stage,
    Ask.THIRD: Third,
    Ask.ACTION: Action,
    Ask.CHANGE: Change,
    Ask.EXISTS: Truth,
}
# The first and last of the relations that each ask takes.
RELATION_RANGES = np.array(
    [
        {
            **dict.fromkeys(STATE_ASKS, (Relation.WHEN, Relation.WHEN)),
            **dict.fromkeys((Ask.COUNT, Ask.EXISTS), (Relation.BEFORE, Relation.AFTER)),
            Ask.ACTION: (Relation.PREVIOUS, Relation.WHEN),
            Ask.CHANGE: NEAREST,
        }.get(ask, (Relation.BEFORE, Relation.NEXT))
        for ask in Ask
    ]
)
TYPES = {
    **dict.fromkeys(STATE_ASKS, "state"),
    **dict.fromkeys(CAUSAL_ASKS, "causal"),
    Ask.COUNT: "count",
    Ask.ACTION: "action",
    Ask.CHANGE: "change",
    Ask.EXISTS: "yes_no",
}

# An event's signature holds its action, kind, target and means, a byte each, and then two flags.
# It matches a pattern when `signature & mask == bits`.
CHANGES_FORM, BY_MARIO = 1 << 32, 1 << 33
MATCHER = np.dtype([("mask", "<i8"), ("bits", "<i8")])
PROGRAM = np.dtype([("ask", "u1"), ("relation", "u1"), ("of", MATCHER), ("reference", MATCHER)], align=True)
MATCHES_NOTHING = (0, 1)
# What the asks without an `of` are about.
FLAGS = {Ask.FORM: CHANGES_FORM, Ask.CHANGE: CHANGES_FORM, Ask.ACTION: BY_MARIO}


def signature(action: Any, kind: Any, target: Any, means: Any) -> Any:
    return action | kind << 8 | target << 16 | means << 24


@cache
def tokens_of(ask: Ask) -> list[str]:
    """The token of each value."""
    if ask in CAUSAL_ASKS:
        return [deed.token for deed in DEEDS]
    return (
        [word.token for word in ANSWER_WORDS[ask]] if ask in ANSWER_WORDS else list(map(str, range(VALUES)))
    )


def token_of(ask: Ask, value: int) -> str:
    return tokens_of(ask)[value]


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
    scene: bool = False  # it is asked of a long scene

    @classmethod
    def from_json(cls, text: str) -> Self:
        parts = json.loads(text)
        of, reference = (Pattern.from_tokens(parts[k]) if k in parts else None for k in ("of", "reference"))
        relation = Relation.of(parts.get("relation", "none"))
        return cls(Ask[parts["ask"].upper()], of, relation, reference, parts.get("scene", False))

    def to_json(self) -> str:
        parts: dict[str, Any] = {"ask": self.ask.name.lower()}
        if self.scene:
            parts["scene"] = True
        if self.of:
            parts["of"] = self.of.tokens()
        if self.reference:
            parts |= {"relation": self.relation.token, "reference": self.reference.tokens()}
        return json.dumps(parts)

    @property
    def type(self) -> str:
        return TYPES.get(self.ask, "event")

    @property
    def nextqa_type(self) -> str:
        if self.ask == Ask.CAUSE and self.of and self.of.action in (Action.KILL, Action.HURT, Action.DIE):
            return "CW"
        if self.ask in (*CAUSAL_ASKS, Ask.COUNT, Ask.EXISTS):
            return {Ask.COUNT: "DC", Ask.EXISTS: "DB"}.get(self.ask, "CH")
        if self.relation:
            earlier = self.relation in (Relation.BEFORE, Relation.PREVIOUS)
            return "TC" if self.relation == Relation.WHEN else "TP" if earlier else "TN"
        return {Ask.MEANS: "CH", Ask.PLACE: "DL", Ask.STAGE: "DL"}.get(self.ask, "DO")

    @property
    def difficulty(self) -> int:
        """DramaQA's levels: one fact, several facts, change over time in a scene, cause in a scene."""
        if self.scene:
            return 4 if self.ask in CAUSAL_ASKS else 3
        return 2 if self.relation or self.ask in (*CAUSAL_ASKS, Ask.COUNT) else 1

    @property
    def relations(self) -> list[Relation]:
        """Those that its ask takes."""
        first, last = RELATION_RANGES[self.ask]
        related = [] if self.ask == Ask.THIRD else list(Relation)[first : last + 1]
        return related if self.ask in RELATIVE_ASKS else [Relation.NONE, *related]

    def with_relation(self, relation: Relation, reference: Pattern) -> "Program":
        return self._replace(relation=relation, reference=reference if relation else None)

    def without_relation(self) -> "Program":
        return self._replace(relation=Relation.NONE, reference=None)

    def record(self) -> tuple[Any, ...]:
        """This program as a PROGRAM record."""
        flag = FLAGS.get(self.ask)
        of = self.of.matcher() if self.of else (flag, flag) if flag else MATCHES_NOTHING
        return self.ask, self.relation, of, self.reference.matcher() if self.reference else MATCHES_NOTHING
