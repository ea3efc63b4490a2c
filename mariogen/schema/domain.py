"""A domain: what can happen in some videos, described once. The question engine knows no more than this."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple


class Pattern(NamedTuple):
    """The values that an event must have. An empty one leaves that column free."""

    action: str
    kind: str = ""  # the target's class
    target: str = ""
    means: str = ""
    actor: str = ""

    def tokens(self) -> dict[str, str]:
        return {column: token for column, token in zip(self._fields, self, strict=True) if token}


class Action(NamedTuple):
    arguments: tuple[str, ...] = ()  # the columns that differ among its events, and so can be asked for
    noun: str = ""  # the lexicon's word for its target, where a pattern names none
    voluntary: bool = True  # someone does it, so it can answer "What did he do next?"
    arrival: bool = False  # something comes into view, and only an earlier frame shows that it is new
    final: bool = False  # it ends the episode, so there is nothing to count


class Transition(NamedTuple):
    event: Pattern
    before: str
    after: str


class State(NamedTuple):
    """A column of the events table that says how things stood just before each event."""

    values: tuple[str, ...]
    transitions: tuple[Transition, ...] = ()


class CauseName(NamedTuple):
    """How a cause is told from others of its sort: by a target and a place, as in `hit_coin_block_hill`.

    A cause whose target or place isn't listed has no name, and no question asks for it.
    """

    event: Pattern
    targets: tuple[str, ...] = ()
    places: tuple[str, ...] = ()
    target_of_origin: bool = False  # the target is that of the cause's origin, and not its own
    place_of_cause: bool = False  # the place is that of the cause's own cause


class Causes(NamedTuple):
    """What can be asked about the `cause` column of the events table."""

    names: tuple[CauseName, ...] = ()
    why: tuple[Pattern, ...] = ()  # effects of which to ask why they happened
    how: tuple[Pattern, ...] = ()  # and how
    skipped: tuple[Pattern, ...] = ()  # links that explain nothing, so that a chain goes on past them
    origins: tuple[Pattern, ...] = ()  # events that leave a thing behind
    uses: tuple[Pattern, ...] = ()  # events with such a thing, of which to ask where it came from


@dataclass(frozen=True, eq=False)
class Domain:
    actions: Mapping[str, Action]
    arguments: Mapping[str, tuple[str, ...]]  # the values of `target`, `means`, `place` and `actor`, if used
    # The patterns that questions are about. The rarer a pattern, the fewer kinds of question it can fill.
    common: tuple[Pattern, ...]
    specific: tuple[Pattern, ...] = ()
    rare: tuple[Pattern, ...] = ()
    references: tuple[Pattern, ...] = ()  # those that can say when
    plot: tuple[Pattern, ...] = ()  # those that matter over a long scene
    classes: Mapping[str, str] = field(default_factory=dict)  # the lexicon's word for each `kind`
    states: Mapping[str, State] = field(default_factory=dict)
    causes: Causes = field(default_factory=Causes)
    margin: int = 6  # frames within which a viewer can't be sure of order
    mark_frames: int = 6  # for which an event still shows once it is over

    @property
    def patterns(self) -> tuple[Pattern, ...]:
        return *self.common, *self.specific, *self.rare

    @cached_property
    def columns(self) -> dict[str, tuple[str, ...]]:
        """The tokens of each column of words in the events table."""
        states = {name: state.values for name, state in self.states.items()}
        return {"action": tuple(self.actions), "kind": tuple(self.classes), **self.arguments, **states}

    @property
    def changing_state(self) -> str | None:
        """The state that events change, of which explanations say "and became …"."""
        return next((name for name, state in self.states.items() if state.transitions), None)

    @property
    def nouns(self) -> set[str]:
        """The tokens that a lexicon must name."""
        values = [*self.arguments.values(), *(state.values for state in self.states.values())]
        classes = {*self.classes.values(), *(action.noun for action in self.actions.values() if action.noun)}
        return classes.union(*values)
