"""Results as tables on stdout."""

from collections.abc import Iterable, Sequence
from itertools import starmap
from typing import TYPE_CHECKING

import pyarrow as pa
import pyarrow.compute as pc
from rich import box
from rich.console import Console
from rich.table import Column, Table

from mariogen.schema import SPLITS

if TYPE_CHECKING:
    from mariogen.pipeline.build import Built
    from mariogen.pipeline.checks import Audit


def print_table(headings: Sequence[str], rows: Iterable[Sequence[object]], labels: int = 1) -> None:
    """The first `labels` columns are text, and the others are numbers."""
    columns = (Column(name, justify="left" if i < labels else "right") for i, name in enumerate(headings))
    table = Table(*columns, box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for row in rows:
        table.add_row(*(f"{cell:,}" if isinstance(cell, int) else str(cell) for cell in row))
    Console(markup=False, highlight=False, width=200).print(table, "")


def print_built(results: Sequence["Built"]) -> None:
    tables = {result.subset: result.columns("split", "type", "clip") for result in results}
    types = dict.fromkeys(
        name for each in tables.values() for name in sorted(pc.unique(each["type"]).to_pylist())
    )

    def counts(subset: str, table: pa.Table) -> list[object]:
        by_split = (pc.sum(pc.equal(table["split"], split)).as_py() for split in SPLITS)
        by_type = (pc.sum(pc.equal(table["type"], name)).as_py() for name in types)
        return [subset, len(table), *by_split, *by_type, pc.count_distinct(table["clip"]).as_py()]

    print_table(["subset", "questions", *SPLITS, *types, "clips"], starmap(counts, tables.items()))
    reasons = dict.fromkeys(reason for result in results for reason in +result.rejected)
    print_table(
        ["rejected candidates", *(result.subset for result in results)],
        ([reason, *(result.rejected[reason] for result in results)] for reason in reasons),
    )
    for result in results:
        if (made := len(tables[result.subset])) < 0.98 * result.wanted:
            print(
                f"{result.subset} has {made:,} of the {result.wanted:,} questions wanted: "
                "no more can be balanced. More hours of play give more."
            )


def print_audit(audit: "Audit") -> None:
    figures = dict.fromkeys(name for column in audit.statistics.values() for name in column)
    rows = ([name, *(column.get(name, 0) for column in audit.statistics.values())] for name in figures)
    print_table(["statistics", *audit.statistics], rows)
    print("Accuracy on the test split in percent, with 95% intervals. A pair counts if both are right.\n")
    for subset, findings in filter(lambda item: item[1], audit.findings.items()):
        guesses = [finding.blind | finding.careless for finding in findings]
        print_table(
            [subset, *(finding.slice for finding in findings)],
            [
                ["questions", *(finding.questions for finding in findings)],
                ["chance", *(f"{finding.chance:.1f}" for finding in findings)],
                *([name, *(guess[name] for guess in guesses)] for name in guesses[0]),
            ],
        )
