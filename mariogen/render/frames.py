"""Scenes to frames: the backdrop, the terrain and the sprites, as layers from back to front."""

from functools import cache

import numpy as np

from mariogen.arrays import Bools, Ints, Pixels
from mariogen.errors import InputError
from mariogen.records import BEHIND_TILES, FACING_LEFT, FLASHING, MARK_FRAMES, Look, Pose, Scenes
from mariogen.render.backdrops import backdrop_layer
from mariogen.render.layers import Layer, compose
from mariogen.render.marks import FATES, SIGNS
from mariogen.render.pictures import ANCHOR_X, ANCHOR_Y, Picture, blank, mirrored, outlined, stand
from mariogen.render.sprites import BLOCKS, figure
from mariogen.render.terrain import terrain_layers
from mariogen.render.themes import theme_of

BEAT = 2  # frames for which each picture of an animation shows
CYCLE = 4  # beats within which every looping animation repeats
LAST_BEAT = (MARK_FRAMES - 1) // BEAT


def draw(
    scenes: Scenes, begin: int, end: int, step: int = 1, *, half: bool = False, skin: str = "default"
) -> Pixels:
    """The frames `range(begin, end, step)` as uint8 RGB [T, 240, 320, 3]; `half` halves both sides."""
    if not 0 <= begin <= end <= len(scenes.frames):
        raise InputError(
            f"Frames {begin} to {end} are not a range within the episode's {len(scenes.frames)}."
        )
    if step < 1:
        raise InputError(f"The step between frames must be at least 1, not {step}.")
    return draw_frames(scenes, np.arange(begin, end, step), half=half, skin=skin)


def draw_evenly(scenes: Scenes, begin: int, end: int, count: int | None, *, half: bool, skin: str) -> Pixels:
    return draw_frames(scenes, evenly(begin, end, count), half=half, skin=skin)


def evenly(begin: int, end: int, count: int | None) -> Ints:
    """The middle frames of `count` equal parts of a range or, without a count, all its frames."""
    count = count or end - begin
    return begin + (2 * np.arange(count) + 1) * (end - begin) // (2 * count)


def draw_frames(
    scenes: Scenes, shown: Ints, *, half: bool = False, skin: str = "default", parallax: bool = True
) -> Pixels:
    """The frames with these numbers. Without parallax, screens join up side by side."""
    theme = theme_of(scenes.stage, skin)
    if not len(shown):
        return compose([], 0, half)
    backdrop = backdrop_layer(scenes.frames["camera"][shown], theme, half, parallax)
    hills, coins, tiles = terrain_layers(scenes, shown, theme, half)
    behind, in_front = _sprite_layers(scenes, shown)
    return compose([backdrop, hills, coins, behind, tiles, in_front], len(shown), half)


def _sprite_layers(scenes: Scenes, shown: Ints) -> tuple[Layer, Layer]:
    """Those behind the tiles, and those in front."""
    sprites, frame = scenes.sprites_of(shown)
    beat = sprites["age"] // BEAT
    beat = np.where(sprites["pose"] >= Pose.STOMPED, np.minimum(beat, LAST_BEAT), beat % CYCLE)
    columns = (sprites["look"], sprites["pose"], beat, sprites["flags"] & (FACING_LEFT | FLASHING))
    x, y = sprites["x"].astype(int) - ANCHOR_X, sprites["y"].astype(int) - ANCHOR_Y

    def layer(rows: Bools) -> Layer:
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
