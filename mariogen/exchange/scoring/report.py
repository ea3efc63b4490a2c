"""Predictions scored by subset, type, difficulty and pair, with intervals, beside the blind baseline."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mariogen.dataset import Dataset
from mariogen.exchange.prompts import prompts_of
from mariogen.exchange.scoring.marks import Marked, blind_hits, mark
from mariogen.exchange.scoring.predictions import Predictions
from mariogen.qa.audit import pairs_and_parents, slices
from mariogen.qa.intervals import Estimate, Resampler
from mariogen.qa.question import Questions
from mariogen.records import Array

ALL = "ALL"
OF_PAIRS = ("accuracy", "blind", "against")


@dataclass(frozen=True)
class Row:
    subset: str
    slice: str
    questions: int
    measures: dict[str, Estimate]


@dataclass(frozen=True)
class Report:
    sources: list[str]
    rows: list[Row]
    outcomes: dict[str, Counter[str]]  # by subset
    unknown: list[str]
    repeated: list[str]
    unselected: int  # predictions for questions of the set that weren't chosen
    against: dict[str, Any] | None  # the same of the other file, and the ids that only one has right

    def to_json(self) -> dict[str, Any]:
        rows = [
            vars(row) | {"measures": {name: each._asdict() for name, each in row.measures.items()}}
            for row in self.rows
        ]
        return vars(self) | {"accuracy": self.rows[0].measures["accuracy"].mean, "rows": rows}


def report(
    data: Dataset,
    questions: Questions,
    predictions: Predictions,
    against: Predictions | None = None,
    *,
    lexicon: str | None = None,
    wups: bool = False,
) -> Report:
    names = {subset: prompts.names for subset, prompts in prompts_of(data, lexicon).items()}
    ids, subsets = (questions.table[name].to_pylist() for name in ("id", "subset"))
    known = set(data.questions().table["id"].to_pylist())

    marked = _marked(questions, predictions, names, wups)
    measures = {"accuracy": _column(marked, "accuracy"), "blind": blind_hits(data, questions)}
    measures |= {name: _column(marked, name) for name in dict.fromkeys(n for m in marked for n in m.marks)}
    comparison = None
    if against is not None:
        other = _marked(questions, against, names, False)
        measures["against"] = _column(other, "accuracy")
        gains = measures["accuracy"] - measures["against"]
        comparison = _faults(against, known, ids) | {
            "outcomes": Counter(each.outcome for each in other),
            "only_first": [id for id, gain in zip(ids, gains, strict=True) if gain > 0],
            "only_second": [id for id, gain in zip(ids, gains, strict=True) if gain < 0],
        }
    outcomes = {name: Counter[str]() for name in (ALL, *subsets)}
    for subset, each in zip(subsets, marked, strict=True):
        outcomes[ALL][each.outcome] += 1
        outcomes[subset][each.outcome] += 1
    rows = list(_rows(questions.table, measures))
    return Report(rows=rows, outcomes=outcomes, against=comparison, **_faults(predictions, known, ids))


def _marked(
    questions: Questions, predictions: Predictions, names: Mapping[str, Mapping[str, str]], wups: bool
) -> list[Marked]:
    grounding = any(prediction.span for prediction in predictions.by_id.values())
    return [
        mark(item, predictions.by_id.get(item.id), names[item.subset], with_wups=wups, grounding=grounding)
        for item in questions
    ]


def _column(marked: list[Marked], name: str) -> Array:
    return np.array([each.marks.get(name, np.nan) for each in marked])


def _faults(predictions: Predictions, known: set[str], chosen: list[str]) -> dict[str, Any]:
    return {
        "sources": predictions.sources,
        "unknown": [id for id in predictions.by_id if id not in known],
        "repeated": predictions.repeated,
        "unselected": len(known.intersection(predictions.by_id).difference(chosen)),
    }


def _rows(table: pa.Table, measures: dict[str, Array]) -> Iterator[Row]:
    group, episodes = pairs_and_parents(table)
    both = {
        name: (np.bincount(group, measures[name])[group] == 2) * 1.0 for name in OF_PAIRS if name in measures
    }

    def row(subset: str, name: str, rows: Array, chosen: dict[str, Array] = measures) -> Row:
        values = {name: each[rows] for name, each in chosen.items()}
        return Row(subset, name, len(rows), _estimates(values, episodes[rows]))

    yield row(ALL, "all", np.arange(len(table)))
    for column, label in (("difficulty", "difficulty"), ("nextqa_type", "NExT-QA")):
        for value in sorted(pc.unique(table[column]).to_pylist()):
            yield row(ALL, f"{label} {value}", np.flatnonzero(pc.equal(table[column], value)))
    for subset in pc.unique(table["subset"]).to_pylist():
        members = np.flatnonzero(pc.equal(table["subset"], subset))
        part = table.take(members)
        for name, inside in slices(part):
            if name == "all" or not inside.all():
                yield row(subset, name, members[inside])
                if part["pair"].null_count == 0:
                    yield row(subset, f"{name}, both of a pair", members[inside], both)


def _estimates(measures: dict[str, Array], episodes: Array) -> dict[str, Estimate]:
    if "against" in measures:
        measures = measures | {"difference": measures["accuracy"] - measures["against"]}
    everywhere, estimates = Resampler(episodes), {}
    for name, values in measures.items():
        applies = ~np.isnan(values)
        if applies.any():
            sample = everywhere if applies.all() else Resampler(episodes[applies])
            estimates[name] = sample.estimate(values[applies])
    return estimates
