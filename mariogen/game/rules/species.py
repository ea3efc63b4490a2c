"""What each sort of body is like. A new enemy is a row here."""

from enum import IntEnum
from typing import NamedTuple

import numpy as np

from mariogen.records import BODY_SIZES, TARGET_OF, TILE, Look
from mariogen.structs import layout
from mariogen.vocabulary import ENEMIES, Target

PIXEL = 16  # lengths are in sixteenths of a pixel, and speeds in those a frame
CELL = TILE * PIXEL


class Gait(IntEnum):
    WALK = 0
    FLY = 1  # up and down on the spot
    LURK = 2  # in and out of a pipe
    DART = 3  # straight on, through everything
    SLIDE = 4
    BOUNCE = 5
    LEAP = 6  # once, and then it stands


class Species(NamedTuple):
    gait: int = Gait.WALK
    speed: int = 0
    hop: int = 0  # its speed as it leaves the ground
    wary: bool = False  # turns at ledges
    spiked: bool = False  # can't be stomped
    shell: int = 0  # the look of what a stomp leaves


_ROWS = {
    Look.GOOMBA: Species(speed=16),
    Look.PARA_GOOMBA: Species(speed=16, hop=76),
    Look.GREEN_KOOPA: Species(speed=16, shell=Look.GREEN_SHELL),
    Look.GREEN_PARA_KOOPA: Species(speed=20, hop=100, shell=Look.GREEN_SHELL),
    Look.RED_KOOPA: Species(speed=16, wary=True, shell=Look.RED_SHELL),
    Look.RED_PARA_KOOPA: Species(Gait.FLY, speed=20, shell=Look.RED_SHELL),
    Look.SPIKY: Species(speed=16, spiked=True),
    Look.PARA_SPIKY: Species(speed=16, hop=76, spiked=True),
    Look.PLANT: Species(Gait.LURK, speed=32, spiked=True),
    Look.BULLET: Species(Gait.DART, speed=44),
    Look.MUSHROOM: Species(speed=30),
    Look.FIRE_FLOWER: Species(Gait.LEAP, speed=40, hop=60),
    Look.GREEN_SHELL: Species(Gait.SLIDE, speed=128),
    Look.RED_SHELL: Species(Gait.SLIDE, speed=128),
    Look.FIREBALL: Species(Gait.BOUNCE, speed=128, hop=64),
}

# Compiled code reads these by look, and looks count from 1.
SPECIES = np.array([Species(), *(_ROWS.get(look, Species()) for look in Look)], layout(Species))
HALF_WIDTHS = np.array([0, *(BODY_SIZES[look][0] * PIXEL // 2 for look in Look)], np.int64)
HEIGHTS = np.array([0, *(BODY_SIZES[look][1] * PIXEL for look in Look)], np.int64)
TARGETS = np.array([Target.NONE, *(TARGET_OF.get(look, Target.NONE) for look in Look)], np.int64)

ENEMY_LOOKS = tuple(Look[enemy.name] for enemy in ENEMIES)
# The enemies that need no pipe or cannon, so that any of them can stand in for another.
ROAMERS = tuple(look for look in ENEMY_LOOKS if _ROWS[look].gait in (Gait.WALK, Gait.FLY))
