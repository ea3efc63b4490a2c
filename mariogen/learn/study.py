"""The curriculum study: the encoder, its features, every model in every case, and the report."""

import math
import time
from collections.abc import Mapping
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from mariogen.learn import hardware
from mariogen.learn.data.batches import Batches, DrawnClips, Videos
from mariogen.learn.data.evidence import evidence_counts
from mariogen.learn.data.examples import Clip, Examples
from mariogen.learn.encoder.features import Features, claimed_cache, copy_shared_encoder, seconds_per_clip
from mariogen.learn.encoder.pretraining import train_encoder
from mariogen.learn.experiment import Experiment
from mariogen.learn.models.network import view_of
from mariogen.learn.models.registry import MODELS, View
from mariogen.learn.models.text import sentence_encoder
from mariogen.learn.report.page import write_report
from mariogen.learn.report.tables import Table, accuracy_table
from mariogen.learn.runs import CURRICULUM, Job, Run, RunRecord, identify, require_encoder
from mariogen.learn.settings import CASES, GRU, SUBSETS, TrainSettings
from mariogen.learn.training.fitting import Budget, read_checkpoint
from mariogen.learn.training.jobs import finish_job, plan_cases, require_questions, validation_rows
from mariogen.progress import say, working

TRAINING_FEATURES_SHARE = 0.2  # of a timed run, at most
ENCODER_SHARE = 0.6  # of what the features leave
REPORT_SECONDS = 5


def train(data_path: str | PathLike[str], settings: TrainSettings, started: float | None = None) -> Path:
    """Run a study, or the rest of a stopped one, and return its folder.

    `settings.minutes` count from `started`, a reading of `time.monotonic`; by default from now.
    """
    return Curriculum(settings, started).run(data_path)


class Deadline:
    """Divides the minutes of a timed run."""

    def __init__(self, minutes: float, started: float) -> None:
        self.end = started + 0.97 * 60 * minutes - REPORT_SECONDS

    @property
    def left(self) -> float:
        return max(0, self.end - time.monotonic())

    def encoder_seconds(self, testing: float, training: float) -> float:
        """Given how long it will take to encode the clips to test on, and those to train on."""
        features = testing + min(training, TRAINING_FEATURES_SHARE * self.left)
        return ENCODER_SHARE * max(0, self.left - features)

    def divide(self, weights: Mapping[Job, float], lanes: int) -> dict[Job, float]:
        """Seconds in proportion to the weights. In this order, each job takes the first free lane."""
        loads = [0.0] * lanes
        for weight in weights.values():
            loads[loads.index(min(loads))] += weight
        return {job: self.left * weight / max(loads) for job, weight in weights.items()}


