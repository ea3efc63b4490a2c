"""A level as it is before play, drawn whole."""

import numpy as np

from mariogen import game, render
from mariogen.arrays import Pixels
from mariogen.records import CROP, FACING_LEFT, HEIGHT, SPRITE, TILE, WIDTH, Look, Pose, Scenes, Tile


def draw_level(level: game.Level) -> Pixels:
    """RGB [240, the level's width, 3]. Hidden blocks show as coin blocks, and plants stand on their pipes."""
    tiles = np.where(level.tiles == Tile.HIDDEN_BLOCK, np.uint8(Tile.COIN_BLOCK), level.tiles)
    column, row = level.start
    figures = [(look, FACING_LEFT, x, y) for look, x, y in level.creatures.tolist()]
    figures.append((Look.SMALL_HERO, 0, column * TILE + TILE // 2, (row + 1) * TILE))
    sprites = np.array(
        [(0, look, Pose.STILL, 0, flags, x, y - CROP) for look, flags, x, y in figures], SPRITE
    )
    width = level.columns * TILE
    picture = np.empty((HEIGHT, width, 3), np.uint8)
    for camera in [*range(0, width - WIDTH, WIDTH), width - WIDTH]:
        near = sprites[abs(sprites["x"] - camera - WIDTH // 2) < WIDTH // 2 + 2 * TILE][:255]
        near["x"] -= camera
        scenes = Scenes.still(level.stage, tiles, near, camera)
        picture[:, camera : camera + WIDTH] = render.draw_frames(scenes, np.arange(1), parallax=False)[0]
    return picture
