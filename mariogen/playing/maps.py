"""A level as it is before play, drawn whole."""

import numpy as np

from mariogen import game
from mariogen.records import CROP, FACING_LEFT, SPRITE, TILE, Array, Look, Pose, Tile
from mariogen.render.overview import overview


def draw_level(level: game.Level) -> Array:
    """Hidden blocks show as coin blocks, and plants stand on their pipes."""
    column, row = level.start
    figures = [(look, FACING_LEFT, x, y) for look, x, y in level.creatures.tolist()]
    figures.append((Look.SMALL_HERO, 0, column * TILE + TILE // 2, (row + 1) * TILE))
    sprites = np.array(
        [(0, look, Pose.STILL, 0, flags, x, y - CROP) for look, flags, x, y in figures], SPRITE
    )
    tiles = np.where(level.tiles == Tile.HIDDEN_BLOCK, np.uint8(Tile.COIN_BLOCK), level.tiles)
    return overview(level.stage, tiles, sprites)
