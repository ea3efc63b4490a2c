"""From stored tables to the log that questions are about."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import lru_cache, partial

import numpy as np
import pyarrow as pa

from mariogen import game
from mariogen.arrays import Ints
from mariogen.dataset import Dataset
from mariogen.pipeline.workers import threads
from mariogen.platformer import PLATFORMER
from mariogen.qa.asks.base import SHORTEST_DWELL
from mariogen.qa.log import Log
from mariogen.records import DWELL, Dwells
from mariogen.store.folder import Folder
from mariogen.store.manifest import shard_file
from mariogen.store.tables import events_by_episode, is_imported, read_scenes
from mariogen.vocabulary import Stage


def read_log(data: Dataset, *, with_twins: bool = False) -> Log:
    parts = [False, True] if with_twins and data.folder.names("twins/") else [False]
    return log_of([data.episodes(twins=part) for part in parts], [data.events(twins=part) for part in parts])


def log_to_build_from(data: Dataset) -> Log:
    """The log of play with its dwell times, in a form that a cluster's workers read from the folder."""
    episodes, events = data.episodes(), data.events()
    with threads() as executor:
        dwells = list(executor.map(partial(_stored_dwells, data.folder), data.folder.names("episodes/")))
    return replace(log_of([episodes], [events], dwells), reload=partial(_read_once, data))


@lru_cache(maxsize=1)
def _read_once(data: Dataset) -> Log:
    return log_to_build_from(data)


def log_of(
    episodes: Sequence[pa.Table],
    events: Sequence[pa.Table],
    dwells: Sequence[Dwells | Mapping[str, Ints]] = (),
) -> Log:
    all_episodes, all_events = (
        pa.concat_tables(part, promote_options="default") for part in (episodes, events)
    )
    measured = {name: np.concatenate([part[name] for part in dwells]) for name in DWELL.names or () if dwells}
    return Log.of(PLATFORMER, all_episodes, all_events, measured)


def dwells_of(shard: Mapping[str, pa.Table]) -> Dwells:
    """The dwell times of a shard's events, from its episodes, events and scenes."""
    stages = map(Stage.of, shard["episodes"]["stage"].to_pylist())
    by_episode = zip(events_by_episode(shard["episodes"], shard["events"]), stages, strict=True)
    return np.concatenate(
        [
            game.dwell_times(events, read_scenes(shard["scenes"], stage, row))
            for row, (events, stage) in enumerate(by_episode)
        ]
    )


def _stored_dwells(folder: Folder, name: str) -> Dwells:
    episodes, events = folder.read(name), folder.read(shard_file(name, "events"))
    if is_imported(episodes):  # with no scenes to measure, the least is assumed
        return np.full(len(events), SHORTEST_DWELL, DWELL)
    scenes = folder.read(shard_file(name, "scenes"))
    return dwells_of({"episodes": episodes, "events": events, "scenes": scenes})
