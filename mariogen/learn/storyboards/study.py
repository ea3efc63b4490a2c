"""The storyboard task. Its three networks train one after another, and a finished one is only loaded."""

import time
from collections.abc import Callable, Iterator
from dataclasses import asdict
from functools import cache, partial
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
from torch import Tensor, nn

from mariogen.learn.experiment import Experiment
from mariogen.learn.hardware import seeded
from mariogen.learn.models.text import distinct_words
from mariogen.learn.report.tables import Table
from mariogen.learn.runs import weights_file, write_predictions
from mariogen.learn.settings import StoryboardSettings
from mariogen.learn.storyboards import scenery, vq_trans
from mariogen.learn.storyboards.boards import NO_FRAME, Boards, batches
from mariogen.learn.storyboards.encoder import (
    MATCHING_OPTIMISER,
    TextFrameEncoder,
    TextTower,
    cut_surroundings,
    find_mentions,
    matching_accuracy,
    matching_losses,
)
from mariogen.learn.storyboards.scorers import (
    CUT_OFFS,
    MEASURES,
    BoardBatch,
    BoardTasks,
    EncodedBoards,
    Scorer,
    cumulative,
    decoding,
    earliest,
    naive,
    sliding,
)
from mariogen.learn.training.fitting import Budget, Fitting, load_fitted
from mariogen.pipeline.subsets.storyboard.synopses import Synopses
from mariogen.progress import working
from mariogen.qa.audit.intervals import Resampler
from mariogen.qa.ordering import order_text
from mariogen.qa.text.wording import Wording
from mariogen.schema import SPLITS

SUBSET = "STORYBOARD"
VALIDATION_BOARDS = 500
ENCODER, DECODER, NO_TEXT = "encoder", "VQ-Trans", "no-text"
# Under `minutes`, a network takes this share of the time that is left. The rest is for drawing and testing.
TIME_SHARES = {ENCODER: 0.3, DECODER: 0.45, NO_TEXT: 0.45}


def train_storyboards(
    data_path: str | PathLike[str], settings: StoryboardSettings, started: float | None = None
) -> Path:
    """Train and test every model, or finish a stopped run, and return its folder.

    `settings.minutes` count from `started`, a reading of `time.monotonic`; by default from now.
    """
    return Storyboards(settings, started).run(data_path)


