"""Scenes made by hand."""

from collections.abc import Sequence

import numpy as np

from mariogen.arrays import Bools, Pixels
from mariogen.records import CHANGE, FRAME, ROWS, SPRITE, Look, Pose, Scenes, Tile, Tiles
from mariogen.vocabulary import Stage

X, Y = 152, 200  # on the ground, in the middle of column 9
COLUMN, ROW = 9, 12  # the tile that a sprite there covers


def level() -> Tiles:
    tiles = np.zeros((ROWS, 60), np.uint8)
    tiles[ROW + 1 :] = Tile.GROUND
    return tiles


def sprite(look: int, pose: int = Pose.STILL, age: int = 0, flags: int = 0, x: int = X, y: int = Y) -> tuple:
    return 0, look, pose, age, flags, x, y


def staged(
    casts: Sequence[Sequence[tuple]],
    stage: Stage = Stage.FIELD,
    tiles: Tiles | None = None,
    cameras: Sequence[int] | None = None,
    changes: Sequence[tuple] = (),
) -> Scenes:
    """One frame for each cast of sprites."""
    frames = np.zeros(len(casts), FRAME)
    frames["sprites"] = [len(cast) for cast in casts]
    frames["camera"] = 0 if cameras is None else cameras
    sprites = np.array([member for cast in casts for member in cast], SPRITE)
    return Scenes(
        stage, level() if tiles is None else tiles, frames, sprites, np.array(list(changes), CHANGE)
    )


def jumble(stage: Stage = Stage.FIELD, length: int = 40) -> Scenes:
    """Anything anywhere, over the screen's edges too, with a camera that goes both ways."""
    random = np.random.default_rng(stage)
    tiles = np.where(random.random((ROWS, 60)) < 0.3, random.choice(Tile, (ROWS, 60)), level())

    def anything() -> tuple:
        age, flags, x, y = random.integers((0, 0, -20, -20), (256, 8, 340, 280))
        return sprite(random.choice(Look), random.choice(Pose), age, flags, x, y)

    casts = [[anything() for _ in range(random.integers(8))] for _ in range(length)]
    changes = [(frame // 3, *random.integers((60, ROWS, len(Tile)))) for frame in range(3 * length)]
    cameras = np.abs(np.cumsum(random.integers(-12, 30, length)))
    return staged(casts, stage, tiles.astype(np.uint8), cameras.tolist(), changes)


def difference(one: Pixels, other: Pixels) -> Bools:
    """Which pixels differ plainly."""
    red, green, blue = np.moveaxis(np.abs(one.astype(np.int16) - other) > 32, -1, 0)
    return red | green | blue
