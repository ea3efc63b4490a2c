"""Endless levels: a run of pieces, each a short recipe, drawn by a seed."""

import math
from functools import lru_cache

import numpy as np

from mariogen.compiling import compiled, entry_point
from mariogen.errors import InputError
from mariogen.game.levels.builder import (
    ANY_ENEMY,
    KOOPAS,
    SHELL_LESS,
    SITE,
    Site,
    add_creature,
    add_enemy,
    at_rate,
    decorate,
    fill,
    hang_blocks,
    lay_ground,
    populate,
    scatter_coins,
)
from mariogen.game.levels.level import Level
from mariogen.game.rates import MAX_RATE, USUAL, Rates
from mariogen.game.rng import LEVEL_STREAM, chance, noise, roll
from mariogen.records import TILE, Array, Look, Tile
from mariogen.vocabulary import ENEMIES, Stage

DEFAULT_DIFFICULTY = 0.5

START_COLUMN, START_FLOOR = 3, 14
HIGHEST_FLOOR, LOWEST_FLOOR = 12, 14
SHORTEST, LONGEST = 180, 240  # columns, before the last piece and the goal
RUN_OUT = 6  # columns from the goal to the end
POLE_HEIGHT = 7

MEADOW, LULL, ALLEY, HILLS, GALLERY, BRIDGE, TERRACE, PIPES, CANNONS, PIT, SLOPE = range(11)
_SHARES = {
    MEADOW: 2,
    LULL: 2,
    ALLEY: 6,
    HILLS: 4,
    GALLERY: 3,
    BRIDGE: 2,
    TERRACE: 3,
    PIPES: 4,
    CANNONS: 4,
    PIT: 2,
    SLOPE: 2,
}
# The enemies and events whose rates make a piece more or less common.
_BRINGS = {
    MEADOW: ("appear",),
    ALLEY: ("appear", "kill", "kick", "hold", "throw"),
    GALLERY: ("hit", "break", "eat"),
    PIPES: ("plant",),
    CANNONS: ("appear", "bullet"),
}


def generate_level(seed: int, difficulty: float = DEFAULT_DIFFICULTY, rates: Rates = USUAL) -> Level:
    """Difficulty, from 0 to 1, brings more enemies and wider pits."""
    if not 0 <= difficulty <= 1:
        raise InputError(f"The difficulty must be from 0 to 1, not {difficulty}.")
    sites = np.zeros(1, SITE)
    sites["rates"][0, ENEMIES] = _percents(**rates)
    stage, columns, count = _build(sites, _deck(**rates), seed, round(100 * difficulty))
    creatures = sites["creatures"][0, :count]
    return Level(
        name="generated",
        stage=Stage(stage),
        tiles=sites["tiles"][0, :, :columns].copy(),
        creatures=creatures[creatures["x"].argsort(kind="stable")],
        start=(START_COLUMN, START_FLOOR - 1),
        goal=columns - RUN_OUT,
    )


@lru_cache
def _percents(**rates: float) -> list[int]:
    """Each enemy's rate."""
    return [round(100 * rates.get(enemy.token, 1) * min(rates.get("appear", 1), 1)) for enemy in ENEMIES]


@lru_cache
def _deck(**rates: float) -> Array:
    """Each piece, as many times as it is common."""
    factors = (math.prod(rates.get(name, 1) for name in _BRINGS.get(piece, ())) for piece in _SHARES)
    cards = np.array(list(_SHARES.values())) * np.minimum(list(factors), MAX_RATE)
    return np.repeat(list(_SHARES), np.round(100 * cards).astype(int))


@entry_point
def _build(sites: Array, deck: Array, seed: int, difficulty: int) -> tuple[int, int, int]:
    site = sites[0]
    site.dice.seed = noise(seed, LEVEL_STREAM)
    site.difficulty = difficulty
    site.floor = START_FLOOR
    stage = roll(site.dice, Stage.FIELD, Stage.CASTLE)  # nothing else depends on it
    length = roll(site.dice, SHORTEST, LONGEST)
    decorate(site, lay_ground(site, 14) + 6, 8, site.floor)
    last = LULL
    while site.column < length:
        piece = deck[roll(site.dice, 0, len(deck) - 1)]
        if piece != last:
            _add_piece(site, piece)
        last = piece
    lay_ground(site, 4 + RUN_OUT)
    fill(site, site.column - RUN_OUT, 1, site.floor - POLE_HEIGHT, POLE_HEIGHT, Tile.GOAL)
    return stage, site.column, site.creature_count


@compiled
def _add_piece(site: Site, piece: int) -> None:
    if piece == MEADOW:
        _meadow(site, True)
    elif piece == LULL:
        _meadow(site, False)
    elif piece == ALLEY:
        _alley(site)
    elif piece == HILLS:
        _hills(site)
    elif piece == GALLERY:
        _gallery(site)
    elif piece == BRIDGE:
        _bridge(site)
    elif piece == TERRACE:
        _terrace(site)
    elif piece == PIPES:
        _pipes(site)
    elif piece == CANNONS:
        _cannons(site)
    elif piece == PIT:
        _pit(site)
    else:
        _slope(site)


