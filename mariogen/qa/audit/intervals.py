"""Accuracy with its uncertainty. Questions share footage, so it is episodes that are resampled."""

from typing import NamedTuple

import numpy as np

from mariogen.arrays import Bools, Floats, Ints

RESAMPLES = 1000


class Estimate(NamedTuple):
    """In percent, with a 95% interval."""

    mean: float
    low: float
    high: float

    def __str__(self) -> str:
        return f"{self.mean:.1f} ({self.low:.1f} to {self.high:.1f})"


class Resampler:
    def __init__(self, episodes: Ints) -> None:
        distinct, self._episode = np.unique(episodes, return_inverse=True)
        self.episodes = len(distinct)
        self._draws = np.random.default_rng(0).integers(self.episodes, size=(RESAMPLES, self.episodes))
        self._sizes = np.bincount(self._episode)[self._draws].sum(axis=1)

    def estimate(self, scores: Floats | Bools) -> Estimate:
        means = np.bincount(self._episode, scores)[self._draws].sum(axis=1) / self._sizes
        low, high = 100 * np.quantile(means, (0.025, 0.975))
        return Estimate(100 * float(scores.mean()), float(low), float(high))
