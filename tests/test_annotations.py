import numpy as np
import pytest

import mariogen
from mariogen.annotations import characters
from mariogen.records import FRAME, SPRITE, Look, Pose, Scenes
from mariogen.vocabulary import Stage

BOX = ("min_x", "min_y", "max_x", "max_y")


def scenes_of(*frames):
    """Each frame is a list of (object, look, pose, x, y)."""
    sprites = [(number, look, pose, 0, 0, x, y) for frame in frames for number, look, pose, x, y in frame]
    counts = np.array([(0, 0, len(frame)) for frame in frames], FRAME)
    return Scenes(Stage.FIELD, np.zeros((16, 20), np.uint8), counts, np.array(sprites, SPRITE), np.empty(0))


def test_boxes_are_clipped_and_only_characters_on_screen_have_one():
    frame = [
        (1, Look.RED_KOOPA, Pose.MOVING, 2, 10),
        (2, Look.GOOMBA, Pose.MOVING, 328, 100),  # touches the right edge from outside
        (3, Look.MUSHROOM, Pose.MOVING, 100, 100),
        (0, Look.FIRE_HERO, Pose.SHOOTING, 50, 250),
        (4, Look.JUMP_DUST, Pose.MARK, 50, 100),
        (5, Look.PLANT, Pose.BURNT, 200, 100),
    ]
    assert [tuple(row.values()) for row in characters(scenes_of([], frame), 0, 2, 1).to_pylist()] == [
        (1, 1, "red_koopa", "moving", None, 0, 0, 10, 10),
        (1, 0, "mario", "shooting", "fire", 44, 222, 56, 240),
        (1, 5, "plant", "burnt", None, 192, 76, 208, 100),
    ]


def test_frames_are_counted_from_the_episode_and_stepped_from_the_clip():
    scenes = scenes_of(*[[(0, Look.SMALL_HERO, Pose.STILL, 50, 100)]] * 12)
    assert characters(scenes, 3, 11, 4)["frame"].to_pylist() == [3, 7]


def test_a_frame_without_anyone_has_the_same_columns():
    scenes = scenes_of([], [(0, Look.SMALL_HERO, Pose.STILL, 50, 100)])
    empty, full = characters(scenes, 0, 1, 1), characters(scenes, 1, 2, 1)
    assert (len(empty), empty.schema) == (0, full.schema)


def test_each_kill_lies_in_its_victims_box(folder):
    data = mariogen.load(folder)
    kills = [event for event in data.events().to_pylist() if event["action"] == "kill" and event["visible"]]
    behaviours = {"stomp": "stomped", "fireball": "burnt", "shell": "knocked"}
    assert len(kills) > 100
    for kill in kills:
        rows = data.characters(kill["episode"], kill["frame"], kill["frame"] + 1).to_pylist()
        (victim,) = (row for row in rows if row["object"] == kill["object"])
        left, top, right, bottom = (victim[side] for side in BOX)
        assert (victim["name"], victim["behaviour"]) == (kill["target"], behaviours[kill["means"]])
        # The camera moves on after the event, within the same frame.
        assert left - 4 <= kill["x"] <= right + 4
        assert top <= kill["y"] <= bottom


@pytest.mark.parametrize("clip", [(0, -1, 5), (0, 5, 5), (0, 0, 10**6), (0, 0, 5, 0), (10**6, 0, 5)])
def test_a_clip_outside_the_play_is_refused(folder, clip):
    with pytest.raises(mariogen.InputError, match="episode"):
        mariogen.load(folder).characters(*clip)
