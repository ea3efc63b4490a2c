"""The tiles of a clip, as layers. Equal tiles in a row are drawn as one picture.

A piece is a tile with its exposed sides, as the number `tile * SIDES + exposed`.
"""

from functools import cache
from itertools import repeat

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from PIL import Image, ImageDraw

from mariogen.arrays import Bools, Ints
from mariogen.records import CROP, ROWS, TILE, WIDTH, Look, Scenes, Tile, Tiles
from mariogen.render.layers import Layer
from mariogen.render.pictures import Palette, Picture, art, blank, colour, coloured, grids, stacked
from mariogen.render.sprites import figure
from mariogen.render.themes import Theme

SIDES = 16
PIECES = len(Tile) * SIDES
VIEW = WIDTH // TILE + 2  # the columns that a screen can touch, and one to their left

TOP, BOTTOM, LEFT, RIGHT = 1, 2, 4, 8
LAST = TILE - 1

UNDRAWN = (Tile.EMPTY, Tile.HIDDEN_BLOCK, Tile.BUMPING)
HILLS = (Tile.HILL_TOP, Tile.HILL_SIDE)
PIPES = (Tile.PIPE_LEFT, Tile.PIPE_RIGHT, Tile.PIPE_NARROW)
# The tiles of a family join up, and these are the sides on which it shows where they end.
FAMILIES = {
    (Tile.GROUND,): TOP | BOTTOM | LEFT | RIGHT,
    (Tile.STAIRS,): TOP | BOTTOM | LEFT | RIGHT,
    HILLS: TOP | LEFT | RIGHT,
    PIPES: TOP,
    (Tile.GOAL,): TOP,
}


