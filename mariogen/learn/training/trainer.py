"""Training a network to pick the answers of questions, and letting it pick them."""

from collections.abc import Callable, Iterable, Iterator
from itertools import tee
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from mariogen.arrays import Ints
from mariogen.learn.data.batches import QuestionBatch, TrainingData, load
from mariogen.learn.hardware import seeded, stop_if_asked
from mariogen.learn.models.network import Output
from mariogen.learn.training.fitting import Budget, Fitting, History
from mariogen.learn.training.optimiser import OptimiserSettings

EVIDENCE_WEIGHT = 0.3


class Scores(NamedTuple):
    logits: Tensor  # [B, answers or options]
    evidence_loss: Tensor | float = 0.0


class ModelSetup(NamedTuple):
    """How a model is built, fed and optimised."""

    network: Callable[[], nn.Module]
    batch: Callable[[Ints], Any]  # rows as a named tuple of tensors
    score: Callable[[Any, Any], Scores]  # from the network and such a batch
    optimiser: OptimiserSettings
    notes: dict[str, Any]  # saved with the weights: what the network's numbers stand for
    by_clip: bool = False  # a batch is so many clips with all their questions
    draws: bool = False  # `batch` draws frames


def score_questions(network: nn.Module, batch: QuestionBatch) -> Scores:
    """With one of the curriculum's networks. An option's score is that of the answer with its text."""
    output: Output = network(batch.video, batch.question, batch.clip)
    logits = output.logits if batch.options is None else output.logits.gather(1, batch.options)
    return Scores(logits, output.evidence_loss(batch.evidence))


class Trainer:
    def __init__(self, setup: ModelSetup, data: TrainingData, seed: int, device: torch.device) -> None:
        self.setup, self.data, self.seed, self.device = setup, data, seed, device
        with seeded(seed):
            self.network = setup.network().to(device)

    def fit(self, budget: Budget, file: Path, advance: Callable[[float], None]) -> History:
        """Leave the network and the file with the weights that did best on the validation rows."""
        fitting = Fitting(self.network, self.setup.optimiser, self._losses, self._validate, file)
        return fitting.run(budget, advance, **self.setup.notes)

    @torch.no_grad()
    def predict(self, rows: Ints) -> Ints:
        """The index of each row's highest logit."""
        self.network.eval()
        batches = self.data.examples.batches(rows, self.setup.optimiser.batch, self.setup.by_clip)
        predictions = np.zeros(len(self.data.answers), int)
        for part, batch in self._load(batches):
            stop_if_asked()
            predictions[part] = self._score(part, batch).logits.argmax(1).cpu()
        return predictions[rows]

    def _load(self, batches: Iterable[Ints]) -> Iterator[tuple[Ints, Any]]:
        rows, keys = tee(batches)
        return zip(rows, load(self.setup.batch, keys, self.device, self.setup.draws), strict=True)

    def _score(self, rows: Ints, batch: Any) -> Scores:
        scores = self.setup.score(self.network, batch)
        if self.data.offered is None:
            return scores
        absent = ~self.data.offered[rows].to(self.device)
        return scores._replace(logits=scores.logits.masked_fill(absent, -torch.inf))

    def _losses(self, start: int) -> Iterator[Tensor]:
        data, setup = self.data, self.setup
        batches = data.examples.stream(data.training, setup.optimiser.batch, setup.by_clip, self.seed, start)
        has_dropout = any(isinstance(layer, nn.Dropout) and layer.p for layer in self.network.modules())
        for step, (rows, batch) in enumerate(self._load(batches), start):
            if has_dropout:
                torch.manual_seed(step + (self.seed << 24))  # so that a resumed run drops the same
            logits, evidence_loss = self._score(rows, batch)
            answers = data.answers[rows].to(self.device, non_blocking=True)
            yield functional.cross_entropy(logits, answers) + EVIDENCE_WEIGHT * evidence_loss

    def _validate(self) -> float:
        rows = self.data.validation
        return 100 * float(np.mean(self.predict(rows) == self.data.answers[rows].numpy()))
