"""For how many frames an event's place and target can still be read from the picture.

A mark shows that something happened, but not always where or by whom: an enemy that appeared in the air soon
lands, and one that hurt Mario walks on. This is worked out from scenes, so it holds for any stored play.
"""

import numpy as np

from mariogen.arrays import Ints
from mariogen.compiling import compiled, entry_point
from mariogen.game.recorder import MAX_TRACE
from mariogen.game.rules.species import TARGETS
from mariogen.game.rules.terrain import PLACES, home_of
from mariogen.records import (
    BEHIND_TILES,
    CROP,
    DWELL,
    HERO,
    ROWS,
    TILE,
    Dwells,
    Events,
    Pose,
    Scenes,
    Sprites,
    TileChanges,
    Tiles,
)
from mariogen.vocabulary import ENEMIES, Action, Place, Target

NEAR = 2 * TILE  # pixels from the spot, within which a culprit is still plain
HARMFUL = np.isin(TARGETS, (*ENEMIES, Target.SHELL))  # by look


def dwell_times(events: Events, scenes: Scenes) -> Dwells:
    """A DWELL record for each of an episode's EVENT records."""
    dwells = np.empty(len(events), DWELL)
    starts = np.append(0, np.cumsum(scenes.frames["sprites"], dtype=np.int64))
    cameras = scenes.frames["camera"].astype(np.int64)
    _measure(events, scenes.sprites, scenes.changes, scenes.tiles.copy(), starts, cameras, dwells)
    return dwells


@entry_point
def _measure(
    events: Events,
    sprites: Sprites,
    changes: TileChanges,
    tiles: Tiles,
    starts: Ints,
    cameras: Ints,
    dwells: Dwells,
) -> None:
    applied = 0
    for number in range(len(events)):
        event = events[number]
        while applied < len(changes) and changes[applied].frame <= event.frame:
            tiles[changes[applied].row, changes[applied].column] = changes[applied].tile
            applied += 1
        dwells[number].place = dwells[number].target = MAX_TRACE
        # The marks of these lie where their subject was. The others' lie at his hands or at what he touched.
        if event.action not in (Action.KILL, Action.JUMP, Action.HURT):
            dwells[number].place = _stays_in_place(event, sprites, tiles, starts, cameras)
        if event.action in (Action.HURT, Action.DIE) and event.target != Target.PIT:
            dwells[number].target = _stays_nearest(event, sprites, starts, cameras)


@compiled
def _stays_in_place(event: np.record, sprites: Sprites, tiles: Tiles, starts: Ints, cameras: Ints) -> int:
    subject = event.object if event.action == Action.APPEAR else HERO
    for frame in range(event.frame + 1, min(event.frame + MAX_TRACE, len(cameras))):
        place = Place.NONE.value
        for index in range(starts[frame], starts[frame + 1]):
            if sprites[index].object == subject:
                place = _place_of(sprites[index], tiles, cameras[frame])
        if place != event.place:
            return int(frame - event.frame)
    return MAX_TRACE


@compiled
def _place_of(sprite: np.record, tiles: Tiles, camera: int) -> int:
    if sprite["flags"] & BEHIND_TILES:
        return home_of(sprite.look)
    row, column = (sprite.y + CROP) // TILE, (sprite.x + camera) // TILE
    stands = (sprite.y + CROP) % TILE == 0 and sprite.pose != Pose.AIRBORNE
    if stands and 0 <= row < ROWS and 0 <= column < tiles.shape[1]:
        return int(PLACES[tiles[row, column]])
    return Place.AIR.value


@compiled
def _stays_nearest(event: np.record, sprites: Sprites, starts: Ints, cameras: Ints) -> int:
    """The culprit is plain while it is near the spot, and nothing else that could hurt is nearer."""
    for frame in range(event.frame + 1, min(event.frame + MAX_TRACE, len(cameras))):
        x, nearest, least = event.x + cameras[event.frame] - cameras[frame], HERO, NEAR**2
        for index in range(starts[frame], starts[frame + 1]):
            sprite = sprites[index]
            distance = (sprite.x - x) ** 2 + (sprite.y - TILE // 2 - event.y) ** 2
            if HARMFUL[sprite.look] and distance < least:
                nearest, least = sprite.object, distance
        if nearest != event.object:
            return int(frame - event.frame)
    return MAX_TRACE
