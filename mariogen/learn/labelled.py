"""The first half of the `labelled` protocol: an encoder that runs share, and its features of every clip."""

import math
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch

from mariogen.dataset import Dataset
from mariogen.learn import pretraining
from mariogen.learn.batches import Drawn
from mariogen.learn.cache import claimed_cache, copy_shared_encoder
from mariogen.learn.examples import Clip, Examples
from mariogen.learn.features import Features, seconds_per_clip
from mariogen.learn.fitting import Budget
from mariogen.learn.lessons import validation_rows
from mariogen.learn.models import View
from mariogen.learn.runs import Run
from mariogen.learn.settings import CASES
from mariogen.learn.timetable import Timetable
from mariogen.progress import say


@dataclass
class Encoding:
    """Its clips are those of all three cases, whichever the run has, so that any two runs share features."""

    run: Run
    data: Dataset
    examples: Examples
    device: torch.device
    timetable: Timetable | None

    def features(self, views: set[View]) -> dict[View, Features]:
        rows = [self.examples.rows("test"), *(validation_rows(self.examples, case) for case in CASES)]
        tested, trained = map(self.examples.clips_of, (np.concatenate(rows), self.examples.rows("train")))
        shown = {view: View.STEPS if view is View.SHUFFLED else view for view in views}
        encoded = {}
        with claimed_cache(self.data) as cache:
            if not self.run.encoder.exists():
                self._make_encoder(cache, tested, trained)
            for view in sorted(set(shown.values()), key=lambda view: view.value):
                encoded[view] = Features(Drawn(self.data, view), self.run.encoder, cache, self.device)
                encoded[view].add(tested, "to validate and test on")
                self._add_training_clips(encoded[view], trained)
        return {view: encoded[shown[view]] for view in views}

    def _make_encoder(self, cache: Path, tested: list[Clip], trained: list[Clip]) -> None:
        """A timed run shares none, since how good its encoder gets depends on the moment."""
        steps, file = self.run.settings.encoder_steps, self.run.encoder
        if not self.timetable:
            copy_shared_encoder(self.data, trained, cache, steps, self.device, file)
            return
        cost = seconds_per_clip(self.data, tested, self.device)
        seconds = self.timetable.encoder_seconds(cost * len(tested), cost * len(trained))
        if not seconds:
            say(f"Testing alone takes about {cost * len(tested):.0f} s, so there is no time to learn.")
        pretraining.train_encoder(self.data, trained, Budget(steps, seconds), self.device, file)

    def _add_training_clips(self, features: Features, clips: list[Clip]) -> None:
        """A timed run takes as many as it has time for, and keeps to those once a model has begun."""
        record, seconds = self.run.record, math.inf
        if self.timetable and not self.run.has_begun:
            seconds = self.timetable.features_seconds()
        share = features.add(clips[: round(record.share * len(clips))], "to train on", seconds) / len(clips)
        if share < record.share:
            say(f"There was time for {share:.0%} of the training clips. More --minutes would use more.")
            record.share = share
            self.run.save()