class Curriculum(Experiment[TrainSettings]):
    task, subsets = CURRICULUM, SUBSETS

    def __init__(self, settings: TrainSettings, started: float | None = None) -> None:
        super().__init__(settings, started)
        self.caption = f"Test accuracy in percent, protocol `{settings.protocol}`"
        self.is_labelled = settings.protocol == "labelled"
        self.views = {model: view_of(model, settings.protocol) for model in settings.models}
        self.deadline = Deadline(settings.minutes, self.started) if settings.minutes else None
        if settings.reader != GRU:
            sentence_encoder(settings.reader)  # so that a wrong name is refused before any work

    @property
    def name_prefix(self) -> str:
        return self.settings.protocol

    def read_questions(self, fps: float | None) -> None:
        self.examples = Examples.of(self.data, fps)
        require_questions(self.examples, self.settings)

    def record(self) -> dict[str, Any]:
        data, machine = identify(self.data, self.examples.subsets), hardware.describe(self.device)
        return RunRecord(settings=self.settings, data=data, hardware=machine, fps=self.fps).model_dump()

    def train_and_test(self, path: Path) -> dict[str, Any]:
        run, history = Run.open(path), None
        if self.is_labelled and set(self.views.values()) != {View.NOTHING}:
            require_encoder(path)
        if jobs := [job for job in run.jobs if not run.is_finished(job)]:
            self._finish_jobs(run, self._batches(run, jobs))
        if run.encoder.exists():
            with read_checkpoint(run.encoder) as (_, description):
                history = description["history"]
        return {"encoder": history, "results": run.results()}

    def table(self, results: list[dict[str, Any]]) -> Table:
        return accuracy_table(results)

    def report(self, path: Path) -> None:
        write_report(Run.open(path), self.data)

    def _finish_jobs(self, run: Run, batches: dict[Job, Batches]) -> None:
        weights = {job: self._weight(batches[job]) for job in batches}
        weights = dict(sorted(weights.items(), key=lambda item: -item[1]))
        # Finished jobs count too: a resumed one must add its numbers up on as many threads as before.
        lanes = hardware.lanes(len(run.jobs), self.device) if self.is_labelled else 1
        seconds = self.deadline.divide(weights, lanes) if self.deadline else {}

        with working("Training and testing", sum(weights.values())) as advance:

            def finish(job: Job) -> None:
                limit = min(seconds[job], self.deadline.left) if self.deadline else None
                finish_job(
                    job, run, batches[job], self.device, limit, lambda done: advance(done * weights[job])
                )

            hardware.side_by_side(finish, list(weights), lanes)

    def _weight(self, batches: Batches) -> float:
        """Roughly how long a job takes. In a timed run, each case gets about as many epochs."""
        cost = 1.0 if batches.videos else 0.3 if self.is_labelled else 0.1
        return cost * len(batches.data.training) if self.deadline else cost

    def _batches(self, run: Run, jobs: list[Job]) -> dict[Job, Batches]:
        views = {job: self.views[job.model] for job in jobs}
        videos: Mapping[View, Videos] = {
            view: DrawnClips(self.data, view) for view in set(views.values()) - {View.NOTHING}
        }
        if self.is_labelled and videos:
            videos = self._features(run, set(videos))
        cases = plan_cases(self.examples, self.settings, run.record.share)
        guided = [job for job in jobs if self.is_labelled and MODELS[job.model].guided]
        evidence = dict.fromkeys(guided, evidence_counts(self.data, self.examples)) if guided else {}
        return {
            job: replace(cases[job.case], view=view, videos=videos.get(view), evidence=evidence.get(job))
            for job, view in views.items()
        }

    def _features(self, run: Run, views: set[View]) -> dict[View, Features]:
        """Of the clips of all three cases, whichever the run has, so that any two runs share them."""
        rows = [self.examples.rows("test"), *(validation_rows(self.examples, case) for case in CASES)]
        tested, trained = map(self.examples.clips_of, (np.concatenate(rows), self.examples.rows("train")))
        shown = {view: View.STEPS if view is View.SHUFFLED else view for view in views}
        encoded = {}
        with claimed_cache(self.data) as cache:
            if not run.encoder.exists():
                self._make_encoder(run.encoder, cache, tested, trained)
            for view in sorted(set(shown.values()), key=lambda view: view.value):
                encoded[view] = Features(DrawnClips(self.data, view), run.encoder, cache, self.device)
                encoded[view].add(tested, "to validate and test on")
                self._add_training_clips(run, encoded[view], trained)
        return {view: encoded[shown[view]] for view in views}

    def _make_encoder(self, file: Path, cache: Path, tested: list[Clip], trained: list[Clip]) -> None:
        """A timed run shares none, since how good its encoder gets depends on the moment."""
        steps = self.settings.encoder_steps
        if not self.deadline:
            copy_shared_encoder(self.data, trained, cache, steps, self.device, file)
            return
        cost = seconds_per_clip(self.data, tested, self.device)
        seconds = self.deadline.encoder_seconds(cost * len(tested), cost * len(trained))
        if not seconds:
            say(f"Testing alone takes about {cost * len(tested):.0f} s, so there is no time to learn.")
        train_encoder(self.data, trained, Budget(steps, seconds), self.device, file)

    def _add_training_clips(self, run: Run, features: Features, clips: list[Clip]) -> None:
        """A timed run gives them half of the time that is left, and keeps to those once a model has begun."""
        record = run.record
        seconds = self.deadline.left / 2 if self.deadline and not run.has_begun else math.inf
        share = features.add(clips[: round(record.share * len(clips))], "to train on", seconds) / len(clips)
        if share < record.share:
            say(f"There was time for {share:.0%} of the training clips. More --minutes would use more.")
            record.share = share
            run.save()
