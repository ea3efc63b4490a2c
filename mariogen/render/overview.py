"""A whole level in one picture."""

import numpy as np

from mariogen.records import CHANGE, FRAME, HEIGHT, TILE, WIDTH, Array, Scenes
from mariogen.render.frames import draw_frames
from mariogen.vocabulary import Stage


def overview(stage: Stage, tiles: Array, sprites: Array) -> Array:
    """uint8 RGB [240, the level's width, 3]. The sprites' `x` is in level pixels."""
    width = tiles.shape[1] * TILE
    picture = np.empty((HEIGHT, width, 3), np.uint8)
    for camera in [*range(0, width - WIDTH, WIDTH), width - WIDTH]:
        near = sprites[abs(sprites["x"] - camera - WIDTH // 2) < WIDTH // 2 + 2 * TILE][:255]
        near["x"] -= camera
        scenes = Scenes(stage, tiles, np.array([(camera, 0, len(near))], FRAME), near, np.empty(0, CHANGE))
        picture[:, camera : camera + WIDTH] = draw_frames(scenes, np.arange(1), parallax=False)[0]
    return picture
