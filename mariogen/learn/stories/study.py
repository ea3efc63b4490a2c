"""The causal and the story task: the models that try each, and the parts that they are scored on."""

from abc import abstractmethod
from functools import partial
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np
import pyarrow as pa

from mariogen.arrays import Bools, Ints
from mariogen.learn import hardware
from mariogen.learn.data.batches import DrawnClips
from mariogen.learn.data.evidence import evidence_counts
from mariogen.learn.data.examples import Clip, Examples, percent
from mariogen.learn.encoder.features import Features, claimed_cache, copy_shared_encoder
from mariogen.learn.experiment import Experiment
from mariogen.learn.models.registry import View
from mariogen.learn.report.tables import Table
from mariogen.learn.runs import ENCODER, require_encoder, weights_file, write_predictions
from mariogen.learn.settings import SUBSETS, TaskSettings
from mariogen.learn.stories.choices import Choices, Encode, Heuristic, chooser, heuristics
from mariogen.learn.stories.mcm import ContextMatching, Variant
from mariogen.learn.stories.streams import Streams
from mariogen.learn.training.fitting import Budget
from mariogen.learn.training.optimiser import OptimiserSettings
from mariogen.learn.training.trainer import ModelSetup, Trainer
from mariogen.progress import say, working
from mariogen.qa.reach import within_reach

OPTIMISER = OptimiserSettings(steps=1500, batch=32, rate=6e-3, matrix_rate=0.02)
VARIANTS = {
    "MCM": Variant(),
    "MCM-no-high": Variant(levels=("low",)),
    "MCM-no-low": Variant(levels=("high",)),
    "visual": Variant(streams=("visual",)),
    "visual-no-metadata": Variant(streams=("visual",), annotated=False),
    "script": Variant(streams=("script",)),
    "script-no-names": Variant(streams=("script",), annotated=False),
}


class MultipleChoice(Experiment[TaskSettings]):
    subset: str  # that the models learn; the others among `subsets` are for the encoder
    caption = "Test accuracy in percent, choosing among the options"

    @abstractmethod
    def models(self, encode: Encode) -> dict[str, ModelSetup]:
        """The slowest first."""

    def baselines(self) -> dict[str, Heuristic]:
        return {}

    @staticmethod
    @abstractmethod
    def accuracy(questions: pa.Table, right: Bools) -> dict[str, float]:
        """In percent, on each part of the questions."""

    def read_questions(self, fps: float | None) -> None:
        self.choices = Choices(within_reach(self.data.questions(self.subset).table, fps=fps))
        self.require_splits(self.subset, self.choices.table)

    def train_and_test(self, path: Path) -> dict[str, Any]:
        require_encoder(path)
        models, tested = self.models(partial(self._encode, path / ENCODER)), self.choices.rows("test")
        with working(
            "Training and testing", sum(each.optimiser.steps for each in models.values())
        ) as advance:

            def finish(name: str) -> dict[str, Any]:
                trainer = Trainer(models[name], self.choices.data, 0, self.device)
                steps, file = models[name].optimiser.steps, weights_file(path, name)
                history = trainer.fit(
                    Budget(self.settings.steps or steps), file, lambda done: advance(done * steps)
                )
                return self._result(path, name, trainer.predict(tested)) | history.summary()

            results = hardware.side_by_side(finish, list(models), hardware.lanes(len(models), self.device))
        for name, heuristic in self.baselines().items():
            results.append(self._result(path, name, self.choices.pick(tested, heuristic(tested))))
        return {"results": results}

    def table(self, results: list[dict[str, Any]]) -> Table:
        rows = [[each["model"], *(f"{part:.1f}" for part in each["accuracy"].values())] for each in results]
        return Table(["model", *results[0]["accuracy"]], rows, labels=1)

    def _encode(self, encoder: Path, clips: list[Clip]) -> Features:
        """With the curriculum's encoder, which is trained now if no run has left one."""
        with claimed_cache(self.data) as cache:
            if not encoder.exists():
                say("The encoder learns from the clips of NT, ET and HT.")
                examples, steps = Examples.of(self.data), self.settings.encoder_steps
                trained = examples.clips_of(examples.rows("train"))
                copy_shared_encoder(self.data, trained, cache, steps, self.device, encoder)
            encoded = Features(DrawnClips(self.data, View.STEPS), encoder, cache, self.device)
            encoded.add(clips, f"of {self.subset}")
        return encoded

    def _result(self, path: Path, name: str, picks: Ints) -> dict[str, Any]:
        """Save a model's picks on the test split, and score them."""
        choices, tested = self.choices, self.choices.rows("test")
        write_predictions(path, name, choices.strings("id", tested), choices.values(tested, picks))
        right = picks == choices.right[tested]
        return {"model": name, "accuracy": self.accuracy(choices.table.take(tested), right)}


class Causal(MultipleChoice):
    task, subset = "causal", "CAUSAL"
    subsets = (*SUBSETS, subset)

    def models(self, encode: Encode) -> dict[str, ModelSetup]:
        videos, evidence = encode(self.choices.clips), evidence_counts(self.data, self.choices)
        return {"ours": chooser(self.choices, "ours", videos, evidence), "blind": chooser(self.choices, "Q")}

    @staticmethod
    def accuracy(questions: pa.Table, right: Bools) -> dict[str, float]:
        steps, types = np.asarray(questions["steps"]), np.asarray(questions["nextqa_type"])
        chains = {"ALL": steps >= 0, "one step": steps == 1, "longer chain": steps > 1}
        return _percents(right, chains | {name: types == name for name in np.unique(types)})


class Story(MultipleChoice):
    task, subset = "story", "STORY"
    subsets = (*SUBSETS, subset)

    def models(self, encode: Encode) -> dict[str, ModelSetup]:
        streams = Streams(self.data, self.choices, encode)
        variants = {
            name: ModelSetup(
                partial(ContextMatching, len(streams.words), variant),
                partial(streams.batch, annotated=variant.annotated),
                ContextMatching.forward,
                OPTIMISER,
                notes={"words": streams.words},
            )
            for name, variant in VARIANTS.items()
        }
        return variants | {"blind": chooser(self.choices, "Q")}

    def baselines(self) -> dict[str, Heuristic]:
        return heuristics(self.choices)

    @staticmethod
    def accuracy(questions: pa.Table, right: Bools) -> dict[str, float]:
        levels = np.asarray(questions["difficulty"])
        by_level = _percents(right, {f"level {level}": levels == level for level in np.unique(levels)})
        return by_level | {"mean": fmean(by_level.values())} | _percents(right, {"ALL": levels > 0})


def _percents(right: Bools, parts: dict[str, Bools]) -> dict[str, float]:
    return {name: share for name, part in parts.items() if (share := percent(right[part])) is not None}
