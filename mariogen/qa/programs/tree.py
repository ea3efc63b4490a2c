"""A program: a question's meaning, apart from its wording. Only this file reads and writes its JSON."""

import json
from collections.abc import Callable, Mapping
from enum import IntEnum
from typing import Any, NamedTuple

from mariogen.schema.domain import Pattern

MOST_ANCHORS = 3


class Relation(IntEnum):
    """Which matches a selection takes, by where they lie from its anchors."""

    NONE = 0
    BEFORE = 1
    AFTER = 2
    PREVIOUS = 3
    NEXT = 4
    WHEN = 5
    BETWEEN = 6
    LISTED = 7  # the question is about the anchors themselves

    @property
    def token(self) -> str:
        return self.name.lower()


NAMED_RELATIONS = {relation.token: relation for relation in Relation if relation != Relation.LISTED}
NEAREST = (Relation.PREVIOUS, Relation.NEXT)
SIDES = (Relation.BEFORE, Relation.AFTER, Relation.BETWEEN)


class Tier(IntEnum):
    """How much a question needs its relation: it has none, doesn't need it, or does."""

    NT = 0
    ET = 1
    HT = 2


PatternReader = Callable[[Any], Pattern]


def _pattern_of(tokens: Mapping[str, str]) -> Pattern:
    return Pattern(**tokens)


class Selection(NamedTuple):
    """A node of the tree. Its anchors are selections that pick one event each.

    In JSON they are `reference` and, for BETWEEN, `until`; or for LISTED, `events`.
    """

    of: Pattern | None = None
    relation: Relation = Relation.NONE
    anchors: tuple["Selection", ...] = ()
    nth: int = 0  # picks one of the selected matches: 1 is the first, and -1 the last

    @classmethod
    def parse(cls, parts: Mapping[str, Any], pattern_of: PatternReader = _pattern_of) -> "Selection":
        """From its JSON or TOML. A ValueError says what is wrong with it."""
        if (name := str(parts.get("relation", "none"))) not in NAMED_RELATIONS:
            raise ValueError(f"Unknown relation {name!r}. Choose from {', '.join(NAMED_RELATIONS)}.")
        relation = Relation.LISTED if "events" in parts else NAMED_RELATIONS[name]
        keys = _anchor_keys(relation)
        if unknown := set(parts) - {"of", "relation", "nth", *keys}:
            raise ValueError(f"A selection with the relation {relation.token} takes no {min(unknown)!r}.")
        if missing := set(keys) - set(parts):
            raise ValueError(f"The relation {relation.token} needs its {min(missing)}.")
        nth = parts.get("nth", 0)
        if "nth" in parts and (type(nth) is not int or not 0 < abs(nth) < 2**31 or relation in NEAREST):
            raise ValueError("An nth is a whole number other than 0, and doesn't go with previous or next.")
        anchors = (cls.parse_anchor(each, pattern_of) for each in parts.get("events") or map(parts.get, keys))
        return cls(pattern_of(parts["of"]) if "of" in parts else None, relation, tuple(anchors), nth)

    @classmethod
    def parse_anchor(cls, parts: Any, pattern_of: PatternReader = _pattern_of) -> "Selection":
        """A pattern that must match once, or a selection that picks one event."""
        if not isinstance(parts, Mapping) or "of" not in parts:
            return cls(pattern_of(parts))
        if "events" in parts or parts.get("relation") == Relation.WHEN.token:
            raise ValueError("Only a question itself can have `events` or the relation when.")
        if not (anchor := cls.parse(parts, pattern_of)).picks:
            raise ValueError("A reference with `of` must pick one event, by previous, next or nth.")
        return anchor

    def parts(self) -> dict[str, Any]:
        anchors = [each.parts() if each.picks else each.parts()["of"] for each in self.anchors]
        parts: dict[str, Any] = {"of": self.of.tokens()} if self.of else {}
        if self.relation == Relation.LISTED:
            parts["events"] = anchors
        elif self.relation:
            parts["relation"] = self.relation.token
            parts |= zip(_anchor_keys(self.relation), anchors, strict=True)
        return parts | ({"nth": self.nth} if self.nth else {})

    @property
    def picks(self) -> int:
        """Which of the matches on its side it takes, counted as `nth` is. 0 takes them all."""
        return self.nth or (self.relation == Relation.NEXT) - (self.relation == Relation.PREVIOUS)

    @property
    def hops(self) -> int:
        """The length of its longest chain of references."""
        below = [] if self.relation == Relation.LISTED else self.anchors
        return max((1 + anchor.hops for anchor in below), default=0)

    @property
    def is_chain(self) -> bool:
        """Whether an anchor is more than a pattern."""
        return any(anchor.picks for anchor in self.anchors)

    def inner(self) -> list["Selection"]:
        """The distinct selections below it, each after those that it needs."""
        return list(dict.fromkeys(each for anchor in self.anchors for each in (*anchor.inner(), anchor)))

    def related(self, relation: Relation, anchors: tuple["Selection", ...] = ()) -> "Selection":
        """With another relation. The first match after an event is spelt NEXT, so a meaning has one form."""
        if (relation, self.nth) in ((Relation.AFTER, 1), (Relation.BEFORE, -1)):
            return Selection(self.of, Relation.NEXT if self.nth > 0 else Relation.PREVIOUS, anchors)
        return Selection(self.of, relation, anchors, self.nth)


class Program(NamedTuple):
    ask: str  # what is wanted of the events that `root` selects
    root: Selection = Selection()
    scene: bool = False  # it is asked of a long scene

    @classmethod
    def from_json(cls, text: str) -> "Program":
        parts = json.loads(text)
        ask, scene = parts.pop("ask"), parts.pop("scene", False)
        return cls(ask, Selection.parse(parts), scene)

    def to_json(self) -> str:
        return json.dumps({"ask": self.ask} | ({"scene": True} if self.scene else {}) | self.root.parts())

    def related(self, relation: Relation, anchors: tuple[Selection, ...] = ()) -> "Program":
        return Program(self.ask, self.root.related(relation, anchors), self.scene)

    @property
    def subject(self) -> "Program":
        """What is asked about, without saying when."""
        return self.related(Relation.NONE)


def _anchor_keys(relation: Relation) -> tuple[str, ...]:
    special = {Relation.NONE: (), Relation.BETWEEN: ("reference", "until"), Relation.LISTED: ("events",)}
    return special.get(relation, ("reference",))
