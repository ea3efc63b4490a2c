"""Endless levels: a run of pieces, such as hills or a bridge, that a seed picks."""

import math
from functools import lru_cache

import numpy as np

from mariogen.arrays import Ints
from mariogen.compiling import compiled, entry_point
from mariogen.errors import InputError
from mariogen.game.levels.builder import (
    ANY_ENEMY,
    BUILDER,
    KOOPAS,
    SHELL_LESS,
    Builder,
    Builders,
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
from mariogen.game.rng import LEVEL_STREAM, chance, noise, randint
from mariogen.game.rules.species import ENEMY_LOOKS
from mariogen.records import TILE, Look, Tile
from mariogen.vocabulary import ENEMIES, Stage

DEFAULT_DIFFICULTY = 0.5

START_COLUMN, START_FLOOR = 3, 14
HIGHEST_FLOOR, LOWEST_FLOOR = 12, 14
SHORTEST, LONGEST = 180, 240  # columns, before the last piece and the goal
RUN_OUT = 6  # columns from the goal to the end
POLE_HEIGHT = 7

MEADOW, LULL, ALLEY, HILLS, GALLERY, BRIDGE, TERRACE, PIPES, CANNONS, PIT, SLOPE = range(11)
# Each piece's share of a level, and the enemies and events whose rates make it more or less common.
_PIECES = {
    MEADOW: (2, ["appear"]),
    LULL: (2, []),
    ALLEY: (6, ["appear", "kill", "kick", "hold", "throw"]),
    HILLS: (4, []),
    GALLERY: (3, ["hit", "break", "eat"]),
    BRIDGE: (2, []),
    TERRACE: (3, []),
    PIPES: (4, ["plant"]),
    CANNONS: (4, ["appear", "bullet"]),
    PIT: (2, []),
    SLOPE: (2, []),
}


def generate_level(seed: int, difficulty: float = DEFAULT_DIFFICULTY, rates: Rates = USUAL) -> Level:
    """Difficulty, from 0 to 1, brings more enemies and wider pits."""
    if not 0 <= difficulty <= 1:
        raise InputError(f"The difficulty must be from 0 to 1, not {difficulty}.")
    builders = np.zeros(1, BUILDER)
    builders["rates"][0, ENEMY_LOOKS] = _percents(**rates)
    stage, columns, count = _build(builders, _deck(**rates), seed, round(100 * difficulty))
    creatures = builders["creatures"][0, :count]
    return Level(
        name="generated",
        stage=Stage(stage),
        tiles=builders["tiles"][0, :, :columns].copy(),
        creatures=creatures[creatures["x"].argsort(kind="stable")],
        start=(START_COLUMN, START_FLOOR - 1),
        goal=columns - RUN_OUT,
    )


@lru_cache
def _percents(**rates: float) -> list[int]:
    """Each enemy's rate."""
    return [round(100 * rates.get(enemy.token, 1) * min(rates.get("appear", 1), 1)) for enemy in ENEMIES]


@lru_cache
def _deck(**rates: float) -> Ints:
    """Each piece, as many times as it is common."""
    weights = [
        share * min(math.prod(rates.get(name, 1) for name in names), MAX_RATE)
        for share, names in _PIECES.values()
    ]
    return np.repeat(list(_PIECES), [round(100 * weight) for weight in weights])


@entry_point
def _build(builders: Builders, deck: Ints, seed: int, difficulty: int) -> tuple[int, int, int]:
    builder = builders[0]
    builder.rng.seed = noise(seed, LEVEL_STREAM)
    builder.difficulty = difficulty
    builder.floor = START_FLOOR
    stage = randint(builder.rng, Stage.FIELD, Stage.CASTLE)  # nothing else depends on it
    length = randint(builder.rng, SHORTEST, LONGEST)
    decorate(builder, lay_ground(builder, 14) + 6, 8, builder.floor)
    last = LULL
    while builder.column < length:
        piece = deck[randint(builder.rng, 0, len(deck) - 1)]
        if piece != last:
            _add_piece(builder, piece)
        last = piece
    lay_ground(builder, 4 + RUN_OUT)
    fill(builder, builder.column - RUN_OUT, 1, builder.floor - POLE_HEIGHT, POLE_HEIGHT, Tile.GOAL)
    return stage, builder.column, builder.creature_count


@compiled
def _add_piece(builder: Builder, piece: int) -> None:
    if piece == MEADOW:
        _meadow(builder, True)
    elif piece == LULL:
        _meadow(builder, False)
    elif piece == ALLEY:
        _alley(builder)
    elif piece == HILLS:
        _hills(builder)
    elif piece == GALLERY:
        _gallery(builder)
    elif piece == BRIDGE:
        _bridge(builder)
    elif piece == TERRACE:
        _terrace(builder)
    elif piece == PIPES:
        _pipes(builder)
    elif piece == CANNONS:
        _cannons(builder)
    elif piece == PIT:
        _pit(builder)
    else:
        _slope(builder)


@compiled
def _meadow(builder: Builder, inhabited: bool) -> None:
    width = randint(builder.rng, 6, 10)
    left = lay_ground(builder, width)
    decorate(builder, left, width, builder.floor)
    if inhabited:
        populate(builder, left, width, builder.floor)


@compiled
def _alley(builder: Builder) -> None:
    """A koopa, and a line of others for its shell, on any sort of floor."""
    width = randint(builder.rng, 14, 16)
    left = lay_ground(builder, width + 1) + 1
    floor = builder.floor
    if chance(builder.rng, 60):
        floor -= 1
        paving = randint(builder.rng, 0, 2)
        fill(builder, left, width, floor, 1, (Tile.HILL_TOP, Tile.STAIRS, Tile.BRICK)[paving])
    add_enemy(builder, left + 3, floor, KOOPAS)
    for index in range(randint(builder.rng, 2, 4)):
        add_enemy(builder, left + width - 1 - index * 3 // 2, floor, SHELL_LESS if index else ANY_ENEMY)
    if chance(builder.rng, 35):
        _pipe(builder, builder.floor - floor, True)


@compiled
def _hills(builder: Builder) -> None:
    width = randint(builder.rng, 7, 11)
    left = lay_ground(builder, width + 1) + 1
    top = builder.floor - randint(builder.rng, 1, 3)
    _hill(builder, left, width, top, builder.floor)
    if chance(builder.rng, 35):
        _hill(builder, left + 3, width - 3, top - randint(builder.rng, 2, 3), top)
    else:
        decorate(builder, left, width, top)


@compiled
def _hill(builder: Builder, left: int, width: int, top: int, foot: int) -> None:
    fill(builder, left, width, top, foot - top, Tile.HILL_SIDE)
    fill(builder, left, width, top, 1, Tile.HILL_TOP)
    populate(builder, left, width, top)


@compiled
def _gallery(builder: Builder) -> None:
    """A row of blocks to hit from below or to walk on."""
    width = randint(builder.rng, 4, 7)
    left = lay_ground(builder, width + 4) + 2
    row = builder.floor - 4
    hang_blocks(builder, left, width, row)
    populate(builder, left, width, row)
    if chance(builder.rng, 30):
        scatter_coins(builder, left, width, row - 1)


@compiled
def _bridge(builder: Builder) -> None:
    """Bricks over a pit."""
    width = randint(builder.rng, 6, 10)
    left = lay_ground(builder, 1) + 1
    fill(builder, left, width, builder.floor - 1, 1, Tile.BRICK)
    builder.column += width
    lay_ground(builder, 1)
    populate(builder, left, width, builder.floor - 1)
    decorate(builder, left, width, builder.floor - 1)


@compiled
def _terrace(builder: Builder) -> None:
    """Stairs up to a wide top."""
    height, width = randint(builder.rng, 1, 3), randint(builder.rng, 5, 8)
    left = lay_ground(builder, 2 * height + width) + 1
    for step in range(height):
        fill(
            builder,
            left + 2 * step,
            2 * (height - step - 1) + width,
            builder.floor - step - 1,
            1,
            Tile.STAIRS,
        )
    top_left = left + 2 * (height - 1)
    populate(builder, top_left, width, builder.floor - height)
    decorate(builder, top_left, width, builder.floor - height)
    if chance(builder.rng, 30):
        builder.column -= 1
        _pipe(builder, height, True)


@compiled
def _pipes(builder: Builder) -> None:
    """One pipe with a plant, or several side by side with something on top."""
    lay_ground(builder, 2)
    height, count = randint(builder.rng, 1, 3), randint(builder.rng, 1, 3)
    planted = count == 1 or chance(builder.rng, 50)
    for index in range(count):
        _pipe(builder, height, planted and index == count - 1)
    if not planted:
        add_enemy(builder, builder.column - 1, builder.floor - height, ANY_ENEMY)
    lay_ground(builder, 2)


@compiled
def _pipe(builder: Builder, height: int, planted: bool) -> None:
    left, top = lay_ground(builder, 2), builder.floor - height
    fill(builder, left, 1, top, max(height, 1), Tile.PIPE_LEFT)
    fill(builder, left + 1, 1, top, max(height, 1), Tile.PIPE_RIGHT)
    if planted and at_rate(builder, builder.rates[Look.PLANT.value]):
        add_creature(builder, Look.PLANT, (left + 1) * TILE, top)


@compiled
def _cannons(builder: Builder) -> None:
    lay_ground(builder, 3)
    for height in range(randint(builder.rng, 1, 2), randint(builder.rng, 3, 4), 2):
        column = lay_ground(builder, 3)
        fill(builder, column, 1, builder.floor - height, height, Tile.CANNON_BASE)
        fill(builder, column, 1, builder.floor - height, 1, Tile.CANNON)


@compiled
def _pit(builder: Builder) -> None:
    width = randint(builder.rng, 2, 3 + builder.difficulty // 40)
    left = lay_ground(builder, 2) + 2
    builder.column += width
    if chance(builder.rng, 40):
        scatter_coins(builder, left, width, builder.floor - 4)
    lay_ground(builder, 3)


@compiled
def _slope(builder: Builder) -> None:
    lay_ground(builder, 1)
    builder.floor = randint(builder.rng, HIGHEST_FLOOR, LOWEST_FLOOR)
    lay_ground(builder, 3)
