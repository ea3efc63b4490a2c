"""Teaching a network to choose, and letting it choose."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from mariogen.learn.fitting import Budget, Fitting, History
from mariogen.learn.hardware import seeded, stop_if_asked
from mariogen.learn.jobs import EVIDENCE_WEIGHT
from mariogen.learn.stories.choices import Choices, Learner, Scores
from mariogen.records import Array


@dataclass
class Pupil:
    learner: Learner
    choices: Choices
    seed: int
    device: torch.device

    def __post_init__(self) -> None:
        with seeded(self.seed):
            self.network = self.learner.network().to(self.device)

    def learn(self, steps: int | None, file: Path, advance: Callable[[float], None]) -> History:
        """Leaves the network and the file with the weights that did best on the validation split."""
        recipe = self.learner.recipe
        fitting = Fitting(self.network, recipe, self._losses, self._validate, file)
        return fitting.run(Budget(steps or recipe.steps), advance, **self.learner.words)

    @torch.no_grad()
    def pick(self, rows: Array) -> Array:
        self.network.eval()
        picks = np.zeros(len(self.choices.table), int)
        for part in self.choices.batches(rows, self.learner.recipe.batch, by_clip=False):
            stop_if_asked()
            picks[part] = self.choices.pick(part, self._score(part).options.cpu().numpy())
        return picks[rows]

    def _score(self, rows: Array) -> Scores:
        batch = self.learner.batch(rows)
        scores: Scores = self.network(batch._make(x if x is None else x.to(self.device) for x in batch))
        return scores

    def _losses(self, start: int) -> Iterator[Tensor]:
        choices = self.choices
        for rows in choices.stream(choices.rows("train"), self.learner.recipe.batch, False, self.seed, start):
            offered, right = (
                torch.from_numpy(x[rows]).to(self.device) for x in (choices.offered, choices.right)
            )
            scores = self._score(rows)
            loss = functional.cross_entropy(scores.options.masked_fill(~offered, -torch.inf), right)
            yield loss + EVIDENCE_WEIGHT * scores.guidance

    def _validate(self) -> float:
        rows = self.choices.rows("validation")
        return 100 * float(np.mean(self.pick(rows) == self.choices.right[rows]))