@compiled
def _meadow(site: Site, inhabited: bool) -> None:
    width = roll(site.dice, 6, 10)
    left = lay_ground(site, width)
    decorate(site, left, width, site.floor)
    if inhabited:
        populate(site, left, width, site.floor)


@compiled
def _alley(site: Site) -> None:
    """A koopa, and a line of others for its shell, on any sort of floor."""
    width = roll(site.dice, 14, 16)
    left = lay_ground(site, width + 1) + 1
    floor = site.floor
    if chance(site.dice, 60):
        floor -= 1
        paving = roll(site.dice, 0, 2)
        fill(site, left, width, floor, 1, (Tile.HILL_TOP, Tile.STAIRS, Tile.BRICK)[paving])
    add_enemy(site, left + 3, floor, KOOPAS)
    for index in range(roll(site.dice, 2, 4)):
        add_enemy(site, left + width - 1 - index * 3 // 2, floor, SHELL_LESS if index else ANY_ENEMY)
    if chance(site.dice, 35):
        _pipe(site, site.floor - floor, True)


@compiled
def _hills(site: Site) -> None:
    width = roll(site.dice, 7, 11)
    left = lay_ground(site, width + 1) + 1
    top = site.floor - roll(site.dice, 1, 3)
    _hill(site, left, width, top, site.floor)
    if chance(site.dice, 35):
        _hill(site, left + 3, width - 3, top - roll(site.dice, 2, 3), top)
    else:
        decorate(site, left, width, top)


@compiled
def _hill(site: Site, left: int, width: int, top: int, foot: int) -> None:
    fill(site, left, width, top, foot - top, Tile.HILL_SIDE)
    fill(site, left, width, top, 1, Tile.HILL_TOP)
    populate(site, left, width, top)


@compiled
def _gallery(site: Site) -> None:
    """A row of blocks to hit from below or to walk on."""
    width = roll(site.dice, 4, 7)
    left = lay_ground(site, width + 4) + 2
    row = site.floor - 4
    hang_blocks(site, left, width, row)
    populate(site, left, width, row)
    if chance(site.dice, 30):
        scatter_coins(site, left, width, row - 1)


@compiled
def _bridge(site: Site) -> None:
    """Bricks over a pit."""
    width = roll(site.dice, 6, 10)
    left = lay_ground(site, 1) + 1
    fill(site, left, width, site.floor - 1, 1, Tile.BRICK)
    site.column += width
    lay_ground(site, 1)
    populate(site, left, width, site.floor - 1)
    decorate(site, left, width, site.floor - 1)


@compiled
def _terrace(site: Site) -> None:
    """Stairs up to a wide top."""
    height, width = roll(site.dice, 1, 3), roll(site.dice, 5, 8)
    left = lay_ground(site, 2 * height + width) + 1
    for step in range(height):
        fill(site, left + 2 * step, 2 * (height - step - 1) + width, site.floor - step - 1, 1, Tile.STAIRS)
    top_left = left + 2 * (height - 1)
    populate(site, top_left, width, site.floor - height)
    decorate(site, top_left, width, site.floor - height)
    if chance(site.dice, 30):
        site.column -= 1
        _pipe(site, height, True)


@compiled
def _pipes(site: Site) -> None:
    """One pipe with a plant, or several side by side with something on top."""
    lay_ground(site, 2)
    height, count = roll(site.dice, 1, 3), roll(site.dice, 1, 3)
    planted = count == 1 or chance(site.dice, 50)
    for index in range(count):
        _pipe(site, height, planted and index == count - 1)
    if not planted:
        add_enemy(site, site.column - 1, site.floor - height, ANY_ENEMY)
    lay_ground(site, 2)


@compiled
def _pipe(site: Site, height: int, planted: bool) -> None:
    left, top = lay_ground(site, 2), site.floor - height
    fill(site, left, 1, top, max(height, 1), Tile.PIPE_LEFT)
    fill(site, left + 1, 1, top, max(height, 1), Tile.PIPE_RIGHT)
    if planted and at_rate(site, site.rates[Look.PLANT.value]):
        add_creature(site, Look.PLANT, (left + 1) * TILE, top)


@compiled
def _cannons(site: Site) -> None:
    lay_ground(site, 3)
    for height in range(roll(site.dice, 1, 2), roll(site.dice, 3, 4), 2):
        column = lay_ground(site, 3)
        fill(site, column, 1, site.floor - height, height, Tile.CANNON_BASE)
        fill(site, column, 1, site.floor - height, 1, Tile.CANNON)


@compiled
def _pit(site: Site) -> None:
    width = roll(site.dice, 2, 3 + site.difficulty // 40)
    left = lay_ground(site, 2) + 2
    site.column += width
    if chance(site.dice, 40):
        scatter_coins(site, left, width, site.floor - 4)
    lay_ground(site, 3)


@compiled
def _slope(site: Site) -> None:
    lay_ground(site, 1)
    site.floor = roll(site.dice, HIGHEST_FLOOR, LOWEST_FLOOR)
    lay_ground(site, 3)
