"""The events of real play can be seen: taking an event's sprite away changes the picture."""

import numpy as np
import pytest
from render.staging import difference

from mariogen.game import PLAYERS, generate_level, play
from mariogen.records import Look, Pose
from mariogen.render import draw
from mariogen.vocabulary import Action, Target

SIGNS = {
    Action.JUMP: Look.JUMP_DUST,
    Action.SHOOT: Look.SHOT_FLASH,
    Action.KICK: Look.KICK_STAR,
    Action.THROW: Look.THROW_SWOOSH,
    Action.HOLD: Look.HOLD_RING,
    Action.HURT: Look.HURT_BURST,
}
NEAR = 20  # pixels
OFF_SCREEN = -1000


@pytest.fixture(scope="module")
def recordings():
    return [play(generate_level(seed, 0.5), PLAYERS[seed % len(PLAYERS)], seed) for seed in range(20)]


def without_its_sprite(scenes, event):
    sprites = scenes.sprites.copy()
    frame = np.repeat(np.arange(len(scenes.frames)), scenes.frames["sprites"])
    sign = Look.PIT_SPLASH if event["target"] == Target.PIT else SIGNS.get(event["action"])
    if sign:
        its = (sprites["look"] == sign) & (frame - sprites["age"] == event["frame"])
    elif event["action"] == Action.DIE:
        its = sprites["pose"] == Pose.DYING
    else:
        its = sprites["object"] == event["object"]
    sprites["x"][its] = OFF_SCREEN
    return scenes._replace(sprites=sprites)


def pixels_of(scenes, event):
    """How many pixels show the event in each frame of its trace. Of a mark, only near ones count."""
    begin, end = event["frame"], event["frame"] + event["trace"]
    shown = difference(draw(scenes, begin, end), draw(without_its_sprite(scenes, event), begin, end))
    cameras = scenes.frames["camera"][begin:end]
    x = event["x"] + cameras[0] - cameras
    near = (np.abs(np.arange(320) - x[:, None, None]) <= NEAR) & (
        np.abs(np.arange(240) - event["y"]) <= NEAR
    )[:, None]
    if event["action"] in (Action.APPEAR, Action.DIE):
        near[1:] = True
    return (shown & near).sum(axis=(1, 2))


@pytest.mark.parametrize("action", [action for action in Action if action])
def test_visible_events_show_for_their_trace(recordings, action):
    pixels = [
        pixels_of(recording.scenes, event)
        for recording in recordings
        for event in recording.events[recording.events["visible"] & (recording.events["action"] == action)][
            :3
        ]
    ]
    assert pixels
    # Two events can happen on one spot, and then one's mark covers the other's.
    covered = sum(counts.min() < 16 for counts in pixels)
    assert covered <= 1 + len(pixels) // 10
