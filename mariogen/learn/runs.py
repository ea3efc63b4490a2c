"""A run's folder. This module loads without torch."""

import hashlib
import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import BaseModel, ValidationError

from mariogen.errors import InputError
from mariogen.learn.settings import TrainSettings
from mariogen.progress import say
from mariogen.store.files import write_text
from mariogen.store.folder import Folder, locked

RECORD, RESULTS = "run.json", "results.json"


class Job(NamedTuple):
    model: str
    case: int
    seed: int

    def __str__(self) -> str:
        return f"{self.model}-case{self.case}-seed{self.seed}"


class Record(BaseModel):
    """What a run was started with."""

    settings: TrainSettings
    data: str  # a digest of the play, the questions and the art
    hardware: str
    share: float = 1.0  # of the training clips; less if `minutes` were too few to encode them all


@dataclass(frozen=True)
class Run:
    path: Path
    record: Record

    @classmethod
    def open(cls, path: Path) -> "Run":
        try:
            return cls(path, Record.model_validate_json((path / RECORD).read_bytes()))
        except OSError as error:
            raise InputError(f"No run in {path}. `mariogen train` makes one.") from error
        except ValidationError as error:
            raise InputError(f"{path / RECORD} is damaged: {error.errors()[0]['msg']}") from error

    @classmethod
    def find(cls, run: str, data: Path) -> "Run":
        """By its name in a data folder, or by its path."""
        return cls.open(Path(run) if (Path(run) / RECORD).is_file() else data / "runs" / run)

    def save(self) -> None:
        write_text(self.path / RECORD, self.record.model_dump_json(indent=1) + "\n")

    @property
    def settings(self) -> TrainSettings:
        return self.record.settings

    @property
    def jobs(self) -> list[Job]:
        return [
            Job(*job)
            for job in product(self.settings.models, self.settings.cases, range(self.settings.seeds))
        ]

    @property
    def has_begun(self) -> bool:
        """Whether any model has been saved, finished or not."""
        return (self.path / "models").exists()

    @property
    def encoder(self) -> Path:
        return self.path / "encoder.safetensors"

    @property
    def report(self) -> Path:
        return self.path / "report.html"

    def weights(self, job: Job) -> Path:
        return self.path / "models" / f"{job}.safetensors"

    def result(self, job: Job) -> Path:
        return self.path / "models" / f"{job}.json"

    def predictions(self, job: Job) -> Path:
        return self.path / "predictions" / f"{job}.parquet"

    def results(self) -> list[dict[str, Any]]:
        try:
            return [json.loads(self.result(job).read_bytes()) for job in self.jobs]
        except ValueError as error:
            raise InputError(
                f"A result in {self.path / 'models'} is damaged. Delete it and train again."
            ) from error

    def choose(self, model: str | None, case: int | None, seed: int) -> Job:
        """By default the run's first model, in its highest case."""
        finished = [job for job in self.jobs if self.weights(job).exists()]
        wanted = f"{model or self.settings.models[0]}-case{case or max(self.settings.cases)}-seed{seed}"
        for job in finished:
            if str(job).lower() == wanted.lower():
                return job
        raise InputError(
            f"{self.path} has no trained {wanted}. It has: {', '.join(map(str, finished)) or 'none'}."
        )


@contextmanager
def task_run(data: Path, name: str | None, record: dict[str, Any]) -> Iterator[Path]:
    """The locked folder of a run of `record["task"]`: a new one, or one that began with the same record."""
    text = json.dumps(record, indent=1) + "\n"
    name = name or f"{record['task']}-{hashlib.sha256(text.encode()).hexdigest()[:6]}"
    path = Folder(data).inside(f"runs/{name}/{RECORD}").parent
    path.mkdir(parents=True, exist_ok=True)
    with locked(path):
        if not (path / RECORD).exists():
            write_text(path / RECORD, text)
        elif (path / RECORD).read_bytes() == text.encode():
            say(f"Going on with {path}.")
        else:
            raise InputError(
                f"{path} was started with other settings or data. Delete it, or use another --name."
            )
        yield path
