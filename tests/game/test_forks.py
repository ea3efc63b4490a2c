import numpy as np
import pytest
from game.drills import as_bytes, episode, frame_numbers, story, tiny, track

from mariogen.game import Forker, generate_level
from mariogen.records import Look
from mariogen.vocabulary import Target

LEVEL = tiny("M         g           k    TT" + " " * 25 + "y")
STANDING = [0] * 120


def forker(seed):
    return Forker(generate_level(seed), seed, episode(seed).scenes.frames["keys"])


@pytest.mark.parametrize("seed", range(10))
def test_an_unchanged_fork_is_the_parents_stretch(seed):
    parent = episode(seed)
    begin = len(parent.scenes.frames) // 2
    end = begin + 150
    fork = forker(seed).at(begin).play_on(150, {})

    log = parent.events[(begin <= parent.events["frame"]) & (parent.events["frame"] < end)]
    log["frame"] -= begin
    log["cause"] = np.maximum(log["cause"] - np.sum(parent.events["frame"] < begin), -1)
    log["trace"] = np.minimum(log["trace"], 150 - log["frame"])
    tiles = parent.scenes.tiles.copy()
    for frame, column, row, tile in parent.scenes.changes.tolist():
        if frame < begin:
            tiles[row, column] = tile
    frames = frame_numbers(parent)

    assert fork.events.tolist() == log.tolist()
    assert fork.scenes.frames.tolist() == parent.scenes.frames[begin:end].tolist()
    assert fork.scenes.sprites.tolist() == parent.scenes.sprites[(begin <= frames) & (frames < end)].tolist()
    assert np.array_equal(fork.scenes.tiles, tiles)


def test_snapshots_may_be_taken_in_any_order_and_used_again():
    shuffled = forker(1)
    early = shuffled.at(20)
    early.play_on(50, {early.enemies()[0].object: Target.NONE})
    shuffled.at(90)
    expected = as_bytes(forker(1).at(20).play_on(50, {}))
    assert as_bytes(shuffled.at(20).play_on(50, {})) == as_bytes(early.play_on(50, {})) == expected


def test_enemies_are_those_alive_or_soon_to_come():
    enemies = Forker(LEVEL, 0, STANDING).at(10).enemies()
    assert enemies == [(1, Target.GOOMBA, 158), (2, Target.GREEN_KOOPA, 360), (3, Target.PLANT, 448)]


@pytest.mark.parametrize("frame", [0, 10])
def test_an_enemy_becomes_another_in_the_same_place_without_appearing(frame):
    snapshot = Forker(LEVEL, 0, STANDING).at(frame)
    before, after = snapshot.play_on(30, {}), snapshot.play_on(30, {1: Target.SPIKY})
    assert set(track(after, 1)["look"]) == {Look.SPIKY}
    assert np.array_equal(track(after, 1)["x"], track(before, 1)["x"])
    assert story(after) == []


@pytest.mark.parametrize("frame", [0, 10])
def test_an_enemy_is_removed(frame):
    assert len(track(Forker(LEVEL, 0, STANDING).at(frame).play_on(30, {1: Target.NONE}), 1)) == 0


@pytest.mark.parametrize(
    "changes", [{1: Target.PLANT}, {3: Target.GOOMBA}, {1: Target.COIN}, {99: Target.NONE}]
)
def test_impossible_changes_are_refused(changes):
    with pytest.raises(ValueError, match=r"can't become|no enemy"):
        Forker(LEVEL, 0, STANDING).at(10).play_on(30, changes)
