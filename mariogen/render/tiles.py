"""How each tile looks, given which of its sides are exposed."""

from functools import cache

from PIL import Image, ImageDraw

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
    (Tile.STAIRS,): TOP | BOTTOM | LEFT | RIGHT,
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
