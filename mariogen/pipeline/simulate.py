"""Recording play into a data folder, shard by shard."""

import math
import os
from collections.abc import Iterator
from concurrent.futures import Executor
from functools import partial
from itertools import chain, count, takewhile
from pathlib import Path
from typing import NamedTuple

from mariogen.errors import InputError
from mariogen.pipeline.recorded.archive import recorded_splits
from mariogen.pipeline.simulation import Simulation
from mariogen.pipeline.workers import map_ahead, pool
from mariogen.progress import say, working
from mariogen.schema import FPS
from mariogen.store.folder import Folder, claimed, encode
from mariogen.store.manifest import Manifest
from mariogen.store.tables import Episode, shard_tables

EPISODES_PER_SHARD = 128
CLUSTER_SHARDS = 256  # under way at once: enough to keep a cluster busy, at about 2 MB each
MAX_HOURS = 10_000
TABLES = ("scenes", "events", "episodes")


class Shard(NamedTuple):
    lengths: list[int]  # of the episodes that the folder didn't have
    files: dict[str, bytes]


def simulate(
    path: Path,
    hours: float,
    simulation: Simulation,
    workers: int | None = None,
    overwrite: bool = False,
    scheduler: str | None = None,
) -> Folder:
    """Make the folder hold at least `hours` of simulated play. What it already holds is kept."""
    if not 0 < hours <= MAX_HOURS:
        raise InputError(f"--hours must be more than 0 and at most {MAX_HOURS:,}, not {hours:g}.")
    simulation.warn_of_shared_scenery()
    with pool(workers, scheduler) as executor, claimed(path) as folder:
        _prepare(folder, simulation, overwrite)
        wanted, manifest = max(math.ceil(round(hours * 3600 * FPS, 6)), 1), folder.manifest
        with working("Loading the game (the first time, compiling it takes a while)"):
            first_length = simulation.play(0).frames
        for number in _damaged_shards(folder):
            say(f"Shard {number} is missing or damaged. Playing it again.")
            folder.write(play_shard(simulation, manifest.episodes, 0, number).files)
        if manifest.frames < wanted and manifest.sets:
            say("The questions stay valid, but cover only the earlier play until build-qa runs again.")
        ahead = CLUSTER_SHARDS if scheduler else 2 * (workers or os.cpu_count() or 1)
        with working("Playing", wanted - manifest.frames) as advance:
            while manifest.frames < wanted:
                for shard in _next_shards(executor, simulation, manifest, wanted, first_length, ahead):
                    manifest.episodes += len(shard.lengths)
                    manifest.frames += sum(shard.lengths)
                    folder.write(shard.files)
                    advance(sum(shard.lengths))
    return folder


def play_shard(simulation: Simulation, known: int, wanted: int, shard: int) -> Shard:
    """A shard's episodes, up to the one at which those from number `known` on have `wanted` frames.

    A shard is always played from its start, so that the files don't depend on where runs stopped.
    """
    episodes, lengths = list[Episode](), list[int]()
    for number in range(shard * EPISODES_PER_SHARD, (shard + 1) * EPISODES_PER_SHARD):
        if number >= known and sum(lengths) >= wanted:
            break
        episodes.append(simulation.play(number))
        if number >= known:
            lengths.append(episodes[-1].frames)
    return Shard(
        lengths, {_file(name, shard): encode(table) for name, table in shard_tables(episodes).items()}
    )


def _next_shards(
    executor: Executor, simulation: Simulation, manifest: Manifest, wanted: int, first_length: int, ahead: int
) -> Iterator[Shard]:
    """About as many shards as are still needed. The caller adds each to the manifest before the next."""

    def is_needed_whole(shard: int) -> bool:
        """Asked late, when the episodes so far tell how long one is, so that no shard is played in vain."""
        length = manifest.frames / manifest.episodes if manifest.episodes else first_length
        return (shard + 1) * EPISODES_PER_SHARD * length <= wanted

    first, missing = manifest.episodes // EPISODES_PER_SHARD, wanted - manifest.frames
    numbers = chain([first], takewhile(is_needed_whole, count(first + 1)))
    shards = map_ahead(executor, partial(play_shard, simulation, manifest.episodes, missing), numbers, ahead)
    for number, shard in enumerate(shards, first):
        missing = wanted - manifest.frames
        too_long = sum(shard.lengths[:-1]) >= missing
        yield play_shard(simulation, manifest.episodes, missing, number) if too_long else shard
        if manifest.frames >= wanted:
            return


def _prepare(folder: Folder, simulation: Simulation, overwrite: bool) -> None:
    summary, manifest = simulation.summary(), folder.manifest
    changed = [name for name in summary if summary[name] != manifest.settings.get(name)]
    _check_level_splits(folder, simulation)
    if overwrite:
        folder.clear()
        if manifest.recorded_episodes:
            say("The played and imported episodes stay, since nothing could make them again.")
    elif manifest.settings and changed:
        raise InputError(
            f"{folder.path} holds play with other settings ({', '.join(changed)}). "
            "Pass --overwrite to replace it, or choose another folder with --data."
        )
    manifest.settings = summary
    folder.write({name: table for name, table in simulation.tables().items() if not folder.is_intact(name)})


def _check_level_splits(folder: Folder, simulation: Simulation) -> None:
    """Simulated play depends on its settings alone, so it can't make way for what was played by hand."""
    splits, names = simulation.level_splits, {text: name for name, text in simulation.level_texts.items()}
    for text, split in recorded_splits(folder) if splits else ():
        if splits.get(text, split) != split:
            raise InputError(
                f"{folder.path} has recorded play of the level {names[text]} in its {split} split, and these "
                f"--levels would put it in {splits[text]} too. Give the same list, or choose another --data."
            )


def _damaged_shards(folder: Folder) -> list[int]:
    shards = range(math.ceil(folder.manifest.episodes / EPISODES_PER_SHARD))
    return [shard for shard in shards if not all(folder.is_intact(_file(table, shard)) for table in TABLES)]


def _file(table: str, shard: int) -> str:
    return f"{table}/{shard:05}.parquet"
