"""Numba decorators, with a disk cache that can't go stale."""

import hashlib
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba

F = TypeVar("F", bound=Callable[..., Any])


def compiled(function: F) -> F:
    """Compile a function that other compiled code calls."""
    return cast(F, numba.njit(nogil=True)(function))


def entry_point(function: F) -> F:
    """Compile a function that Python calls, and keep its machine code on disk.

    Numba watches only the function's own file, and would miss an edit to a callee or a constant.
    It names cache files after the function, so the name carries a digest of all that it can reach.
    """
    function.__qualname__ += f"_{_digest_of_sources(Path(function.__code__.co_filename).parent)}"
    return cast(F, numba.njit(nogil=True, cache=True)(function))


@cache
def _digest_of_sources(package: Path) -> str:
    shared = [Path(__file__).with_name(name) for name in ("compiling.py", "records.py", "vocabulary.py")]
    sources = [*sorted(package.glob("*.py")), *shared]
    return hashlib.sha256(b"".join(source.read_bytes() for source in sources)).hexdigest()[:12]
