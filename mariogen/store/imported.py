"""Recognising imported play that a folder has already, since a log may be copied while it still grows."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from mariogen.records import Array
from mariogen.store.tables import EVENT_WORDS, read_events
from mariogen.vocabulary import Stage


class Play(NamedTuple):
    stage: Stage
    frames: int
    events: Array  # EVENT

    def begins(self, other: "Play") -> bool:
        """Whether the other could be this play, going on. A copy may end in the middle of a frame."""
        if self.stage != other.stage or self.frames > other.frames:
            return False
        ours, theirs = (each[each["frame"] < self.frames - 1] for each in (self.events, other.events))
        return all(np.array_equal(ours[name], theirs[name]) for name in ("frame", *EVENT_WORDS))


def plays_in(episodes: pa.Table, events: pa.Table) -> Iterator[Play]:
    """Each episode of one import. Only the last can have been cut short."""
    starts = np.searchsorted(events["episode"], episodes["episode"])
    stages, lengths = map(Stage.of, episodes["stage"].to_pylist()), episodes["frames"].to_pylist()
    return map(Play, stages, lengths, np.split(read_events(events), starts[1:]))
