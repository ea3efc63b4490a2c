"""How each tile looks, given which of its sides are exposed."""

from functools import cache

from PIL import ImageDraw

from mariogen.records import TILE, Look, Tile
from mariogen.render.figures import figure
from mariogen.render.pictures import blank, stacked
from mariogen.render.sheets import Palette, Picture, art, colour, coloured, grids
from mariogen.render.themes import Theme

TOP, BOTTOM, LEFT, RIGHT = 1, 2, 4, 8
LAST = TILE - 1

UNDRAWN = (Tile.EMPTY, Tile.HIDDEN_BLOCK, Tile.BUMPING)
HILLS = (Tile.HILL_TOP, Tile.HILL_SIDE)
PIPES = (Tile.PIPE_LEFT, Tile.PIPE_RIGHT, Tile.PIPE_NARROW)
# The tiles of a family join up, and these are the sides on which it shows where they end.
FAMILIES = {
    (Tile.GROUND,): TOP | BOTTOM | LEFT | RIGHT,
    HILLS: TOP | LEFT | RIGHT,
    PIPES: TOP,
    (Tile.GOAL,): TOP,
}


@cache
def tile_picture(theme: Theme, tile: Tile, exposed: int) -> Picture:
    if tile in UNDRAWN:
        return blank(TILE, TILE)
    if tile == Tile.GROUND:
        stage = theme.stage.token
        return _land(f"{stage}_ground", f"{stage}_cap" if exposed & TOP else None, theme.ground, exposed)
    if tile in HILLS:
        return _land("hill", "hill_cap" if tile == Tile.HILL_TOP else None, theme.hill, exposed)
    if tile == Tile.STAIRS:
        return coloured("stairs", theme.stairs)
    if tile == Tile.COIN:
        return figure(Look.COIN).crop((-1, 0, LAST, TILE))
    name = tile.name.lower() + ("_top" if exposed & TOP else "")
    return stacked(*[art(name)] * (TILE // len(grids()[name])))


def _land(body: str, cap: str | None, palette: Palette, exposed: int) -> Picture:
    picture = coloured(body, palette)
    pen = ImageDraw.Draw(picture)
    for side, shade in ((LEFT, "1"), (RIGHT, "3"), (BOTTOM, "4")):
        if exposed & side:
            pen.line(_edge(side, inset=1), palette[shade])
    if cap:
        picture.alpha_composite(coloured(cap, palette))
    for side in (TOP, BOTTOM, LEFT, RIGHT):
        if exposed & side:
            pen.line(_edge(side, inset=0), colour("k"))
    _round_corners(picture, exposed)
    return picture


def _edge(side: int, inset: int) -> tuple[int, int, int, int]:
    at = inset if side in (TOP, LEFT) else LAST - inset
    return (0, at, LAST, at) if side in (TOP, BOTTOM) else (at, 0, at, LAST)


def _round_corners(picture: Picture, exposed: int) -> None:
    pen = ImageDraw.Draw(picture)
    for across, x, inward in ((LEFT, 0, 1), (RIGHT, LAST, -1)):
        for down, y, downward in ((TOP, 0, 1), (BOTTOM, LAST, -1)):
            if exposed & across and exposed & down:
                pen.point([(x, y), (x + inward, y), (x, y + downward)], (0, 0, 0, 0))
                pen.point((x + inward, y + downward), colour("k"))
