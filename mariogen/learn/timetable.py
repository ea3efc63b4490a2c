"""Dividing the minutes of a timed run."""

import time
from collections.abc import Mapping
from typing import TypeVar

Task = TypeVar("Task")

FEATURES_SHARE = 0.3  # of the run, at most
ENCODER_SHARE = 0.6  # of what the features leave
LEAST_SHARE = 0.05  # of the training questions
REPORT_SECONDS = 5


class Timetable:
    def __init__(self, minutes: float, started: float) -> None:
        self.deadline = started + 0.97 * 60 * minutes - REPORT_SECONDS

    @property
    def left(self) -> float:
        return max(0, self.deadline - time.monotonic())

    def training_share(self, training_seconds: float, other_seconds: float) -> float:
        """How much of the training set there is time to encode, beside the clips that must be."""
        return min(1, max(LEAST_SHARE, (FEATURES_SHARE * self.left - other_seconds) / training_seconds))

    def encoder_seconds(self, features_seconds: float) -> float:
        return ENCODER_SHARE * max(0, self.left - features_seconds)

    def divide(self, weights: Mapping[Task, float], lanes: int) -> dict[Task, float]:
        """Seconds in proportion to the weights. In this order, each task takes the first free lane."""
        loads = [0.0] * lanes
        for weight in weights.values():
            loads[loads.index(min(loads))] += weight
        return {task: self.left * weight / max(loads) for task, weight in weights.items()}
