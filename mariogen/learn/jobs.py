"""One model on one case with one seed: trained, tested and saved."""

import json
import time
from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from mariogen.learn.batches import Batch, Batches, load
from mariogen.learn.examples import BARE
from mariogen.learn.fitting import Budget, Fitting, History
from mariogen.learn.hardware import seeded, stop_if_asked
from mariogen.learn.models import Network
from mariogen.learn.optimising import Recipe
from mariogen.learn.reasoner import evidence_loss
from mariogen.learn.runs import Job, Run, write_predictions
from mariogen.learn.scores import score
from mariogen.learn.settings import TrainSettings
from mariogen.progress import say
from mariogen.records import Array
from mariogen.store.files import write_text

EVIDENCE_WEIGHT = 0.3


def recipe_for(settings: TrainSettings, training_clips: int) -> Recipe:
    """A batch is so many questions in the `labelled` protocol, and so many clips in the paper's."""
    if settings.protocol == "labelled":
        return Recipe(steps=2000, batch=128, rate=3e-3, matrix_rate=0.02)
    if settings.size == "small":
        return Recipe(steps=16_000, batch=16, rate=1e-3, matrix_rate=0.004, check_steps=1000)
    three_epochs = max(1, 3 * training_clips // 16)
    return Recipe(steps=50_000, batch=16, rate=1e-4, decay_steps=three_epochs, check_steps=1000)


@dataclass
class Trainer:
    job: Job
    run: Run
    batches: Batches
    device: torch.device

    def __post_init__(self) -> None:
        settings, self.lesson, self.examples = self.run.settings, self.batches.lesson, self.batches.examples
        self.recipe = recipe_for(settings, len(self.examples.clips_of(self.lesson.training)))
        with seeded(self.job.seed):
            network = Network(self.job.model, settings.protocol, settings.size, self.lesson.language)
        self.network = network.to(self.device)

    def finish(self, seconds: float | None, advance: Callable[[float], None]) -> None:
        """Train and test, within `seconds` if they are given."""
        settings, tested = self.run.settings, self.examples.rows("test")
        budget = Budget(settings.steps or self.recipe.steps)
        if seconds is not None:
            testing = self._seconds_to_test(tested)
            budget = Budget(settings.steps, seconds - testing)
            if testing >= seconds:
                say(f"Testing {self.job} alone takes about {testing:.0f} s, so it has no time to learn.")
        network = {"model": self.job.model, "protocol": settings.protocol, "size": settings.size}
        fitting = Fitting(self.network, self.recipe, self._losses, self._validate, self.run.weights(self.job))
        history = fitting.run(budget, advance, **network, language=asdict(self.lesson.language))
        self._save(history, tested, np.array(self.lesson.language.answers)[self._predict(tested)])

    def _load(self, batches: Batches, rows: Iterator[Array] | list[Array]) -> Iterator[Batch]:
        return load(batches, rows, self.device, draws=batches.by_clip and batches.videos is not None)

    def _losses(self, start: int) -> Iterator[Tensor]:
        by_clip, seed = self.batches.by_clip, self.job.seed
        rows = self.examples.stream(self.lesson.training, self.recipe.batch, by_clip, seed, start)
        for step, batch in enumerate(self._load(self.batches, rows), start):
            if self.run.settings.size == "paper":
                torch.manual_seed(step + (seed << 24))  # so that its dropout survives a resume
            reply = self.network(batch.video, batch.question, batch.clip)
            loss = functional.cross_entropy(reply.logits, batch.answer)
            if reply.found is not None and batch.evidence is not None:
                loss = loss + EVIDENCE_WEIGHT * evidence_loss(reply.found, batch.evidence)
            yield loss

    @torch.no_grad()
    def _predict(self, rows: Array) -> Array:
        """The number of each row's answer."""
        self.network.eval()
        batches = self.examples.batches(rows, self.recipe.batch, self.batches.by_clip)
        predictions = np.zeros(len(self.examples.table), int)
        loaded = self._load(replace(self.batches, evidence=None), batches)
        for part, batch in zip(batches, loaded, strict=True):
            stop_if_asked()
            predictions[part] = self.network(batch.video, batch.question, batch.clip).logits.argmax(1).cpu()
        return predictions[rows]

    def _validate(self) -> float:
        rows = self.lesson.validation
        return 100 * float(np.mean(self._predict(rows) == self.lesson.answers[rows].numpy()))

    def _seconds_to_test(self, tested: Array) -> float:
        """With the last validation, and with time to spare."""
        started, trial = time.monotonic(), self.examples.sample(self.lesson.validation, len(tested) // 25 + 1)
        self._predict(trial)
        each = (time.monotonic() - started) / len(trial)
        return 1.2 * each * (len(tested) + len(self.lesson.validation)) + 0.3

    def _save(self, history: History, tested: Array, predictions: Array) -> None:
        real = self.examples.column("subset", tested) != BARE
        write_predictions(
            self.run.path, str(self.job), self.examples.column("id", tested[real]), predictions[real]
        )
        result: dict[str, Any] = {
            **self.job._asdict(),
            "protocol": self.run.settings.protocol,
            **score(self.examples, tested, predictions),
            "training_questions": len(self.lesson.training),
            **history.summary(),
        }
        write_text(self.run.result(self.job), json.dumps(result))
