"""Going back to a frame of an episode, changing its enemies, and playing on with the same keys."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from mariogen.arrays import Ints
from mariogen.game.episodes import advance
from mariogen.game.levels.level import Level
from mariogen.game.players.player import NOBODY
from mariogen.game.rules.species import PIXEL, ROAMERS
from mariogen.game.rules.world import Role, Worlds, new_world
from mariogen.records import TARGET_OF, WIDTH, Look, Recording, Tiles
from mariogen.structs import duplicate
from mariogen.vocabulary import Stage, Target

SWAPPABLE = tuple(TARGET_OF[look] for look in ROAMERS)  # a plant or a bullet can only be removed


class Enemy(NamedTuple):
    object: int
    target: Target
    x: int  # in level pixels


@dataclass(frozen=True, eq=False)
class Snapshot:
    """The world just before a frame is played."""

    _worlds: Worlds
    _keys: Ints  # from that frame on
    _stage: Stage

    def enemies(self) -> list[Enemy]:
        """Those alive, and those still to come within two screens of the camera, from left to right."""
        horizon = int(self._worlds["camera"][0]) + 2 * WIDTH
        coming = (enemy for enemy in self._asleep.values() if enemy.x < horizon)
        return sorted([*(enemy for _, enemy in self._alive.values()), *coming], key=lambda enemy: enemy.x)

    def play_on(self, frames: int, changes: Mapping[int, Target]) -> Recording:
        """The next frames, had these objects been other enemies, or (for `Target.NONE`) not been there.

        Frames and events are numbered from 0, and a cause from before the snapshot is -1.
        """
        worlds = duplicate(self._worlds)
        for number, target in changes.items():
            self._change(worlds, number, target)
        return advance(worlds, NOBODY, self._keys[:frames], self._stage, self._tiles)

    def _change(self, worlds: Worlds, number: int, target: Target) -> None:
        slot, enemy = self._alive.get(number) or (None, self._asleep.get(number))
        if enemy is None:
            raise ValueError(f"Object {number} is no enemy that is alive or still to come.")
        if target and not (target in SWAPPABLE and enemy.target in SWAPPABLE):
            raise ValueError(f"A {enemy.target.token} can't become a {target.token}.")
        look = Look[target.name] if target else 0
        if slot is None:
            worlds["creatures"]["look"][0, number - 1] = look
        elif target:
            worlds["bodies"]["look"][0, slot] = look
        else:
            worlds["bodies"]["role"][0, slot] = Role.GONE

    @cached_property
    def _alive(self) -> dict[int, tuple[int, Enemy]]:
        """Each living enemy's slot among the bodies, by object number."""
        bodies = self._worlds["bodies"][0, : self._worlds["population"][0]]
        rows = zip(*(bodies[field].tolist() for field in ("role", "object", "look", "x")), strict=True)
        return {
            number: (slot, Enemy(number, TARGET_OF[look], x // PIXEL))
            for slot, (role, number, look, x) in enumerate(rows)
            if role == Role.ENEMY
        }

    @cached_property
    def _asleep(self) -> dict[int, Enemy]:
        awake, count = int(self._worlds["awake"][0]), int(self._worlds["creature_count"][0])
        rows = enumerate(self._worlds["creatures"][0, awake:count].tolist(), awake + 1)
        return {number: Enemy(number, TARGET_OF[look], x) for number, (look, x, _) in rows}

    @cached_property
    def _tiles(self) -> Tiles:
        tiles: Tiles = self._worlds["tiles"][0, : self._worlds["columns"][0]].T.copy()
        tiles.flags.writeable = False
        return tiles


class Forker:
    """Replays an episode to take snapshots of it, which is cheapest in rising order of frame."""

    def __init__(self, level: Level, seed: int, keys: ArrayLike) -> None:
        self._level, self._seed, self._keys = level, seed, np.array(keys, np.uint8)
        self._worlds, self._frame = new_world(level, seed), 0

    def at(self, frame: int) -> Snapshot:
        if not 0 <= frame <= len(self._keys):
            raise ValueError(f"Frame {frame} is outside an episode of {len(self._keys)} frames.")
        if frame < self._frame:
            self._worlds, self._frame = new_world(self._level, self._seed), 0
        advance(self._worlds, NOBODY, self._keys[self._frame : frame], self._level.stage, self._level.tiles)
        self._frame = frame
        return Snapshot(duplicate(self._worlds), self._keys[frame:], self._level.stage)
