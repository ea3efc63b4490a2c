"""A clean exit for a DataLoader's worker processes."""

import atexit
import threading
from functools import cache

from torch.utils.data import get_worker_info

LONGEST_WAIT = 2  # seconds; the loader gives a worker five to exit


def exit_cleanly(worker: int | None = None) -> None:
    """Call this wherever a worker makes tensors, or give it to a loader as its `worker_init_fn`.

    When a loop ends early, torch lets a spawned worker exit while a thread is still sending batches. Python
    then kills that thread, and if it is freeing a tensor just then, the process aborts.
    """
    if get_worker_info():
        _register()


@cache
def _register() -> None:
    atexit.register(_wait_for_senders)


def _wait_for_senders() -> None:
    for thread in threading.enumerate():
        if thread.name == "QueueFeederThread":
            thread.join(LONGEST_WAIT)
