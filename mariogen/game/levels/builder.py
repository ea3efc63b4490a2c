"""A level under construction, and the few ways of adding to it. It grows from left to right."""

from typing import Annotated

import numpy as np

from mariogen.compiling import compiled
from mariogen.game.levels.level import CREATURE, TILE_TYPE, Creature
from mariogen.game.rng import Dice, chance, roll
from mariogen.game.rules.species import ROAMERS, SPECIES
from mariogen.records import ROWS, TILE, Array, Look, Tile
from mariogen.structs import layout

SITE_COLUMNS = 288  # room for the longest level and one piece more

ANY_ENEMY = np.array(ROAMERS, np.int64)
KOOPAS = ANY_ENEMY[SPECIES["shell"][ANY_ENEMY] != 0]
SHELL_LESS = ANY_ENEMY[SPECIES["shell"][ANY_ENEMY] == 0]


class Site:
    dice: Dice
    difficulty: int  # in percent
    rates: Annotated[Array, int, Look.BULLET + 1]  # of each enemy, in percent
    column: int  # the first that is not yet built
    floor: int  # the top row of the ground
    last_look: int
    creature_count: int
    tiles: Annotated[Array, TILE_TYPE, (ROWS, SITE_COLUMNS)]
    creatures: Annotated[list[Creature], CREATURE, SITE_COLUMNS]


SITE = layout(Site)


@compiled
def fill(site: Site, left: int, width: int, top: int, height: int, tile: int) -> None:
    for row in range(top, top + height):
        for column in range(left, left + width):
            site.tiles[row, column] = tile


@compiled
def lay_ground(site: Site, width: int) -> int:
    """Add so many columns of ground, and return the first."""
    fill(site, site.column, width, site.floor, ROWS - site.floor, Tile.GROUND)
    site.column += width
    return site.column - width


@compiled
def add_creature(site: Site, look: int, x: int, floor: int) -> None:
    creature = site.creatures[site.creature_count]
    creature.look = site.last_look = look
    creature.x = x
    creature.y = floor * TILE
    site.creature_count += 1


@compiled
def add_enemy(site: Site, column: int, floor: int, looks: Array) -> None:
    """One of these, by their rates. Where they are rarer than usual, the spot may stay empty."""
    total = heaviest = 0
    for look in looks:
        total += site.rates[look]
        heaviest = max(heaviest, _weight(site, look))
    if not at_rate(site, total // len(looks)):
        return
    look = site.last_look  # if no other is allowed
    while heaviest:
        look = looks[roll(site.dice, 0, len(looks) - 1)]
        if at_rate(site, 100 * _weight(site, look) // heaviest):
            break
    add_creature(site, look, column * TILE + TILE // 2, floor)


@compiled
def _weight(site: Site, look: int) -> int:
    """Only an enemy that is commoner than usual stands beside its like."""
    return max(int(site.rates[look]) - (100 if look == site.last_look else 0), 0)


@compiled
def at_rate(site: Site, percent: int) -> bool:
    """What is certain takes no roll, so that the usual rates leave the dice alone."""
    return percent >= 100 or (percent > 0 and chance(site.dice, percent))


@compiled
def populate(site: Site, left: int, width: int, floor: int) -> None:
    """Enemies walk to the left, so they start from the right, to be still up there when Mario comes."""
    column = left + width - 1
    while column >= left + min(2, width - 1):
        if chance(site.dice, 50 + site.difficulty // 2):
            add_enemy(site, column, floor, ANY_ENEMY)
        column -= roll(site.dice, 2, 4)


@compiled
def scatter_coins(site: Site, left: int, width: int, row: int) -> None:
    count = roll(site.dice, 1, min(width, 4))
    first = left + roll(site.dice, 0, width - count)
    for column in range(first, first + count):
        if site.tiles[row, column] == Tile.EMPTY:
            site.tiles[row, column] = Tile.COIN


@compiled
def hang_blocks(site: Site, left: int, width: int, row: int) -> None:
    """A row of bricks, with prizes among them but never two side by side."""
    for column in range(left, left + width):
        prize = site.tiles[row, column - 1] <= Tile.BRICK and chance(site.dice, 60)
        tile = roll(site.dice, Tile.COIN_BLOCK, Tile.FIRE_FLOWER_BLOCK) if prize else Tile.BRICK.value
        site.tiles[row, column] = tile


@compiled
def decorate(site: Site, left: int, width: int, floor: int) -> None:
    """Perhaps something to jump for, over a stretch of floor."""
    if chance(site.dice, 55):
        count = roll(site.dice, 2, 4)
        hang_blocks(site, left + roll(site.dice, 1, max(width - count - 1, 1)), count, floor - 4)
    elif chance(site.dice, 60):
        scatter_coins(site, left, width, floor - roll(site.dice, 1, 4))
