"""What an event leaves on the picture. Each mark has its own shape and colour, and changes as it ages.

`progress` runs from 0 in a mark's first frame to 1 in its last.
"""

from collections.abc import Callable, Iterator
from functools import cache
from math import cos, pi, sin

from PIL import ImageDraw

from mariogen.records import Look, Pose
from mariogen.render.pictures import (
    ANCHOR_X,
    ANCHOR_Y,
    Picture,
    art,
    blank,
    centre,
    colour,
    outlined,
    resized,
    stand,
    trimmed,
    upturned,
)
from mariogen.render.sprites import BLOCKS, FIGURES, body, figure, winged

MIDDLE = -8  # of a mark's body, from the anchor
CLEAR = "."


class Sketch:
    """Flat shapes placed from the anchor, in palette letters, and outlined together."""

    def __init__(self) -> None:
        self._cel = blank()
        self._pen = ImageDraw.Draw(self._cel)

    def disc(self, letter: str, x: float, y: float, radius: float) -> None:
        left, top, reach = ANCHOR_X + round(x), ANCHOR_Y + round(y), round(radius)
        self._pen.ellipse((left - reach, top - reach, left + reach - 1, top + reach - 1), _ink(letter))

    def shape(self, letter: str, *points: tuple[float, float]) -> None:
        self._pen.polygon([(ANCHOR_X + round(x), ANCHOR_Y + round(y)) for x, y in points], _ink(letter))

    def star(
        self, letter: str, rays: int, outer: float, inner: float, turn: float = 0, y: float = MIDDLE
    ) -> None:
        corners = zip(_around(2 * rays, turn), (outer, inner) * rays, strict=True)
        self.shape(letter, *((across * radius, y + down * radius) for (across, down), radius in corners))

    def finished(self) -> Picture:
        left, top, *_ = self._cel.getbbox() or (0, 0)
        self._cel.paste(outlined(trimmed(self._cel)), (left - 1, top - 1))
        return self._cel


def _ink(letter: str) -> str:
    return "#00000000" if letter == CLEAR else colour(letter)


def _around(count: int, turn: float = 0) -> Iterator[tuple[float, float]]:
    """Evenly spread directions, the first of them `turn` of a circle clockwise from straight up."""
    for index in range(count):
        angle = 2 * pi * (index / count + turn)
        yield sin(angle), -cos(angle)


@cache
def _part(name: str) -> Picture:
    return outlined(trimmed(art(name)))


def jump_dust(progress: float) -> Picture:
    sketch, radius = Sketch(), 4.4 - 1.5 * progress
    for side in (-1, 1):
        x = side * (5 + 4 * progress)
        sketch.disc("W", x - 3 * side, -3, 2)
        sketch.disc("W", x, -radius - 1, radius)
        sketch.disc("w", x, -radius - 2, radius - 1)
    return stand(sketch.finished(), _part("chevron"), 0, -5 - 7 * progress)


def shot_flash(progress: float) -> Picture:
    sketch = Sketch()
    sketch.star("O", 4, 9 + 3 * progress, 4 + 2 * progress)
    sketch.star("y", 4, 6 + 2 * progress, 2.5 + 2 * progress)
    sketch.star(CLEAR if progress > 0.3 else "w", 4, 2 + 3 * progress, 1.5 + 2 * progress)
    return sketch.finished()


def kick_star(progress: float) -> Picture:
    sketch, radius = Sketch(), 12 - 4 * progress
    for letter, scale in (("Y", 1), ("y", 0.7), ("w", 0.35)):
        sketch.star(letter, 5, radius * scale, radius * scale / 2, progress / 5)
    return sketch.finished()


def throw_swoosh(progress: float) -> Picture:
    sketch = Sketch()
    for letter, place, height in (("T", -1, 5), ("t", 0, 7), ("t", 1, 9)):
        x = place * (4 + 4 * progress)
        top, bottom = MIDDLE - height, MIDDLE + height
        sketch.shape(
            letter, (x - 3, top), (x + 3, MIDDLE - 3), (x + 3, MIDDLE + 3), (x - 3, bottom), (x, MIDDLE)
        )
    return sketch.finished()


def hold_ring(progress: float) -> Picture:
    sketch, radius = Sketch(), 12 - 5 * progress
    for letter, inset in (("E", 0), ("e", 2), (CLEAR, 3)):
        sketch.disc(letter, 0, MIDDLE, radius - inset)
    return sketch.finished()


def hurt_burst(progress: float) -> Picture:
    """Hollow, so that the hero shows through it."""
    sketch = Sketch()
    sketch.star("R", 10, 12 + 2 * progress, 8 + 2 * progress, progress / 20)
    sketch.disc("w", 0, MIDDLE, 7 + 3 * progress)
    sketch.disc(CLEAR, 0, MIDDLE, 6 + 3 * progress)
    return sketch.finished()


