"""Recording play into a data folder, shard by shard."""

import math
from collections.abc import Iterator
from itertools import count
from pathlib import Path

from mariogen.errors import InputError
from mariogen.pipeline.recipe import Recipe
from mariogen.pipeline.workers import map_ahead, threads
from mariogen.progress import say, working
from mariogen.store.folder import Folder, locked
from mariogen.store.manifest import MANIFEST, Manifest
from mariogen.store.tables import Episode, shard_tables
from mariogen.vocabulary import FPS

EPISODES_PER_SHARD = 128
MAX_HOURS = 10_000
TABLES = ("scenes", "events", "episodes")


def simulate(
    path: Path, hours: float, recipe: Recipe, workers: int | None = None, overwrite: bool = False
) -> Folder:
    """Make the folder hold at least `hours` of play. What it already holds is kept."""
    if not 0 < hours <= MAX_HOURS:
        raise InputError(f"--hours must be more than 0 and at most {MAX_HOURS:,}, not {hours:g}.")
    _check_is_ours(path, recipe)
    if recipe.splits_share_levels:
        say("With so few levels, every split plays all of them, so the splits share scenery.")
    with locked(path), threads(workers) as executor:
        folder = _prepare(path, recipe, overwrite)
        wanted, manifest = math.ceil(round(hours * 3600 * FPS, 6)), folder.manifest
        with working("Loading the game (the first time, compiling it takes a while)"):
            recipe.play(0)
        for shard in _damaged_shards(folder):
            say(f"Shard {shard} is missing or damaged. Playing it again.")
            numbers = range(manifest.episodes)[shard * EPISODES_PER_SHARD : (shard + 1) * EPISODES_PER_SHARD]
            _write_shard(folder, list(executor.map(recipe.play, numbers)))
        if manifest.frames < wanted:
            if manifest.sets:
                say("The questions stay valid, but cover only the earlier play until build-qa runs again.")
            # A last shard that isn't full is played again, so the files don't depend on where runs stopped.
            first = manifest.episodes - manifest.episodes % EPISODES_PER_SHARD
            _record(folder, map_ahead(executor, recipe.play, count(first), EPISODES_PER_SHARD // 2), wanted)
    return folder


def _check_is_ours(path: Path, recipe: Recipe) -> None:
    """Someone else's folder is refused before even a lock is left in it."""
    if (path / MANIFEST).exists():
        Manifest.read(path)
    elif foreign := [name for name in (*TABLES, "qa", *recipe.tables()) if (path / name).exists()]:
        raise InputError(
            f"{path} has no manifest, but already has {foreign[0]}. Choose another folder with --data."
        )


def _prepare(path: Path, recipe: Recipe, overwrite: bool) -> Folder:
    summary = recipe.summary()
    if (path / MANIFEST).exists():
        folder = Folder(path)
        if overwrite:
            folder.clear()
        elif changed := [name for name in summary if summary[name] != folder.manifest.settings.get(name)]:
            raise InputError(
                f"{path} holds play with other settings ({', '.join(changed)}). "
                "Pass --overwrite to replace it, or choose another folder with --data."
            )
        else:
            folder.write(
                {name: table for name, table in recipe.tables().items() if not folder.is_intact(name)}
            )
            return folder
    folder = Folder(path, Manifest(settings=summary))
    folder.write({})  # from here on, the folder is known to be ours
    folder.write(recipe.tables())
    return folder


def _damaged_shards(folder: Folder) -> list[int]:
    shards = range(math.ceil(folder.manifest.episodes / EPISODES_PER_SHARD))
    return [shard for shard in shards if not all(folder.is_intact(_file(table, shard)) for table in TABLES)]


def _record(folder: Folder, episodes: Iterator[Episode], wanted: int) -> None:
    manifest, shard = folder.manifest, []
    with working("Playing", wanted - manifest.frames) as advance:
        while manifest.frames < wanted:
            episode = next(episodes)
            shard.append(episode)
            if episode.number == manifest.episodes:
                manifest.episodes += 1
                manifest.frames += episode.frames
                advance(episode.frames)
            if len(shard) == EPISODES_PER_SHARD or manifest.frames >= wanted:
                _write_shard(folder, shard)
                shard = []


def _write_shard(folder: Folder, episodes: list[Episode]) -> None:
    shard = episodes[0].number // EPISODES_PER_SHARD
    folder.write({_file(name, shard): table for name, table in shard_tables(episodes).items()})


def _file(table: str, shard: int) -> str:
    return f"{table}/{shard:05}.parquet"
