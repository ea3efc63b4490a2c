"""The events of many episodes, laid out for programs to run on."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any, Self, TypeVar, cast

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from mariogen.arrays import Bools, Ints
from mariogen.errors import InputError
from mariogen.schema import FPS, SPLITS
from mariogen.schema.domain import Domain, Pattern
from mariogen.structs import Int32, layout

T = TypeVar("T")
NO_EVENT = -1
VOLUNTARY = "voluntary"  # a flag in an event's signature. So is the name of each state that it changes


class Event:
    signature: int  # its pattern's columns and its flags, each in some bits
    frame: Int32
    end: Int32  # its last frame, which is `frame` unless the event lasts
    trace: Int32  # for how many frames it shows
    object: Int32
    number: Int32  # in its episode
    cause: Int32
    visible: bool
    arrival: bool


class Matcher:
    """A pattern, compiled. An event matches if `signature & mask == bits`."""

    mask: int
    bits: int


EVENT, MATCHER = layout(Event), layout(Matcher)
LoggedEvents = NDArray[np.void]
Matchers = NDArray[np.void]
MATCHES_NOTHING = (0, 1)


@dataclass(frozen=True)
class Log:
    """Within `qa`, an episode is known by its row in `episodes`, and an event by its index in `events`.

    A token is known by its place among the domain's tokens of that column, from 1. A null is 0.
    """

    domain: Domain
    episodes: pa.Table
    events: LoggedEvents  # by episode and then by frame
    episode_of: Ints
    words: Mapping[str, Ints]  # by column, each event's token
    after: Mapping[str, Ints]  # by state, its token once each event has happened
    dwells: Mapping[str, Ints]  # by column, for how many frames each event's token can be read, if measured
    reload: Callable[[], "Log"] | None = None  # lets a cluster's worker read it, instead of being sent it

    def __reduce_ex__(self, protocol: Any) -> Any:
        return (self.reload, ()) if self.reload else super().__reduce_ex__(protocol)

    @classmethod
    def of(cls, domain: Domain, episodes: pa.Table, table: pa.Table, dwells: Mapping[str, Ints] = {}) -> Self:
        """Join an episodes table and an events table, whose rows are by episode and then by frame.

        The `dwells` decide which questions are asked and their `min_fps`, but never an answer.
        """

        def column(name: str, default: Any) -> Any:
            return pc.coalesce(table[name], default) if name in table.column_names else default

        rows = np.asarray(pc.index_in(table["episode"], episodes["episode"])).astype(np.int64)
        words = {name: _numbers(table[name], tokens) for name, tokens in domain.columns.items() if tokens}
        events, indices = np.zeros(len(table), EVENT), np.arange(len(table))
        events["frame"], events["end"] = table["frame"], column("end_frame", table["frame"])
        events["number"], events["object"] = table["event"], column("object", indices)
        events["trace"] = column("trace", events["end"] - events["frame"] + domain.mark_frames)
        events["visible"], causes = column("visible", True), np.asarray(column("cause", NO_EVENT))
        events["cause"] = pc.index_in(rows << 32 | causes, pa.array(rows << 32 | events["number"])).fill_null(
            NO_EVENT
        )
        actions = [
            (False, False),
            *((action.arrival, action.voluntary) for action in domain.actions.values()),
        ]
        events["arrival"], voluntary = np.array(actions)[words["action"]].T

        log = cls(domain, episodes, events, rows, words, after := dict[str, Ints](), dwells)
        log._sign({name: words[name] for name in Pattern._fields if name in words} | {VOLUNTARY: voluntary})
        after |= {state: log._state_after(state) for state in domain.states}
        log._sign({state: after[state] != words[state] for state in after})
        return log

    @property
    def frames(self) -> Ints:
        return np.asarray(self.episodes["frames"])

    @property
    def splits(self) -> Ints:
        """Each episode's split, as an index of SPLITS."""
        return np.asarray(pc.index_in(self.episodes["split"], pa.array(SPLITS)))

    @property
    def hours(self) -> float:
        return float(self.frames.sum()) / FPS / 3600

    def first_event_from(self, episode: Ints, frame: Ints, *, unfinished: bool = False) -> Ints:
        """The first event that starts at a frame or later or, with `unfinished`, that ends then or later."""
        moments = self._ends if unfinished else self._starts
        return np.asarray(np.searchsorted(moments, (episode.astype(np.int64) << 32) + frame))

    def matches(self, patterns: Iterable[Pattern]) -> Bools:
        """Whether each event matches any of the patterns."""
        matchers = np.array([matcher_of(self.domain, pattern) for pattern in patterns], MATCHER)
        return np.asarray(matching(self.events["signature"][:, None], matchers).any(axis=1))

    def token(self, column: str, event: int) -> str:
        """Empty for a null, and for a column that the domain lacks."""
        number = self.words[column][event] if column in self.words else 0
        return self.domain.columns[column][number - 1] if number else ""

    def pattern(self, event: int) -> Pattern:
        """The narrowest that the event matches."""
        return self.patterns[int(self.signatures[1][event])]

    @cached_property
    def patterns(self) -> list[Pattern]:
        """That of each distinct signature."""
        examples = np.unique(self.signatures[1], return_index=True)[1]
        columns = [column for column in Pattern._fields if column != "kind"]
        return [Pattern(**{column: self.token(column, event) for column in columns}) for event in examples]

    def derived(self, work: Callable[["Log"], T]) -> T:
        """What a function makes of the whole log, worked out once."""
        if work not in self._derived:
            self._derived[work] = work(self)
        return cast(T, self._derived[work])

    @cached_property
    def _derived(self) -> dict[object, Any]:
        return {}

    @cached_property
    def signatures(self) -> tuple[Ints, Ints]:
        """The distinct signatures, and each event's index among them."""
        return np.unique(self.events["signature"], return_inverse=True)

    @cached_property
    def _starts(self) -> Ints:
        return np.asarray(self.episode_of << 32 | self.events["frame"])

    @cached_property
    def _ends(self) -> Ints:
        return np.maximum.accumulate(self.episode_of << 32 | self.events["end"])

    def _sign(self, fields: Mapping[str, Ints | Bools]) -> None:
        for name, numbers in fields.items():
            self.events["signature"] |= numbers.astype(np.int64) << _signature_fields(self.domain)[name][0]

    def _state_after(self, name: str) -> Ints:
        before, (values, transitions) = self.words[name], self.domain.states[name]
        after = before.copy()
        for event, old, new in transitions:
            after[self.matches([event]) & (before == values.index(old) + 1)] = values.index(new) + 1
        return after


