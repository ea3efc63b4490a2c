import pickle
from dataclasses import asdict

import numpy as np
import pytest
from folders import rows

import mariogen


@pytest.fixture(scope="module")
def data(folder):
    return mariogen.load(str(folder))


def test_questions_are_the_rows_of_their_file(data, folder):
    expected = [row for row in rows(folder, "qa/HT") if row["split"] == "test"]
    items = data.questions(subset="ht", split="test")
    assert [asdict(item) for item in items] == expected
    assert (asdict(items[-1]), list(items[2:4])) == (expected[-1], [items[2], items[3]])
    with pytest.raises(IndexError):
        items[len(items)]


def test_a_long_range_equals_its_frames_drawn_apart(data, folder):
    episode = max(rows(folder, "episodes/*"), key=lambda row: row["frames"])["episode"]
    whole = data.frames(episode, 5, 705)
    assert (whole.shape, whole.dtype) == ((700, 240, 320, 3), np.uint8)
    for index in range(700):
        assert np.array_equal(whole[index], data.frames(episode, 5 + index, 6 + index)[0]), index
    assert np.array_equal(whole[::7], data.frames(episode, 5, 705, step=7))
    assert not np.array_equal(whole[0], whole[-1])


def test_the_two_clips_of_a_pair_look_different(data):
    one, other = data.questions("PAIRS")[:2]
    ours, theirs = data.clip(one, half=True), data.clip(other, half=True)
    assert one.pair == other.pair
    assert ours.shape == theirs.shape == (one.end - one.begin, 120, 160, 3)
    assert not np.array_equal(ours, theirs)


def test_a_dataset_can_be_sent_to_a_worker_after_use(data):
    frames = data.frames(0, 0, 2)
    assert np.array_equal(pickle.loads(pickle.dumps(data)).frames(0, 0, 2), frames)


@pytest.mark.parametrize("request_", [(0, -1, 5), (0, 5, 5), (0, 0, 10**6), (0, 0, 5, 0), (10**6, 0, 5)])
def test_frames_outside_the_play_are_refused(data, request_):
    with pytest.raises(mariogen.InputError, match="episode"):
        data.frames(*request_)


@pytest.mark.parametrize(
    ("subset", "split", "fault"), [("XT", None, "No XT"), ("HT", "dev", "Unknown split")]
)
def test_unknown_questions_are_refused(data, subset, split, fault):
    with pytest.raises(mariogen.InputError, match=fault):
        data.questions(subset, split)
