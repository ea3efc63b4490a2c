"""A storyboard run from start to finish."""

import time
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from mariogen.dataset import Dataset
from mariogen.errors import InputError
from mariogen.learn import hardware
from mariogen.learn.cache import identify
from mariogen.learn.runs import claimed_run, read_results, write_predictions, write_results
from mariogen.learn.settings import StoryboardSettings
from mariogen.learn.storyboards.boards import Boards
from mariogen.learn.storyboards.scorers import Scorer, Seen, cumulative, naive, sliding
from mariogen.learn.storyboards.stages import Stages
from mariogen.learn.storyboards.tasks import CUT_OFFS, MEASURES, Tasks
from mariogen.learn.text import vocabulary_of
from mariogen.pipeline.build import build_missing
from mariogen.progress import working
from mariogen.qa.intervals import Resampler
from mariogen.qa.ordering import order_text
from mariogen.qa.settings import BuildSettings
from mariogen.qa.storyboards import SUBSET
from mariogen.qa.synopses import Synopses
from mariogen.qa.wording import Wording
from mariogen.vocabulary import SPLITS

VALIDATION_BOARDS = 500


def train_storyboards(
    data_path: str | PathLike[str], settings: StoryboardSettings, started: float | None = None
) -> Path:
    """Train and test every model, or finish a stopped run, and return its folder.

    `settings.minutes` count from `started`, a reading of `time.monotonic`; by default from now.
    """
    started, device = started or time.monotonic(), hardware.choose_device(settings.device)
    build_missing(Path(data_path), [SUBSET], settings.set_name)
    hardware.keep_freed_memory()
    data = Dataset(data_path, settings.set_name)
    vocabulary, (training, validation, test) = _read_splits(data)
    record = {"task": "storyboard", "settings": settings.model_dump(), "data": identify(data, [SUBSET])}
    with claimed_run(data.folder, "storyboard", record) as path:
        stages = Stages(path, settings, vocabulary, device, started)
        built_with = BuildSettings.model_validate(data.folder.manifest.sets[data.set][SUBSET])
        encoder = stages.encoder(training, validation, Synopses(Wording(built_with)))
        models = stages.orderers(encoder, training, validation)
        seen = Seen.by(encoder, test)
        scorers: dict[str, Scorer] = {
            **{name: model(seen) for name, model in models.items()},
            **{
                scorer.__name__: partial(scorer, encoder.texts, seen)
                for scorer in (naive, sliding, cumulative)
            },
        }
        with working("Testing"):
            tasks = Tasks(seen)
            results = [_test(name, scorer, tasks, path) for name, scorer in scorers.items()]
        write_results(path, hardware=hardware.describe(device), training=stages.histories, results=results)
    return path


def results_table(path: Path) -> tuple[list[str], list[list[str]]]:
    """A finished run's headings and rows."""
    columns = [(str(k), measure) for k in CUT_OFFS for measure in MEASURES]
    rows = [
        [
            result["model"],
            "{mean:.3f} ({low:.3f} to {high:.3f})".format(**result["tau"]),
            *(f"{result['retrieval'][k][name]:.3f}" if result["retrieval"] else "–" for k, name in columns),
        ]
        for result in read_results(path)
    ]
    return ["model", "ordering tau", *(f"{measure}@{k}" for k, measure in columns)], rows


def _read_splits(data: Dataset) -> tuple[list[str], list[Boards]]:
    training, validation, test = splits = [data.questions(SUBSET, split) for split in SPLITS]
    for split, items in zip(SPLITS, splits, strict=True):
        if not items:
            raise InputError(
                f"{SUBSET} has no {split} split in {data.path}. Build it larger, from more play."
            )
    vocabulary = vocabulary_of(training.table["question"].to_pylist())
    used = training, validation[:VALIDATION_BOARDS], test
    return vocabulary, [Boards(data, list(items), vocabulary) for items in used]


def _test(name: str, scorer: Scorer, tasks: Tasks, path: Path) -> dict[str, Any]:
    orders, items = tasks.orders(scorer), tasks.boards.items
    write_predictions(path, name, np.array([item.id for item in items]), list(map(order_text, orders)))
    percent = Resampler(np.array([item.episode for item in items])).estimate(tasks.taus(orders))
    return {
        "model": name,
        "tau": {bound: value / 100 for bound, value in percent._asdict().items()},
        "retrieval": None if name == "no-text" else tasks.retrieval(scorer),  # it has nothing to look for
    }
