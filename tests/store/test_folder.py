import hashlib
import json

import pyarrow as pa
import pytest
from folders import contents, copy_of, play

import mariogen
from mariogen.errors import InputError
from mariogen.pipeline import simulate
from mariogen.pipeline.build import build
from mariogen.pipeline.simulation import Simulation
from mariogen.qa.settings import BuildSettings
from mariogen.store.files import replacing
from mariogen.store.folder import Folder


def test_the_manifest_has_the_checksum_of_every_table(folder):
    tables = {name: data for name, data in contents(folder).items() if name.endswith(".parquet")}
    listed = json.loads((folder / "manifest.json").read_text())["files"]
    assert listed == {name: hashlib.sha256(data).hexdigest() for name, data in tables.items()}


def test_a_stored_episode_reads_back_as_it_was_played(folder):
    stored, played = mariogen.load(folder).recording(3), Simulation.of(Folder(folder)).play(3).recording
    assert (stored.outcome, stored.scenes.stage) == (played.outcome, played.scenes.stage)
    for ours, theirs in zip(
        [stored.events, *stored.scenes[1:]], [played.events, *played.scenes[1:]], strict=True
    ):
        assert ours.tolist() == theirs.tolist()


def test_play_that_was_replaced_after_opening_is_refused(tmp_path):
    data = mariogen.load(play(tmp_path))
    data.is_imported(0)
    play(tmp_path, overwrite=True, seed=1)
    for read in (data.events, lambda: data.frames(0, 0, 1)):
        with pytest.raises(InputError, match="changed since the folder was opened"):
            read()


def test_an_interrupted_write_leaves_the_old_file(tmp_path):
    (tmp_path / "file").write_text("old")
    with pytest.raises(KeyboardInterrupt), replacing(tmp_path / "file") as draft:
        draft.write_text("half")
        raise KeyboardInterrupt
    assert contents(tmp_path) == {"file": b"old"}


def test_no_table_changes_unless_all_can_be_written(tmp_path):
    before = contents(play(tmp_path))
    unwritable = pa.table({"empty": pa.array([{}], pa.struct([]))})
    with pytest.raises(pa.ArrowException):
        Folder(tmp_path).write({"events/00000.parquet": pa.table({"a": [1]}), "events/b.parquet": unwritable})
    assert contents(tmp_path) == before


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        ('{"format": 999}', "Upgrade mariogen"),
        ("{", "damaged"),
        ("[]", "damaged"),
        ('{"format": 1, "settings": {}, "files": {"../other.parquet": ""}}', "damaged"),
    ],
)
def test_a_manifest_that_we_cannot_read_is_refused_even_with_overwrite(tmp_path, text, fault):
    (tmp_path / "manifest.json").write_text(text)
    with pytest.raises(InputError, match=fault):
        mariogen.load(tmp_path)
    with pytest.raises(InputError, match=fault):
        play(tmp_path, overwrite=True)
    assert contents(tmp_path) == {"manifest.json": text.encode()}


def swap(one, other):
    content = one.read_bytes()
    one.write_bytes(other.read_bytes())
    other.write_bytes(content)


@pytest.mark.parametrize("table", ["scenes", "events", "episodes"])
def test_another_shards_table_is_never_taken_for_an_episodes_own(tmp_path, monkeypatch, table):
    monkeypatch.setattr(simulate, "EPISODES_PER_SHARD", 2)
    swap(*sorted((play(tmp_path, 0.05) / table).iterdir())[:2])
    with pytest.raises(InputError, match=rf"{table}/0000\d\.parquet is missing or damaged"):
        mariogen.load(tmp_path).recording(0)


def test_questions_of_other_play_or_another_subset_are_refused(folder, tmp_path):
    path, other = copy_of(folder, tmp_path), play(tmp_path / "other", 0.1, seed=1)
    build(other, ["NT"], BuildSettings())
    swap(path / "qa/NT.parquet", other / "qa/NT.parquet")
    swap(path / "qa/ET.parquet", path / "qa/HT.parquet")
    for subset in ("NT", "ET"):
        with pytest.raises(InputError, match="another subset or other play"):
            mariogen.load(path).questions(subset)
