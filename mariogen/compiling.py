"""Numba decorators, with a disk cache that can't go stale."""

import hashlib
import sys
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core.registry import CPUDispatcher

F = TypeVar("F", bound=Callable[..., Any])
# All that `game` and `qa` may import from outside themselves, and that compiled code can use.
BENEATH = ("compiling", "records", "schema", "structs", "vocabulary")


class _Callee(CPUDispatcher):  # type: ignore[misc]
    """Compiles once for all integers, where Numba would again for each constant, enum and width."""

    def get_call_template(self, args: Any, kws: Any) -> Any:
        return super().get_call_template(tuple(map(_widened, args)), kws)

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return self.py_func(*args, **kwargs)


def _widened(kind: Any) -> Any:
    kind = numba.types.unliteral(kind)
    integer = isinstance(kind, numba.types.Integer | numba.types.IntEnumMember)
    return numba.int64 if integer and kind != numba.uint64 else kind


def compiled(function: F, *, forceinline: bool = False) -> F:
    """Compile a function that other compiled code calls. Called from Python, it runs as Python."""
    if numba.config.DISABLE_JIT:
        return function
    options = {"nopython": True, "no_cpython_wrapper": True, "no_cfunc_wrapper": True}
    return cast(F, _Callee(function, targetoptions=options | {"forceinline": forceinline}))


def inlined(function: F) -> F:
    """The same, and copied into its callers. That runs faster, but a large program compiles slowly."""
    return compiled(function, forceinline=True)


def entry_point(function: F) -> F:
    """Compile a function that Python calls, and keep its machine code on disk.

    Numba watches only the function's own file, and would miss an edit to a callee or a constant.
    It names cache files after the function, so the name carries a digest of all that it can reach.
    """
    function.__qualname__ += f"_{_digest_of_sources(function.__module__)}"
    try:
        return cast(F, numba.njit(nogil=True, cache=True)(function))
    except RuntimeError:  # neither the package's folder nor the user's home can be written to
        _say_nothing_is_kept()
        return cast(F, numba.njit(nogil=True)(function))


@cache
def _say_nothing_is_kept() -> None:
    print(
        "Compiled code can't be kept here, so each run compiles again. To keep it, set NUMBA_CACHE_DIR "
        "to a folder that you can write to.",
        file=sys.stderr,
    )


@cache
def _digest_of_sources(module: str) -> str:
    """Of the module's package under `mariogen`, with all its folders, and of what lies beneath it."""
    paths = (path for name in (module.split(".")[1], *BENEATH) for path in _sources_of(name))
    return hashlib.sha256(b"".join(path.read_bytes() for path in paths)).hexdigest()[:12]


def _sources_of(name: str) -> list[Path]:
    root = Path(__file__).parent
    return sorted([*root.glob(f"{name}.py"), *root.glob(f"{name}/**/*.py")])
