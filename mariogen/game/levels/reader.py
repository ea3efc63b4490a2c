"""Levels from text, in the legend of the Mario AI Framework and the Video Game Level Corpus."""

import re
import zlib
from collections.abc import Iterator
from itertools import cycle
from pathlib import Path

import numpy as np

from mariogen.errors import InputError, read_text
from mariogen.game.levels.level import CREATURE, MAX_COLUMNS, MAX_CREATURES, MIN_COLUMNS, Level
from mariogen.game.rules.terrain import FLOORS, WALLS
from mariogen.records import ROWS, TILE, Look, Tile, Tiles
from mariogen.vocabulary import Stage

MIN_ROWS = 12
MAX_BYTES = 100_000
POLE_HEIGHT = 7

_PIPES = "tT<>[]"
_POWER_UPS = "?@U"
_CREATURES = {
    "g": Look.GOOMBA,
    "E": Look.GOOMBA,
    "G": Look.PARA_GOOMBA,
    "k": Look.GREEN_KOOPA,
    "K": Look.GREEN_PARA_KOOPA,
    "r": Look.RED_KOOPA,
    "R": Look.RED_PARA_KOOPA,
    "y": Look.SPIKY,
    "Y": Look.PARA_SPIKY,
}
_SPELLINGS = {
    Tile.EMPTY: "-xMF" + "".join(_CREATURES),
    Tile.GROUND: "X",
    Tile.HILL_TOP: "%",
    Tile.HILL_SIDE: "|",
    Tile.STAIRS: "#",
    Tile.USED_BLOCK: "D",
    Tile.BRICK: "S",
    Tile.COIN_BLOCK: "Q!CL",
    Tile.MUSHROOM_BLOCK: _POWER_UPS,
    Tile.HIDDEN_BLOCK: "12",
    Tile.COIN: "o",
    Tile.PIPE_NARROW: _PIPES,
    Tile.CANNON: "*B",
    Tile.CANNON_BASE: "b",
}
_TILES = {character: tile for tile, characters in _SPELLINGS.items() for character in characters}


def read_level(path: Path) -> Level:
    return parse_level(read_text(path, MAX_BYTES), path.stem, source=str(path))


def read_level_text(path: Path) -> str:
    """A level file's text, checked, and the same however it was saved."""
    text = read_text(path, MAX_BYTES)
    parse_level(text, path.stem, source=str(path))
    return "\n".join(_lines(text).values())


def parse_level(text: str, name: str, source: str | None = None) -> Level:
    """Messages name the `source`, or else the level."""
    rows = _rows(text, source or name)
    tiles = np.array([[_TILES[character] for character in row] for row in rows], np.uint8)
    _refine(tiles, rows)
    creatures = sorted([*_roamers(rows), *_plants(tiles, rows)], key=lambda creature: creature[1])
    if len(creatures) > MAX_CREATURES:
        raise InputError(f"{source or name}: a level may have at most {MAX_CREATURES} creatures.")
    start, goal = _ends(tiles, rows)
    _raise_pole(tiles, *goal)
    return Level(name, _stage(name, rows), tiles, np.array(creatures, CREATURE), start, goal[0])


def _rows(text: str, source: str) -> list[str]:
    """The level's lines, checked, and padded with sky to a rectangle of full height."""
    if len(text) > MAX_BYTES:
        raise InputError(f"{source}: a level may have at most {MAX_BYTES:,} characters.")
    lines = _lines(text)
    _check_legend(lines, source)
    if not MIN_ROWS <= len(lines) <= ROWS:
        raise InputError(f"{source}: a level has {MIN_ROWS} to {ROWS} rows, not {len(lines)}.")
    columns = max(MIN_COLUMNS, *map(len, lines.values()))
    if columns > MAX_COLUMNS:
        raise InputError(f"{source}: a level has at most {MAX_COLUMNS} columns, not {columns}.")
    return [row.ljust(columns, "-") for row in [""] * (ROWS - len(lines)) + list(lines.values())]


def _lines(text: str) -> dict[int, str]:
    """Those that aren't blank, by number."""
    lines = enumerate(re.split(r"\r\n?|\n", text), 1)
    return {number: line.rstrip() for number, line in lines if line.strip()}


