"""From stored tables to the log that questions are about."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache, partial

import numpy as np
import pyarrow as pa

from mariogen.dataset import Dataset
from mariogen.qa.log import Log
from mariogen.store.tables import read_events


def read_log(data: Dataset, *, with_twins: bool = False) -> Log:
    parts = [False, True] if with_twins and data.folder.names("twins/") else [False]
    return log_of([data.episodes(twins=part) for part in parts], [data.events(twins=part) for part in parts])


def shared_log(data: Dataset) -> Log:
    """The log of play, in a form that a cluster's workers read from the folder, each once."""
    return replace(read_log(data), reload=partial(_read_once, data))


@lru_cache(maxsize=1)
def _read_once(data: Dataset) -> Log:
    return read_log(data)


def log_of(episodes: Sequence[pa.Table], events: Sequence[pa.Table]) -> Log:
    all_episodes, all_events = (
        pa.concat_tables(part, promote_options="default") for part in (episodes, events)
    )
    return Log.of(all_episodes, read_events(all_events), np.asarray(all_events["episode"]))
