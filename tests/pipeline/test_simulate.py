import os
import subprocess
import sys
from collections import Counter

import pytest
from folders import contents, copy_of, play, rows

from mariogen.errors import InputError
from mariogen.pipeline import simulate
from mariogen.store.files import locked

FRESH_PROCESS = """
import sys
from pathlib import Path
from mariogen import load
from mariogen.cli import app

for command in ("simulate --hours 0.3 --workers 1", "build-qa --subset NT,ET,HT,PAIRS"):
    app(command.split(), standalone_mode=False)
data = load()
data.clip(data.questions()[0])
sys.exit("torch" in sys.modules)
"""


@pytest.fixture
def small_shards(monkeypatch):
    monkeypatch.setattr(simulate, "EPISODES_PER_SHARD", 4)


def test_a_fresh_process_makes_the_same_files_without_torch(folder, tmp_path):
    environment = os.environ | {"PYTHONHASHSEED": "4321"}
    subprocess.run([sys.executable, "-c", FRESH_PROCESS], cwd=tmp_path, env=environment, check=True)
    assert (tmp_path / "mariogen-data/manifest.json").read_text() == (folder / "manifest.json").read_text()


def test_one_and_two_workers_make_the_same_files(tmp_path, small_shards):
    assert contents(play(tmp_path / "a", 0.1, workers=1)) == contents(play(tmp_path / "b", 0.1, workers=2))


def test_seeds_0_and_1_share_no_episode(folder, tmp_path):
    ours, theirs = rows(folder, "episodes/*"), rows(play(tmp_path, 0.3, seed=1), "episodes/*")
    for column in ("seed", "play"):
        assert len({episode[column] for episode in ours + theirs}) == len(ours + theirs)


def test_play_stops_once_it_has_the_hours_and_splits_60_20_20(folder):
    episodes = rows(folder, "episodes/*")
    frames = [episode["frames"] for episode in episodes]
    assert sum(frames[:-1]) < 0.3 * 3600 * 24 <= sum(frames)
    assert Counter(episode["split"] for episode in episodes[:10]) == {"train": 6, "validation": 2, "test": 2}


def test_extending_equals_one_run(tmp_path, small_shards):
    for hours in (0.01, 0.06, 0.1, 0.05):
        play(tmp_path / "extended", hours)
    assert contents(tmp_path / "extended") == contents(play(tmp_path / "whole", 0.1))


def test_a_rerun_mends_a_damaged_shard(tmp_path, small_shards):
    before = contents(play(tmp_path, 0.1))
    (tmp_path / "events/00001.parquet").write_bytes(b"cut")
    (tmp_path / "scenes/00000.parquet").unlink()
    assert contents(play(tmp_path, 0.1)) == before


@pytest.mark.parametrize("other", [{"seed": 1}, {"difficulty": 0.01}])
def test_other_settings_are_refused(tmp_path, other):
    before = contents(play(tmp_path))
    with pytest.raises(InputError, match=rf"{next(iter(other))}.*--overwrite"):
        play(tmp_path, **other)
    assert contents(tmp_path) == before


def test_overwrite_removes_our_files_and_no_others(folder, tmp_path):
    path = copy_of(folder, tmp_path)
    fresh = play(tmp_path / "fresh", seed=1)
    theirs = dict.fromkeys(["notes.txt", "qa/mine.parquet", "events/notes.txt"], b"mine")
    for name, content in theirs.items():
        (path / name).write_bytes(content)
    play(path, seed=1, overwrite=True)
    left, expected = ({name: data for name, data in contents(p).items() if data} for p in (path, fresh))
    assert {name: data for name, data in left.items() if not name.startswith("earlier/")} == expected | theirs


@pytest.mark.parametrize("overwrite", [False, True])
def test_a_folder_of_someone_elses_tables_is_left_alone(tmp_path, overwrite):
    (tmp_path / "events").mkdir()
    with pytest.raises(InputError, match="no manifest"):
        play(tmp_path, overwrite=overwrite)
    assert contents(tmp_path) == {"events": False}


def test_a_second_writer_is_refused(tmp_path):
    with locked(tmp_path), pytest.raises(InputError, match="Another mariogen"):
        play(tmp_path)
    assert rows(play(tmp_path), "episodes/*")
