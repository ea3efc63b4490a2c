"""How much of a body the viewer sees. Everything here is in whole pixels, as it is drawn."""

from mariogen.compiling import compiled
from mariogen.game.rules.species import HALF_WIDTHS, HEIGHTS, PIXEL
from mariogen.game.rules.world import Body, World
from mariogen.records import CROP, HEIGHT, TILE, WIDTH


@compiled
def screen_x(world: World, x: int) -> int:
    return x // PIXEL - world.camera


@compiled
def screen_y(y: int) -> int:
    return y // PIXEL - CROP


@compiled
def in_view(world: World, body: Body) -> bool:
    """Whether at least half of the body is on screen and out of its home."""
    x, y = screen_x(world, body.x), screen_y(body.y)
    half: int = HALF_WIDTHS[body.look] // PIXEL
    height: int = HEIGHTS[body.look] // PIXEL
    left, right = max(x - half, 0), min(x + half, WIDTH)
    top, bottom = max(y - height, 0), min(y, HEIGHT)
    shown = max(right - left, 0) * max(bottom - top, 0)
    if body.sheltered:
        home_x, home_y = screen_x(world, body.home_x), screen_y(body.home_y)
        covered = min(right, home_x + TILE // 2) - max(left, home_x - TILE // 2)
        shown -= max(covered, 0) * max(bottom - max(top, home_y), 0)
    return shown >= half * height


@compiled
def near_screen(world: World, body: Body, margin: int) -> bool:
    """Whether the body's middle is within `margin` pixels of the screen's width, and not far below it."""
    return -margin < screen_x(world, body.x) < WIDTH + margin and screen_y(body.y) < HEIGHT + 3 * TILE
