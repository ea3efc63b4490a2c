"""What one case learns from."""

from dataclasses import dataclass
from functools import cache

import numpy as np
import torch
from torch import Tensor

from mariogen.errors import InputError
from mariogen.learn import text
from mariogen.learn.examples import Examples
from mariogen.learn.models import Language
from mariogen.learn.settings import CASES, GRU, SUBSETS, TrainSettings
from mariogen.records import Array

VALIDATION_QUESTIONS = (300, 3000)  # at least, and at most


@dataclass(frozen=True)
class Lesson:
    training: Array  # rows
    validation: Array
    language: Language
    questions: Tensor  # of every row, as the reader takes them
    answers: Tensor  # of every row; -1 for one that training never gave


def require_questions(examples: Examples, settings: TrainSettings) -> None:
    needs = [(split, CASES[case]) for case in settings.cases for split in ("train", "validation")]
    for split, subsets in needs + [("test", (subset,)) for subset in SUBSETS]:
        if not len(examples.rows(split, subsets)):
            raise InputError(
                f"The {split} split has no {' or '.join(subsets)} questions. "
                "Simulate more hours, then run `mariogen build-qa` again."
            )


def validation_rows(examples: Examples, case: int) -> Array:
    """A sample, since every clip in it has to be encoded or drawn."""
    rows = examples.rows("validation", CASES[case])
    return examples.sample(rows, int(np.clip(len(rows) // 5, *VALIDATION_QUESTIONS)))


def plan_lessons(examples: Examples, settings: TrainSettings, share: float) -> dict[int, Lesson]:
    """`share` is the part of the training clips that there is time for."""
    texts, text_of_row = examples.distinct("question")
    values, value_of_row = examples.distinct("value")
    usable = examples.on_first_clips(examples.rows("train"), share)
    sentences = cache(lambda: text.embed_sentences(texts, settings.reader))

    def training_rows(case: int) -> Array:
        rows = np.intersect1d(usable, examples.rows("train", CASES[case]))
        if settings.matched and case > 1:
            return np.sort(np.random.default_rng(0).permutation(rows)[: len(training_rows(1))])
        return rows

    def lesson(case: int) -> Lesson:
        training = training_rows(case)
        answers = sorted(values[value] for value in np.unique(value_of_row[training]))
        if settings.reader == GRU:
            words = text.vocabulary_of(texts[number] for number in text_of_row[training])
            language, questions = Language(GRU, words, 0, answers), text.number_words(texts, words)
        else:
            language, questions = Language(settings.reader, [], sentences().shape[1], answers), sentences()
        numbers = torch.tensor([answers.index(value) if value in answers else -1 for value in values])
        validation = validation_rows(examples, case)
        return Lesson(training, validation, language, questions[text_of_row], numbers[value_of_row])

    return {case: lesson(case) for case in settings.cases}
