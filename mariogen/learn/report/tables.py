"""The tables of a run, as text. A cell is a mean over seeds, with its 95% interval if there are several."""

import statistics
from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise
from typing import Any, NamedTuple

from scipy import stats

from mariogen.learn.runs import Job

Result = dict[str, Any]

COLUMNS = ("NT", "ET", "HT", "ALL")
# Each probe's heading, and what it means.
PROBES = {
    "needs_reference": (
        "needs reference",
        "Questions that can't be answered without finding the event that they refer to.",
    ),
    "pairs": (
        "pairs",
        "One question is asked of two clips that begin alike and have different answers. Both must be right.",
    ),
    "held_out": ("held out", "Questions about a kill that no training clip shows."),
    "bare_ET": (
        "ET without clause",
        "ET with its temporal clause removed. If a model does better on it than on ET, the clause's words "
        "are what trips it, since ET needs no reasoning about time.",
    ),
}


class Table(NamedTuple):
    headings: list[str]
    rows: list[list[str]]
    labels: int = 2  # the leading columns that name a row


def mean_and_interval(values: Sequence[float]) -> tuple[float, float | None]:
    """The mean and, of several values, half the width of its 95% interval by Student's t."""
    if len(values) == 1:
        return values[0], None
    return statistics.fmean(values), float(stats.t.ppf(0.975, len(values) - 1) * stats.sem(values))


def by_model_and_case(results: Sequence[Result]) -> dict[tuple[str, int], list[Result]]:
    groups = defaultdict(list)
    for result in results:
        groups[result["model"], result["case"]].append(result)
    return dict(groups)


def accuracy_table(results: Sequence[Result]) -> Table:
    return _table(results, {name: ("accuracy", name) for name in COLUMNS})


def kinds_table(results: Sequence[Result]) -> Table:
    """By type, then by what is asked. Counting is both, and stands once."""
    types = {name: ("by_type", name) for name in results[0]["by_type"]}
    return _table(results, types | {name: ("by_ask", name) for name in results[0]["by_ask"]})


def probes_table(results: Sequence[Result]) -> Table:
    columns = {
        label: ("probes", key) for key, (label, _) in PROBES.items() if results[0]["probes"][key] is not None
    }
    return _table(results, columns | {"ET": ("accuracy", "ET")})


def gains(results: Sequence[Result]) -> dict[tuple[str, str], dict[str, list[float]]]:
    """For each model and each case after the first: what each seed gained in each column."""
    groups, names = by_model_and_case(results), {(1, 2): "+ET", (2, 3): "+HT", (1, 3): "+ET +HT"}
    return {
        (model, names[earlier, later]): {
            name: [b["accuracy"][name] - a["accuracy"][name] for a, b in zip(before, after, strict=True)]
            for name in COLUMNS
        }
        for ((model, earlier), before), ((other, later), after) in pairwise(groups.items())
        if model == other
    }


def gains_table(results: Sequence[Result]) -> Table:
    rows = [[*key, *(_cell(gain[name], "+") for name in COLUMNS)] for key, gain in gains(results).items()]
    return Table(["model", "added", *COLUMNS], rows)


def training_table(results: Sequence[Result]) -> Table:
    keys = {
        "questions": "training_questions",
        "steps": "steps",
        "chosen step": "chosen_step",
        "seconds": "seconds",
    }
    rows = [
        [*(str(result[field]) for field in Job._fields), *(f"{result[key]:,.0f}" for key in keys.values())]
        for result in results
    ]
    return Table([*Job._fields, *keys], rows, labels=3)


def _table(results: Sequence[Result], columns: dict[str, tuple[str, str]]) -> Table:
    rows = [
        [model, str(case), *(_cell([seed[part][key] for seed in seeds]) for part, key in columns.values())]
        for (model, case), seeds in by_model_and_case(results).items()
    ]
    return Table(["model", "case", *columns], rows)


def _cell(values: Sequence[float], sign: str = "") -> str:
    mean, interval = mean_and_interval(values)
    return f"{mean:{sign}.1f}" + ("" if interval is None else f" ± {interval:.1f}")
