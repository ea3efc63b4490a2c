"""What play leaves behind: events for the questions, scenes for the pictures.

Scenes are stored as these bytes, so a number or a layout here is part of the data format.
"""

from enum import IntEnum
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mariogen.arrays import Ints
from mariogen.vocabulary import Outcome, Stage, Target

WIDTH, HEIGHT = 320, 240
TILE = 16
ROWS = 16
# A level is 256 pixels high. The screen cuts half a tile off its top and bottom, so every row shows.
CROP = 8
MARK_FRAMES = 14
HERO = 0  # Mario's object number


class Tile(IntEnum):
    EMPTY = 0
    GROUND = 1
    HILL_TOP = 2  # solid from above only
    HILL_SIDE = 3  # the backdrop under a hill's top
    STAIRS = 4  # a hard block
    USED_BLOCK = 5
    BRICK = 6
    COIN_BLOCK = 7
    MUSHROOM_BLOCK = 8
    FIRE_FLOWER_BLOCK = 9
    HIDDEN_BLOCK = 10  # a coin block that isn't drawn until it is hit
    BUMPING = 11  # solid, but not drawn: a block's sprite stands in for it
    COIN = 12
    PIPE_LEFT = 13  # a pipe has its rim where the tile above is no pipe
    PIPE_RIGHT = 14
    PIPE_NARROW = 15
    CANNON = 16
    CANNON_BASE = 17
    GOAL = 18  # a pole, with its flag on the top tile


class Look(IntEnum):
    """What a sprite shows. An enemy, item or block has its name in `Target`, but not always its number."""

    GOOMBA = 1
    PARA_GOOMBA = 2
    GREEN_KOOPA = 3
    GREEN_PARA_KOOPA = 4
    RED_KOOPA = 5
    RED_PARA_KOOPA = 6
    SPIKY = 7
    PARA_SPIKY = 8
    PLANT = 9
    BULLET = 10
    COIN = 11
    MUSHROOM = 12
    FIRE_FLOWER = 13
    BRICK = 14
    COIN_BLOCK = 15
    MUSHROOM_BLOCK = 16
    FIRE_FLOWER_BLOCK = 17
    GREEN_SHELL = 18
    FIREBALL = 19
    RED_SHELL = 20
    SMALL_HERO = 21
    SUPER_HERO = 22
    FIRE_HERO = 23
    # Marks of the events that would otherwise be over in a frame or two.
    JUMP_DUST = 24  # where his feet left the surface
    SHOT_FLASH = 25  # where the fireball left his hand
    KICK_STAR = 26  # where the shell lay
    THROW_SWOOSH = 27  # where the shell left his hands
    HOLD_RING = 28  # where the shell lay
    HURT_BURST = 29  # where Mario was
    PIT_SPLASH = 30  # at the bottom of the screen, where he fell


class Pose(IntEnum):
    STILL = 0
    MOVING = 1  # walking, sliding, flying, biting, spinning
    AIRBORNE = 2
    # Mario only
    RUNNING = 3
    SKIDDING = 4
    CARRYING = 5
    SHOOTING = 6  # throwing too
    KICKING = 7
    DYING = 8
    # Marks: these stay where the event happened for MARK_FRAMES, and the renderer animates them by age.
    STOMPED = 9  # an enemy, by the means of its death
    BURNT = 10
    KNOCKED = 11
    EATEN = 12  # an item
    BUMPED = 13  # a block
    BROKEN = 14  # a brick
    MARK = 15  # the looks from JUMP_DUST to PIT_SPLASH


FACING_LEFT, BEHIND_TILES, FLASHING = 1, 2, 4  # a sprite's flags
LEFT, RIGHT, JUMP, RUN = 1, 2, 4, 8  # keys; RUN also shoots and holds

# What the event log calls each look. Mario and the marks are no targets.
TARGET_OF = {look: Target[look.name] for look in Look if look.name in Target.__members__}
TARGET_OF |= {Look.GREEN_SHELL: Target.SHELL, Look.RED_SHELL: Target.SHELL}

# Width and height of each solid body in pixels. Its art may stick out a little (wings, hats).
BODY_SIZES = {
    **dict.fromkeys(Look, (16, 16)),
    **dict.fromkeys([Look.GREEN_KOOPA, Look.GREEN_PARA_KOOPA, Look.RED_KOOPA, Look.RED_PARA_KOOPA], (16, 24)),
    Look.PLANT: (16, 24),
    Look.BULLET: (16, 14),
    Look.GREEN_SHELL: (16, 14),
    Look.RED_SHELL: (16, 14),
    Look.FIREBALL: (8, 8),
    Look.SMALL_HERO: (12, 16),
    Look.SUPER_HERO: (12, 28),
    Look.FIRE_HERO: (12, 28),
}

# `camera` is the level's pixel column at the screen's left edge. `sprites` counts the frame's sprites.
FRAME = np.dtype([("camera", "<i2"), ("keys", "u1"), ("sprites", "u1")])

# `x` and `y` are the middle of the body's bottom edge, in screen pixels.
# `age` is the frames since the pose began, modulo 256.
SPRITE = np.dtype(
    [
        ("object", "<u2"),
        ("look", "u1"),
        ("pose", "u1"),
        ("age", "u1"),
        ("flags", "u1"),
        ("x", "<i2"),
        ("y", "<i2"),
    ]
)

# From `frame` on, the tile at `row` and `column` is `tile`.
CHANGE = np.dtype([("frame", "<i4"), ("column", "<i2"), ("row", "u1"), ("tile", "u1")])

# Words are numbers from `vocabulary`. An event's number is its index; `cause` is one, or -1.
# `x` and `y` are the centre of what the event is about, in screen pixels.
EVENT = np.dtype(
    [
        ("frame", "<i4"),
        ("action", "u1"),
        ("target", "u1"),
        ("means", "u1"),
        ("place", "u1"),
        ("form", "u1"),
        ("visible", "?"),
        ("object", "<i4"),
        ("cause", "<i4"),
        ("x", "<i2"),
        ("y", "<i2"),
        ("trace", "<i2"),
    ]
)

# For how many frames, from an event's own on, its place and its target can be read from the picture.
DWELL = np.dtype([("place", "u1"), ("target", "u1")])

# Arrays of the records above.
FrameRecords = NDArray[np.void]
Sprites = NDArray[np.void]
TileChanges = NDArray[np.void]
Events = NDArray[np.void]
Dwells = NDArray[np.void]
Tiles = NDArray[np.uint8]  # of Tile, [ROWS, columns]


class Scenes(NamedTuple):
    """All that is needed to draw an episode."""

    stage: Stage
    tiles: Tiles  # before any change
    frames: FrameRecords
    sprites: Sprites  # frame after frame, back to front
    changes: TileChanges  # in order of frame

    @classmethod
    def still(cls, stage: Stage, tiles: Tiles, sprites: Sprites, camera: int = 0) -> "Scenes":
        """One frame that was never played."""
        return cls(stage, tiles, np.array([(camera, 0, len(sprites))], FRAME), sprites, np.empty(0, CHANGE))

    def sprites_of(self, shown: Ints) -> tuple[Sprites, Ints]:
        """The sprites of some frames, and for each the index of its frame in `shown`."""
        counts = self.frames["sprites"].astype(int)
        index = np.repeat(np.arange(len(shown)), counts[shown])
        skipped = np.cumsum(counts)[shown] - np.cumsum(counts[shown])
        return self.sprites.take(np.arange(len(index)) + skipped[index]), index


class Recording(NamedTuple):
    events: Events  # in order of frame
    scenes: Scenes
    outcome: Outcome
