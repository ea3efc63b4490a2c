"""The level builder: a level that grows from left to right, and the few ways of adding to it."""

from typing import Annotated

import numpy as np
from numpy.typing import NDArray

from mariogen.arrays import Ints
from mariogen.compiling import compiled
from mariogen.game.levels.level import CREATURE, TILE_TYPE, Creature
from mariogen.game.rng import Rng, chance, randint
from mariogen.game.rules.species import ROAMERS, SPECIES
from mariogen.records import ROWS, TILE, Look, Tile, Tiles
from mariogen.structs import layout

BUILDER_COLUMNS = 288  # room for the longest level and one piece more

ANY_ENEMY = np.array(ROAMERS, np.int64)
KOOPAS = ANY_ENEMY[SPECIES["shell"][ANY_ENEMY] != 0]
SHELL_LESS = ANY_ENEMY[SPECIES["shell"][ANY_ENEMY] == 0]


class Builder:
    rng: Rng
    difficulty: int  # in percent
    rates: Annotated[Ints, int, len(Look) + 1]  # of each enemy by its look, in percent
    column: int  # the first that is not yet built
    floor: int  # the top row of the ground
    last_look: int
    creature_count: int
    tiles: Annotated[Tiles, TILE_TYPE, (ROWS, BUILDER_COLUMNS)]
    creatures: Annotated[list[Creature], CREATURE, BUILDER_COLUMNS]


BUILDER = layout(Builder)
Builders = NDArray[np.void]  # of BUILDER


@compiled
def fill(builder: Builder, left: int, width: int, top: int, height: int, tile: int) -> None:
    for row in range(top, top + height):
        for column in range(left, left + width):
            builder.tiles[row, column] = tile


@compiled
def lay_ground(builder: Builder, width: int) -> int:
    """Add so many columns of ground, and return the first."""
    fill(builder, builder.column, width, builder.floor, ROWS - builder.floor, Tile.GROUND)
    builder.column += width
    return builder.column - width


@compiled
def add_creature(builder: Builder, look: int, x: int, floor: int) -> None:
    creature = builder.creatures[builder.creature_count]
    creature.look = builder.last_look = look
    creature.x = x
    creature.y = floor * TILE
    builder.creature_count += 1


@compiled
def add_enemy(builder: Builder, column: int, floor: int, looks: Ints) -> None:
    """One of these, by their rates. Where they are rarer than usual, the spot may stay empty."""
    total = heaviest = 0
    for look in looks:
        total += builder.rates[look]
        heaviest = max(heaviest, _weight(builder, look))
    if not at_rate(builder, total // len(looks)):
        return
    look = builder.last_look  # if no other is allowed
    while heaviest:
        look = looks[randint(builder.rng, 0, len(looks) - 1)]
        if at_rate(builder, 100 * _weight(builder, look) // heaviest):
            break
    add_creature(builder, look, column * TILE + TILE // 2, floor)


@compiled
def _weight(builder: Builder, look: int) -> int:
    """Only an enemy that is commoner than usual stands beside its like."""
    return max(int(builder.rates[look]) - (100 if look == builder.last_look else 0), 0)


@compiled
def at_rate(builder: Builder, percent: int) -> bool:
    """What is certain draws no random number, so that the usual rates leave the rng alone."""
    return percent >= 100 or (percent > 0 and chance(builder.rng, percent))


@compiled
def populate(builder: Builder, left: int, width: int, floor: int) -> None:
    """Enemies walk to the left, so they start from the right, to be still up there when Mario comes."""
    column = left + width - 1
    while column >= left + min(2, width - 1):
        if chance(builder.rng, 50 + builder.difficulty // 2):
            add_enemy(builder, column, floor, ANY_ENEMY)
        column -= randint(builder.rng, 2, 4)


@compiled
def scatter_coins(builder: Builder, left: int, width: int, row: int) -> None:
    count = randint(builder.rng, 1, min(width, 4))
    first = left + randint(builder.rng, 0, width - count)
    for column in range(first, first + count):
        if builder.tiles[row, column] == Tile.EMPTY:
            builder.tiles[row, column] = Tile.COIN


@compiled
def hang_blocks(builder: Builder, left: int, width: int, row: int) -> None:
    """A row of bricks, with prizes among them but never two side by side."""
    for column in range(left, left + width):
        prize = builder.tiles[row, column - 1] <= Tile.BRICK and chance(builder.rng, 60)
        tile = randint(builder.rng, Tile.COIN_BLOCK, Tile.FIRE_FLOWER_BLOCK) if prize else Tile.BRICK.value
        builder.tiles[row, column] = tile


@compiled
def decorate(builder: Builder, left: int, width: int, floor: int) -> None:
    """Perhaps something to jump for, over a stretch of floor."""
    if chance(builder.rng, 55):
        count = randint(builder.rng, 2, 4)
        hang_blocks(builder, left + randint(builder.rng, 1, max(width - count - 1, 1)), count, floor - 4)
    elif chance(builder.rng, 60):
        scatter_coins(builder, left, width, floor - randint(builder.rng, 1, 4))
