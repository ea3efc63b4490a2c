import numpy as np
import pytest
from game.drills import FLOOR, drill, events, sprites_like, story, tiny, track

from mariogen.records import BEHIND_TILES, JUMP, MARK_FRAMES, RUN, TILE, Look, Pose
from mariogen.vocabulary import Form

ROAMERS = {
    "g": "goomba",
    "G": "para_goomba",
    "k": "green_koopa",
    "K": "green_para_koopa",
    "r": "red_koopa",
    "R": "red_para_koopa",
    "y": "spiky",
    "Y": "para_spiky",
}


def dropped_on(letter):
    """Mario falls down a shaft with an enemy at its bottom."""
    return drill(tiny("  M", *[" # #"] * 6, f" #{letter}#"), (0, 22))


@pytest.mark.parametrize("letter", "gGkKrR")
def test_a_stomp_kills_outright_and_only_a_koopa_leaves_a_shell(letter):
    recording = dropped_on(letter)
    assert story(recording)[0] == f"kill {ROAMERS[letter]} stomp"
    assert bool(len(sprites_like(recording, Look.GREEN_SHELL))) == (letter in "kK")
    assert bool(len(sprites_like(recording, Look.RED_SHELL))) == (letter in "rR")


@pytest.mark.parametrize("letter", "yY")
def test_a_spiky_cannot_be_stomped(letter):
    assert story(dropped_on(letter)) == [f"die {ROAMERS[letter]}"]


def test_a_fireball_kills_and_is_spent_and_the_corpse_stays_where_it_fell():
    recording = drill(tiny("  M       y  g"), (RUN, 50), form=Form.FIRE)
    assert story(recording) == ["shoot fireball", "kill spiky fireball"]
    [kill] = events(recording, "kill")
    corpse = track(recording, kill.object)[kill.frame :]
    assert kill.cause == 0
    assert corpse[["pose", "x", "y"]].tolist() == [(Pose.BURNT, kill.x, FLOOR)] * MARK_FRAMES


@pytest.mark.parametrize(("letter", "falls"), [("g", True), ("k", True), ("y", True), ("r", False)])
def test_only_a_red_koopa_turns_at_a_ledge(letter, falls):
    walker = track(drill(tiny(f"              {letter}", "M           %%%"), (0, 90)), 1)
    assert (walker["y"].max() == FLOOR) == falls


@pytest.mark.parametrize("letter", "GKY")
def test_winged_walkers_hop_along(letter):
    hopper = track(drill(tiny(f"M              {letter}"), (0, 80)), 1)
    assert hopper["y"].min() < FLOOR - TILE
    assert (np.diff(hopper["x"]) < 0).all()


def test_a_red_para_koopa_flies_up_and_down_on_the_spot():
    flyer = track(drill(tiny("          R", "", "", "", "M"), (0, 130)), 1)
    assert np.ptp(flyer["x"]) == 0
    assert np.ptp(flyer["y"]) > 2 * TILE
    assert flyer["y"].max() < FLOOR


def test_walkers_turn_at_walls_and_at_each_other():
    recording = drill(tiny("M   # g   y #"), (0, 300))
    left, right = track(recording, 1)["x"], track(recording, 2)["x"]
    assert left.min() == 5 * TILE + 8
    assert 12 <= (right - left).min() <= TILE


def test_an_enemy_that_walks_into_a_pit_leaves_without_an_event():
    recording = drill(tiny("M         g", ground="XXXXXX   "), (0, 90))
    assert track(recording, 1)["y"][-1] > 240 + TILE
    assert story(recording) == []


def test_an_enemy_appears_when_half_of_it_is_on_screen():
    recording = drill(tiny("M                    g"), (0, 90))
    [appear] = events(recording)
    assert (appear.action, appear.x, appear.place, appear.trace) == ("appear", 320, "ground", 48)


def test_a_plant_appears_each_time_it_is_half_out_of_its_pipe():
    recording = drill(tiny("        TT", "M       TT"), (0, 240))
    appearances = events(recording)
    assert len(appearances) >= 2
    assert {(e.action, e.target, e.place, e.object, e.y) for e in appearances} == {
        ("appear", "plant", "pipe", 1, FLOOR - 2 * TILE)
    }
    assert (track(recording, 1)["flags"] & BEHIND_TILES).all()


def test_a_plant_stays_in_while_he_stands_by_its_pipe():
    assert story(drill(tiny("  TT", " MTT"), (0, 200))) == []


def test_a_plant_is_shot_and_its_corpse_is_in_front_of_the_pipe():
    recording = drill(tiny("M", "########TT"), *[(RUN, 1), (0, 9)] * 12, form=Form.FIRE)
    [kill] = events(recording, "kill")
    assert (kill.target, kill.place, kill.visible) == ("plant", "pipe", True)
    assert not track(recording, 1)["flags"][-1] & BEHIND_TILES


def test_a_cannon_fires_at_him_and_bullets_fly_straight_through_walls():
    recording = drill(tiny("  M   #     B"), (0, 140))
    assert story(recording)[0] == "appear bullet"
    assert events(recording)[0].place == "cannon"
    assert "die bullet" in story(recording)
    assert np.ptp(sprites_like(recording, Look.BULLET)["y"]) == 0


def test_a_bullet_can_be_stomped():
    level = tiny("  M         B")
    stories = [story(drill(level, (0, wait), (JUMP, 25))) for wait in range(30, 120, 3)]
    assert any("kill bullet stomp" in told for told in stories)


def test_a_fireball_kills_nothing_beyond_the_screen():
    recording = drill(tiny("          M" + " " * 13 + "r", "%" * 23 + "-%"), (RUN, 60), form=Form.FIRE)
    assert story(recording) == ["shoot fireball"]
