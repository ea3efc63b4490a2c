"""Causes, named so that a viewer can tell one from another: "he shot a fireball from a hill"."""

from itertools import product
from typing import NamedTuple

import numpy as np

from mariogen.records import Array
from mariogen.vocabulary import ENEMIES, Action, Means, Place, Target

NO_EVENT = -1
LONGEST_CHAIN = 3
KOOPAS = (Target.GREEN_KOOPA, Target.GREEN_PARA_KOOPA, Target.RED_KOOPA, Target.RED_PARA_KOOPA)
SHELL_ACTIONS = (Action.KICK, Action.THROW, Action.HOLD)
PRIZE_BLOCKS = (Target.COIN_BLOCK, Target.MUSHROOM_BLOCK, Target.FIRE_FLOWER_BLOCK)
FLOORS = (Place.GROUND, Place.HILL, Place.STAIRS)


class Deed(NamedTuple):
    action: Action
    target: Target = Target.NONE  # for a shell, the koopa that left it
    place: Place = Place.NONE  # for a hit, that of the jump

    @property
    def token(self) -> str:
        return "_".join(word.token for word in self if word)


# Rare places have no deed, which keeps all of them within the 64 values of an answer.
DEEDS = (
    Deed(Action.NONE),
    *(Deed(Action.JUMP, place=place) for place in (*FLOORS, Place.BLOCK, Place.PIPE, Place.CANNON)),
    *(Deed(Action.SHOOT, place=place) for place in (*FLOORS, Place.BLOCK, Place.PIPE, Place.AIR)),
    *(Deed(action, koopa) for action, koopa in product(SHELL_ACTIONS, KOOPAS)),
    *(Deed(Action.APPEAR, enemy) for enemy in ENEMIES),
    *(Deed(Action.HIT, block, place) for block, place in product(PRIZE_BLOCKS, FLOORS)),
    *(Deed(Action.KILL, koopa, place) for koopa, place in product(KOOPAS, (*FLOORS, Place.BLOCK, Place.AIR))),
)


class Chains(NamedTuple):
    """For each event. The columns of `answers` and `roots` are for the asks `cause` and `origin`."""

    deeds: Array  # what it is called as a cause: an index of DEEDS
    answers: Array  # the deeds that explain it
    roots: Array  # the earliest events that a viewer must see to name them


def trace_chains(events: Array, causes: Array) -> Chains:
    """`events` are EVENT records, and `causes` each one's cause as an index."""
    action, target, place = events["action"], events["target"], events["place"]
    leaves_shell = (events["means"] == Means.STOMP) & np.isin(target, KOOPAS)
    with_shell, hits, appears = np.isin(action, SHELL_ACTIONS), action == Action.HIT, action == Action.APPEAR
    stomp = _nearest_ancestor(causes, leaves_shell)

    numbers = np.zeros((len(Action), len(Target), len(Place)), np.uint8)
    for number, deed in enumerate(DEEDS):
        numbers[deed] = number
    named = np.select([with_shell, leaves_shell | hits | appears], [_of(target, stomp, 0), target], 0)
    placed = leaves_shell | np.isin(action, (Action.JUMP, Action.SHOOT))
    deeds = numbers[action, named, np.where(hits, _of(place, causes, 0), place * placed)]
    named_after = np.select([with_shell, hits], [stomp, causes], np.arange(len(events)))

    # A power-up always comes out of its block, so the chain goes on past its appearance.
    cause = _nearest_ancestor(causes, ~appears | np.isin(target, ENEMIES))
    explaining = np.column_stack([cause, stomp])
    return Chains(deeds, _of(deeds, explaining, 0), _of(named_after, explaining, NO_EVENT))


def _nearest_ancestor(causes: Array, wanted: Array) -> Array:
    found = causes
    for _ in range(LONGEST_CHAIN - 1):
        found = np.where(_of(wanted, found, True), found, causes[found])
    return np.where(_of(wanted, found, False), found, NO_EVENT)


def _of(column: Array, events: Array, otherwise: int) -> Array:
    return np.where(events != NO_EVENT, column[events], otherwise)
