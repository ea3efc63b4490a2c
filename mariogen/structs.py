"""Annotated classes as NumPy records: named, typed fields for the reader, and flat memory for Numba."""

from collections.abc import Sequence
from typing import Annotated, Any, TypeVar, get_args, get_origin, get_type_hints

import numpy as np
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, overload
from numpy.typing import NDArray

T = TypeVar("T")
Int32 = Annotated[int, np.dtype(np.int32), ()]
Byte = Annotated[int, np.dtype(np.uint8), ()]


def layout(kind: Any) -> np.dtype[Any]:
    """The dtype of a class. An array field is `Annotated[..., element, shape]`.

    Its fields are attributes in plain Python too, so the game also runs uncompiled, under a debugger.
    """
    if isinstance(kind, np.dtype):
        return np.dtype((np.record, kind)) if kind.names else kind
    if kind is int or kind is bool:
        return np.dtype(np.int64 if kind is int else np.bool_)
    if get_origin(kind) is Annotated:
        _, element, shape = get_args(kind)
        return np.dtype((layout(element), shape))
    hints = get_type_hints(kind, include_extras=True)
    return np.dtype((np.record, [(name, layout(hint)) for name, hint in hints.items()]), align=True)


def duplicate(records: NDArray[np.void]) -> NDArray[np.void]:
    """NumPy copies records field by field; as bytes it is many times faster."""
    return records.view(np.uint8).copy().view(records.dtype)


def concatenate(parts: Sequence[NDArray[np.void]]) -> NDArray[np.void]:
    """As bytes too."""
    return np.concatenate([part.view(np.uint8) for part in parts]).view(parts[0].dtype)


def overwrite(record: T, source: T) -> None:
    """Copy one record onto another."""
    np.asarray(record)[...] = source


@overload(overwrite)
def _compiled_overwrite(record, source):  # type: ignore[no-untyped-def]
    return lambda record, source: _move_bytes(record, source)


@intrinsic  # type: ignore[untyped-decorator]
def _move_bytes(_: Any, record: Any, source: Any) -> Any:
    """Numba's own assignment loads a record as one huge value, which takes minutes to compile."""

    def emit(context: Any, builder: Any, _: Any, pointers: Any) -> None:
        cgutils.raw_memmove(builder, *pointers, context.get_constant(types.intp, record.size), 1)

    return (types.void(record, source), emit) if record == source else None
