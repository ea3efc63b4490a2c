"""The whole state of a game, as one record: a fork is a copy of its bytes."""

from enum import IntEnum
from typing import Annotated

import numpy as np
from numpy.typing import NDArray

from mariogen.compiling import compiled
from mariogen.game.levels.level import CREATURE, MAX_COLUMNS, MAX_CREATURES, TILE_TYPE, Creature, Level
from mariogen.game.rules.species import CELL, HALF_WIDTHS, HEIGHTS
from mariogen.records import CHANGE, EVENT, ROWS, Events, TileChanges, Tiles
from mariogen.structs import layout, overwrite
from mariogen.vocabulary import Form

MAX_BODIES = 96
CROWD = 48  # no enemy joins this many bodies, which leaves room for every mark
MAX_EVENTS = MAX_BODIES  # in one frame
MAX_CHANGES = 8
NO_EVENT = -1


class Role(IntEnum):
    GONE = 0
    MARK = 1
    ITEM = 2
    ENEMY = 3
    SHELL = 4
    HELD_SHELL = 5
    FIREBALL = 6


class Body:
    """Anything with a sprite. `x` and `y` are the middle of its bottom edge; y grows downwards."""

    object: int
    role: int
    look: int
    pose: int
    age: int  # frames in this pose
    timer: int  # its gait's own clock
    grace: int  # frames until it and Mario can touch again
    x: int
    y: int
    last_y: int
    vx: int
    vy: int
    facing: int  # 1 for right, -1 for left
    home_x: int  # the middle of the top edge of the pipe, cannon or block that it comes out of
    home_y: int
    place: int  # what it was on in the frame before
    stay: int  # for how many frames it had been on that
    event: int  # the event that it is the trace of
    origin: int  # the stomp that left a shell, or an item's or enemy's appearance
    cause: int  # the event that set it going
    grounded: bool
    sheltered: bool  # still partly in its home
    in_view: bool


class Mario:
    """What Mario has beyond a body."""

    form: int
    keys: int
    last_keys: int
    flashing: int  # frames for which he can't be hurt
    gesture: int  # a pose that shows over his gait
    gesture_left: int
    coin_wait: int
    reload: int
    leap: int  # the jump that he is still in: he hasn't landed or bounced since
    leap_y: int  # where it began
    carrying: bool
    dead: bool


class World:
    hero: Body
    mario: Mario
    frame: int
    camera: int  # in pixels
    seed: int
    columns: int
    goal: int
    next_object: int
    population: int
    awake: int  # how many of the creatures have had their turn to wake
    creature_count: int
    first_event: int  # the number of this frame's first event
    event_count: int
    change_count: int
    blank: Body  # what a new body starts from
    bodies: Annotated[list[Body], Body, MAX_BODIES]
    events: Annotated[Events, EVENT, MAX_EVENTS]  # this frame's only, as are the changes
    changes: Annotated[TileChanges, CHANGE, MAX_CHANGES]
    tiles: Annotated[Tiles, TILE_TYPE, (MAX_COLUMNS, ROWS)]
    creatures: Annotated[list[Creature], CREATURE, MAX_CREATURES]


WORLD = layout(World)
Worlds = NDArray[np.void]  # one WORLD: compiled code changes a record in place only through an array


def new_world(level: Level, seed: int, form: Form = Form.NONE) -> Worlds:
    """A world before its first frame. Without a form, the seed picks one."""
    worlds = np.zeros(1, WORLD)
    world: World = worlds[0]
    world.seed, world.columns, world.goal = seed, level.columns, level.goal
    world.tiles[: level.columns] = level.tiles.T
    worlds["creatures"][0, : len(level.creatures)] = level.creatures
    world.creature_count = len(level.creatures)
    world.next_object = len(level.creatures) + 1
    column, row = level.start
    hero = world.hero
    hero.x, hero.y = column * CELL + CELL // 2, (row + 1) * CELL
    world.mario.form = form
    return worlds


@compiled
def add_body(world: World, role: int, look: int, x: int, y: int) -> Body:
    """A new body, facing as Mario does, with an object number of its own."""
    world.population = min(world.population + 1, MAX_BODIES)
    body = world.bodies[world.population - 1]
    overwrite(body, world.blank)
    body.object = world.next_object
    world.next_object += 1
    body.role = role
    body.look = look
    body.x = x
    body.y = body.last_y = y
    body.facing = world.hero.facing
    body.event = body.origin = body.cause = NO_EVENT
    return body


@compiled
def strike_pose(body: Body, pose: int) -> None:
    if body.pose != pose:
        body.pose = pose
        body.age = 0


@compiled
def touching(one: Body, other: Body) -> bool:
    return bool(
        abs(one.x - other.x) < HALF_WIDTHS[one.look] + HALF_WIDTHS[other.look]
        and one.y > other.y - HEIGHTS[other.look]
        and other.y > one.y - HEIGHTS[one.look]
    )
