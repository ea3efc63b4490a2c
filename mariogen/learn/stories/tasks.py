"""The two tasks: their questions, the models that try them, and the parts that they are scored on."""

from collections.abc import Callable
from functools import partial
from statistics import fmean
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from mariogen.dataset import Dataset
from mariogen.learn.evidence import evidence_counts
from mariogen.learn.optimising import Recipe
from mariogen.learn.scores import percent
from mariogen.learn.stories import choosers
from mariogen.learn.stories.choices import Choices, Encode, Learner, Rule
from mariogen.learn.stories.mcm import ContextMatching, Variant
from mariogen.learn.stories.rules import rules
from mariogen.learn.stories.streams import Streams
from mariogen.records import Array

RECIPE = Recipe(steps=1500, batch=32, rate=6e-3, matrix_rate=0.02)
VARIANTS = {
    "MCM": Variant(),
    "MCM-no-high": Variant(levels=("low",)),
    "MCM-no-low": Variant(levels=("high",)),
    "visual": Variant(streams=("visual",)),
    "visual-no-metadata": Variant(streams=("visual",), annotated=False),
    "script": Variant(streams=("script",)),
    "script-no-names": Variant(streams=("script",), annotated=False),
}

Accuracy = dict[str, float]


class Task(NamedTuple):
    subset: str
    learners: Callable[[Dataset, Choices, Encode], dict[str, Learner]]  # the slowest first
    rules: Callable[[Choices], dict[str, Rule]]
    accuracy: Callable[[pa.Table, Array], Accuracy]  # from questions, and which were answered right


def causal_learners(data: Dataset, choices: Choices, encode: Encode) -> dict[str, Learner]:
    return {
        "ours": choosers.ours(choices, encode(choices.clips), evidence_counts(data, choices)),
        "blind": choosers.blind(choices),
    }


def causal_accuracy(questions: pa.Table, right: Array) -> Accuracy:
    steps, types = np.asarray(questions["steps"]), np.asarray(questions["nextqa_type"])
    chains = {"one step": steps == 1, "longer chain": steps > 1}
    return _percents(
        right, {"ALL": steps >= 0, **chains, **{name: types == name for name in np.unique(types)}}
    )


def story_learners(data: Dataset, choices: Choices, encode: Encode) -> dict[str, Learner]:
    streams = Streams(data, choices, encode)
    learners = {
        name: Learner(
            partial(ContextMatching, len(streams.words), variant),
            partial(streams.batch, annotated=variant.annotated),
            RECIPE,
            {"words": streams.words},
        )
        for name, variant in VARIANTS.items()
    }
    return learners | {"blind": choosers.blind(choices)}


def story_accuracy(questions: pa.Table, right: Array) -> Accuracy:
    levels = np.asarray(questions["difficulty"])
    by_level = _percents(right, {f"level {level}": levels == level for level in np.unique(levels)})
    return by_level | {"mean": fmean(by_level.values())} | _percents(right, {"ALL": levels > 0})


def _percents(right: Array, parts: dict[str, Array]) -> Accuracy:
    return {name: share for name, part in parts.items() if (share := percent(right[part])) is not None}


TASKS = {
    "causal": Task("CAUSAL", causal_learners, lambda _: {}, causal_accuracy),
    "story": Task("STORY", story_learners, rules, story_accuracy),
}
