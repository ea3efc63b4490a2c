"""A run's folder. This module loads without torch."""

import hashlib
import json
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow as pa
from numpy.typing import ArrayLike
from pydantic import BaseModel, ValidationError

from mariogen.dataset import Dataset
from mariogen.errors import InputError
from mariogen.learn.models.registry import MODELS
from mariogen.learn.settings import TrainSettings
from mariogen.store.files import write_bytes, write_text
from mariogen.store.folder import encode
from mariogen.store.manifest import questions_file

FORMAT = 1  # of a run's folder and its checkpoints
RECORD, RESULTS, ENCODER, REPORT = "run.json", "results.json", "encoder.safetensors", "report.html"
CURRICULUM = "curriculum"
SAMPLED_CLIPS = 24  # of each subset, to notice new art by


class Job(NamedTuple):
    model: str
    case: int
    seed: int

    def __str__(self) -> str:
        return f"{self.model}-case{self.case}-seed{self.seed}"


class RunRecord(BaseModel):
    """What a curriculum run was started with."""

    format: int = FORMAT
    task: str = CURRICULUM
    settings: TrainSettings
    data: str  # a digest of the questions and the art
    hardware: str
    fps: float | None = None  # its questions are those within reach at this rate; version 0.1.0 took all
    share: float = 1.0  # of the training clips; less if `minutes` were too few to encode them all


@dataclass(frozen=True)
class Run:
    path: Path
    record: RunRecord

    @classmethod
    def open(cls, path: Path) -> "Run":
        saved = read_record(path)
        if (task := saved.get("task", CURRICULUM)) != CURRICULUM:
            raise InputError(f"{path} is a run of --task {task}, and not of the curriculum.")
        try:
            return cls(path, RunRecord.model_validate(saved))
        except ValidationError as error:
            raise InputError(f"{path / RECORD} is damaged: {error.errors()[0]['msg']}") from error

    @classmethod
    def find(cls, run: str, data: Path) -> "Run":
        """By its name in a data folder, or by its path."""
        return cls.open(Path(run) if (Path(run) / RECORD).is_file() else data / "runs" / run)

    def save(self) -> None:
        write_json(self.path / RECORD, self.record.model_dump())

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
        return self.path / ENCODER

    @property
    def report(self) -> Path:
        return self.path / REPORT

    def weights(self, job: Job) -> Path:
        return weights_file(self.path, str(job))

    def result(self, job: Job) -> Path:
        return self.path / "models" / f"{job}.json"

    def predictions(self, job: Job) -> Path:
        return predictions_file(self.path, str(job))

    def is_finished(self, job: Job) -> bool:
        return all(file.exists() for file in (self.weights(job), self.predictions(job), self.result(job)))

    @property
    def lead(self) -> str:
        """The first of its models that takes both the video and the question, if any does."""
        return min(self.settings.models, key=lambda model: MODELS[model].blind)

    def results(self) -> list[dict[str, Any]]:
        return [self._result_of(job) for job in self.jobs]

    def _result_of(self, job: Job) -> dict[str, Any]:
        try:
            result = dict(json.loads(self.result(job).read_bytes()))
            if Job(*(result[field] for field in Job._fields)) == job:
                return result
        except (ValueError, KeyError, TypeError):
            pass
        raise InputError(f"{self.result(job)} is damaged. Delete it and train again.")

    def choose(self, model: str | None, case: int | None, seed: int) -> Job:
        """By default the run's lead, in its highest case."""
        finished = [job for job in self.jobs if self.weights(job).exists()]
        wanted = f"{model or self.lead}-case{case or max(self.settings.cases)}-seed{seed}"
        for job in finished:
            if str(job).lower() == wanted.lower():
                return job
        raise InputError(
            f"{self.path} has no trained {wanted}. It has: {', '.join(map(str, finished)) or 'none'}."
        )


def require_encoder(run: Path) -> None:
    """Another encoder would give the run's models features that they never learnt from."""
    if (run / "models").exists() and not (run / ENCODER).exists():
        raise InputError(f"{run / ENCODER} is missing. Put it back, or delete the run and train again.")


def weights_file(run: Path, name: str) -> Path:
    return run / "models" / f"{name}.safetensors"


def predictions_file(run: Path, name: str) -> Path:
    return run / "predictions" / f"{name}.parquet"


def write_predictions(run: Path, name: str, ids: ArrayLike, predictions: ArrayLike) -> None:
    write_bytes(predictions_file(run, name), encode(pa.table({"id": ids, "prediction": predictions})))


def read_results(run: Path) -> list[dict[str, Any]]:
    results: list[dict[str, Any]] = json.loads((run / RESULTS).read_bytes())["results"]
    return results


def identify(data: Dataset, subsets: Iterable[str]) -> str:
    """Changes with these questions, whose ids cover their play, and with the art, which no file covers."""
    identity = hashlib.sha256()
    for subset in subsets:
        identity.update(data.folder.manifest.files[questions_file(data.set, subset)].encode())
        for item in data.questions(subset)[:SAMPLED_CLIPS]:
            identity.update(data.sample(item, 16, half=True).data)
    return digest(FORMAT, identity.hexdigest())


def digest(*parts: object) -> str:
    return text_digest(repr(parts))


def text_digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def read_record(run: Path) -> dict[str, Any]:
    try:
        saved = dict(json.loads((run / RECORD).read_bytes()))
        if saved.get("format", 1) > FORMAT:
            raise InputError(
                f"{run} has run format {saved['format']}, and this mariogen reads up to {FORMAT}. "
                "Upgrade mariogen."
            )
    except OSError as error:
        raise InputError(f"No run in {run}. `mariogen train` makes one.") from error
    except (ValueError, TypeError) as error:
        raise InputError(f"{run / RECORD} is damaged: {error}") from error
    return saved


def write_json(path: Path, content: dict[str, Any]) -> None:
    write_text(path, json.dumps(content, indent=1) + "\n")
