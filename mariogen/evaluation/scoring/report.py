"""Predictions scored by subset, type, difficulty and pair, with intervals, beside the blind baseline."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mariogen.dataset import Dataset
from mariogen.evaluation.prompts import Prompts, prompts_of, users_lexicons
from mariogen.evaluation.scoring.marks import Marked, blind_hits, mark
from mariogen.evaluation.scoring.predictions import Predictions
from mariogen.qa.audit import pairs_and_parents, slices
from mariogen.qa.intervals import Estimate, Resampler
from mariogen.qa.question import Questions
from mariogen.records import Array

ALL = "ALL"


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
    # The same of each other file, and the ids that only one of the two has right, by the name of its measure.
    comparisons: dict[str, dict[str, Any]]
    earlier_build: str | None  # its folder, if the questions have been replaced since

    def to_json(self) -> dict[str, Any]:
        rows = [
            vars(row) | {"measures": {name: each._asdict() for name, each in row.measures.items()}}
            for row in self.rows
        ]
        fields = {name: value for name, value in vars(self).items() if name != "comparisons"}
        accuracy = self.rows[0].measures["accuracy"].mean
        return fields | {"accuracy": accuracy, "rows": rows, "against": None, **self.comparisons}


def report(
    data: Dataset,
    questions: Questions,
    predictions: Predictions,
    against: Sequence[Predictions] = (),
    *,
    lexicon: str | None = None,
    wups: bool = False,
) -> Report:
    mark_all = partial(_marked, questions, prompts_of(data, lexicon), users_lexicons(data))
    ids, subsets = (questions.table[name].to_pylist() for name in ("id", "subset"))
    known = set(data.ids())

    marked = mark_all(predictions, wups)
    measures = {"accuracy": _column(marked, "accuracy"), "blind": blind_hits(data, questions)}
    measures |= {name: _column(marked, name) for name in dict.fromkeys(n for m in marked for n in m.marks)}
    comparisons = {}
    for number, file in enumerate(against, 1):
        name, other = "against" if number == 1 else f"against_{number}", mark_all(file, False)
        measures[name] = _column(other, "accuracy")
        gains = measures["accuracy"] - measures[name]
        comparisons[name] = _faults(file, known, ids) | {
            "file": str(file.path),
            "outcomes": Counter(each.outcome for each in other),
            "only_first": [id for id, gain in zip(ids, gains, strict=True) if gain > 0],
            "only_second": [id for id, gain in zip(ids, gains, strict=True) if gain < 0],
        }
    outcomes = {name: Counter[str]() for name in (ALL, *subsets)}
    for subset, each in zip(subsets, marked, strict=True):
        outcomes[ALL][each.outcome] += 1
        outcomes[subset][each.outcome] += 1
    return Report(
        rows=list(_rows(questions.table, measures)),
        outcomes=outcomes,
        comparisons=comparisons,
        earlier_build=None if data.has_play else str(data.path),
        **_faults(predictions, known, ids),
    )


def _marked(
    questions: Questions,
    prompts: Mapping[str, Prompts],
    other_names: Sequence[Mapping[str, str]],
    predictions: Predictions,
    wups: bool,
) -> list[Marked]:
    grounding = any(prediction.span for prediction in predictions.by_id.values())
    mark_one = partial(mark, with_wups=wups, grounding=grounding, other_names=other_names)
    return [mark_one(item, predictions.by_id.get(item.id), prompts[item.subset].names) for item in questions]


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
    accuracies = [name for name in measures if name.startswith(("accuracy", "blind", "against"))]
    both = {name: (np.bincount(group, measures[name])[group] == 2) * 1.0 for name in accuracies}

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
    measures = measures | {
        name.replace("against", "difference"): measures["accuracy"] - values
        for name, values in measures.items()
        if name.startswith("against")
    }
    everywhere, estimates = Resampler(episodes), {}
    for name, values in measures.items():
        applies = ~np.isnan(values)
        if applies.any():
            sample = everywhere if applies.all() else Resampler(episodes[applies])
            estimates[name] = sample.estimate(values[applies])
    return estimates
