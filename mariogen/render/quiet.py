"""pygame, without the banner and the signal handlers that come with importing it."""

import ctypes
import os
import signal
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def _signals_kept() -> Iterator[None]:
    """Through the C API, since `signal` neither sees a C library's handlers nor works on every thread."""
    handler = ctypes.c_void_p
    get = ctypes.PYFUNCTYPE(handler, ctypes.c_int)(("PyOS_getsig", ctypes.pythonapi))
    put = ctypes.PYFUNCTYPE(handler, ctypes.c_int, handler)(("PyOS_setsig", ctypes.pythonapi))
    unhandled = [number for number in signal.Signals if get(number) is None]
    yield
    for number in unhandled:
        if get(number) is not None:
            put(number, None)


os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")
with _signals_kept():
    import pygame

__all__ = ["pygame"]
