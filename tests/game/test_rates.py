"""Run as a script, this prints the table of rates in the docs."""

from collections import Counter
from functools import cache

import numpy as np
import pytest

from mariogen.game import PLAYERS, generate_level, play
from mariogen.records import TARGET_OF, Tile
from mariogen.schema import FPS
from mariogen.vocabulary import ENEMIES, Action, Target


@cache
def events_a_minute(levels, **rates):
    played = [play(generate_level(n, rates=rates), PLAYERS[n % 5], n, rates) for n in range(levels)]
    events = np.concatenate([each.events for each in played])
    minutes = sum(len(each.scenes.frames) for each in played) / FPS / 60
    return np.bincount(events["action"][events["visible"]], minlength=len(Action)) / minutes


def census(**rates):
    """A cannon stands for its bullets."""
    levels = [generate_level(seed, rates=rates) for seed in range(30)]
    counts = Counter(TARGET_OF[look] for level in levels for look in level.creatures["look"].tolist())
    return counts + Counter({Target.BULLET: sum((level.tiles == Tile.CANNON).sum() for level in levels)})


@pytest.mark.parametrize("enemy", ENEMIES, ids=lambda enemy: enemy.token)
def test_an_enemy_follows_its_rate(enemy):
    never, rare, usual, common = (census(**{enemy.token: rate}) for rate in (0, 0.25, 1, 4))
    assert set(never) == set(ENEMIES) - {enemy}
    assert 0 < rare[enemy] < usual[enemy] / 2 and common[enemy] > 1.5 * usual[enemy]


def test_levels_may_have_one_enemy_or_none():
    nobody = {enemy.token: 0 for enemy in ENEMIES}
    assert not census(**nobody)
    assert set(census(**nobody | {"spiky": 1})) == {Target.SPIKY}


@pytest.mark.parametrize("action", list(Action)[1:], ids=lambda action: action.token)
def test_an_event_follows_its_rate(action):
    rare, common = (events_a_minute(10, **{action.token: rate})[action] for rate in (0.25, 4))
    assert rare < events_a_minute(10)[action] < common


if __name__ == "__main__":
    print("| event | rate 0 | 0.25 | 1 | 4 |\n|---|--:|--:|--:|--:|")
    for action in list(Action)[1:]:
        changes = ({action.token: rate} if rate != 1 else {} for rate in (0, 0.25, 1, 4))
        figures = (f"{events_a_minute(100, **rates)[action]:.1f}" for rates in changes)
        print(f"| `{action.token}` |", " | ".join(figures), "|")