@lru_cache(maxsize=1 << 16)
def matcher_of(domain: Domain, wanted: Pattern | str | None) -> tuple[int, int]:
    """The Matcher of a pattern, of a flag by its name, or of nothing."""
    if wanted is None:
        return MATCHES_NOTHING
    mask = bits = 0
    for name, token in (wanted.tokens() if isinstance(wanted, Pattern) else {wanted: wanted}).items():
        shift, tokens = _signature_fields(domain)[name]
        mask |= (1 << len(tokens).bit_length()) - 1 << shift
        bits |= tokens.index(token) + 1 << shift
    return mask, bits


def matching(signatures: Ints, matchers: Matchers) -> Bools:
    return np.asarray(signatures & matchers["mask"] == matchers["bits"])


@lru_cache(maxsize=8)
def _signature_fields(domain: Domain) -> dict[str, tuple[int, tuple[str, ...]]]:
    """Each field's lowest bit and its tokens. A field is as wide as its tokens need."""
    columns = {name: domain.columns.get(name, ()) for name in Pattern._fields}
    fields, shift = {}, 0
    for name, tokens in (columns | {flag: (flag,) for flag in (VOLUNTARY, *domain.states)}).items():
        fields[name], shift = (shift, tokens), shift + len(tokens).bit_length()
    if shift > 63:
        raise InputError(
            f"This domain has too many words: an event's take {shift} bits, and 63 is the limit."
        )
    return fields


def _numbers(column: pa.ChunkedArray, tokens: tuple[str, ...]) -> Ints:
    return np.asarray(pc.add(pc.index_in(column.cast(pa.string()), pa.array(tokens)), 1).fill_null(0))
