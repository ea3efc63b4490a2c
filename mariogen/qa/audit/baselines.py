"""Ways to answer without watching, or without minding the time. Each says which questions it gets right."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mariogen.arrays import Bools, Floats, Ints
from mariogen.qa.columns import codes_of, ranks_in_groups, ranks_in_runs
from mariogen.qa.log import Log
from mariogen.qa.programs.executor import Reject
from mariogen.qa.programs.run import Execution
from mariogen.qa.programs.tree import Program
from mariogen.qa.text.commentary import as_told

SMOOTHING = 3  # imagined misses for each clue, so that one sighting proves little

Clue = tuple[Ints, Ints]  # rows, in rising order, and a code that each has


class BlindBaselines:
    """They learn from the training split and answer the test split."""

    def __init__(self, questions: pa.Table) -> None:
        self.questions = questions
        self.learn, self.test = (np.asarray(pc.equal(questions["split"], name)) for name in ("train", "test"))
        self.rows = np.arange(len(questions))
        self.text, self._texts = codes_of(questions["question"])
        self.program, programs = codes_of(questions["program"])
        subjects = [Program.from_json(text).subject.to_json() for text in programs]
        self.subject = codes_of(pa.array(subjects, pa.string()))[0][self.program]
        self.answer, self._answers = codes_of(questions["value"])

    def all(self) -> dict[str, Bools]:
        """Each baseline's hits on the test split."""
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

    def _recall(self, clues: Sequence[Clue], learn: Bools) -> Bools:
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

    def _choose(self, clues: Sequence[Ints], learn: Bools) -> Bools:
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
    def _options(self) -> tuple[Ints, Ints, Ints]:
        """Each option's question, text and place."""
        options = self.questions["options"].combine_chunks()
        rows = np.asarray(pc.list_parent_indices(options))
        return rows, codes_of(pc.list_flatten(options))[0], ranks_in_runs(rows)

    @cached_property
    def _option_clues(self) -> list[Ints]:
        """An option's text and place, and its rank by length and in the alphabet, which orders counts too."""
        rows, option, place = self._options
        names = pc.unique(pc.list_flatten(self.questions["options"]))
        ranks = (ranks_in_groups(rows, np.asarray(key(names))[option]) for key in (pc.utf8_length, pc.rank))
        return [option, place, *ranks]


def careless_readers(run: Execution) -> dict[str, Floats]:
    """The scores of readers who have the event log, but ignore the reference or the order of events."""
    scores = np.zeros((2, len(run.results)))
    for ask, rows, found in run.by_ask():
        if (readers := ask.careless(found)) is None:
            return {}
        scores[:, rows] = readers
    return {"log, ignoring the reference": scores[0], "log, ignoring order": scores[1]}


def commentary_reader(log: Log, questions: pa.Table) -> Floats:
    """Each question's score if its program runs on the mentioned events, or chance if it gives no option."""
    run = Execution.of_stored(as_told(log), questions)
    # Where all the matches agree, the question would be a poor one, but it has an answer.
    answered = np.isin(run.results["reject"], (Reject.NONE, Reject.SAME_ANSWERS))
    guesses = [
        run.asks[ask].token(value) if sure else None
        for ask, value, sure in zip(run.ask_of, run.results["value"], answered, strict=True)
    ]
    rows = zip(guesses, questions["value"].to_pylist(), questions["option_values"].to_pylist(), strict=True)
    return np.array(
        [guess == right if guess in options else 1 / len(options) for guess, right, options in rows]
    )


def _both(ours: Ints, theirs: Ints) -> Ints:
    return codes_of(pa.array(ours << 32 | theirs))[0]
