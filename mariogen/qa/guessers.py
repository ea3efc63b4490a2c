"""Ways to answer without watching, or without minding the time. Each says which questions it gets right."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mariogen.qa.columns import codes_of
from mariogen.qa.evidence import Evidence, Role
from mariogen.qa.program import LOGGED_ASKS, VALUES, Ask, Relation, Subset
from mariogen.qa.ranks import ranks_in_groups, ranks_in_runs
from mariogen.records import Array

SMOOTHING = 3  # imagined misses for each clue, so that one sighting proves little

Clue = tuple[Array, Array]  # rows, in rising order, and a code that each has


class Guessers:
    """Blind guessers, which learn from the training split and answer the test split."""

    def __init__(self, questions: pa.Table) -> None:
        self.questions = questions
        self.learn, self.test = (np.asarray(pc.equal(questions["split"], name)) for name in ("train", "test"))
        self.rows = np.arange(len(questions))
        self.text, self._texts = codes_of(questions["question"])
        self.program, programs = codes_of(questions["program"])
        self.subject = codes_of(pa.array([text.partition(', "relation"')[0] for text in programs]))[0][
            self.program
        ]
        self.answer, self._answers = codes_of(questions["value"])

    def all(self) -> dict[str, Array]:
        """Each guesser's hits on the test split."""
        meanings = [self.subject, self.program, self.text]
        length = np.asarray(self.questions["end"]) - np.asarray(self.questions["begin"])
        question = [self._words, *((self.rows, code) for code in meanings)]
        timed = [(self.rows, _both(code, length)) for code in meanings]
        option_rows, option, place = self._options
        return {
            "commonest answer": self._recall([(self.rows, self.rows * 0)], self.learn),
            "question": self._recall(question, self.learn),
            "question and length": self._recall(question + timed, self.learn),
            "options": self._choose(self._option_clues, self.learn),
            "question and options": self._choose(
                self._option_clues + [_both(code[option_rows], option) for code in meanings], self.learn
            ),
            # These two learn from the test split itself, which is the most that any prior could do.
            "program, in hindsight": self._recall([(self.rows, self.program)], self.test),
            "position, in hindsight": self._choose([place], self.test),
        }

    def _recall(self, clues: Sequence[Clue], learn: Array) -> Array:
        """Give the answer that some clue of the question makes likeliest."""
        scores, answers = np.zeros((self.test.sum(), len(self._answers)), np.float32), len(self._answers)
        for rows, codes in clues:
            known, asked = learn[rows], self.test[rows]
            cells = codes[known] * answers + self.answer[rows[known]]
            counts = np.bincount(cells, minlength=(codes.max() + 1) * answers).reshape(-1, answers)
            rates = (counts / (counts.sum(axis=1, keepdims=True) + SMOOTHING)).astype(np.float32)
            starts = np.flatnonzero(ranks_in_runs(rows[asked]) == 0)
            np.maximum(scores, np.maximum.reduceat(rates[codes[asked]], starts), out=scores)
        return np.asarray(scores.argmax(axis=1) == self.answer[self.test])

    def _choose(self, clues: Sequence[Array], learn: Array) -> Array:
        """Take the option whose clues were right most often beyond chance."""
        rows, _, place = self._options
        right = place == np.asarray(self.questions["answer_index"])[rows]
        surplus, known, asked = right - 1 / np.bincount(rows)[rows], learn[rows], self.test[rows]
        scores = np.zeros(asked.sum())
        for codes in clues:
            gain, seen = (
                np.bincount(codes[known], weights, codes.max() + 1) for weights in (surplus[known], None)
            )
            scores += (gain / (seen + SMOOTHING))[codes[asked]]
        return np.asarray(right[asked][ranks_in_groups(rows[asked], -scores.round(9)) == 0])

    @cached_property
    def _words(self) -> Clue:
        words = pc.utf8_split_whitespace(pa.array(self._texts, pa.string())).take(self.text)
        return np.asarray(pc.list_parent_indices(words)), codes_of(pc.list_flatten(words))[0]

    @cached_property
    def _options(self) -> tuple[Array, Array, Array]:
        """Each option's question, text and place."""
        options = self.questions["options"].combine_chunks()
        rows = np.asarray(pc.list_parent_indices(options))
        return rows, codes_of(pc.list_flatten(options))[0], ranks_in_runs(rows)

    @cached_property
    def _option_clues(self) -> list[Array]:
        """An option's text and place, and its rank by length and in the alphabet, which orders counts too."""
        rows, option, place = self._options
        names = pc.unique(pc.list_flatten(self.questions["options"]))
        ranks = (ranks_in_groups(rows, np.asarray(key(names))[option]) for key in (pc.utf8_length, pc.rank))
        return [option, place, *ranks]


def careless_readers(run: Evidence) -> dict[str, Array]:
    """The hits of readers who have the event log, but ignore the reference or the order of events."""
    asks, verdicts = run.programs["ask"], run.verdicts
    question, event = (part[run.roles != Role.REFERENCE] for part in run.steps)
    total = np.bincount(question, minlength=len(asks))
    values, column = run.log.events["values"], np.minimum(asks, LOGGED_ASKS - 1)

    earliest = np.isin(run.programs["relation"], (Relation.BEFORE, Relation.PREVIOUS, Relation.WHEN))
    at_the_end = values[np.where(earliest, verdicts["first"], verdicts["last"]), column]
    votes = np.zeros((len(asks), VALUES))
    np.add.at(votes, (question, values[event, column[question]]), 1)
    commonest = (votes + np.random.default_rng(0).random(votes.shape))[:, 1:].argmax(axis=1) + 1

    counts, steady = asks == Ask.COUNT, (asks != Ask.COUNT) & (total == 0)
    on_one_side = np.where(verdicts["subset"] == Subset.HT, total // 2, total)
    return {
        "log, ignoring the reference": steady | (np.where(counts, total, at_the_end) == verdicts["value"]),
        "log, ignoring order": steady | (np.where(counts, on_one_side, commonest) == verdicts["value"]),
    }


def _both(ours: Array, theirs: Array) -> Array:
    return codes_of(pa.array(ours << 32 | theirs))[0]
