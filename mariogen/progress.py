"""Progress and notices, on stderr."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta

from rich.console import Console
from rich.progress import Progress, TimeElapsedColumn

SECONDS_BETWEEN_LOG_LINES = 15

console = Console(stderr=True, markup=False, highlight=False, soft_wrap=True)


def say(message: str) -> None:
    console.print(message)


@contextmanager
def working(label: str, total: float | None = None) -> Iterator[Callable[[float], None]]:
    """Show a bar with the time left, and yield the function that advances it.

    A log file can't show a bar, so it gets a line now and then.
    """
    columns = (*Progress.get_default_columns(), TimeElapsedColumn())
    with Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task(label, total=total)
        started = logged = time.monotonic()

        def advance(amount: float) -> None:
            nonlocal logged
            bar.advance(task, amount)
            now, share = time.monotonic(), bar.tasks[0].percentage / 100
            if not console.is_terminal and share and now - logged > SECONDS_BETWEEN_LOG_LINES:
                logged = now
                left = timedelta(seconds=round((now - started) * (1 - share) / share))
                say(f"{label}: {share:.0%}, {left} left")

        if not console.is_terminal:
            say(label)
        yield advance
