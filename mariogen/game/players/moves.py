"""A move is a second or so of keys, of the sort that a person has in mind: "run up, jump, pull back"."""

from mariogen.compiling import compiled
from mariogen.game.rng import Dice, chance, roll
from mariogen.game.rules.world import Mario
from mariogen.records import JUMP, LEFT, RIGHT, RUN
from mariogen.vocabulary import Form

NEVER = 1000
SHORTEST = 7  # people don't change their minds more often


class Move:
    """Times are in frames from the start of the move."""

    first: int  # a direction key, or none
    second: int
    turn: int  # when the second takes over
    jump: int
    jump_length: int
    tap: int  # when RUN is pressed anew, to shoot or throw
    length: int  # when it is all done; he then still has to land
    runs: bool


@compiled
def keys_of(move: Move, time: int) -> int:
    keys = move.first if time < move.turn else move.second
    if move.jump <= time < move.jump + move.jump_length:
        keys |= JUMP
    if time == move.tap or (move.runs and time != move.tap - 1):
        keys |= RUN
    return keys


@compiled
def go_on(move: Move, runs: bool) -> None:
    """The plainest move: straight ahead."""
    move.first = move.second = RIGHT
    move.turn = move.jump = move.tap = NEVER
    move.jump_length = 0
    move.length = SHORTEST
    move.runs = runs


@compiled
def improvise(move: Move, dice: Dice, mario: Mario, runs: bool) -> None:
    go_on(move, runs != chance(dice, 30))
    move.first = move.second = _direction(dice, 80)
    if chance(dice, 45):
        move.turn = roll(dice, 4, 22)
        move.second = _direction(dice, 25 if move.first == RIGHT else 85)
    armed = mario.form == Form.FIRE or mario.carrying
    if armed and chance(dice, 50):
        move.tap = roll(dice, 1, 16)
        move.length = max(move.length, move.tap + 1)
    if chance(dice, 80):
        move.jump = max(roll(dice, -4, 14), 0)
        move.jump_length = min(roll(dice, 2, 16), 13)
        move.length = max(move.length, move.jump + move.jump_length + 1)


@compiled
def _direction(dice: Dice, forward_percent: int) -> int:
    if chance(dice, forward_percent):
        return RIGHT
    return LEFT if chance(dice, 45) else 0
