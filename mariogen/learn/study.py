"""A run from start to finish: the encoder, its features, every model in every case, the report."""

import json
import shutil
import time
from collections.abc import Callable
from os import PathLike
from pathlib import Path

import numpy as np
from filelock import FileLock
from torch import Tensor

from mariogen.dataset import Dataset
from mariogen.errors import InputError
from mariogen.learn import features, hardware, pretraining, text
from mariogen.learn.batches import Batches, Drawn
from mariogen.learn.checkpoints import read_checkpoint
from mariogen.learn.evidence import evidence_counts
from mariogen.learn.examples import Clip, Examples
from mariogen.learn.fitting import Budget
from mariogen.learn.jobs import Trainer
from mariogen.learn.lessons import VALIDATION_QUESTIONS, Lesson, plan_lessons, require_questions
from mariogen.learn.models import TABLE, View, view_of
from mariogen.learn.report import write_report
from mariogen.learn.runs import RECORD, Job, Record, Run
from mariogen.learn.settings import GRU, SUBSETS, TrainSettings
from mariogen.learn.timetable import Timetable
from mariogen.pipeline.build import build_missing
from mariogen.progress import say, working
from mariogen.store.files import replacing, write_text
from mariogen.store.folder import locked

Videos = Callable[[list[Clip]], Tensor]


def train(data_path: str | PathLike[str], settings: TrainSettings, started: float | None = None) -> Path:
    """Run a study, or the rest of a stopped one, and return its folder.

    `settings.minutes` count from `started`, a reading of `time.monotonic`; by default from now.
    """
    timetable = Timetable(settings.minutes, started or time.monotonic()) if settings.minutes else None
    hardware.choose_device(settings.device)
    if settings.reader != GRU:
        text.sentence_encoder(settings.reader)
    build_missing(Path(data_path), SUBSETS, settings.set_name)
    hardware.keep_freed_memory()
    study = Study(Dataset(data_path, settings.set_name), settings, timetable)
    study.path.mkdir(parents=True, exist_ok=True)
    with locked(study.path):
        run = study.open_run()
        study.finish_jobs(run)
        _write_results(run)
        write_report(run, study.data)
    return run.path


