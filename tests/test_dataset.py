import os
import pickle
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict
from pathlib import Path
from threading import Barrier

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from folders import copy_of, rows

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


def open_tables():
    return sum(os.path.realpath(file).endswith(".parquet") for file in Path("/dev/fd").iterdir())


def test_threads_share_one_open_file_for_each_shard(folder):
    data, together = mariogen.load(folder), Barrier(16)

    def read(episode):
        together.wait()
        sprites = data.scenes(episode).sprites
        together.wait()
        return sprites.tobytes(), open_tables()

    expected = [data.scenes(episode).sprites.tobytes() for episode in range(16)]
    before = open_tables()
    with ThreadPoolExecutor(16) as executor:
        sprites, counts = zip(*executor.map(read, range(16)), strict=True)
    assert list(sprites) == expected
    assert max(counts) <= before


def test_questions_that_another_program_saved_are_read_or_refused(data, folder, tmp_path):
    path = copy_of(folder, tmp_path)
    table = pq.read_table(path / "qa/NT.parquet")
    moved = table.drop_columns("id").append_column("id", table["id"].cast(pa.large_string()))
    pq.write_table(moved.append_column("note", table["answer"]), path / "qa/NT.parquet")
    assert list(mariogen.load(path).questions()) == list(data.questions())
    pq.write_table(table.drop_columns("value"), path / "qa/NT.parquet")
    with pytest.raises(mariogen.InputError, match=r"NT\.parquet has no column value"):
        mariogen.load(path).questions()
