"""Scenes to frames."""

import numpy as np

from mariogen.errors import InputError
from mariogen.records import Array, Scenes
from mariogen.render.backdrops import backdrop_layer
from mariogen.render.layers import compose
from mariogen.render.sprites import sprite_layers
from mariogen.render.terrain import terrain_layers
from mariogen.render.themes import theme_of


def draw(
    scenes: Scenes, begin: int, end: int, step: int = 1, *, half: bool = False, skin: str = "default"
) -> Array:
    """The frames `range(begin, end, step)` as uint8 RGB [T, 240, 320, 3]; `half` halves both sides."""
    if not 0 <= begin <= end <= len(scenes.frames):
        raise InputError(
            f"Frames {begin} to {end} are not a range within the episode's {len(scenes.frames)}."
        )
    if step < 1:
        raise InputError(f"The step between frames must be at least 1, not {step}.")
    return draw_frames(scenes, np.arange(begin, end, step), half=half, skin=skin)


def draw_evenly(scenes: Scenes, begin: int, end: int, count: int | None, *, half: bool, skin: str) -> Array:
    return draw_frames(scenes, evenly(begin, end, count), half=half, skin=skin)


def evenly(begin: int, end: int, count: int | None) -> Array:
    """The middle frames of `count` equal parts of a range or, without a count, all its frames."""
    count = count or end - begin
    return begin + (2 * np.arange(count) + 1) * (end - begin) // (2 * count)


def draw_frames(
    scenes: Scenes, shown: Array, *, half: bool = False, skin: str = "default", parallax: bool = True
) -> Array:
    """The frames with these numbers. Without parallax, screens join up side by side."""
    theme = theme_of(scenes.stage, skin)
    if not len(shown):
        return compose([], 0, half)
    backdrop = backdrop_layer(scenes.frames["camera"][shown], theme, half, parallax)
    hills, coins, tiles = terrain_layers(scenes, shown, theme, half)
    behind, in_front = sprite_layers(scenes, shown)
    return compose([backdrop, hills, coins, behind, tiles, in_front], len(shown), half)
