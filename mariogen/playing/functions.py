"""Players that are Python functions."""

from collections.abc import Callable
from itertools import islice
from numbers import Integral
from os import PathLike
from pathlib import Path
from typing import Any

from mariogen import game
from mariogen.errors import InputError
from mariogen.pipeline.recorded.archive import Recorder, archive
from mariogen.pipeline.simulation import Paths, Simulation, SimulationSettings, read_levels
from mariogen.playing.view import Keys, View
from mariogen.progress import working


def record(
    player: Callable[[View], Keys],
    path: str | PathLike[str] = "mariogen-data",
    episodes: int = 10,
    *,
    levels: Paths = (),
    name: str | None = None,
    **settings: Any,
) -> list[int]:
    """Add episodes in which `player` chooses the keys of each frame, and return their numbers.

    `levels` and the other keywords, such as `seed` and `difficulty`, are those of `simulate`.
    """
    if episodes < 1:
        raise InputError(f"Record at least 1 episode, not {episodes}.")
    simulation = Simulation(SimulationSettings(**settings), read_levels(levels))
    with archive(Path(path)) as store, working("Playing", episodes) as advance:
        recorder = Recorder(store, simulation, name or getattr(player, "__name__", type(player).__name__))
        for turn in islice(recorder.turns(), episodes):
            session = game.Session(turn.level, turn.seed, game.time_allowed(turn.level))
            while not session.is_over:
                session.step(_checked(player(View(session.scenes))))
            recorder.save(turn, session.finish())
            advance(1)
    return recorder.saved


def _checked(keys: object) -> int:
    if not isinstance(keys, Integral) or not 0 <= int(keys) <= sum(Keys):
        raise InputError(f"A player returns keys, such as Keys.RIGHT | Keys.JUMP or Keys.NONE, not {keys!r}.")
    return int(keys)
