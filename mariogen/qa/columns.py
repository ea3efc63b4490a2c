"""Between Arrow columns and NumPy ones."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mariogen.arrays import Bools, Ints


def lists(items: pa.Array, counts: Ints) -> pa.ListArray:
    return pa.ListArray.from_arrays(np.concatenate([[0], np.cumsum(counts)]).astype(np.int32), items)


def texts(say: Callable[..., str | None], *columns: Ints | Bools) -> pa.Array:
    """`say` applied to each row of small whole numbers, and called once for each distinct row."""
    columns = tuple(column.astype(np.int64) for column in columns)
    keys = np.ravel_multi_index(columns, [column.max(initial=0) + 1 for column in columns])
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
