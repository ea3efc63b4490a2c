"""A run from start to finish: the encoder, its features, every model in every case, the report."""

import time
from collections.abc import Mapping
from os import PathLike
from pathlib import Path

from mariogen.dataset import Dataset
from mariogen.learn import hardware, text
from mariogen.learn.batches import Batches, Drawn, Videos
from mariogen.learn.cache import identify
from mariogen.learn.checkpoints import read_checkpoint
from mariogen.learn.evidence import evidence_counts
from mariogen.learn.examples import FRAME_RATE, Examples
from mariogen.learn.jobs import Trainer
from mariogen.learn.labelled import Encoding
from mariogen.learn.lessons import plan_lessons, require_questions
from mariogen.learn.models import TABLE, View, view_of
from mariogen.learn.report import write_report
from mariogen.learn.runs import TAKES_ALL, Job, Record, Run, claimed_run, require_encoder, write_results
from mariogen.learn.settings import GRU, SUBSETS, TrainSettings
from mariogen.learn.timetable import Timetable
from mariogen.pipeline.build import build_missing
from mariogen.progress import say, working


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
    with claimed_run(study.data.folder, settings.protocol, study.record().model_dump()) as path:
        run = Run.open(path)
        if run.record.fps is None:
            say(TAKES_ALL)
            study.examples = Examples.of(study.data, fps=None)
        study.finish_jobs(run)
        write_results(path, encoder=_encoder_history(run), results=run.results())
        write_report(run, study.data)
    return run.path


class Study:
    def __init__(self, data: Dataset, settings: TrainSettings, timetable: Timetable | None) -> None:
        self.data, self.settings, self.timetable = data, settings, timetable
        self.device = hardware.choose_device(settings.device)
        self.examples = Examples.of(data)
        require_questions(self.examples, settings)
        self.is_labelled = settings.protocol == "labelled"

    def record(self) -> Record:
        data = identify(self.data, self.examples.subsets)
        return Record(
            settings=self.settings, data=data, hardware=hardware.describe(self.device), fps=FRAME_RATE
        )

    def finish_jobs(self, run: Run) -> None:
        if self.is_labelled and self.settings.models != ("Q",):
            require_encoder(run.path)
        jobs = [job for job in run.jobs if not run.is_finished(job)]
        if not jobs:
            return
        batches = self._batches(run, jobs)
        weights = {job: self._weight(batches[job]) for job in jobs}
        weights = dict(sorted(weights.items(), key=lambda item: -item[1]))
        # Finished jobs count too: a resumed one must add its numbers up on as many threads as before.
        lanes = hardware.lanes(len(run.jobs), self.device) if self.is_labelled else 1
        seconds = self.timetable.divide(weights, lanes) if self.timetable else {}

        with working("Training and testing", sum(weights.values())) as advance:

            def finish(job: Job) -> None:
                allowed = min(seconds[job], self.timetable.left) if self.timetable else None
                trainer = Trainer(job, run, batches[job], self.device)
                trainer.finish(allowed, lambda share: advance(share * weights[job]))

            hardware.side_by_side(finish, list(weights), lanes)

    def _batches(self, run: Run, jobs: list[Job]) -> dict[Job, Batches]:
        views = {job: view_of(job.model, self.settings.protocol) for job in jobs}
        videos = self._videos(run, set(views.values()) - {View.NOTHING})
        lessons = plan_lessons(self.examples, self.settings, run.record.share)
        guided = [job for job in jobs if self.is_labelled and TABLE[job.model].guided]
        evidence = dict.fromkeys(guided, evidence_counts(self.data, self.examples)) if guided else {}
        by_clip = not self.is_labelled
        return {
            job: Batches(self.examples, lessons[job.case], view, videos.get(view), by_clip, evidence.get(job))
            for job, view in views.items()
        }

    def _videos(self, run: Run, views: set[View]) -> Mapping[View, Videos]:
        if self.is_labelled and views:
            return Encoding(run, self.data, self.examples, self.device, self.timetable).features(views)
        return {view: Drawn(self.data, view) for view in views}

    def _weight(self, batches: Batches) -> float:
        """Roughly how long a job takes. In a timed run, each case gets about as many epochs."""
        cost = 1.0 if batches.videos else 0.3 if self.is_labelled else 0.1
        return cost * len(batches.lesson.training) if self.timetable else cost


def _encoder_history(run: Run) -> object:
    if not run.encoder.exists():
        return None
    with read_checkpoint(run.encoder) as (_, description):
        return description["history"]
