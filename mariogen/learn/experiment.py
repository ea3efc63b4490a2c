"""The driver of `mariogen train`: all that its tasks share, from building questions to saving results."""

import json
import time
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from typing import Any, Generic, TypeVar

import pyarrow as pa

from mariogen.dataset import Dataset
from mariogen.errors import InputError
from mariogen.learn import hardware
from mariogen.learn.data.examples import FRAME_RATE
from mariogen.learn.report.tables import Table
from mariogen.learn.runs import FORMAT, RECORD, RESULTS, digest, identify, read_record, write_json
from mariogen.learn.settings import TaskSettings
from mariogen.pipeline.build import build_missing
from mariogen.progress import say
from mariogen.schema import SPLITS
from mariogen.store.files import locked

Settings = TypeVar("Settings", bound=TaskSettings)


class Experiment(ABC, Generic[Settings]):
    """One task of `mariogen train`. Its minutes count from `started`, a reading of `time.monotonic`."""

    task: str
    subsets: tuple[str, ...]  # any that is missing is built first
    caption: str  # of its table
    fps: float | None = FRAME_RATE  # it takes the questions within reach at this rate or, with None, all

    def __init__(self, settings: Settings, started: float | None = None) -> None:
        self.settings, self.started = settings, started or time.monotonic()
        self.device = hardware.choose_device(settings.device)

    def run(self, data_path: str | PathLike[str]) -> Path:
        """Train and test every model, or finish a stopped run, and return its folder."""
        build_missing(Path(data_path), self.subsets, self.settings.set_name)
        hardware.keep_freed_memory()
        self.data = Dataset(data_path, self.settings.set_name)
        self.read_questions(self.fps)
        with self._claimed_folder() as path:
            if self.fps and not read_record(path).get("fps"):  # version 0.1.0 began it
                say("This run began with every question, within reach or not, so it leaves none out.")
                self.read_questions(None)
            outcome = self.train_and_test(path)
            machine = {"hardware": hardware.describe(self.device)}
            write_json(path / RESULTS, machine | read_record(path) | outcome)
            self.report(path)
        return path

    @abstractmethod
    def read_questions(self, fps: float | None) -> None:
        """Keep those within reach at this rate, and refuse data that has too few."""

    @abstractmethod
    def train_and_test(self, path: Path) -> dict[str, Any]:
        """Save each model and its predictions, and return what `results.json` adds to the record."""

    @abstractmethod
    def table(self, results: list[dict[str, Any]]) -> Table:
        """The results, as the command prints them."""

    def report(self, path: Path) -> None:
        """Write the run's page, if the task has one."""

    def record(self) -> dict[str, Any]:
        """What a new run is started with."""
        data = identify(self.data, self.subsets)
        return {"task": self.task, "settings": self.settings.model_dump(), "data": data, "fps": self.fps}

    @property
    def name_prefix(self) -> str:
        """Of a run that is given no name."""
        return self.task

    def require_splits(self, subset: str, questions: pa.Table) -> None:
        present = questions["split"].unique().to_pylist()
        if missing := [split for split in SPLITS if split not in present]:
            raise InputError(
                f"{subset} has no {missing[0]} split in {self.data.path}. Build it larger, from more play."
            )

    @contextmanager
    def _claimed_folder(self) -> Iterator[Path]:
        """The locked folder of a run: a new one, or one that began with the same task, settings and data."""
        record = json.loads(json.dumps({"format": FORMAT, **self.record()}))
        defining = {part: record[part] for part in ("task", "settings", "data")}
        name = self.settings.name or f"{self.name_prefix}-{digest(defining)[:6]}"
        path = self.data.folder.workplace(f"runs/{name}")
        with locked(path):
            if (path / RECORD).exists():
                saved = read_record(path)
                if other := " and ".join(part for part in defining if saved.get(part) != defining[part]):
                    raise InputError(
                        f"{path} was started with other {other}. Delete it, or use another --name."
                    )
                say(f"Going on with {path}.")
            else:
                write_json(path / RECORD, record)
            yield path
