"""Where the work runs: the device, its precision and the cores."""

import ctypes
import os
import platform
import re
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import TypeVar

import torch

from mariogen.errors import InputError

Item = TypeVar("Item")
Result = TypeVar("Result")

_worker = threading.local()
_seeding = threading.Lock()


def choose_device(name: str = "auto") -> torch.device:
    present = {"cuda": torch.cuda.is_available(), "mps": torch.backends.mps.is_available(), "cpu": True}
    if name == "auto":
        return torch.device(next(kind for kind, found in present.items() if found))
    if not present[name]:
        raise InputError(f"PyTorch finds no {name} device here. Leave out --device, or use --device cpu.")
    return torch.device(name)


@cache
def precision(device: torch.device) -> torch.dtype:
    """For convolutions. A processor without bfloat16 instructions emulates them, many times slower."""
    if device.type == "cuda":
        is_fast = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        is_fast = device.type == "cpu" and torch.cpu._is_avx512_bf16_supported()
    return torch.bfloat16 if is_fast else torch.float32


def mixed_precision(device: torch.device) -> torch.autocast:
    is_fast = precision(device) == torch.bfloat16
    return torch.autocast(device.type if is_fast else "cpu", torch.bfloat16, enabled=is_fast)


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def lanes(tasks: int, device: torch.device) -> int:
    """How many of so many tasks to work on side by side."""
    return min(tasks, cores()) if device.type == "cpu" else 1


def describe(device: torch.device) -> str:
    listing = Path("/proc/cpuinfo")
    named = re.search(r"model name\s*: (.+)", listing.read_text()) if listing.exists() else None
    parts = [f"{named[1] if named else platform.machine()} (cores: {cores()})"]
    if device.type != "cpu":
        parts.insert(0, torch.cuda.get_device_name(device) if device.type == "cuda" else "Apple GPU")
    return ", ".join([*parts, str(precision(device)).removeprefix("torch."), f"PyTorch {torch.__version__}"])


def keep_freed_memory() -> None:
    """glibc hands large blocks back to the kernel at once, and every step would fault them in again."""
    if platform.libc_ver()[0] == "glibc":
        trim_threshold, top_pad, mapped_blocks = -1, -2, -4
        for option, value in ((trim_threshold, 1 << 30), (top_pad, 64 << 20), (mapped_blocks, 0)):
            ctypes.CDLL(None).mallopt(option, value)


@contextmanager
def seeded(seed: int) -> Iterator[None]:
    """Layers take their first weights from one global generator, so threads take turns."""
    with _seeding:
        torch.manual_seed(seed)
        yield


@contextmanager
def threads(count: int) -> Iterator[None]:
    before = torch.get_num_threads()
    torch.set_num_threads(max(1, min(count, before)))
    try:
        yield
    finally:
        torch.set_num_threads(before)


def side_by_side(work: Callable[[Item], Result], items: Sequence[Item], lanes: int) -> list[Result]:
    """Work on `lanes` items at a time, a core each: small tensors don't pay for being split."""
    if lanes == 1:
        return [work(item) for item in items]
    stop = threading.Event()
    with threads(1):
        pool = ThreadPoolExecutor(lanes, initializer=lambda: setattr(_worker, "stop", stop))
        try:
            futures = [pool.submit(work, item) for item in items]
            for future in as_completed(futures):
                future.result()
            return [future.result() for future in futures]
        finally:
            stop.set()
            pool.shutdown(cancel_futures=True)


def stop_if_asked() -> None:
    """Only the main thread hears Ctrl-C, so long work in `side_by_side` has to ask."""
    if hasattr(_worker, "stop") and _worker.stop.is_set():
        raise KeyboardInterrupt
