"""Multiple-choice questions, and the simple ways to choose: the curriculum's networks, and heuristics."""

from collections.abc import Callable
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import torch
from numpy.typing import ArrayLike
from torch import nn

from mariogen.arrays import Floats, Ints
from mariogen.learn.data.batches import Batches, QuestionBatch, TrainingData, Videos
from mariogen.learn.data.examples import Clip, Examples
from mariogen.learn.models import text
from mariogen.learn.models.network import Network
from mariogen.learn.models.text import Vocabulary
from mariogen.learn.settings import GRU
from mariogen.learn.training.optimiser import OptimiserSettings
from mariogen.learn.training.trainer import ModelSetup, Scores, score_questions
from mariogen.qa.columns import codes_of

Encode = Callable[[list[Clip]], Videos]
Heuristic = Callable[[Ints], ArrayLike]  # scores the options of some rows, and learns nothing

OPTIMISERS = {
    "ours": OptimiserSettings(steps=1500, batch=128, rate=3e-3, matrix_rate=0.02),
    "Q": OptimiserSettings(steps=600, batch=128, rate=3e-3, matrix_rate=0.02, check_steps=100),
}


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

    @property
    def data(self) -> TrainingData:
        answers, offered = torch.tensor(self.right), torch.tensor(self.offered)
        return TrainingData(self, self.rows("train"), self.rows("validation"), answers, offered)

    def training_texts(self) -> list[str]:
        return [self.texts[number] for number in np.unique(self.text[self.rows("train")])]

    def pick(self, rows: Ints, scores: ArrayLike) -> Ints:
        """The place of each row's best option; of equals, the first."""
        return np.asarray(np.where(self.offered[rows], scores, -np.inf).argmax(1))

    def values(self, rows: Ints, picks: Ints) -> list[str]:
        options = self.table["option_values"].take(rows).to_pylist()
        return [values[pick] for values, pick in zip(options, picks, strict=True)]


class Chooser(nn.Module):
    def __init__(self, model: str, vocabulary: Vocabulary) -> None:
        super().__init__()
        self.network = Network(model, "labelled", "small", vocabulary)

    def forward(self, batch: QuestionBatch) -> Scores:
        return score_questions(self.network, batch)


def chooser(
    choices: Choices, model: str, videos: Videos | None = None, evidence: Ints | None = None
) -> ModelSetup:
    """A model of the curriculum, whose answers are the texts of all options."""
    vocabulary = Vocabulary(GRU, text.distinct_words(choices.training_texts()), 0, choices.option_texts)
    questions, options = vocabulary.encode(choices.texts)[choices.text], torch.from_numpy(choices.options)
    batches = Batches(choices.data, vocabulary, questions, videos=videos, evidence=evidence, options=options)
    notes = {"words": vocabulary.words, "options": vocabulary.answers}
    return ModelSetup(partial(Chooser, model, vocabulary), batches, Chooser.forward, OPTIMISERS[model], notes)


def heuristics(choices: Choices) -> dict[str, Heuristic]:
    """DramaQA's baselines that learn nothing."""
    lengths = np.array([len(option) for option in choices.option_texts])
    return {
        "shortest": lambda rows: -lengths[choices.options[rows]],
        "longest": lambda rows: lengths[choices.options[rows]],
        "similarity": partial(similarity, choices),
    }


def similarity(choices: Choices, rows: Ints) -> Floats:
    """The cosine of the mean word vectors of a question and each option. The vectors are one-hot."""
    vocabulary = text.distinct_words([*choices.texts, *choices.option_texts])
    questions, options = (_bags(texts, vocabulary) for texts in (choices.texts, choices.option_texts))
    return np.take_along_axis(questions[choices.text[rows]] @ options.T, choices.options[rows], 1)


def _bags(texts: list[str], vocabulary: list[str]) -> Floats:
    words = text.number_words(texts, vocabulary).numpy()
    bags = np.zeros((len(texts), len(vocabulary) + text.UNKNOWN + 1))
    np.add.at(bags, (np.arange(len(texts))[:, None], words), words != text.PADDING)
    return np.asarray(bags / np.linalg.norm(bags, axis=1, keepdims=True))
