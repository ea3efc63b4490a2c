"""A simulation: the settings and levels that, with an episode's number, determine that episode."""

import hashlib
import json
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from importlib.resources import files
from itertools import chain
from os import PathLike
from pathlib import Path
from typing import Annotated, Self

import numpy as np
import pyarrow as pa
from pydantic import BaseModel, ConfigDict, Field, field_validator

from mariogen import game
from mariogen.errors import InputError
from mariogen.game.rates import MAX_RATE
from mariogen.progress import say
from mariogen.store.folder import Folder
from mariogen.store.tables import Episode
from mariogen.toml_files import one_of
from mariogen.vocabulary import ENEMIES, Action

LEVELS_FILE = "levels.parquet"
SPLIT_CYCLE = ("train", "test", "train", "validation", "train")
LEVELS_FOR_SEPARATE_SPLITS = 10

Paths = str | PathLike[str] | Iterable[str | PathLike[str]]  # one or several
Rate = Annotated[float, Field(ge=0, le=MAX_RATE)]


class SimulationSettings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    seed: int = Field(0, ge=0)
    players: tuple[str, ...] = game.PLAYERS
    difficulty: float = Field(game.DEFAULT_DIFFICULTY, ge=0, le=1)
    enemies: dict[Annotated[str, one_of((enemy.token for enemy in ENEMIES), "enemy")], Rate] | None = None
    events: dict[Annotated[str, one_of(Action.tokens(), "event")], Rate] | None = None

    @property
    def rates(self) -> dict[str, float]:
        return (self.enemies or {}) | (self.events or {})

    @field_validator("enemies", "events")
    @classmethod
    def _keep_the_unusual(cls, rates: dict[str, float] | None) -> dict[str, float] | None:
        return {name: rate for name, rate in sorted((rates or {}).items()) if rate != 1} or None

    @field_validator("players")
    @classmethod
    def _name_real_players(cls, names: tuple[str, ...]) -> tuple[str, ...]:
        for name in names or [""]:
            if name.lower() not in game.PLAYERS:
                raise ValueError(f"Unknown player {name!r}. Choose from {', '.join(game.PLAYERS)}.")
        return tuple(name.lower() for name in names)


@dataclass(frozen=True)
class Simulation:
    settings: SimulationSettings
    level_texts: dict[str, str]  # by name; without any, levels are generated
    rules: int = game.RULES  # a cluster's worker may have other ones

    @classmethod
    def of(cls, folder: Folder) -> Self:
        """The simulation of a folder, whose play these rules can make again."""
        saved = folder.manifest.settings
        if not saved:  # nothing is simulated yet
            return cls(SimulationSettings(), {})
        if saved["rules"] != game.RULES:
            raise InputError(
                f"{folder.path} was played by version {saved['rules']} of the game, and this is version "
                f"{game.RULES}, so its play can't be forked or made again."
            )
        fields = {name: saved[name] for name in SimulationSettings.model_fields if name in saved}
        return cls(SimulationSettings(**fields), simulated_levels(folder))

    def summary(self) -> dict[str, object]:
        """What the manifest keeps."""
        digest = hashlib.sha256(json.dumps(self.level_texts).encode()).hexdigest()[:16]
        levels = digest if self.level_texts else None
        return self.settings.model_dump(mode="json") | {"levels": levels, "rules": game.RULES}

    def tables(self) -> dict[str, pa.Table]:
        levels = pa.table({"level": list(self.level_texts), "text": list(self.level_texts.values())})
        return {LEVELS_FILE: levels} if self.level_texts else {}

    @property
    def splits_share_levels(self) -> bool:
        return 0 < len(self.level_texts) < LEVELS_FOR_SEPARATE_SPLITS

    @property
    def level_splits(self) -> dict[str, str]:
        """By its text, the split of each level that has one of its own."""
        texts = () if self.splits_share_levels else self.level_texts.values()
        return {text: self.split(number) for number, text in enumerate(texts)}

    def warn_of_shared_scenery(self) -> None:
        if self.splits_share_levels:
            say("With so few levels, every split plays all of them, so the splits share scenery.")

    def level(self, number: int, seed: int) -> game.Level:
        if not self.level_texts:
            return game.generate_level(seed, self.settings.difficulty, self.settings.rates)
        return self._levels[number % len(self._levels)]

    def split(self, number: int) -> str:
        levels = len(self.level_texts)
        if self.splits_share_levels:  # each level goes round all the splits
            number = number // levels + number % levels
        elif levels:
            number %= levels
        return SPLIT_CYCLE[number % len(SPLIT_CYCLE)]

    def draw(self, *key: int) -> tuple[int, int]:
        """An episode's seed, and a number that picks its player."""
        state = np.random.SeedSequence(self.settings.seed, spawn_key=key).generate_state(2, np.uint64)
        seed, turn = (state >> np.uint64(1)).tolist()
        return seed, turn

    def play(self, number: int) -> Episode:
        if self.rules != game.RULES:
            raise InputError(f"A worker has version {game.RULES} of the game, and not version {self.rules}.")
        seed, turn = self.draw(number)
        level, player = self.level(number, seed), self.settings.players[turn % len(self.settings.players)]
        recording = game.play(level, player, seed, self.settings.rates)
        return Episode(number, seed, game.RULES, level.name, player, self.split(number), recording)

    @cached_property
    def _levels(self) -> list[game.Level]:
        return [game.parse_level(text, name) for name, text in self.level_texts.items()]


def simulated_levels(folder: Folder) -> dict[str, str]:
    """The text of each level that `simulate` was given, by name."""
    if not folder.manifest.settings.get("levels"):
        return {}
    levels = folder.read(LEVELS_FILE).to_pydict()
    return dict(zip(levels["level"], levels["text"], strict=True))


def read_levels(paths: Paths) -> dict[str, str]:
    """The text of each distinct level in some files and folders, by name."""
    texts: dict[str, str] = {}
    given = [paths] if isinstance(paths, str | PathLike) else paths
    for path in chain.from_iterable(_level_files(Path(each)) for each in given):
        name = path.stem
        while name in texts:  # level collections reuse names from folder to folder
            name += "+"
        texts[name] = game.read_level_text(path)
    # A level that is given twice could land in two splits.
    names = {text: name for name, text in reversed(texts.items())}
    return {name: text for name, text in texts.items() if names[text] == name}


def _level_files(path: Path) -> list[Path]:
    if path == Path("designed") and not path.exists():
        path = Path(str(files("mariogen.levels")))
    if not path.is_dir():
        return [path]
    found = sorted(path.glob("[!.]*.[tT][xX][tT]"))
    if not found:
        raise InputError(f"No levels (*.txt) in {path}.")
    return found
