"""A causal or story run from start to finish."""

import json
import shutil
from collections.abc import Callable
from dataclasses import asdict, dataclass
from os import PathLike
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq
import torch
from filelock import FileLock

from mariogen.dataset import Dataset
from mariogen.errors import InputError
from mariogen.learn import features, hardware, pretraining
from mariogen.learn.batches import Drawn
from mariogen.learn.checkpoints import read_checkpoint, write_checkpoint
from mariogen.learn.examples import Clip, Examples
from mariogen.learn.fitting import Budget, History
from mariogen.learn.labelled import shared_encoder
from mariogen.learn.models import View
from mariogen.learn.runs import RESULTS, task_run
from mariogen.learn.settings import SUBSETS, TaskSettings
from mariogen.learn.stories.choices import Choices, Learner
from mariogen.learn.stories.tasks import TASKS, Task
from mariogen.learn.stories.training import Pupil
from mariogen.pipeline.build import build_missing
from mariogen.progress import working
from mariogen.records import Array
from mariogen.store.files import replacing, write_text
from mariogen.vocabulary import SPLITS


def train_choices(data_path: str | PathLike[str], task_name: str, settings: TaskSettings) -> Path:
    """Train and test every model of `causal` or `story`, or finish a stopped run, and return its folder."""
    task, device = TASKS[task_name], hardware.choose_device(settings.device)
    # The encoder learns from the clips of the curriculum's subsets.
    build_missing(Path(data_path), [*SUBSETS, task.subset], settings.set_name)
    hardware.keep_freed_memory()
    data = Dataset(data_path, settings.set_name)
    choices = Choices(data.questions(task.subset).table)
    for split in SPLITS:
        if not len(choices.rows(split)):
            raise InputError(f"{task.subset} has no {split} split in {data.path}. Build it from more play.")
    record = {
        "task": task_name,
        "settings": settings.model_dump(),
        "data": features.identify(data, choices.clips),
    }
    with task_run(data.path, settings.name, record) as path:
        results = Study(path, data, task, choices, settings, device).results()
        outcome = {"hardware": hardware.describe(device), "results": results}
        write_text(path / RESULTS, json.dumps(record | outcome, indent=1) + "\n")
    return path


def results_table(path: Path) -> tuple[list[str], list[list[str]]]:
    """A finished run's headings and rows."""
    results = json.loads((path / RESULTS).read_bytes())["results"]
    rows = [[each["model"], *(f"{figure:.1f}" for figure in each["accuracy"].values())] for each in results]
    return ["model", *results[0]["accuracy"]], rows


@dataclass
class Study:
    path: Path
    data: Dataset
    task: Task
    choices: Choices
    settings: TaskSettings
    device: torch.device

    def results(self) -> list[dict[str, Any]]:
        learners = self.task.learners(self.data, self.choices, self._encode)
        lanes = min(len(learners), hardware.cores()) if self.device.type == "cpu" else 1
        total = sum(learner.recipe.steps for learner in learners.values())
        with working("Training and testing", total) as advance:
            results = hardware.side_by_side(
                lambda item: self._finish(*item, advance), list(learners.items()), lanes
            )
        tested = self.choices.rows("test")
        return results + [
            self._report(name, self.choices.pick(tested, rule(tested)))
            for name, rule in self.task.rules(self.choices).items()
        ]

    def _encode(self, clips: list[Clip]) -> features.Features:
        """With the curriculum's encoder, which is trained now if no run has left one."""
        examples, encoder = Examples.of(self.data), self.path / "encoder.safetensors"
        cache = features.open_cache(self.data, features.identify(self.data, examples.clips))
        with FileLock(cache / ".lock"):
            if not encoder.exists():
                budget = Budget(self.settings.encoder_steps or pretraining.RECIPE.steps)
                taught = examples.clips_of(examples.rows("train"))
                shared = shared_encoder(self.data, taught, cache, budget, None, self.device)
                with replacing(encoder) as draft:
                    shutil.copyfile(shared, draft)
            encoded = features.Features(Drawn(self.data, View.STEPS), encoder, cache, self.device)
            encoded.add(clips, f"of {self.task.subset}")
        return encoded

    def _finish(self, name: str, learner: Learner, advance: Callable[[float], None]) -> dict[str, Any]:
        pupil = Pupil(learner, self.choices, 0, self.device)
        weights = self.path / "models" / f"{name}.safetensors"
        if not weights.exists():
            progress, worth = weights.with_suffix(".progress"), learner.recipe.steps
            history = pupil.learn(self.settings.steps, progress, lambda share: advance(share * worth))
            notes: dict[str, Any] = {"history": asdict(history), **learner.words}
            write_checkpoint(weights, pupil.network.state_dict(), notes)
            progress.unlink()
        state, description = read_checkpoint(weights)
        pupil.network.load_state_dict(state)
        history = History(**description["history"])
        return self._report(name, pupil.pick(self.choices.rows("test"))) | {
            "steps": history.steps,
            "chosen_step": history.best["step"],
            "seconds": round(history.seconds, 1),
            "curve": history.curve,
        }

    def _report(self, name: str, picks: Array) -> dict[str, Any]:
        """Saves a model's picks on the test split, and scores them."""
        tested = self.choices.rows("test")
        questions = self.choices.table.take(tested)
        predictions = pa.table({"id": questions["id"], "prediction": self.choices.values(tested, picks)})
        with replacing(self.path / "predictions" / f"{name}.parquet") as draft:
            pq.write_table(predictions, draft, compression="zstd")
        return {"model": name, "accuracy": self.task.accuracy(questions, picks == self.choices.right[tested])}