def terrain_layers(scenes: Scenes, shown: Ints, theme: Theme, half: bool) -> tuple[Layer, Layer, Layer]:
    """The hills, the coins, and the tiles that a sprite can be behind."""
    camera = scenes.frames["camera"][shown].astype(int)
    # A further column on each side tells the outermost ones whether they are edges.
    columns = np.arange(camera.min() // TILE - 2, camera.max() // TILE + VIEW)
    states, state = _states(scenes, shown, columns)
    start = camera // TILE - 1 - columns[0]

    def layer(tiles: Tiles) -> Layer:
        rows = np.flatnonzero(tiles.any(axis=(0, 2)))
        views = sliding_window_view(_pieces(tiles)[:, rows], VIEW, axis=2)[state, :, start]
        return _runs(views, rows, camera, theme, half)

    is_hill = (states == Tile.HILL_TOP) | (states == Tile.HILL_SIDE)
    is_coin = states == Tile.COIN
    return layer(_hills(states, is_hill)), layer(states * is_coin), layer(states * ~(is_hill | is_coin))


def _hills(states: Tiles, is_hill: Bools) -> Tiles:
    """Only the hills. Each goes on behind the coins, blocks and pipes that take the place of its side."""
    depth = np.arange(1, ROWS + 1, dtype=np.uint8)[:, None]
    ends_hill = (states == Tile.EMPTY) | (states == Tile.GROUND)
    within = np.maximum.accumulate(depth * is_hill, axis=1) > np.maximum.accumulate(depth * ends_hill, axis=1)
    return np.where(is_hill, states, within * np.uint8(Tile.HILL_SIDE))


def _states(scenes: Scenes, shown: Ints, columns: Ints) -> tuple[Tiles, Ints]:
    """Each state [ROWS, columns] that these columns are shown in, and each frame's index among them."""
    changes = scenes.changes
    changes = changes[(changes["column"] >= columns[0]) & (changes["column"] <= columns[-1])]
    applied, state = np.unique(np.searchsorted(changes["frame"], shown, "right"), return_inverse=True)
    states = np.repeat(scenes.tiles.take(columns, axis=1, mode="clip")[None], len(applied), axis=0)
    since = np.searchsorted(applied, np.arange(applied[-1]), "right")
    for first, (_, column, row, tile) in zip(since.tolist(), changes.tolist(), strict=False):
        states[first:, row, column - columns[0]] = tile
    return states, state


def _pieces(tiles: Tiles) -> Ints:
    families, pieces = _tables()
    family = families.take(tiles)
    vertical = (family[:, 1:] != family[:, :-1]).view(np.uint8)
    horizontal = (family[..., 1:] != family[..., :-1]).view(np.uint8)
    exposed = np.zeros_like(tiles)
    exposed[:, 1:] |= vertical * TOP
    exposed[:, :-1] |= vertical * BOTTOM
    exposed[..., 1:] |= horizontal * LEFT
    exposed[..., :-1] |= horizontal * RIGHT
    return pieces.take(tiles.astype(np.int16) * SIDES + exposed)


@cache
def _tables() -> tuple[Ints, Ints]:
    """Each tile's family, and each piece without what makes no difference to its picture."""
    families, sides = np.zeros(len(Tile), np.uint8), np.zeros((len(Tile), 1), int)
    for number, (members, shown) in enumerate(FAMILIES.items(), 1):
        families[list(members)], sides[list(members)] = number, shown
    pieces = np.arange(len(Tile))[:, None] * SIDES + (np.arange(SIDES) & sides)
    pieces[list(UNDRAWN)] = Tile.EMPTY
    return families, pieces.astype(np.int32).ravel()


def _runs(views: Ints, rows: Ints, camera: Ints, theme: Theme, half: bool) -> Layer:
    """Turn pieces [frames, rows, VIEW] into runs of equal cells."""
    # At half size, an odd camera makes neighbours share a pixel. Each cell then begins a pixel early,
    # with the last column of the piece to its left, so that no seam opens between them.
    early = (camera & half).astype(np.int32)
    cells = views[..., 1:] + views[..., :-1] * (PIECES * early[:, None, None]) if half else views[..., 1:]
    begins = np.ones(cells.shape, bool)
    np.not_equal(cells[..., 1:], cells[..., :-1], out=begins[..., 1:])
    first = np.flatnonzero(begins)
    cell, length = cells.take(first), np.diff(first, append=cells.size)
    drawn = np.flatnonzero(cell)
    frame, row, column = np.unravel_index(first[drawn], cells.shape)
    arguments = (repeat(theme), cell[drawn].tolist(), length[drawn].tolist(), early[frame].tolist())
    x, y = column * TILE - (camera % TILE + early)[frame], rows[row] * TILE - CROP
    return Layer(_run, arguments, frame, x, y)


def _run(theme: Theme, cell: int, length: int, early: int) -> Picture:
    left, piece = divmod(cell, PIECES)
    picture = blank(length * TILE, TILE)
    for column, number in enumerate([left, *[piece] * length], -1):
        picture.paste(tile_picture(theme, Tile(number // SIDES), number % SIDES), (column * TILE + early, 0))
    return picture


@cache
def tile_picture(theme: Theme, tile: Tile, exposed: int) -> Picture:
    """How a tile looks, given which of its sides are exposed."""
    if tile in UNDRAWN:
        return blank(TILE, TILE)
    if tile == Tile.GROUND:
        stage = theme.stage.token
        return _land(f"{stage}_ground", f"{stage}_cap" if exposed & TOP else None, theme.ground, exposed, 2)
    if tile in HILLS:
        return _land("hill", "hill_cap" if tile == Tile.HILL_TOP else None, theme.hill, exposed, 6)
    if tile == Tile.STAIRS:
        return _land("stairs", None, theme.stairs, exposed, 1)
    if tile == Tile.COIN:
        return figure(Look.COIN).crop((-1, -1, LAST, LAST))
    name = tile.name.lower() + ("_top" if exposed & TOP else "")
    return stacked(*[art(name)] * (TILE // len(grids()[name])))


def _land(body: str, cap: str | None, palette: Palette, exposed: int, rounding: int) -> Picture:
    """Lit from the left, with an outline along its exposed sides."""
    texture = coloured(body, palette)
    for side, shade, columns in ((LEFT, "1", (0, 2)), (RIGHT, "3", (TILE - 3, TILE))):
        if exposed & side:
            texture.paste(palette[shade], (columns[0], 0, columns[1], TILE))
    if cap:
        texture.alpha_composite(coloured(cap, palette))
    picture = blank(TILE, TILE)
    picture.paste(colour("k"), mask=_silhouette(exposed, rounding, inset=0))
    picture.paste(texture, mask=_silhouette(exposed, rounding, inset=1))
    return picture


def _silhouette(exposed: int, rounding: int, inset: int) -> Image.Image:
    """A rounded box that runs off the tile on the sides where the land goes on."""
    left, top, right, bottom = (inset if exposed & side else -TILE for side in (LEFT, TOP, RIGHT, BOTTOM))
    mask = Image.new("1", (TILE, TILE))
    ImageDraw.Draw(mask).rounded_rectangle((left, top, LAST - right, LAST - bottom), rounding - inset, 1)
    return mask
