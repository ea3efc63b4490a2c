"""A level as it is before anyone plays it."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from mariogen.records import TILE, WIDTH, Tiles
from mariogen.structs import layout
from mariogen.vocabulary import Stage

MIN_COLUMNS, MAX_COLUMNS = WIDTH // TILE, 1000
MAX_CREATURES = 500


class Creature:
    """An enemy that waits for the screen to come near. `x` and `y` are its feet, in level pixels."""

    look: int
    x: int
    y: int


CREATURE = layout(Creature)
Creatures = NDArray[np.void]  # of CREATURE
TILE_TYPE = np.dtype(np.uint8)


@dataclass(frozen=True, eq=False)
class Level:
    name: str
    stage: Stage
    tiles: Tiles
    creatures: Creatures  # from left to right; the one at index n is object n + 1
    start: tuple[int, int]  # the column and row of the tile that Mario stands in
    goal: int  # the column to reach

    def __post_init__(self) -> None:
        self.tiles.flags.writeable = False
        self.creatures.flags.writeable = False

    @property
    def columns(self) -> int:
        return int(self.tiles.shape[1])
