import pytest
from game.drills import FLOOR, drill, events, sprites_like, story, tiny, track

from mariogen.records import FLASHING, HERO, JUMP, LEFT, RIGHT, RUN, TILE, Look, Pose
from mariogen.schema import FPS
from mariogen.vocabulary import Form, Outcome

FLAT = tiny("  M")


def test_he_runs_faster_than_he_walks():
    walked, ran = (track(drill(FLAT, (keys, 14)), HERO)["x"] for keys in (RIGHT, RIGHT | RUN))
    assert (walked[-1] - walked[-3], ran[-1] - ran[-3]) == (7, 12)


def test_a_jump_is_as_high_as_the_key_is_held():
    tapped, held = (FLOOR - track(drill(FLAT, (JUMP, n), (0, 30)), HERO)["y"].min() for n in (1, 14))
    assert tapped < 2.5 * TILE
    assert 4.25 * TILE < held < 4.75 * TILE


@pytest.mark.parametrize(("width", "outcome"), [(9, Outcome.FINISHED), (11, Outcome.DIED)])
def test_a_running_jump_clears_nine_tiles(width, outcome):
    level, run = tiny("  M", ground="X" * 10 + " " * width), RIGHT | RUN
    assert drill(level, (run, 26), (run | JUMP, 14), (run, 200)).outcome == outcome


def test_holding_the_key_jumps_once():
    assert story(drill(FLAT, (JUMP, 80))) == ["jump"]


def test_there_is_no_jumping_from_the_air():
    assert story(drill(FLAT, (JUMP, 5), (0, 2), (JUMP, 30))) == ["jump"]


def test_a_wall_stops_him():
    assert track(drill(tiny("  M  #"), (RIGHT, 40)), HERO)["x"][-1] == 5 * TILE - 6


def test_a_hill_is_solid_from_above_only():
    level = tiny("  %%%", "  |||", "M |||")
    hero = track(drill(level, (RIGHT, 14), (JUMP, 30)), HERO)
    assert hero["y"][13] == FLOOR
    assert hero["y"][-1] == FLOOR - 3 * TILE


def test_the_screen_never_scrolls_back_and_he_cannot_leave_it():
    recording = drill(FLAT, (RIGHT, 60), (LEFT, 90))
    camera = recording.scenes.frames["camera"]
    assert camera[-1] == camera.max() > 0
    assert track(recording, HERO)["x"][-1] == 6


def test_reaching_the_goal_ends_the_episode():
    recording = drill(tiny("  M   F"), (RIGHT, 100))
    assert recording.outcome == Outcome.FINISHED
    assert len(recording.scenes.frames) < 30


def test_a_fall_into_a_pit_is_logged_while_he_shows_and_runs_on_for_a_second():
    recording = drill(tiny("  M", ground="XXXX    "), (RIGHT, 100))
    [death] = events(recording)
    assert (death.action, death.target, death.visible) == ("die", "pit", True)
    assert len(recording.scenes.frames) == death.frame + 1 + FPS
    assert len(sprites_like(recording, Look.PIT_SPLASH)) == death.trace == 14
    assert recording.outcome == Outcome.DIED


def test_an_enemy_kills_small_mario():
    recording = drill(tiny("  M  g"), (0, 100))
    [death] = events(recording)
    assert (death.action, death.target, death.form, death.place) == ("die", "goomba", "small", "ground")
    assert set(track(recording, HERO)["pose"][death.frame :]) == {Pose.DYING}


@pytest.mark.parametrize(("form", "look"), [(Form.FIRE, Look.SUPER_HERO), (Form.SUPER, Look.SMALL_HERO)])
def test_being_hurt_costs_one_form_and_makes_him_safe_for_a_while(form, look):
    recording = drill(tiny("  M  g"), (0, 100), form=form)
    [hurt] = events(recording)
    hero = track(recording, HERO)
    assert (hurt.action, hurt.form) == ("hurt", form.token)
    assert hero["look"][hurt.frame] == look
    assert hero["flags"][hurt.frame] & FLASHING
    assert not hero["flags"][-1] & FLASHING


@pytest.mark.parametrize(("form", "shots"), [(Form.SMALL, 0), (Form.SUPER, 0), (Form.FIRE, 2)])
def test_fire_mario_shoots_each_time_run_is_pressed(form, shots):
    assert story(drill(FLAT, (RUN, 20), (0, 1), (RUN, 20), form=form)) == ["shoot fireball"] * shots


def test_a_fireball_bounces_and_a_wall_puts_it_out():
    recording = drill(tiny("              #", "  M           #  y"), (RUN, 40), form=Form.FIRE)
    heights = sprites_like(recording, Look.FIREBALL)["y"].tolist()
    assert min(heights[heights.index(FLOOR) :]) <= FLOOR - 8
    assert story(recording) == ["shoot fireball"]