class Study:
    def __init__(self, data: Dataset, settings: TrainSettings, timetable: Timetable | None) -> None:
        self.data, self.settings, self.timetable = data, settings, timetable
        self.device = hardware.choose_device(settings.device)
        self.examples = Examples.of(data)
        require_questions(self.examples, settings)
        self.identity = features.identify(data, self.examples.clips)
        name = f"{settings.protocol}-{features.digest(settings.model_dump(), self.identity)[:6]}"
        self.path = data.path / "runs" / (settings.name or name)
        self.views = {model: view_of(model, settings.protocol) for model in settings.models}
        self.is_labelled = settings.protocol == "labelled"
        self.seconds_per_clip = 0.0
        if timetable and self.is_labelled and {View.STEPS, View.SHUFFLED} & set(self.views.values()):
            self.seconds_per_clip = features.seconds_per_clip(data, self.examples.clips, self.device)

    def open_run(self) -> Run:
        if (self.path / RECORD).exists():
            run = Run.open(self.path)
            if run.settings != self.settings or run.record.data != self.identity:
                other = "settings" if run.settings != self.settings else "data"
                raise InputError(
                    f"{self.path} was started with other {other}. Delete it, or use another --name."
                )
            say(f"Going on with {self.path}.")
            return run
        machine = hardware.describe(self.device)
        run = Run(
            self.path,
            Record(settings=self.settings, data=self.identity, hardware=machine, share=self._share()),
        )
        run.save()
        return run

    def finish_jobs(self, run: Run) -> None:
        jobs = [job for job in run.jobs if not run.result(job).exists()]
        if not jobs:
            return
        lessons = plan_lessons(self.examples, self.settings, run.record.share)
        videos = self._videos(run, lessons, {self.views[job.model] for job in jobs} - {View.NOTHING})
        evidence = evidence_counts(self.data, self.examples) if self.is_labelled else None
        weights = {job: self._weight(job, lessons[job.case]) for job in jobs}
        weights = dict(sorted(weights.items(), key=lambda item: -item[1]))
        lanes = min(len(jobs), hardware.cores()) if self.is_labelled and self.device.type == "cpu" else 1
        seconds = self.timetable.divide(weights, lanes) if self.timetable else {}

        with working("Training and testing", sum(weights.values())) as advance:

            def finish(job: Job) -> None:
                view = self.views[job.model]
                guide = evidence if TABLE[job.model].guided else None
                batches = Batches(
                    self.examples, lessons[job.case], view, videos.get(view), not self.is_labelled, guide
                )
                allowed = min(seconds[job], self.timetable.left) if self.timetable else None
                Trainer(job, run, batches, self.device).finish(
                    allowed, lambda share: advance(share * weights[job])
                )

            hardware.side_by_side(finish, list(weights), lanes)

    def _weight(self, job: Job, lesson: Lesson) -> float:
        """Roughly how long a job takes. In a timed run, each case gets about as many epochs."""
        cost = 1.0 if self.views[job.model] is not View.NOTHING else 0.3 if self.is_labelled else 0.05
        return cost * len(lesson.training) if self.timetable else cost

    def _share(self) -> float:
        if not self.timetable or not self.seconds_per_clip:
            return 1.0
        training, test = (
            len(self.examples.clips_of(self.examples.rows(split))) for split in ("train", "test")
        )
        needed = self.seconds_per_clip * (test + min(test, VALIDATION_QUESTIONS))
        share = self.timetable.training_share(self.seconds_per_clip * training, needed)
        if needed > self.timetable.left:
            say(f"Testing alone takes about {needed:.0f} s, so this run will overstay --minutes.")
        if share < 1:
            say(f"There is time for {share:.0%} of the training questions. More --minutes would use more.")
        return share

    def _videos(self, run: Run, lessons: dict[int, Lesson], views: set[View]) -> dict[View, Videos]:
        if not self.is_labelled or not views:
            return {view: Drawn(self.data, view) for view in views}
        rows = [rows for lesson in lessons.values() for rows in (lesson.training, lesson.validation)]
        clips = self.examples.clips_of(np.concatenate([*rows, self.examples.rows("test")]))
        cache = features.open_cache(self.data, self.identity)
        shown = {view: View.STEPS if view is View.SHUFFLED else view for view in views}
        with FileLock(cache / ".lock"):  # runs that share an encoder wait for the one that is making it
            self._provide_encoder(run, cache, len(clips))
            encoded = {
                view: features.Features(clips, Drawn(self.data, view), run.encoder, cache, self.device)
                for view in set(shown.values())
            }
        return {view: encoded[shown[view]] for view in views}

    def _provide_encoder(self, run: Run, cache: Path, clips: int) -> None:
        if run.encoder.exists():
            return
        steps, minutes = self.settings.encoder_steps, self.settings.minutes
        budget = Budget(steps or pretraining.RECIPE.steps)
        if self.timetable:
            budget = Budget(steps, self.timetable.encoder_seconds(clips * self.seconds_per_clip))
        shared = cache / f"encoder-{features.digest(budget.steps, minutes, pretraining.RECIPE)}.safetensors"
        if shared.exists():
            say("Using the encoder of an earlier run on this data.")
        else:
            training = self.examples.clips_of(self.examples.rows("train"))
            pretraining.train_encoder(self.data, training, budget, self.device, shared)
        with replacing(run.encoder) as draft:
            shutil.copyfile(shared, draft)


def _write_results(run: Run) -> None:
    encoder = read_checkpoint(run.encoder)[1]["history"] if run.encoder.exists() else None
    content = {**run.record.model_dump(), "encoder": encoder, "results": run.results()}
    write_text(run.path / "results.json", json.dumps(content, indent=1) + "\n")
