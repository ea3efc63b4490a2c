"""What each sort of body is like. A new enemy is a row here."""

from enum import IntEnum
from typing import NamedTuple

import numpy as np

from mariogen.records import BODY_SIZES, TILE, Look
from mariogen.structs import layout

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

# Compiled code reads these by look.
_LOOKS = range(max(Look) + 1)
_SIZES = {int(look): size for look, size in BODY_SIZES.items()}
_SPECIES = {int(look): row for look, row in _ROWS.items()}
SPECIES = np.array([tuple(_SPECIES.get(look, Species())) for look in _LOOKS], layout(Species))
HALF_WIDTHS = np.array([_SIZES.get(look, (0, 0))[0] * PIXEL // 2 for look in _LOOKS], np.int64)
HEIGHTS = np.array([_SIZES.get(look, (0, 0))[1] * PIXEL for look in _LOOKS], np.int64)

# The enemies that need no pipe or cannon, so that any of them can stand in for another.
ROAMERS = tuple(look for look, row in _ROWS.items() if look <= Look.BULLET and row.gait <= Gait.FLY)
