"""The colours of a stage under a skin."""

from dataclasses import dataclass
from functools import cache

import numpy as np
from PIL import ImageColor

from mariogen.errors import InputError
from mariogen.render.pictures import Palette, table
from mariogen.vocabulary import Stage

# Each skin pulls the scenery's colours towards its own shadow, midtone and highlight.
# Sprites, blocks, pipes and cannons keep theirs, since questions name them.
TONES = {
    "default": None,
    "dusk": ("#240a44", "#b8607a", "#ffc880"),
    "frost": ("#0c1440", "#7c90c0", "#ffffff"),
    "moss": ("#101c08", "#858c48", "#f6f4c0"),
}
SKINS = tuple(TONES)
# How far each part is pulled. Stairs stay pale, or they could pass for bricks.
STRENGTHS = {"backdrop": 0.68, "ground": 0.68, "hill": 0.55, "stairs": 0.25}
LUMA = (0.3, 0.59, 0.11)


@dataclass(frozen=True, eq=False)
class Theme:
    stage: Stage
    ground: Palette
    hill: Palette
    stairs: Palette
    backdrop: Palette


def check_skin(skin: str) -> None:
    if skin not in SKINS:
        raise InputError(f"Unknown skin {skin!r}. Choose from {', '.join(SKINS)}.")


@cache
def theme_of(stage: Stage, skin: str) -> Theme:
    check_skin(skin)
    palettes = {
        part: {str(digit): _toned(colour, skin, STRENGTHS[part]) for digit, colour in enumerate(colours, 1)}
        for part, colours in table("stages")[Stage(stage).token].items()
    }
    return Theme(Stage(stage), **palettes)


def _toned(colour: str, skin: str, strength: float) -> str:
    tones = TONES[skin]
    if tones is None:
        return colour
    rgb = np.array(ImageColor.getrgb(colour))
    channels = zip(*map(ImageColor.getrgb, tones), strict=True)
    tone = np.array([np.interp(rgb @ LUMA, (0, 128, 255), channel) for channel in channels])
    return "#{:02x}{:02x}{:02x}".format(*(rgb + strength * (tone - rgb)).round().astype(int))
