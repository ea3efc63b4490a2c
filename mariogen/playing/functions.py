"""Players that are Python functions: what one sees, what he can press, and recording his play."""

from collections.abc import Callable
from enum import IntFlag
from functools import cached_property
from itertools import islice
from numbers import Integral
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

from mariogen import game, records, render
from mariogen.annotations import FORMS
from mariogen.arrays import Pixels
from mariogen.errors import InputError
from mariogen.pipeline.recorded.archive import Recorder, archive
from mariogen.pipeline.simulation import Paths, Simulation, SimulationSettings, read_levels
from mariogen.progress import working
from mariogen.records import CROP, FACING_LEFT, HEIGHT, HERO, TILE, WIDTH, Look, Pose, Scenes, Tile, Tiles

_UNSEEN = {Tile.HIDDEN_BLOCK: Tile.EMPTY, Tile.BUMPING: Tile.USED_BLOCK}


class Keys(IntFlag):
    NONE = 0
    LEFT = records.LEFT
    RIGHT = records.RIGHT
    JUMP = records.JUMP  # he jumps when it goes down, and higher while it stays down
    RUN = records.RUN  # he shoots when it goes down, and holds a shell while it stays down


class Thing(NamedTuple):
    """`x` and `y` are the middle of its bottom edge, in screen pixels from the top left."""

    name: str  # "mario", an enemy's or item's token, "green_shell", "red_shell" or "fireball"
    x: int
    y: int
    facing: int  # 1 for right, -1 for left
    object: int  # the same from frame to frame, and in the event log


class View:
    """The latest frame. It holds only what is on the screen."""

    def __init__(self, scenes: Scenes) -> None:
        self._scenes = scenes
        self.frame: int = len(scenes.frames) - 1
        self.stage: str = scenes.stage.token
        self._camera, keys, count = scenes.frames[-1].item()
        self.keys = Keys(keys)  # those that were down in this frame
        self.things: list[Thing] = []  # all that lives or moves, but Mario
        for number, look, pose, _, flags, x, y in scenes.sprites[-count:].tolist():
            facing = -1 if flags & FACING_LEFT else 1
            if look in FORMS:
                self.mario = Thing("mario", x, y, facing, HERO)
                self.form: str = FORMS[look].token
            elif pose < Pose.STOMPED and 0 <= x < WIDTH and 0 < y < HEIGHT + TILE:
                self.things.append(Thing(Look(look).name.lower(), x, y, facing, number))

    def tile(self, x: int, y: int) -> str:
        """The tile at a screen pixel, such as "ground", "brick" or "pipe_left". Off screen, "empty"."""
        if not (0 <= x < WIDTH and 0 <= y < HEIGHT):
            return "empty"
        tile = Tile(self._tiles[(y + CROP) // TILE, (x + self._camera) // TILE])
        return _UNSEEN.get(tile, tile).name.lower()

    def pixels(self) -> Pixels:
        """uint8 RGB [240, 320, 3], as it is recorded."""
        frame: Pixels = render.draw(self._scenes, self.frame, self.frame + 1)[0]
        return frame

    @cached_property
    def _tiles(self) -> Tiles:
        tiles = self._scenes.tiles.copy()
        for _, column, row, tile in self._scenes.changes.tolist():
            tiles[row, column] = tile
        return tiles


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
