"""A causal or story run from start to finish."""

from collections.abc import Callable
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

import torch

from mariogen.dataset import Dataset
from mariogen.errors import InputError
from mariogen.evaluation.scoring.predictions import questions_of_run
from mariogen.learn import hardware
from mariogen.learn.batches import Drawn
from mariogen.learn.cache import claimed_cache, copy_shared_encoder, identify
from mariogen.learn.examples import FRAME_RATE, Clip, Examples
from mariogen.learn.features import Features
from mariogen.learn.models import View
from mariogen.learn.runs import (
    ENCODER,
    TAKES_ALL,
    claimed_run,
    read_results,
    require_encoder,
    write_predictions,
    write_results,
)
from mariogen.learn.settings import SUBSETS, TaskSettings
from mariogen.learn.stories.choices import Choices, Learner
from mariogen.learn.stories.tasks import TASKS, Task
from mariogen.learn.stories.training import Pupil
from mariogen.pipeline.build import build_missing
from mariogen.progress import say, working
from mariogen.qa.reach import within_reach
from mariogen.records import Array
from mariogen.vocabulary import SPLITS


def train_choices(data_path: str | PathLike[str], task_name: str, settings: TaskSettings) -> Path:
    """Train and test every model of `causal` or `story`, or finish a stopped run, and return its folder."""
    task, device = TASKS[task_name], hardware.choose_device(settings.device)
    # The encoder learns from the clips of the curriculum's subsets.
    subsets = [*SUBSETS, task.subset]
    build_missing(Path(data_path), subsets, settings.set_name)
    hardware.keep_freed_memory()
    data = Dataset(data_path, settings.set_name)
    questions = data.questions(task.subset).table
    choices = Choices(within_reach(questions, fps=FRAME_RATE))
    for split in SPLITS:
        if not len(choices.rows(split)):
            raise InputError(f"{task.subset} has no {split} split in {data.path}. Build it from more play.")
    record = {"task": task_name, "settings": settings.model_dump(), "data": identify(data, subsets)}
    with claimed_run(data.folder, task_name, record | {"fps": FRAME_RATE}) as path:
        if questions_of_run(path).fps is None:
            say(TAKES_ALL)
            choices = Choices(questions)
        require_encoder(path)
        results = Study(path, data, task, choices, settings, device).results()
        write_results(path, hardware=hardware.describe(device), results=results)
    return path


def results_table(path: Path) -> tuple[list[str], list[list[str]]]:
    """A finished run's headings and rows."""
    results = read_results(path)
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
        lanes = hardware.lanes(len(learners), self.device)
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

    def _encode(self, clips: list[Clip]) -> Features:
        """With the curriculum's encoder, which is trained now if no run has left one."""
        encoder = self.path / ENCODER
        with claimed_cache(self.data) as cache:
            if not encoder.exists():
                say("The encoder learns from the clips of NT, ET and HT.")
                examples = Examples.of(self.data)
                taught = examples.clips_of(examples.rows("train"))
                copy_shared_encoder(
                    self.data, taught, cache, self.settings.encoder_steps, self.device, encoder
                )
            encoded = Features(Drawn(self.data, View.STEPS), encoder, cache, self.device)
            encoded.add(clips, f"of {self.task.subset}")
        return encoded

    def _finish(self, name: str, learner: Learner, advance: Callable[[float], None]) -> dict[str, Any]:
        pupil, file = (
            Pupil(learner, self.choices, 0, self.device),
            self.path / "models" / f"{name}.safetensors",
        )
        history = pupil.learn(self.settings.steps, file, lambda share: advance(share * learner.recipe.steps))
        return self._report(name, pupil.pick(self.choices.rows("test"))) | history.summary()

    def _report(self, name: str, picks: Array) -> dict[str, Any]:
        """Saves a model's picks on the test split, and scores them."""
        tested = self.choices.rows("test")
        questions = self.choices.table.take(tested)
        write_predictions(
            self.path, name, self.choices.column("id", tested), self.choices.values(tested, picks)
        )
        return {"model": name, "accuracy": self.task.accuracy(questions, picks == self.choices.right[tested])}
