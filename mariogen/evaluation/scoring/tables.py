"""A report in words and tables."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from mariogen.evaluation.scoring.report import ALL, Report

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


def measure_table(report: Report) -> Table:
    names = list(report.rows[0].measures)
    rows: list[list[object]] = [
        [
            row.subset * (row.slice == "all"),
            row.slice,
            row.questions,
            *(row.measures.get(n, "") for n in names),
        ]
        for row in report.rows
    ]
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
