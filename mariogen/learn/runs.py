"""A run's folder. This module loads without torch."""

import json
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import BaseModel, ValidationError

from mariogen.errors import InputError
from mariogen.learn.settings import TrainSettings
from mariogen.store.files import write_text

RECORD = "run.json"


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
    share: float = 1.0  # of the training questions; less if `minutes` were too few to encode them all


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
