"""Logging an event as it happens: where on screen it is, whether it shows, and the mark that it leaves."""

from mariogen.compiling import compiled
from mariogen.game.rules.species import HALF_WIDTHS, HEIGHTS, PIXEL, TARGETS
from mariogen.game.rules.terrain import footing, overhangs
from mariogen.game.rules.world import MAX_EVENTS, NO_EVENT, Body, Role, World, add_body
from mariogen.records import CROP, HEIGHT, TILE, WIDTH, Pose
from mariogen.vocabulary import Action, Means, Place

SETTLED = 3  # frames on one place before it counts


@compiled
def log(world: World, action: int, target: int, about: Body, cause: int) -> int:
    """Log an event about a body, and return its number."""
    world.event_count = min(world.event_count + 1, MAX_EVENTS)
    event = world.events[world.event_count - 1]
    event.frame = world.frame
    event.action = action
    event.target = target
    event.means = Means.NONE
    event.place = _place(world, action, about)
    event.form = world.mario.form
    event.visible = in_view(world, about)
    event.object = about.object
    event.cause = cause
    event.x = screen_x(world, about.x)
    event.y = screen_y(about.y - HEIGHTS[about.look] // 2)
    event["trace"] = 0
    return world.first_event + world.event_count - 1


@compiled
def _place(world: World, action: int, about: Body) -> int:
    body = about if action == Action.KILL or action == Action.APPEAR else world.hero
    # In the frame of a jump he has already left what he jumped from.
    unchanged = action == Action.JUMP or (footing(world, body) == body.place and not overhangs(world, body))
    return body.place if unchanged and body.stay >= SETTLED else Place.NONE.value


@compiled
def note_place(world: World, body: Body) -> None:
    place = footing(world, body)
    body.stay = body.stay + 1 if place == body.place else 1
    body.place = place


@compiled
def become_mark(body: Body, pose: int, event: int) -> None:
    """The body stops where it is, to show the event."""
    body.role = Role.MARK
    body.pose = pose
    body.age = 0
    body.event = event
    body.sheltered = False


@compiled
def leave_mark(world: World, look: int, x: int, y: int, event: int) -> None:
    become_mark(add_body(world, Role.MARK, look, x, y), Pose.MARK, event)


@compiled
def notice(world: World, body: Body) -> None:
    """Log an enemy or a power-up each time that it comes into view."""
    seen = in_view(world, body)
    if seen and not body.in_view and world.frame > 0:
        cause = body.cause if body.role == Role.ITEM else NO_EVENT
        body.event = body.origin = log(world, Action.APPEAR, TARGETS[body.look], body, cause)
    body.in_view = seen


@compiled
def screen_x(world: World, x: int) -> int:
    return x // PIXEL - world.camera


@compiled
def screen_y(y: int) -> int:
    return y // PIXEL - CROP


@compiled
def in_view(world: World, body: Body) -> bool:
    """Whether at least half of the body is on screen and out of its home, in whole pixels as it is drawn."""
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
