"""The scenery behind a stage: opaque bands that scroll at different speeds.

Where two bands meet, both are one flat colour, so they read as overlapping layers but cost a plain copy.
Shades are the digits of the theme's backdrop, from 1, the farthest, to 6, the nearest.
"""

from collections.abc import Callable, Iterator
from itertools import repeat
from random import Random
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageColor, ImageDraw

from mariogen.arrays import Ints
from mariogen.records import WIDTH
from mariogen.render.layers import Layer
from mariogen.render.pictures import Palette, Picture
from mariogen.render.themes import Theme
from mariogen.vocabulary import Stage

PERIOD = 480  # pixels after which a band repeats
Pen = ImageDraw.ImageDraw


class Band(NamedTuple):
    top: int
    bottom: int
    slowness: int  # the camera's pixels for each of its own
    behind: str
    paint: Callable[[Pen, Palette], None]


def _scatter(count: int, seed: int, jitter: float = 0.7) -> Iterator[tuple[int, float]]:
    """Places along a band, `count` to a period, each with a size from 0 to 1."""
    random = Random(seed)
    spots = [((index + jitter * random.random()) * PERIOD / count, random.random()) for index in range(count)]
    for lap in (-PERIOD, 0, PERIOD):
        yield from ((round(x) + lap, size) for x, size in spots)


def _fill(pen: Pen, colour: str, top: int, bottom: int) -> None:
    pen.rectangle((0, top, PERIOD + WIDTH, bottom), colour)


