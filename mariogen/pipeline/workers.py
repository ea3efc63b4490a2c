"""Running work side by side. Compiled code and Arrow release the interpreter, so threads will do."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import contextmanager
from importlib.util import find_spec
from typing import TypeVar

from mariogen.errors import InputError
from mariogen.progress import say

T = TypeVar("T")
R = TypeVar("R")


@contextmanager
def threads(workers: int | None = None) -> Iterator[Executor]:
    """A pool that drops the work it hasn't begun when it is left, as on Ctrl-C."""
    executor = ThreadPoolExecutor(workers or os.cpu_count())
    try:
        yield executor
    finally:
        executor.shutdown(cancel_futures=True)


@contextmanager
def pool(workers: int | None, scheduler: str | None) -> Iterator[Executor]:
    """Threads or, given a scheduler's address, a Dask cluster whose machines share the data folder."""
    if scheduler is None:
        with threads(workers) as executor:
            yield executor
        return
    if not find_spec("distributed"):
        raise InputError("--scheduler needs Dask, from the `cluster` extra: pip install '.[cluster]'.")
    from distributed import Client

    try:
        client = Client(scheduler, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"Can't reach a Dask scheduler at {scheduler}: {error}") from error
    with client:  # leaving it cancels the work that is left
        if not client.nthreads():
            say("Waiting for the cluster's first worker.")
        yield client.get_executor(pure=False)


def map_ahead(executor: Executor, work: Callable[[T], R], items: Iterable[T], ahead: int) -> Iterator[R]:
    """Like `Executor.map`, but at most `ahead` results wait to be used."""
    pending: deque[Future[R]] = deque()
    for item in items:
        pending.append(executor.submit(work, item))
        if len(pending) > ahead:
            yield pending.popleft().result()
    while pending:
        yield pending.popleft().result()
