"""Writing each frame down: its scene, its events, and how long each event goes on showing.

`trace` and `flags` are reached by key, since outside Numba every NumPy scalar has attributes of those names.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mariogen.compiling import compiled
from mariogen.game.rules.events import in_view, near_screen, screen_x, screen_y
from mariogen.game.rules.species import HEIGHTS
from mariogen.game.rules.world import MAX_BODIES, MAX_CHANGES, MAX_EVENTS, NO_EVENT, Body, Role, World
from mariogen.records import (
    BEHIND_TILES,
    CHANGE,
    EVENT,
    FACING_LEFT,
    FLASHING,
    FRAME,
    SPRITE,
    TILE,
    Events,
    FrameRecords,
    Look,
    Recording,
    Scenes,
    Sprites,
    TileChanges,
    Tiles,
)
from mariogen.structs import duplicate, layout, overwrite
from mariogen.vocabulary import Form, Outcome, Stage

MAX_TRACE = 48


class Counts:
    """How much of each array of a tape is written."""

    frames: int
    sprites: int
    events: int
    changes: int


COUNTS = layout(Counts)
TapeCounts = NDArray[np.void]  # one COUNTS
_FRAME, _SPRITE, _EVENT, _CHANGE = map(layout, (FRAME, SPRITE, EVENT, CHANGE))


class Tape(NamedTuple):
    frames: FrameRecords
    sprites: Sprites
    events: Events
    changes: TileChanges
    counts: TapeCounts


def blank_tape(frames: int) -> Tape:
    """Room for so many frames, however crowded. Memory that isn't written to costs nothing."""
    return Tape(
        np.empty(frames, _FRAME),
        np.empty(frames * (MAX_BODIES + 1), _SPRITE),
        np.empty(frames * MAX_EVENTS, _EVENT),
        np.empty(frames * MAX_CHANGES, _CHANGE),
        np.zeros(1, COUNTS),
    )


def cut(tape: Tape, stage: Stage, tiles: Tiles, outcome: Outcome) -> Recording:
    """The written part of a tape, holding on to none of the rest."""
    frames, sprites, events, changes = map(duplicate, _written(tape))
    return Recording(events, Scenes(stage, tiles, frames, sprites, changes), outcome)


def scenes_on(tape: Tape, stage: Stage, tiles: Tiles) -> Scenes:
    frames, sprites, _, changes = _written(tape)
    return Scenes(stage, tiles, frames, sprites, changes)


def _written(tape: Tape) -> list[NDArray[np.void]]:
    return [array[:count] for array, count in zip(tape[:-1], tape.counts.item(), strict=True)]


@compiled
def record(world: World, tape: Tape) -> None:
    """Add the frame just played. Frames and events are numbered from the start of the tape."""
    counts = tape.counts[0]
    earlier_events = world.first_event - counts.events
    _record_log(world, counts, tape.events, tape.changes, earlier_events)
    _extend_traces(world, tape.events, earlier_events)
    frame = tape.frames[counts.frames]
    frame.camera = world.camera
    frame.keys = world.mario.keys
    frame.sprites = _record_sprites(world, counts, tape.sprites)
    counts.frames += 1


@compiled
def _record_log(
    world: World, counts: Counts, events: Events, changes: TileChanges, earlier_events: int
) -> None:
    for index in range(world.event_count):
        event = events[counts.events]
        overwrite(event, world.events[index])
        event.frame = counts.frames
        event.cause = max(event.cause - earlier_events, NO_EVENT)
        counts.events += 1
    for index in range(world.change_count):
        change = changes[counts.changes]
        overwrite(change, world.changes[index])
        change.frame = counts.frames
        counts.changes += 1


@compiled
def _extend_traces(world: World, events: Events, earlier_events: int) -> None:
    for slot in range(world.population + 1):
        body = world.bodies[slot] if slot < world.population else world.hero
        if body.event >= earlier_events:
            event = events[body.event - earlier_events]
            if event["trace"] < MAX_TRACE and in_view(world, body):
                event["trace"] += 1
            else:
                body.event = NO_EVENT


@compiled
def _record_sprites(world: World, counts: Counts, sprites: Sprites) -> int:
    """Back to front: the living, Mario, then the marks, which nothing may hide."""
    first = counts.sprites
    _record_layer(world, counts, sprites, False)
    _record_sprite(world, counts, sprites, world.hero)
    hero = sprites[counts.sprites - 1]
    hero.look = Look.SMALL_HERO.value + world.mario.form - Form.SMALL.value
    hero["flags"] |= FLASHING if world.mario.flashing else 0
    _record_layer(world, counts, sprites, True)
    return counts.sprites - first


@compiled
def _record_layer(world: World, counts: Counts, sprites: Sprites, marks: bool) -> None:
    for slot in range(world.population):
        body = world.bodies[slot]
        buried = body.sheltered and body.y - HEIGHTS[body.look] == body.home_y
        if (body.role == Role.MARK) == marks and near_screen(world, body, 2 * TILE) and not buried:
            _record_sprite(world, counts, sprites, body)


@compiled
def _record_sprite(world: World, counts: Counts, sprites: Sprites, body: Body) -> None:
    sprite = sprites[counts.sprites]
    sprite.object = body.object
    sprite.look = body.look
    sprite.pose = body.pose
    sprite.age = body.age % 256
    sprite["flags"] = (FACING_LEFT if body.facing < 0 else 0) | (BEHIND_TILES if body.sheltered else 0)
    sprite.x = screen_x(world, body.x)
    sprite.y = screen_y(body.y)
    counts.sprites += 1
