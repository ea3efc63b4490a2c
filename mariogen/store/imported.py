"""Recognising imported play that a folder has already, since a log may be copied while it still grows."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from mariogen.records import Events
from mariogen.store.manifest import Manifest, is_recorded
from mariogen.store.tables import EVENT_WORDS, events_by_episode, is_imported
from mariogen.vocabulary import Stage


class Play(NamedTuple):
    stage: Stage
    frames: int
    events: Events

    def begins(self, other: "Play") -> bool:
        """Whether the other could be this play, going on. A copy may end in the middle of a frame."""
        if self.stage != other.stage or self.frames > other.frames:
            return False
        ours, theirs = (each[each["frame"] < self.frames - 1] for each in (self.events, other.events))
        return all(np.array_equal(ours[name], theirs[name]) for name in ("frame", *EVENT_WORDS))


def plays_in(episodes: pa.Table, events: pa.Table) -> Iterator[Play]:
    """Each episode of one import. Only the last can have been cut short."""
    stages, lengths = map(Stage.of, episodes["stage"].to_pylist()), episodes["frames"].to_pylist()
    return map(Play, stages, lengths, events_by_episode(episodes, events))


def imported_episodes(manifest: Manifest, read: Callable[[str], pa.Table]) -> dict[str, pa.Table]:
    """The episodes table of each import, by its file's name."""
    recorded = (name for name in manifest.files if is_recorded(name) and name.startswith("episodes/"))
    return {name: episodes for name in recorded if is_imported(episodes := read(name))}
