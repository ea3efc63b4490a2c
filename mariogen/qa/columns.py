"""Working on whole columns, in Arrow and NumPy, without a Python loop."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mariogen.arrays import Bools, Floats, Ints


def lists(items: pa.Array, counts: Ints) -> pa.ListArray:
    return pa.ListArray.from_arrays(np.concatenate([[0], np.cumsum(counts)]).astype(np.int32), items)


def texts(say: Callable[..., str | None], *columns: Ints | Bools) -> pa.Array:
    """`say` applied to each row of small whole numbers, and called once for each distinct row."""
    columns = tuple(column.astype(np.int64) for column in columns)
    shifted = [column - column.min(initial=0) for column in columns]
    keys = np.ravel_multi_index(shifted, [column.max(initial=0) + 1 for column in shifted])
    _, examples, inverse = np.unique(keys, return_index=True, return_inverse=True)
    rows = zip(*(column[examples].tolist() for column in columns), strict=True)
    return pa.array([say(*row) for row in rows], pa.string()).take(inverse)


def joined(*parts: pa.Array | str) -> pa.Array:
    return pc.binary_join_element_wise(*parts, "")


def codes_of(column: pa.Array | pa.ChunkedArray) -> tuple[Ints, list[Any]]:
    """Each row's index among the column's distinct values, and those values."""
    distinct = pc.unique(column)
    return np.asarray(pc.index_in(column, distinct, skip_nulls=False)).astype(np.int64), distinct.to_pylist()


def with_columns(table: pa.Table, columns: dict[str, Any]) -> pa.Table:
    """The table, with these in the place of its columns of the same names."""
    return pa.table(dict(zip(table.column_names, table.columns, strict=True)) | columns, schema=table.schema)


def runs_of(keys: Ints) -> Ints:
    """Number the runs of equal keys: 5 5 9 5 gives 0 0 1 2."""
    return np.cumsum(np.diff(keys, prepend=keys[:1]) != 0)


def ranks_in_runs(keys: Ints) -> Ints:
    """Each key's place in its run: 5 5 9 5 gives 0 1 0 0."""
    places = np.arange(len(keys))
    starts = places * (np.diff(keys, prepend=keys[:1]) != 0)
    return np.asarray(places - np.maximum.accumulate(starts))


def ranks_in_groups(groups: Ints, priorities: Ints | Floats) -> Ints:
    """Each item's place in its group, by rising priority."""
    order = np.lexsort((priorities, groups))
    ranks = np.empty(len(order), np.int64)
    ranks[order] = ranks_in_runs(groups[order])
    return ranks


def ranges(starts: Ints, stops: Ints) -> tuple[Ints, Ints]:
    """Every number of every range, after its range's index: 5 to 7 and 1 to 2 give 0 0 1 and 5 6 1."""
    counts = stops - starts
    owners = np.repeat(np.arange(len(counts)), counts)
    return owners, np.arange(len(owners)) - np.repeat(np.cumsum(counts) - stops, counts)


def stable_order(keys: Ints) -> Ints:
    """A stable argsort of whole numbers from 0 up. Sorting them with their places attached is far quicker."""
    bits = len(keys).bit_length()
    if int(keys.max(initial=0)).bit_length() + bits > 63:
        return np.argsort(keys, kind="stable")
    return np.asarray(np.sort(keys << bits | np.arange(len(keys))) & (1 << bits) - 1)
