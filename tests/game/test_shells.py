"""Each drill begins with Mario falling on a koopa, and bouncing on to its shell."""

import numpy as np
from game.drills import drill, events, sprites_like, story, tiny

from mariogen.records import JUMP, LEFT, RIGHT, RUN, Look, Pose
from mariogen.vocabulary import Form

STOMP = "kill green_koopa stomp"


def alley(rest=""):
    return tiny("   M", "", "", "    k" + rest)


def causes(recording):
    return [event.cause for event in events(recording)]


def test_landing_on_a_still_shell_kicks_it_through_a_line_of_enemies():
    recording = drill(alley("       g y"), (0, 60))
    assert story(recording) == [STOMP, "kick shell", "kill goomba shell", "kill spiky shell"]
    assert causes(recording) == [-1, 0, 1, 1]


def test_walking_into_a_still_shell_kicks_it():
    recording = drill(alley(), (0, 10), (LEFT, 12), (0, 15), (RIGHT, 20))
    assert story(recording) == [STOMP, "kick shell"]
    assert events(recording)[1].place == "ground"


def test_he_holds_it_while_he_runs_and_throws_it_when_he_lets_go():
    recording = drill(alley("         y"), (RUN, 40), (0, 30))
    assert story(recording) == [STOMP, "hold shell", "throw shell", "kill spiky shell"]
    assert causes(recording) == [-1, 0, 1, 2]
    assert events(recording, "throw")[0].frame == 40


def test_a_held_shell_kills_one_enemy_and_is_gone():
    recording = drill(alley("     y"), (RUN, 90), (0, 10))
    assert story(recording) == [STOMP, "hold shell", "kill spiky shell"]
    assert causes(recording) == [-1, 0, 1]
    assert Look.GREEN_SHELL not in recording.scenes.sprites["look"][-2:]


def test_he_keeps_a_held_shell_when_he_is_hurt():
    recording = drill(alley("     y"), (RUN, 40), (RUN | LEFT, 1), (RUN, 70), form=Form.SUPER)
    assert story(recording) == [STOMP, "hold shell", "hurt spiky", "kill spiky shell"]


def test_a_shell_comes_back_from_a_wall_and_his_own_kick_is_the_cause():
    recording = drill(alley("      #"), (0, 70))
    assert story(recording) == [STOMP, "kick shell", "die shell"]
    assert causes(recording) == [-1, 0, 1]


def test_landing_on_a_sliding_shell_stops_it_without_an_event():
    tries = (drill(alley("         #"), (0, wait), (JUMP, 3), (0, 16)) for wait in range(35, 80))
    stopped = [
        recording
        for recording in tries
        if np.array_equal(sprites_like(recording, Look.GREEN_SHELL)["pose"][-3:], [Pose.STILL] * 3)
    ]
    assert stopped
    assert all(story(recording) == [STOMP, "kick shell", "jump"] for recording in stopped)
