"""The curriculum's jobs: what each case trains on, and one model on one case with one seed, to its result."""

import json
import time
from collections.abc import Callable
from dataclasses import asdict
from functools import cache, partial
from typing import Any

import numpy as np
import pyarrow as pa
import torch

from mariogen.arrays import Bools, Ints
from mariogen.errors import InputError
from mariogen.learn.data.batches import Batches, DrawnClips, TrainingData
from mariogen.learn.data.examples import BARE, PAIRS, Examples, Strings, percent
from mariogen.learn.models import text
from mariogen.learn.models.network import Network
from mariogen.learn.models.text import Vocabulary
from mariogen.learn.runs import Job, Run, write_predictions
from mariogen.learn.settings import CASES, GRU, SUBSETS, TrainSettings
from mariogen.learn.training.fitting import Budget
from mariogen.learn.training.optimiser import OptimiserSettings
from mariogen.learn.training.trainer import ModelSetup, Trainer, score_questions
from mariogen.progress import say
from mariogen.store.files import write_text

VALIDATION_QUESTIONS = (300, 3000)  # at least, and at most


def require_questions(examples: Examples, settings: TrainSettings) -> None:
    needs = [(split, CASES[case]) for case in settings.cases for split in ("train", "validation")]
    for split, subsets in needs + [("test", (subset,)) for subset in SUBSETS]:
        if not len(examples.rows(split, subsets)):
            raise InputError(
                f"The {split} split has no {' or '.join(subsets)} questions. "
                "Simulate more hours, then run `mariogen build-qa` again."
            )


def validation_rows(examples: Examples, case: int) -> Ints:
    """A sample, since every clip in it has to be encoded or drawn."""
    rows = examples.rows("validation", CASES[case])
    return examples.sample(rows, int(np.clip(len(rows) // 5, *VALIDATION_QUESTIONS)))


def plan_cases(examples: Examples, settings: TrainSettings, share: float) -> dict[int, Batches]:
    """Each case's batches, as yet without video, from the first `share` of the training clips."""
    texts, text_of_row = examples.distinct("question")
    values, value_of_row = examples.distinct("value")
    usable = examples.on_first_clips(examples.rows("train"), share)
    sentences = cache(lambda: text.embed_sentences(texts, settings.reader))

    def training_rows(case: int) -> Ints:
        rows = np.intersect1d(usable, examples.rows("train", CASES[case]))
        if settings.matched and case > 1:
            return np.sort(np.random.default_rng(0).permutation(rows)[: len(training_rows(1))])
        return rows

    def batches(case: int) -> Batches:
        training = training_rows(case)
        answers = sorted(values[value] for value in np.unique(value_of_row[training]))
        if settings.reader == GRU:
            words = text.distinct_words(texts[number] for number in text_of_row[training])
            vocabulary, questions = Vocabulary(GRU, words, 0, answers), text.number_words(texts, words)
        else:
            questions = sentences()
            vocabulary = Vocabulary(settings.reader, [], questions.shape[1], answers)
        numbers = torch.tensor([answers.index(value) if value in answers else -1 for value in values])
        data = TrainingData(examples, training, validation_rows(examples, case), numbers[value_of_row])
        return Batches(data, vocabulary, questions[text_of_row], by_clip=settings.protocol == "paper")

    return {case: batches(case) for case in settings.cases}


def optimiser_for(settings: TrainSettings, training_clips: int) -> OptimiserSettings:
    """A batch is so many questions in the `labelled` protocol, and so many clips in the paper's."""
    if settings.protocol == "labelled":
        return OptimiserSettings(steps=2000, batch=128, rate=3e-3, matrix_rate=0.02)
    if settings.size == "small":
        return OptimiserSettings(steps=16_000, batch=16, rate=1e-3, matrix_rate=0.004, check_steps=1000)
    three_epochs = max(1, 3 * training_clips // 16)
    return OptimiserSettings(steps=50_000, batch=16, rate=1e-4, decay_steps=three_epochs, check_steps=1000)


def finish_job(
    job: Job,
    run: Run,
    batches: Batches,
    device: torch.device,
    seconds: float | None,
    advance: Callable[[float], None],
) -> None:
    """Train and test, within `seconds` if they are given."""
    settings, examples = run.settings, batches.data.examples
    tested = examples.rows("test")
    trainer = Trainer(_setup(job.model, settings, batches), batches.data, job.seed, device)
    budget = Budget(settings.steps or trainer.setup.optimiser.steps)
    if seconds is not None:
        testing = _seconds_to_test(trainer, len(tested))
        budget = Budget(settings.steps, seconds - testing)
        if testing >= seconds:
            say(f"Testing {job} alone takes about {testing:.0f} s, so it has no time to learn.")
    history = trainer.fit(budget, run.weights(job), advance)

    predictions = np.array(batches.vocabulary.answers)[trainer.predict(tested)]
    real = examples.strings("subset", tested) != BARE
    write_predictions(run.path, str(job), examples.strings("id", tested[real]), predictions[real])
    result = {
        **job._asdict(),
        "protocol": settings.protocol,
        **accuracies(examples.table.take(tested), predictions),
        "training_questions": len(batches.data.training),
        **history.summary(),
    }
    write_text(run.result(job), json.dumps(result))


def _setup(model: str, settings: TrainSettings, batches: Batches) -> ModelSetup:
    protocol, size, vocabulary = settings.protocol, settings.size, batches.vocabulary
    return ModelSetup(
        partial(Network, model, protocol, size, vocabulary),
        batches,
        score_questions,
        optimiser_for(settings, len(batches.data.examples.clips_of(batches.data.training))),
        notes={"model": model, "protocol": protocol, "size": size, "language": asdict(vocabulary)},
        by_clip=batches.by_clip,
        draws=isinstance(batches.videos, DrawnClips),
    )


def _seconds_to_test(trainer: Trainer, questions: int) -> float:
    """With the last validation, and with time to spare."""
    validation = trainer.data.validation
    started, trial = time.monotonic(), trainer.data.examples.sample(validation, questions // 25 + 1)
    trainer.predict(trial)
    each = (time.monotonic() - started) / len(trial)
    return 1.2 * each * (questions + len(validation)) + 0.3


def accuracies(questions: pa.Table, predictions: Strings) -> dict[str, Any]:
    """In percent, by subset, by kind of question and on each probe."""
    right, subset = predictions == np.asarray(questions["value"]), np.asarray(questions["subset"])
    main, paired = np.isin(subset, SUBSETS), subset == PAIRS

    def by(column: str) -> dict[str, float | None]:
        values = np.asarray(questions[column])
        return {value: percent(right[main & (values == value)]) for value in sorted(set(values[main]))}

    by_subset = {name: percent(right[subset == name]) for name in SUBSETS}
    pairs = np.asarray(questions["pair"])[paired]
    return {
        "accuracy": by_subset | {"ALL": percent(right[main])},
        "by_type": by("type"),
        "by_ask": by("ask"),
        "probes": {
            "needs_reference": percent(right[main & np.asarray(questions["needs_reference"])]),
            "pairs": percent(_both(right[paired], pairs)),
            "bare_ET": percent(right[subset == BARE]),
            "held_out": percent(right[main & np.asarray(questions["held_out"])]),
        },
    }


def _both(right: Bools, pairs: Strings) -> Bools:
    """For each pair, whether neither of its questions is wrong."""
    _, pair = np.unique(pairs, return_inverse=True)
    return np.asarray(np.bincount(pair, ~right) == 0)
