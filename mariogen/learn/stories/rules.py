"""DramaQA's baselines that learn nothing."""

from functools import partial

import numpy as np

from mariogen.learn import text
from mariogen.learn.stories.choices import Choices, Rule
from mariogen.records import Array


def rules(choices: Choices) -> dict[str, Rule]:
    lengths = np.array([len(option) for option in choices.option_texts])
    return {
        "shortest": lambda rows: -lengths[choices.options[rows]],
        "longest": lambda rows: lengths[choices.options[rows]],
        "similarity": partial(similarity, choices),
    }


def similarity(choices: Choices, rows: Array) -> Array:
    """The cosine of the mean word vectors of a question and each option. The vectors are one-hot."""
    vocabulary = text.vocabulary_of([*choices.texts, *choices.option_texts])
    questions, options = (_bags(texts, vocabulary) for texts in (choices.texts, choices.option_texts))
    return np.take_along_axis(questions[choices.text[rows]] @ options.T, choices.options[rows], 1)


def _bags(texts: list[str], vocabulary: list[str]) -> Array:
    words = text.number_words(texts, vocabulary).numpy()
    bags = np.zeros((len(texts), len(vocabulary) + text.UNKNOWN + 1))
    np.add.at(bags, (np.arange(len(texts))[:, None], words), words != text.PADDING)
    return np.asarray(bags / np.linalg.norm(bags, axis=1, keepdims=True))