class Storyboards(Experiment[StoryboardSettings]):
    task, subsets = "storyboard", (SUBSET,)
    caption = "On the test split: Kendall's tau of ordering, and retrieval at two cut-offs"
    fps = None  # the models see keyframes

    def read_questions(self, fps: float | None) -> None:
        self.require_splits(SUBSET, self.data.questions(SUBSET).table)
        training, validation, test = (self.data.questions(SUBSET, split) for split in SPLITS)
        self.words = distinct_words(training.table["question"].to_pylist())
        self.training, self.validation, self.test = (
            Boards(self.data, list(items), self.words)
            for items in (training, validation[:VALIDATION_BOARDS], test)
        )

    def train_and_test(self, path: Path) -> dict[str, Any]:
        self.histories: dict[str, Any] = {}
        encoder = self._train_encoder(path)
        scorers = self._train_orderers(path, encoder)
        scorers |= {each.__name__: partial(each, encoder.texts) for each in (naive, sliding, cumulative)}
        tasks = BoardTasks(EncodedBoards.by(encoder, self.test))
        with working("Testing"):
            results = [_test(name, scorer, tasks, path) for name, scorer in scorers.items()]
        return {"training": self.histories, "results": results}

    def table(self, results: list[dict[str, Any]]) -> Table:
        columns = [(str(k), measure) for k in CUT_OFFS for measure in MEASURES]
        rows = [
            [
                each["model"],
                "{mean:.3f} ({low:.3f} to {high:.3f})".format(**each["tau"]),
                *(f"{each['retrieval'][k][name]:.3f}" if each["retrieval"] else "–" for k, name in columns),
            ]
            for each in results
        ]
        return Table(["model", "ordering tau", *(f"{name}@{k}" for k, name in columns)], rows, labels=1)

    def _train_encoder(self, path: Path) -> TextFrameEncoder:
        with seeded(0):
            encoder = TextFrameEncoder(len(self.words)).to(self.device)
        training, validation, file = self.training, self.validation, weights_file(path, ENCODER)
        if not file.exists():
            with working("Drawing the keyframes"):
                surroundings = cut_surroundings(training)
                pictures = list(validation.picture_batches())
            synopses = Synopses(Wording(self.data.domain, self.data.settings(SUBSET)))
            trained, checked = (find_mentions(each, synopses) for each in (training, validation))
            losses = partial(matching_losses, encoder, training, trained, surroundings)
            validate = partial(matching_accuracy, encoder, validation, checked, pictures)
            self._fit(ENCODER, Fitting(encoder, MATCHING_OPTIMISER, losses, validate, file))
        self._load(ENCODER, encoder, file)
        return encoder

    def _train_orderers(self, path: Path, encoder: TextFrameEncoder) -> dict[str, Scorer]:
        with seeded(0):
            decoder, blind = vq_trans.VQTrans().to(self.device), scenery.SceneryOrderer().to(self.device)
        scorers: dict[str, Scorer] = {
            DECODER: partial(decoding, decoder, encoder.texts),
            NO_TEXT: partial(earliest, blind),
        }
        encoded = cache(partial(EncodedBoards.by, encoder))
        for name, network, optimiser, loss in (
            (DECODER, decoder, vq_trans.OPTIMISER, partial(_decoder_loss, decoder, encoder.texts)),
            (NO_TEXT, blind, scenery.OPTIMISER, partial(_blind_loss, blind)),
        ):
            if not (file := weights_file(path, name)).exists():
                losses = partial(_losses, loss, encoded(self.training), optimiser.batch)
                validate = partial(BoardTasks(encoded(self.validation)).mean_tau, scorers[name])
                self._fit(name, Fitting(network, optimiser, losses, validate, file))
            self._load(name, network, file)
        return scorers

    def _fit(self, name: str, fitting: Fitting) -> None:
        steps = self.settings.encoder_steps if name == ENCODER else self.settings.steps
        budget = Budget(steps or fitting.settings.steps)
        if self.settings.minutes:
            left = self.started + 60 * self.settings.minutes - time.monotonic()
            budget = Budget(steps, TIME_SHARES[name] * max(left, 0))
        with working(f"Training {name}", 1) as advance:
            fitting.run(budget, advance, vocabulary=self.words)

    def _load(self, name: str, network: nn.Module, file: Path) -> None:
        self.histories[name] = asdict(load_fitted(file, network))
        network.requires_grad_(False)


def _losses(
    loss: Callable[[EncodedBoards, BoardBatch], Tensor], encoded: EncodedBoards, size: int, start: int
) -> Iterator[Tensor]:
    for rows, _ in batches(len(encoded.boards), size, start):
        yield loss(encoded, encoded.batch(rows.tolist(), encoded.boards.ordered))


def _decoder_loss(
    model: vq_trans.VQTrans, texts: TextTower, encoded: EncodedBoards, batch: BoardBatch
) -> Tensor:
    return model.loss(texts.read(batch.words), encoded.frames, batch.candidates)


def _blind_loss(model: scenery.SceneryOrderer, encoded: EncodedBoards, batch: BoardBatch) -> Tensor:
    rows = batch.candidates
    return model.loss(encoded.thumbnails[rows], encoded.frames[rows], rows != NO_FRAME)


def _test(name: str, scorer: Scorer, tasks: BoardTasks, path: Path) -> dict[str, Any]:
    orders, items = tasks.orders(scorer), tasks.boards.items
    write_predictions(path, name, [item.id for item in items], list(map(order_text, orders)))
    tau = Resampler(np.array([item.episode for item in items])).estimate(tasks.taus(orders))
    return {
        "model": name,
        "tau": {bound: percent / 100 for bound, percent in tau._asdict().items()},
        "retrieval": None if name == NO_TEXT else tasks.retrieval(scorer),  # it has nothing to look for
    }
