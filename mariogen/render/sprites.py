"""The sprites of a clip, as layers."""

from functools import cache

import numpy as np

from mariogen.records import BEHIND_TILES, FACING_LEFT, FLASHING, MARK_FRAMES, Array, Look, Pose, Scenes
from mariogen.render.figures import BEAT, BLOCKS, figure
from mariogen.render.layers import Layer
from mariogen.render.marks import FATES, SIGNS
from mariogen.render.pictures import ANCHOR_X, ANCHOR_Y, blank, mirrored, outlined, stand
from mariogen.render.sheets import Picture

CYCLE = 4 * BEAT  # every looping animation repeats within this many frames


def sprite_layers(scenes: Scenes, shown: Array) -> tuple[Layer, Layer]:
    """Those behind the tiles and those in front. Marks come last, or the hero would often cover them."""
    sprites, frame = _sprites_of(scenes, shown)
    is_mark = (sprites["pose"] >= Pose.STOMPED) | (sprites["look"] >= Look.JUMP_DUST)
    age = np.where(
        is_mark, np.minimum(sprites["age"], MARK_FRAMES - 1), sprites["age"] % CYCLE // BEAT * BEAT
    )
    columns = (sprites["look"], sprites["pose"], age, sprites["flags"] & (FACING_LEFT | FLASHING))
    x, y = sprites["x"].astype(int) - ANCHOR_X, sprites["y"].astype(int) - ANCHOR_Y

    def layer(rows: Array) -> Layer:
        return Layer(cel, [column[rows].tolist() for column in columns], frame[rows], x[rows], y[rows])

    order = np.lexsort((is_mark, frame))
    behind = ((sprites["flags"] & BEHIND_TILES != 0) & ~is_mark)[order]
    return layer(order[behind]), layer(order[~behind])


def _sprites_of(scenes: Scenes, shown: Array) -> tuple[Array, Array]:
    """The sprites of the shown frames, and for each its frame within the clip."""
    counts = scenes.frames["sprites"].astype(int)
    frame = np.repeat(np.arange(len(shown)), counts[shown])
    skipped = np.cumsum(counts)[shown] - np.cumsum(counts[shown])
    return scenes.sprites.take(np.arange(len(frame)) + skipped[frame]), frame


@cache
def cel(look: int, pose: int, age: int = 0, flags: int = 0) -> Picture:
    picture = _facing_right(Look(look), Pose(pose), age, bool(flags & FLASHING))
    return mirrored(picture) if flags & FACING_LEFT and look not in BLOCKS else picture


def _facing_right(look: Look, pose: Pose, age: int, flashing: bool) -> Picture:
    progress = age / (MARK_FRAMES - 1)
    if look in SIGNS:
        return SIGNS[look](progress)
    if (look, pose) in FATES:
        return FATES[look, pose](look, progress)
    if flashing:
        # A blinking halo: a figure that blinked itself could be missing from every frame that a model sees.
        return stand(blank(), outlined(figure(look, pose, age), "wy"[age // BEAT % 2]), 0, 1)
    return stand(blank(), figure(look, pose, age))
