"""Predictions scored by subset, type, difficulty and pair, with intervals, beside the blind baseline."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mariogen.arrays import Floats, Ints
from mariogen.dataset import Dataset
from mariogen.evaluation.prompts import Prompts, prompts_of, users_lexicons
from mariogen.evaluation.scoring.metrics import Scored, blind_hits, score_item
from mariogen.evaluation.scoring.predictions import Predictions
from mariogen.qa.audit.findings import pairs_and_parents, slices
from mariogen.qa.audit.intervals import Estimate, Resampler
from mariogen.schema.question import Questions

ALL = "ALL"

MOST_IDS = 10
HEADINGS = {
    "tau": "100 tau",
    "wups_0": "WUPS@0",
    "wups_0.9": "WUPS@0.9",
    "iou": "IoU",
    "iop": "IoP",
    "acc_gqa": "Acc@GQA",
}
OUTCOMES = {
    "right": "right",
    "other_side": "wrong: on the other side of the reference",
    "in_clip": "wrong: elsewhere in the clip",
    "not_in_clip": "wrong: not in the clip",
    "not_an_option": "wrong: none of the options",
    "wrong_order": "wrong: another order",
    "unreadable": "unreadable",
    "cut_off": "cut off",
    "missing": "missing",
}

Table = tuple[list[str], list[list[object]]]


@dataclass(frozen=True)
class ReportRow:
    subset: str
    slice: str
    questions: int
    measures: dict[str, Estimate]


@dataclass(frozen=True)
class Report:
    sources: list[str]
    rows: list[ReportRow]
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
    score_all = partial(_scored, questions, prompts_of(data, lexicon), users_lexicons(data))
    ids, subsets = (questions.table[name].to_pylist() for name in ("id", "subset"))
    known = set(data.ids())

    scored = score_all(predictions, wups)
    measures = {"accuracy": _column(scored, "accuracy"), "blind": blind_hits(data, questions)}
    measures |= {name: _column(scored, name) for name in dict.fromkeys(n for m in scored for n in m.scores)}
    comparisons = {}
    for number, file in enumerate(against, 1):
        name, other = "against" if number == 1 else f"against_{number}", score_all(file, False)
        measures[name] = _column(other, "accuracy")
        gains = measures["accuracy"] - measures[name]
        comparisons[name] = _file_summary(file, known, ids) | {
            "file": str(file.path),
            "outcomes": Counter(each.outcome for each in other),
            "only_first": [id for id, gain in zip(ids, gains, strict=True) if gain > 0],
            "only_second": [id for id, gain in zip(ids, gains, strict=True) if gain < 0],
        }
    outcomes = {name: Counter[str]() for name in (ALL, *subsets)}
    for subset, each in zip(subsets, scored, strict=True):
        outcomes[ALL][each.outcome] += 1
        outcomes[subset][each.outcome] += 1
    return Report(
        rows=list(_rows(questions.table, measures)),
        outcomes=outcomes,
        comparisons=comparisons,
        earlier_build=None if data.has_play else str(data.path),
        **_file_summary(predictions, known, ids),
    )


def _scored(
    questions: Questions,
    prompts: Mapping[str, Prompts],
    other_names: Sequence[Mapping[str, str]],
    predictions: Predictions,
    wups: bool,
) -> list[Scored]:
    grounding = any(prediction.span for prediction in predictions.by_id.values())
    score_one = partial(score_item, with_wups=wups, grounding=grounding, other_names=other_names)
    return [score_one(item, predictions.by_id.get(item.id), prompts[item.subset].names) for item in questions]


def _column(scored: list[Scored], name: str) -> Floats:
    return np.array([each.scores.get(name, np.nan) for each in scored])


def _file_summary(predictions: Predictions, known: set[str], chosen: list[str]) -> dict[str, Any]:
    return {
        "sources": predictions.sources,
        "unknown": [id for id in predictions.by_id if id not in known],
        "repeated": predictions.repeated,
        "unselected": len(known.intersection(predictions.by_id).difference(chosen)),
    }


def _rows(table: pa.Table, measures: dict[str, Floats]) -> Iterator[ReportRow]:
    group, episodes = pairs_and_parents(table)
    accuracies = [name for name in measures if name.startswith(("accuracy", "blind", "against"))]
    both = {name: (np.bincount(group, measures[name])[group] == 2) * 1.0 for name in accuracies}

    def row(subset: str, name: str, rows: Ints, chosen: dict[str, Floats] = measures) -> ReportRow:
        values = {name: each[rows] for name, each in chosen.items()}
        return ReportRow(subset, name, len(rows), _estimates(values, episodes[rows]))

    yield row(ALL, "all", np.arange(len(table)))
    for column, label in (("difficulty", "difficulty"), ("nextqa_type", "NExT-QA")):
        for value in sorted(pc.unique(table[column]).drop_null().to_pylist()):
            yield row(
                ALL, f"{label} {value}", np.flatnonzero(pc.equal(table[column], value).fill_null(False))
            )
    for subset in pc.unique(table["subset"]).to_pylist():
        members = np.flatnonzero(pc.equal(table["subset"], subset))
        part = table.take(members)
        for name, inside in slices(part):
            if name == "all" or not inside.all():
                yield row(subset, name, members[inside])
                if part["pair"].null_count == 0:
                    yield row(subset, f"{name}, both of a pair", members[inside], both)


def _estimates(measures: dict[str, Floats], episodes: Ints) -> dict[str, Estimate]:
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


def measure_table(report: Report) -> Table:
    names = list(report.rows[0].measures)
    rows: list[list[object]] = []
    for row in report.rows:
        subset = row.subset if row.slice == "all" else ""
        rows.append([subset, row.slice, row.questions, *(row.measures.get(name, "") for name in names)])
    return ["subset", "slice", "questions", *(HEADINGS.get(name, name) for name in names)], rows


def outcome_table(report: Report) -> Table:
    rows: list[list[object]] = [
        [label, *(counts[name] for counts in report.outcomes.values())]
        for name, label in OUTCOMES.items()
        if report.outcomes[ALL][name] or name in ("right", "unreadable", "missing")
    ]
    return ["replies", *report.outcomes], rows


def notes(report: Report) -> Iterator[str]:
    outcomes = report.outcomes[ALL]
    if report.earlier_build:
        yield (
            "These predictions answer an earlier build, whose questions have been replaced since. "
            f"They were scored against its copy in {report.earlier_build}."
        )
    if outcomes["missing"]:
        yield (
            f"{outcomes['missing']:,} missing predictions count as wrong. If the file is of some subsets or "
            "of a sample, give the --subset, --limit, --fps and --frames that made it."
        )
    if outcomes["cut_off"]:
        yield f"{outcomes['cut_off']:,} replies were cut off. A rerun with more --max-tokens asks again."
    yield from _faults(vars(report))
    for name, other in report.comparisons.items():
        first, second, file = other["only_first"], other["only_second"], _printable(other["file"])
        counts = (f"{other['outcomes'][outcome]:,} {outcome}" for outcome in ("missing", "unreadable"))
        yield f"The column `{name}` is {file}, which has {' and '.join(counts)}."
        yield f"  Only the first file is right on {len(first):,} questions{_some(first)}"
        yield f"  Only this file is right on {len(second):,} questions{_some(second)}"
        yield from (f"  {fault}" for fault in _faults(other))


def _faults(file: Mapping[str, Any]) -> Iterator[str]:
    yield from (f"Replies of {_printable(source, 500)}." for source in file["sources"][:MOST_IDS])
    if file["unselected"]:
        yield f"{file['unselected']:,} predictions are for questions outside these subsets, split or sample."
    if ids := file["unknown"]:
        yield f"{len(ids):,} unknown ids were ignored{_some(ids)}"
    if ids := file["repeated"]:
        yield f"{len(ids):,} ids are repeated, and are unreadable where their predictions differ{_some(ids)}"


def _some(ids: Sequence[str]) -> str:
    more = f" and {len(ids) - MOST_IDS:,} more (--json lists all)" if len(ids) > MOST_IDS else ""
    return f": {', '.join(map(_printable, ids[:MOST_IDS]))}{more}." if ids else "."


def _printable(text: str, longest: int = 120) -> str:
    """A file's text mustn't steer the terminal."""
    return (text if text.isprintable() else repr(text))[:longest]
