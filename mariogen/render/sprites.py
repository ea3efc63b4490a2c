"""The sprites of a clip, as layers."""

from functools import cache

import numpy as np

from mariogen.records import BEHIND_TILES, FACING_LEFT, FLASHING, MARK_FRAMES, Array, Look, Pose, Scenes
from mariogen.render.figures import BLOCKS, figure
from mariogen.render.layers import Layer
from mariogen.render.marks import FATES, SIGNS
from mariogen.render.pictures import ANCHOR_X, ANCHOR_Y, blank, mirrored, outlined, stand
from mariogen.render.sheets import Picture

BEAT = 2  # frames for which each picture of an animation shows
CYCLE = 4  # beats within which every looping animation repeats
LAST_BEAT = (MARK_FRAMES - 1) // BEAT


def sprite_layers(scenes: Scenes, shown: Array) -> tuple[Layer, Layer]:
    """Those behind the tiles, and those in front."""
    sprites, frame = scenes.sprites_of(shown)
    beat = sprites["age"] // BEAT
    beat = np.where(sprites["pose"] >= Pose.STOMPED, np.minimum(beat, LAST_BEAT), beat % CYCLE)
    columns = (sprites["look"], sprites["pose"], beat, sprites["flags"] & (FACING_LEFT | FLASHING))
    x, y = sprites["x"].astype(int) - ANCHOR_X, sprites["y"].astype(int) - ANCHOR_Y

    def layer(rows: Array) -> Layer:
        return Layer(_cel, [column[rows].tolist() for column in columns], frame[rows], x[rows], y[rows])

    behind = sprites["flags"] & BEHIND_TILES != 0
    return layer(behind), layer(~behind)


def _cel(look: int, pose: int, beat: int, flags: int) -> Picture:
    picture = _facing_right(Look(look), Pose(pose), beat, bool(flags & FLASHING))
    return mirrored(picture) if flags & FACING_LEFT and look not in BLOCKS else picture


@cache
def _facing_right(look: Look, pose: Pose, beat: int, flashing: bool) -> Picture:
    if look in SIGNS:
        return SIGNS[look](beat / LAST_BEAT)
    if (look, pose) in FATES:
        return FATES[look, pose](look, beat / LAST_BEAT)
    if flashing:
        # A blinking halo: a figure that blinked itself could be missing from every frame that a model sees.
        return stand(blank(), outlined(figure(look, pose, beat), "wy"[beat % 2]), 0, 1)
    return stand(blank(), figure(look, pose, beat))