def pit_splash(progress: float) -> Picture:
    sketch = Sketch()
    for lean in (-1, 1, 0):
        x, top = lean * (7 + 3 * progress), -12 - 5 * progress + 4 * abs(lean)
        sketch.shape("l", (2 * lean - 2, 0), (x - 1, top + 2), (x, top + 2), (2 * lean + 1, 0))
        sketch.disc("w", x, top + 2, 2)
        sketch.disc("w", x + lean, top - 2 - 3 * progress, 2)
    for x in (-6, 0, 6):
        sketch.disc("w", x, -1, 4)
    return sketch.finished()


def stomped(look: Look, progress: float) -> Picture:
    flat = outlined(resized(body(look), 22, 9 - 2 * progress))
    corpse = winged(flat, None if FIGURES[look].wings is None else 0, frame=1)
    return stand(_impact(progress).copy(), corpse)


@cache
def _impact(progress: float) -> Picture:
    sketch = Sketch()
    for side in (-1, 1):
        x, y = side * (7 + 4 * progress), -12 - 5 * progress
        sketch.shape("w", (x, y), (x + 2 * side, y - 5), (x + 5 * side, y - 2))
    return sketch.finished()


def burnt(look: Look, progress: float) -> Picture:
    """The tall flames are behind it, so that it can still be told."""
    cel, flicker = blank(), round(6 * progress) % 2
    height = body(look).height + 8 + 7 * progress
    for x, share in ((-7, 0.75), (7, 0.75), (0, 1)):
        stand(cel, _flame(flicker, 12, round(share * height)), x)
    stand(cel, figure(look))
    for x in (-6, 6):
        stand(cel, _flame(1 - flicker, 5, round(5 + 3 * progress)), x, 1)
    return cel


@cache
def _flame(frame: int, width: int, height: int) -> Picture:
    return outlined(resized(art(f"flame_{frame}"), width, height))


def knocked(look: Look, progress: float) -> Picture:
    cel, corpse = blank(), upturned(figure(look))
    lift = 2 + 6 * sin(progress * pi / 2)
    for x, y in _around(3, progress / 4 - 1 / 8):
        centre(cel, _part("star"), 12 * x, (corpse.height / 2 + 4) * y - corpse.height / 2 - lift)
    return stand(cel, corpse, 0, -lift)


def eaten(look: Look, progress: float) -> Picture:
    item = body(look)
    scale, y = 0.9 - 0.2 * progress, MIDDLE - 6 - 6 * progress
    glowing = outlined(outlined(resized(item, item.width * scale, item.height * scale)), "w")
    cel = centre(blank(), glowing, 0, y)
    for across, down in _around(4, 1 / 8):
        centre(cel, _part("sparkle"), across * (11 + 2 * progress), y + down * (11 + 2 * progress))
    return cel


def bumped(look: Look, progress: float) -> Picture:
    """It drops back quickly, so as not to hide what comes out of it."""
    lift = 2 + 4 * (1 - progress) ** 4
    flash = Sketch()
    flash.star("w", 10, 14 - 5 * progress, 6, y=-lift - 2)
    flash.star("y", 10, 10 - 4 * progress, 4, y=-lift - 2)
    return stand(flash.finished(), outlined(figure(look), "w"), 0, 1 - lift)


def broken(look: Look, progress: float) -> Picture:
    cel, block = blank(), figure(look)
    for left, top in ((0, 0), (8, 0), (0, 8), (8, 8)):
        chip = block.crop((left, top, left + 7, top + 7)).rotate(15 + 60 * progress, expand=True)
        side, upper = (1 if left else -1), (-1 if top else 1)
        fall = 10 * progress**2 - (7 + 4 * upper) * progress
        centre(cel, outlined(outlined(chip), "c"), side * (6 + 4 * progress), MIDDLE - 5 * upper + fall)
    return cel


SIGNS: dict[Look, Callable[[float], Picture]] = {
    Look.JUMP_DUST: jump_dust,
    Look.SHOT_FLASH: shot_flash,
    Look.KICK_STAR: kick_star,
    Look.THROW_SWOOSH: throw_swoosh,
    Look.HOLD_RING: hold_ring,
    Look.HURT_BURST: hurt_burst,
    Look.PIT_SPLASH: pit_splash,
}

FATES: dict[tuple[Look, Pose], Callable[[Look, float], Picture]] = {
    **{(look, Pose.STOMPED): stomped for look in FIGURES},
    **{(look, Pose.BURNT): burnt for look in FIGURES},
    **{(look, Pose.KNOCKED): knocked for look in FIGURES},
    **{(look, Pose.EATEN): eaten for look in FIGURES},
    **{(look, Pose.BUMPED): bumped for look in BLOCKS},
    **{(look, Pose.BROKEN): broken for look in BLOCKS},
}
