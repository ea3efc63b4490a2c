"""Pictures: reading the art's pixel grids and palette, and small operations on the result.

A sprite is composed on a cel, a square with a fixed anchor.
"""

import tomllib
from collections.abc import Iterator, Mapping
from functools import cache
from importlib.resources import files
from typing import Any

import numpy as np
from PIL import Image, ImageColor

Picture = Image.Image  # always RGBA; cached ones are shared, so copy before drawing on one
Palette = Mapping[str, str]

CEL = 64
ANCHOR_X, ANCHOR_Y = 32, 48  # where a sprite's x and y fall on its cel


@cache
def table(name: str) -> dict[str, Any]:
    return tomllib.loads((files(__package__) / "art" / f"{name}.toml").read_text(encoding="utf-8"))


def colour(letter: str) -> str:
    return str(table("palette")["colours"][letter])


@cache
def art(name: str, swap: str | None = None) -> Picture:
    """The named grid in the common palette, or in one of its swaps."""
    letters, replacements = table("palette")["swaps"][swap] if swap else ("", "")
    return coloured(name, dict(zip(letters, map(colour, replacements), strict=True)))


def coloured(name: str, overrides: Palette) -> Picture:
    palette = {".": "#00000000", **table("palette")["colours"], **overrides}
    rows = grids()[name]
    inks = {letter: ImageColor.getcolor(palette[letter], "RGBA") for letter in set("".join(rows))}
    return Image.fromarray(np.array([[inks[letter] for letter in row] for row in rows], np.uint8))


@cache
def grids() -> dict[str, list[str]]:
    sheets = [sheet for sheet in (files(__package__) / "art").iterdir() if sheet.name.endswith(".txt")]
    return {name: rows for sheet in sheets for name, rows in parse(sheet.read_text(encoding="utf-8"))}


def parse(sheet: str) -> Iterator[tuple[str, list[str]]]:
    """A paragraph is a line of names, with their grids side by side below it."""
    for paragraph in sheet.split("\n\n"):
        lines = [line.split() for line in paragraph.splitlines() if line and not line.startswith("#")]
        if len({len(line) for line in lines}) > 1:
            raise ValueError(f"The grids of {', '.join(lines[0])} differ in height.")
        for name, *rows in zip(*lines, strict=True):
            if len({len(row) for row in rows}) != 1:
                raise ValueError(f"The rows of {name} differ in width.")
            yield name, rows


def blank(width: int = CEL, height: int = CEL) -> Picture:
    return Image.new("RGBA", (width, height))


def stand(cel: Picture, part: Picture, x: float = 0, y: float = 0) -> Picture:
    """Draw a part with the middle of its bottom edge at an offset from the anchor."""
    cel.paste(part, (ANCHOR_X + round(x) - part.width // 2, ANCHOR_Y + round(y) - part.height), part)
    return cel


def centre(cel: Picture, part: Picture, x: float, y: float) -> Picture:
    return stand(cel, part, x, round(y) + part.height // 2)


def outlined(picture: Picture, letter: str = "k") -> Picture:
    """With a line around it, and so a pixel larger on each side."""
    result = blank(picture.width + 2, picture.height + 2)
    for corner in ((0, 1), (2, 1), (1, 0), (1, 2)):
        result.paste(colour(letter), corner, picture)
    result.paste(picture, (1, 1), picture)
    return result


def trimmed(picture: Picture) -> Picture:
    return picture.crop(picture.getbbox())


def stacked(*parts: Picture) -> Picture:
    result = blank(parts[0].width, sum(part.height for part in parts))
    top = 0
    for part in parts:
        result.paste(part, (0, top))
        top += part.height
    return result


def mirrored(picture: Picture) -> Picture:
    return picture.transpose(Image.Transpose.FLIP_LEFT_RIGHT)


def upturned(picture: Picture) -> Picture:
    return picture.transpose(Image.Transpose.FLIP_TOP_BOTTOM)


def resized(picture: Picture, width: float, height: float) -> Picture:
    return picture.resize((round(width), round(height)), Image.Resampling.NEAREST)
