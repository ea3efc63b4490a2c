"""Reads the art: pixel grids in text files, and the colours of their letters."""

import tomllib
from collections.abc import Iterator, Mapping
from functools import cache
from importlib.resources import files
from typing import Any

import numpy as np
from PIL import Image, ImageColor

Picture = Image.Image  # always RGBA; cached ones are shared, so copy before drawing on one
Palette = Mapping[str, str]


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
