"""Dividing the minutes of a timed run."""

import time
from collections.abc import Mapping
from typing import TypeVar

Task = TypeVar("Task")

TRAINING_FEATURES_SHARE = 0.2  # of the run, at most
ENCODER_SHARE = 0.6  # of what the features leave
REPORT_SECONDS = 5


class Timetable:
    def __init__(self, minutes: float, started: float) -> None:
        self.deadline = started + 0.97 * 60 * minutes - REPORT_SECONDS

    @property
    def left(self) -> float:
        return max(0, self.deadline - time.monotonic())

    def encoder_seconds(self, testing: float, training: float) -> float:
        """Given how long it will take to encode the clips to test on, and those to train on."""
        features = testing + min(training, TRAINING_FEATURES_SHARE * self.left)
        return ENCODER_SHARE * max(0, self.left - features)

    def features_seconds(self) -> float:
        """For encoding training clips, which is the last thing before the heads."""
        return self.left / 2

    def divide(self, weights: Mapping[Task, float], lanes: int) -> dict[Task, float]:
        """Seconds in proportion to the weights. In this order, each task takes the first free lane."""
        loads = [0.0] * lanes
        for weight in weights.values():
            loads[loads.index(min(loads))] += weight
        return {task: self.left * weight / max(loads) for task, weight in weights.items()}
