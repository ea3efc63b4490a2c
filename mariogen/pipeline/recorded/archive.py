"""Adding recorded episodes to a data folder.

They lie in the same tables as simulated ones, in files and with numbers of their own.
No seed makes them again, so they are only ever added to.
"""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow as pa

from mariogen import game
from mariogen.pipeline.simulation import Simulation, SimulationSettings, simulated_levels
from mariogen.progress import say
from mariogen.records import Recording
from mariogen.store.folder import Folder, claimed
from mariogen.store.manifest import FIRST_RECORDED, recorded_file
from mariogen.store.tables import Episode, play_digest, shard_tables


class Archive:
    """A data folder that is open for recorded episodes."""

    def __init__(self, folder: Folder) -> None:
        self.folder = folder
        self.numbers: dict[str, int] = {}  # of every episode, by the digest of its play
        for name in folder.names("episodes/"):
            self._note(folder.read(name))

    @property
    def next_number(self) -> int:
        return FIRST_RECORDED + self.folder.manifest.recorded_episodes

    def add(self, tables: Mapping[str, pa.Table]) -> None:
        """Save the tables of episodes that are numbered from `next_number` on."""
        manifest, first, episodes = self.folder.manifest, self.next_number, tables["episodes"]
        manifest.recorded_episodes += len(episodes)
        manifest.recorded_frames += sum(episodes["frames"].to_pylist())
        self.folder.write({recorded_file(name, first): table for name, table in tables.items()})
        self._note(episodes)

    def _note(self, episodes: pa.Table) -> None:
        self.numbers.update(zip(episodes["play"].to_pylist(), episodes["episode"].to_pylist(), strict=True))


@contextmanager
def archive(path: Path) -> Iterator[Archive]:
    with claimed(path) as folder:
        before = folder.manifest.recorded_episodes
        yield Archive(folder)
        if folder.manifest.sets and folder.manifest.recorded_episodes > before:
            say("The questions stay valid, but cover only the earlier play until build-qa runs again.")


class Turn(NamedTuple):
    """One attempt at a level."""

    level: game.Level
    seed: int
    split: str


class Recorder:
    """Deals a player one level after another, and saves what he makes of them."""

    def __init__(self, archive: Archive, simulation: Simulation, player: str) -> None:
        self._archive, self._simulation, self._player = archive, simulation, player
        # A level stays in the split that the folder has it in, wherever it stands in this list.
        folder = archive.folder
        self._splits = {} if simulation.splits_share_levels else dict(recorded_splits(folder))
        self._splits |= Simulation(SimulationSettings(), simulated_levels(folder)).level_splits
        if not self._splits.keys() >= set(simulation.level_texts.values()):
            simulation.warn_of_shared_scenery()
        self.saved: list[int] = []

    def turns(self) -> Iterator[Turn]:
        """They go on from the folder's count, so that short sittings see all levels and fill all splits."""
        first = self._archive.folder.manifest.recorded_episodes
        for number in range(first, FIRST_RECORDED):
            seed, _ = self._simulation.draw(FIRST_RECORDED + number)
            level = self._simulation.level(number, seed)
            text = self._simulation.level_texts.get(level.name, "")
            yield Turn(level, seed, self._splits.get(text) or self._simulation.split(number))

    def save(self, turn: Turn, recording: Recording) -> None:
        if play_digest(recording.scenes) in self._archive.numbers:  # it could land in two splits
            say("The folder has this very play already, so it isn't saved again.")
            return
        number, name = self._archive.next_number, turn.level.name
        episode = Episode(number, turn.seed, game.RULES, name, self._player, turn.split, recording)
        origin = {
            "episode": number,
            "settings": self._simulation.settings.model_dump_json(),
            "text": self._simulation.level_texts.get(name),
        }
        self._archive.add(shard_tables([episode]) | {"recipes": pa.Table.from_pylist([origin])})
        self.saved.append(number)


def recorded_splits(folder: Folder) -> Iterator[tuple[str, str]]:
    """The text and the split of each level file that a `Recorder` saved an episode of."""
    for name in folder.names("recipes/"):
        if text := folder.read(name)["text"][0].as_py():
            yield text, folder.read(name.replace("recipes/", "episodes/"))["split"][0].as_py()


def played_level(folder: Folder, episode: Mapping[str, Any]) -> game.Level:
    """The level of a row of the episodes table that a `Recorder` saved."""
    [saved] = folder.read(recorded_file("recipes", episode["episode"])).to_pylist()
    texts = {episode["level"]: saved["text"]} if saved["text"] else {}
    settings = SimulationSettings.model_validate_json(saved["settings"])
    return Simulation(settings, texts).level(0, episode["seed"])
