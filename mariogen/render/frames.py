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
    theme, shown = theme_of(scenes.stage, skin), np.arange(begin, end, step)
    if begin == end:
        return compose([], 0, half)
    backdrop = backdrop_layer(scenes.frames["camera"][shown], theme, half)
    hills, coins, tiles = terrain_layers(scenes, shown, theme, half)
    behind, in_front = sprite_layers(scenes, shown)
    return compose([backdrop, hills, coins, behind, tiles, in_front], len(shown), half)
