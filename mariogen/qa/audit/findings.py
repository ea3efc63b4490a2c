"""What an audit finds: how far a subset can be answered without watching, and its statistics."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mariogen.arrays import Bools, Floats, Ints
from mariogen.qa.audit.baselines import BlindBaselines, careless_readers
from mariogen.qa.audit.intervals import Estimate, Resampler
from mariogen.qa.clips import clips_of, events_inside
from mariogen.qa.columns import codes_of
from mariogen.qa.log import Log
from mariogen.qa.programs.run import Execution

TOLERANCE = 2.0  # points above chance, which a baseline's whole interval must pass to be a leak
FEWEST_QUESTIONS, FEWEST_EPISODES = 500, 20
# Which of these a question is in follows from its answer, so a blind baseline can't make use of them.
BY_ANSWER = ("one step", "longer chain")
Reader = Callable[[Log, pa.Table], Floats]


@dataclass(frozen=True)
class Finding:
    """The baselines' accuracy on one slice of a subset's test split."""

    subset: str
    slice: str
    questions: int
    episodes: int
    chance: float  # of picking an option at random
    blind: dict[str, Estimate]
    careless: dict[str, Estimate]

    @property
    def deviation(self) -> float:
        """The standard deviation of a random guess's score on one question."""
        return float(np.sqrt(self.chance * (100 - self.chance)))

    @property
    def leaks(self) -> list[str]:
        """An interval from a few episodes means little, so there the guess must also be beyond luck."""
        if self.slice in BY_ANSWER:
            return []
        luck = 3 * self.deviation / np.sqrt(self.questions)
        return [
            name
            for name, guess in self.blind.items()
            if guess.low > self.chance + TOLERANCE and guess.mean > self.chance + luck
        ]

    @property
    def too_small(self) -> bool:
        return self.questions < FEWEST_QUESTIONS or self.episodes < FEWEST_EPISODES


def audit_subset(
    log: Log | None, subset: str, questions: pa.Table, readers: Mapping[str, Reader] = {}
) -> list[Finding]:
    """`readers` are further ones that have the log. Without it, as in a stream, only blind ones are tried."""
    baselines = BlindBaselines(questions)
    if not baselines.test.any():
        return []
    test, blind = questions.filter(baselines.test), baselines.all()
    all_related = test["bare_question"].null_count == 0
    careless = careless_readers(Execution.of_stored(log, test)) if log and all_related else {}
    careless |= {name: read(log, test) for name, read in readers.items() if log}
    chance = 1 / np.asarray(pc.list_value_length(test["options"]))
    pair, episodes = pairs_and_parents(test)
    if test["pair"].null_count == 0:
        blind = {name: np.bincount(pair, hits)[pair] == 2 for name, hits in blind.items()}
        chance = chance**2

    findings = []
    for name, rows in slices(test):
        sample = Resampler(episodes[rows])
        estimates = (
            {name: sample.estimate(hits[rows]) for name, hits in part.items()} for part in (blind, careless)
        )
        findings.append(
            Finding(subset, name, int(rows.sum()), sample.episodes, 100 * chance[rows].mean(), *estimates)
        )
    return findings


def pairs_and_parents(questions: pa.Table) -> tuple[Ints, Ints]:
    """A number that only the two of a pair share, and each question's episode to be resampled with.

    A twin goes with the episode that it was forked from, which has the lower number.
    """
    pair, _ = codes_of(pc.coalesce(questions["pair"], questions["id"]))
    parents = np.full(len(questions), np.iinfo(np.int64).max)
    np.minimum.at(parents, pair, np.asarray(questions["episode"]))
    return pair, parents[pair]


def slices(questions: pa.Table) -> Iterator[tuple[str, Bools]]:
    """The parts of a subset that reports show, where they aren't empty."""
    paired = questions["pair"].null_count == 0
    column = questions["pair_kind" if paired else "type"]
    parts = {name: np.asarray(pc.equal(column, name)) for name in sorted(pc.unique(column).to_pylist())}
    if not paired:  # these would cut pairs in two
        steps, levels = (np.asarray(questions[name].fill_null(0)) for name in ("steps", "difficulty"))
        parts["needs_reference"] = np.asarray(questions["needs_reference"].fill_null(False))
        parts |= {
            "one step": steps == 1,
            "longer chain": steps > 1,
            "level 3": levels == 3,
            "level 4": levels == 4,
        }
    yield "all", np.ones(len(questions), bool)
    yield from ((name, rows) for name, rows in parts.items() if rows.any())


def statistics(log: Log, questions: pa.Table) -> dict[str, Any]:
    def distinct(*columns: str) -> pa.Table:
        return questions.select(columns).group_by(columns).aggregate([([], "count_all")])

    clips = questions.group_by(["episode", "begin", "end"]).aggregate([("id", "min")])
    clips = clips.rename_columns({"id_min": "id"})
    texts = pc.utf8_lower(distinct("question")["question"])
    words = pc.utf8_trim(pc.unique(pc.list_flatten(pc.utf8_split_whitespace(texts))), ",.?")
    types = distinct("type").sort_by("type").to_pydict()
    return {
        "questions": len(questions),
        **{f"{name} questions": count for name, count in zip(types["type"], types["count_all"], strict=True)},
        "distinct question-answer pairs": len(distinct("question", "answer")),
        "programs": len(distinct("program")),
        "answers": len(distinct("value")),
        "question words": len(pc.unique(words)),
        "clips": len(clips),
        "events a clip": round(len(events_inside(log, clips_of(log, clips))[0]) / len(clips), 1),
        "commonest answer, %": round(
            100 * pc.max(distinct("value")["count_all"]).as_py() / len(questions), 1
        ),
    }
