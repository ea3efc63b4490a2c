"""Puts pictures on frames with pygame. Each picture is painted and converted once, when first needed."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from functools import cache
from itertools import islice, repeat
from typing import NamedTuple

import numpy as np
from PIL import Image

from mariogen.arrays import Ints, Pixels
from mariogen.records import HEIGHT, WIDTH
from mariogen.render.pictures import Picture
from mariogen.render.quiet import pygame

TRANSPARENT = (255, 0, 255)


class Layer(NamedTuple):
    """Pictures for a whole clip, one per row of the columns below, in order of frame."""

    paint: Callable[..., Picture]
    arguments: Sequence[Iterable[Hashable]]  # of `paint`
    frame: Ints  # counted within the clip
    x: Ints  # the picture's top left corner on the full-size screen
    y: Ints


class Stamp(NamedTuple):
    surface: pygame.Surface
    left: int
    top: int


def compose(layers: Sequence[Layer], length: int, half: bool) -> Pixels:
    """Draw the layers back to front. The first must cover the screen."""
    frames = np.empty((length, HEIGHT >> half, WIDTH >> half, 3), np.uint8)
    # One canvas stays in the processor's cache, so drawing there and copying beats drawing in place.
    canvas = np.empty(frames.shape[1:], np.uint8)
    screen = pygame.image.frombuffer(canvas.data, (WIDTH >> half, HEIGHT >> half), "RGB")
    queues = [(_blits(layer, half), np.bincount(layer.frame, minlength=length).tolist()) for layer in layers]
    # NumPy's own copy would hand the interpreter to another thread after every frame.
    film, pixels = frames.ravel().data, canvas.ravel().data
    for frame in range(length):
        for blits, counts in queues:
            if counts[frame]:
                screen.fblits(islice(blits, counts[frame]))
        film[frame * len(pixels) : (frame + 1) * len(pixels)] = pixels
    return frames


def _blits(layer: Layer, half: bool) -> Iterator[tuple[pygame.Surface, tuple[int, int]]]:
    x, y = layer.x, layer.y
    if half:
        stamps = map(_half_stamp, repeat(layer.paint), (x & 1).tolist(), (y & 1).tolist(), *layer.arguments)
    else:
        stamps = map(_full_stamp, repeat(layer.paint), *layer.arguments)
    places = zip(stamps, (x >> half).tolist(), (y >> half).tolist(), strict=False)
    return ((surface, (x + left, y + top)) for (surface, left, top), x, y in places)


@cache
def _full_stamp(paint: Callable[..., Picture], *arguments: Hashable) -> Stamp:
    return _stamp(paint(*arguments))


@cache
def _half_stamp(paint: Callable[..., Picture], odd_x: int, odd_y: int, *arguments: Hashable) -> Stamp:
    """A picture at an odd position shares its 2×2 squares out differently, so each case has a stamp."""
    picture = paint(*arguments)
    width, height = picture.width + odd_x, picture.height + odd_y
    even = picture.crop((-odd_x, -odd_y, picture.width + width % 2, picture.height + height % 2))
    return _stamp(even.reduce(2))


def _stamp(picture: Picture) -> Stamp:
    """Cropped, and in the cheapest form that can show it: opaque, colour-keyed or blended."""
    left, top, right, bottom = picture.getbbox() or (0, 0, 1, 1)
    picture = picture.crop((left, top, right, bottom))
    alphas = {alpha for _, alpha in picture.getchannel("A").getcolors() or ()}
    if alphas - {0, 255}:
        return Stamp(pygame.image.frombuffer(picture.tobytes(), picture.size, "RGBA"), left, top)
    keyed = Image.new("RGB", picture.size, TRANSPARENT)
    keyed.paste(picture, mask=picture)
    # SDL copies aligned rows past the processor's cache, which is slower here. An odd pitch never aligns.
    pitch = 3 * picture.width | 1
    surface = pygame.image.frombuffer(keyed.tobytes("raw", "RGB", pitch), picture.size, "RGB", pitch)
    if 0 in alphas:
        surface.set_colorkey(TRANSPARENT)
    return Stamp(surface, left, top)
