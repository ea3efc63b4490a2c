"""Logging an event as it happens, and leaving the mark that shows it."""

from mariogen.compiling import compiled
from mariogen.game.rules.sight import in_view, screen_x, screen_y
from mariogen.game.rules.species import HEIGHTS
from mariogen.game.rules.terrain import footing, overhangs
from mariogen.game.rules.world import MAX_EVENTS, NO_EVENT, Body, Role, World, add_body
from mariogen.records import Pose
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
        body.event = body.origin = log(world, Action.APPEAR, body.look, body, cause)
    body.in_view = seen