def _check_legend(lines: dict[int, str], source: str) -> None:
    # The other legend shares most characters but not their meanings, so its own letters are named first.
    faults = {
        "[pP]": "belongs to another legend, which mariogen doesn't read",
        f"[^{re.escape(''.join(_TILES))}]": "is not in the legend",
    }
    for pattern, fault in faults.items():
        for number, line in lines.items():
            if found := re.search(pattern, line):
                raise InputError(
                    f"{source}, line {number}, column {found.start() + 1}: {found[0]!r} {fault}."
                )


def _find(pattern: str, rows: list[str]) -> list[tuple[int, int]]:
    """The column and row of each match, from left to right."""
    return sorted(
        (found.start(), row) for row, line in enumerate(rows) for found in re.finditer(pattern, line)
    )


def _refine(tiles: Tiles, rows: list[str]) -> None:
    """Settle the tiles that depend on their neighbours."""
    for column, row in _find(r"[tT<\[][tT>\]]", rows):
        tiles[row, column : column + 2] = Tile.PIPE_LEFT, Tile.PIPE_RIGHT
    for column, row in _find(r"\*", rows):
        if row > 0 and rows[row - 1][column] == "*":
            tiles[row, column] = Tile.CANNON_BASE
    prizes = cycle([Tile.MUSHROOM_BLOCK, Tile.FIRE_FLOWER_BLOCK])
    for column, row in _find(f"[{_POWER_UPS}]", rows):
        tiles[row, column] = next(prizes)
    for column, row in _find(f"[MF{''.join(_CREATURES)}]", rows):
        if row > 0 and tiles[row - 1, column] in (Tile.HILL_TOP, Tile.HILL_SIDE):
            tiles[row, column] = Tile.HILL_SIDE


def _roamers(rows: list[str]) -> Iterator[tuple[Look, int, int]]:
    for column, row in _find(f"[{''.join(_CREATURES)}]", rows):
        yield _CREATURES[rows[row][column]], column * TILE + TILE // 2, (row + 1) * TILE


def _plants(tiles: Tiles, rows: list[str]) -> set[tuple[Look, int, int]]:
    """One in each pipe that has a `T` in an open rim, and is deep enough to hide it."""
    offsets = {Tile.PIPE_LEFT: TILE, Tile.PIPE_RIGHT: 0, Tile.PIPE_NARROW: TILE // 2}
    return {
        (Look.PLANT, column * TILE + offsets[tiles[row, column]], row * TILE)
        for column, row in _find("T", rows)
        if row > 0 and not WALLS[tiles[row - 1, column]] and WALLS[tiles[row : row + 2, column]].all()
    }


def _ends(tiles: Tiles, rows: list[str]) -> tuple[tuple[int, int], tuple[int, int]]:
    """The start and the goal: as marked, or else the first and last places to stand."""
    free = ~WALLS[tiles]
    standing = FLOORS[tiles[2:]] & free[1:-1] & free[:-2]
    # A later row replaces an earlier one, which leaves each column's lowest.
    lowest = {column: row + 1 for row, column in np.argwhere(standing).tolist()}
    spots = sorted(lowest.items()) or [(0, 0), (tiles.shape[1] - 1, ROWS - 1)]
    start = next((spot for spot in spots[:MIN_COLUMNS] if spot[1] >= ROWS // 2), spots[0])
    goal = spots[-1] if spots[-1][0] > start[0] else (tiles.shape[1] - 1, ROWS - 1)
    return (_find("M", rows) or [start])[0], (_find("F", rows) or [goal])[-1]


def _raise_pole(tiles: Tiles, column: int, foot: int) -> None:
    for row in range(foot, max(foot - POLE_HEIGHT, -1), -1):
        if tiles[row, column] != Tile.EMPTY:
            break
        tiles[row, column] = Tile.GOAL


def _stage(name: str, rows: list[str]) -> Stage:
    stages = Stage.tokens()
    named = [word for word in re.findall("[a-z]+", name.lower()) if word in stages]
    return Stage.of(named[0] if named else stages[zlib.crc32("".join(rows).encode()) % len(stages)])