def _fade(pen: Pen, start: str, end: str, top: int, bottom: int, steps: int = 6) -> None:
    colours = np.linspace(ImageColor.getrgb(start), ImageColor.getrgb(end), steps).round().astype(int)
    for step, colour in enumerate(colours.tolist()):
        pen.rectangle((0, top + (bottom - top) * step // steps, PERIOD + WIDTH, bottom), tuple(colour))


def _sky(pen: Pen, shades: Palette) -> None:
    _fade(pen, shades["1"], shades["2"], 16, 100, steps=8)
    for x, size in _scatter(5, seed=3):
        base, width = 26 + round(size * 977) % 44, 22 + round(16 * size)
        for along, radius in ((-0.7, 7), (-0.25, 13), (0.3, 10), (0.75, 6)):
            middle = x + round(along * width)
            pen.pieslice(
                (middle - radius - 4, base - radius, middle + radius + 4, base + radius),
                180,
                360,
                shades["3"],
            )
        pen.line((x - width, base + 1, x + width, base + 1), shades["2"], 2)


def _cloud_bank(pen: Pen, shades: Palette) -> None:
    for x, size in _scatter(16, seed=2):
        top = 102 + round(20 * size)
        pen.ellipse((x - 26, top, x + 26, top + 44), shades["3"])
    _fill(pen, shades["3"], 132, 140)


def _pines(pen: Pen, colour: str, count: int, top: int, foot: int) -> None:
    for x, size in _scatter(count, seed=top):
        for tier, y in enumerate(range(top + round((foot - top) * 0.55 * size), foot, 5)):
            pen.polygon([(x, y), (x - 3 - 2 * tier, y + 8), (x + 3 + 2 * tier, y + 8)], colour)
    _fill(pen, colour, foot - 2, foot + 60)


def _far_forest(pen: Pen, shades: Palette) -> None:
    _pines(pen, shades["4"], 44, 140, 170)


def _near_forest(pen: Pen, shades: Palette) -> None:
    _pines(pen, shades["5"], 28, 170, 212)
    _fade(pen, shades["5"], shades["6"], 214, 240)


def _spikes(pen: Pen, colour: str, count: int, root: int, reach: int) -> None:
    """Dripstones that grow from the row `root`: downwards, or upwards if `reach` is negative."""
    for x, size in _scatter(count, seed=root + count):
        length, girth = round(reach * (0.3 + 0.7 * size)), 5 + round(4 * size)
        side = [(girth + 6, 0), (girth, length // 8), (girth // 2, length // 2), (1, length)]
        pen.polygon([(x + dx, root + dy) for dx, dy in side + [(-dx, dy) for dx, dy in side[::-1]]], colour)


def _cave_roof(pen: Pen, shades: Palette) -> None:
    _spikes(pen, shades["5"], 18, 10, 44)
    _fill(pen, shades["5"], 0, 10)
    _spikes(pen, shades["6"], 14, 0, 26)


def _cavern(pen: Pen, shades: Palette) -> None:
    for shade, count, reach in (("2", 11, 92), ("3", 17, 56), ("4", 27, 28)):
        _spikes(pen, shades[shade], count, 58, reach)
        _spikes(pen, shades[shade], count, 178, -reach)
    _fill(pen, shades["4"], 56, 58)
    _fill(pen, shades["4"], 178, 180)


def _cave_floor(pen: Pen, shades: Palette) -> None:
    _spikes(pen, shades["5"], 22, 214, -33)
    _fade(pen, shades["5"], shades["6"], 214, 240)


def _vaults(pen: Pen, shades: Palette) -> None:
    _fill(pen, shades["5"], 0, 40)
    for x, _ in _scatter(8, seed=0, jitter=0):
        pen.ellipse((x + 2, 12, x + 57, 72), shades["6"])
        pen.ellipse((x + 5, 15, x + 54, 72), shades["3"])
    _fill(pen, shades["3"], 41, 48)


def _hall(pen: Pen, shades: Palette) -> None:
    for row, y in enumerate(range(54, 176, 12)):
        for x, size in _scatter(9, seed=row):
            pen.line((x, y, x + 8 + round(18 * size), y), shades["4"], 2)
    for x, _ in _scatter(4, seed=0, jitter=0):
        _window(pen, shades, x + 30)
        _banner(pen, shades, x + 90)


def _window(pen: Pen, shades: Palette, x: int) -> None:
    for shade, inset in (("4", 0), ("5", 3), ("2", 5)):
        box = (x - 21 + inset, 60 + inset, x + 21 - inset, 160 - inset)
        pen.rounded_rectangle(box, 20 - inset, shades[shade], corners=(True, True, False, False))
    pen.rectangle((x - 16, 124, x + 16, 155), shades["1"])
    pen.rectangle((x - 1, 64, x + 1, 156), shades["5"])
    for y in (92, 124):
        pen.line((x - 16, y, x + 16, y), shades["5"], 2)


def _banner(pen: Pen, shades: Palette, x: int) -> None:
    pen.polygon([(x - 10, 68), (x + 10, 68), (x + 10, 134), (x, 124), (x - 10, 134)], shades["5"])
    for side in (-7, 7):
        pen.line((x + side, 70, x + side, 126), shades["4"])
    pen.line((x - 14, 67, x + 14, 67), shades["6"], 2)


def _arcade(pen: Pen, shades: Palette) -> None:
    _fill(pen, shades["4"], 182, 240)
    for x, _ in _scatter(15, seed=0, jitter=0):
        pen.rounded_rectangle((x + 5, 190, x + 26, 260), 10, shades["5"])
    _fade(pen, shades["5"], shades["6"], 214, 240)


BANDS = {
    Stage.FIELD: (
        Band(0, 100, 12, "1", _sky),
        Band(100, 140, 8, "2", _cloud_bank),
        Band(140, 170, 4, "3", _far_forest),
        Band(170, 240, 2, "4", _near_forest),
    ),
    Stage.CAVE: (
        Band(0, 56, 2, "4", _cave_roof),
        Band(56, 180, 5, "1", _cavern),
        Band(180, 240, 2, "4", _cave_floor),
    ),
    Stage.CASTLE: (
        Band(0, 48, 2, "3", _vaults),
        Band(48, 180, 4, "3", _hall),
        Band(180, 240, 2, "3", _arcade),
    ),
}


def backdrop_layer(camera: Ints, theme: Theme, half: bool, parallax: bool) -> Layer:
    bands = BANDS[theme.stage]
    frame, index = np.divmod(np.arange(len(camera) * len(bands)), len(bands))
    scrolled = camera[frame] // np.array([band.slowness if parallax else 1 for band in bands])[index] % PERIOD
    # At half size, a band at an odd place would get blended ends, and all of it would be slow to draw.
    cut = scrolled & half
    top = np.array([band.top for band in bands])[index]
    return Layer(_band, (repeat(theme), index.tolist(), cut.tolist()), frame, cut - scrolled, top)


def _band(theme: Theme, index: int, cut: int) -> Picture:
    """Without its first `cut` columns."""
    band = BANDS[theme.stage][index]
    picture = Image.new("RGBA", (PERIOD + WIDTH + cut, band.bottom), theme.backdrop[band.behind])
    band.paint(ImageDraw.Draw(picture), theme.backdrop)
    return picture.crop((cut, band.top, *picture.size))
