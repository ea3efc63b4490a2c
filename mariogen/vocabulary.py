"""The words of the event log. Compiled code uses their numbers, and tables their lower-case names."""

from enum import IntEnum
from typing import Self


class Word(IntEnum):
    """In every set of words, 0 stands for an argument that doesn't apply."""

    @property
    def token(self) -> str:
        return self.name.lower()

    @classmethod
    def of(cls, token: str) -> Self:
        return cls[token.upper()]

    @classmethod
    def tokens(cls) -> list[str]:
        """Every token, in order: number n is at index n - 1."""
        return [word.token for word in cls if word]


class Action(Word):
    NONE = 0
    KILL = 1
    DIE = 2
    HURT = 3
    JUMP = 4
    HIT = 5
    BREAK = 6
    APPEAR = 7
    SHOOT = 8
    THROW = 9
    KICK = 10
    HOLD = 11
    EAT = 12


class Target(Word):
    NONE = 0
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
    SHELL = 18
    FIREBALL = 19
    PIT = 20


class Kind(Word):
    NONE = 0
    ENEMY = 1
    ITEM = 2
    BLOCK = 3


class Means(Word):
    NONE = 0
    STOMP = 1
    FIREBALL = 2
    SHELL = 3


class Place(Word):
    NONE = 0
    GROUND = 1
    HILL = 2
    STAIRS = 3
    PIPE = 4
    CANNON = 5
    BLOCK = 6
    AIR = 7


class Form(Word):
    NONE = 0
    SMALL = 1
    SUPER = 2
    FIRE = 3


class Stage(Word):
    NONE = 0
    FIELD = 1
    CAVE = 2
    CASTLE = 3


class Outcome(Word):
    NONE = 0
    FINISHED = 1
    DIED = 2
    STOPPED = 3


ITEMS = (Target.COIN, Target.MUSHROOM, Target.FIRE_FLOWER)
BLOCKS = (Target.BRICK, Target.COIN_BLOCK, Target.MUSHROOM_BLOCK, Target.FIRE_FLOWER_BLOCK)
_OTHERS = (Target.NONE, Target.SHELL, Target.FIREBALL, Target.PIT)
ENEMIES = tuple(target for target in Target if target not in (*ITEMS, *BLOCKS, *_OTHERS))
MEMBERS = {Kind.ENEMY: ENEMIES, Kind.ITEM: ITEMS, Kind.BLOCK: BLOCKS}
KIND_OF = {target: kind for kind, targets in MEMBERS.items() for target in targets}
