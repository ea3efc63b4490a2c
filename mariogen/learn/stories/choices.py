"""The multiple-choice questions of one subset as arrays, and what it takes to learn them."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from torch import Tensor, nn

from mariogen.learn.batches import Videos
from mariogen.learn.examples import Clip, Examples
from mariogen.learn.optimising import Recipe
from mariogen.qa.columns import codes_of
from mariogen.records import Array


class Choices(Examples):
    """`options` has each row's options as indices of `option_texts`, where they are `offered`."""

    def __init__(self, table: pa.Table) -> None:
        super().__init__(table.combine_chunks())
        counts = np.asarray(pc.list_value_length(table["options"]))
        self.offered = np.arange(counts.max()) < counts[:, None]
        self.options = np.zeros(self.offered.shape, np.int64)
        self.options[self.offered], self.option_texts = codes_of(pc.list_flatten(table["options"]))
        self.right = np.array(table["answer_index"])
        self.texts, self.text = self.distinct("question")

    def training_texts(self) -> list[str]:
        return [self.texts[number] for number in np.unique(self.text[self.rows("train")])]

    def pick(self, rows: Array, scores: Array) -> Array:
        """The place of each row's best option; of equals, the first."""
        return np.asarray(np.where(self.offered[rows], scores, -np.inf).argmax(1))

    def values(self, rows: Array, picks: Array) -> list[str]:
        options = self.table["option_values"].take(rows).to_pylist()
        return [values[pick] for values, pick in zip(options, picks, strict=True)]


class Scores(NamedTuple):
    options: Tensor  # [B, options]
    guidance: Tensor | float = 0.0  # the evidence loss of a model that learns from evidence


class Learner(NamedTuple):
    network: Callable[[], nn.Module]  # takes a batch and gives Scores
    batch: Callable[[Array], Any]  # rows as a named tuple of tensors
    recipe: Recipe
    words: dict[str, list[str]]  # what the network's numbers stand for; saved with its weights


Encode = Callable[[list[Clip]], Videos]
Rule = Callable[[Array], Array]  # scores the options of some rows, and learns nothing
