"""Exports that are stopped, repeated or pointed at the wrong place, and the `clip` command."""

import errno
import pickle
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pytest
from folders import contents, copy_of, rewrite
from PIL import Image
from typer.testing import CliRunner

import mariogen
from mariogen.cli import app
from mariogen.dataset import Dataset
from mariogen.errors import InputError
from mariogen.export import LAYOUTS, ExportSettings, export, footage
from mariogen.export.formats import hf, webdataset
from mariogen.render.videos import mp4
from mariogen.store import files
from mariogen.store.files import locked

KILL_AT_THIRD_FILE = """
import os, signal
from itertools import count
from mariogen.cli import main
from mariogen.store import files
calls = count(1)
files.fsync = lambda _: next(calls) == 3 and os.kill(os.getpid(), signal.SIGKILL)
main()
"""


@pytest.fixture(scope="module")
def data(folder):
    return mariogen.load(folder)


@pytest.fixture
def encoded(monkeypatch):
    """Swaps the slow encoder for a quick one, and lists its results."""
    results = []

    def first_rows(frames):
        results.append(frames[:, 200].tobytes())
        return results[-1]

    monkeypatch.setitem(footage.ENCODERS, ".mp4", first_rows)
    return results


def run(data, out, format="chat", **settings):
    usual = {"subsets": ("NT",), "limit": 3, "fps": 24}
    return export(data, out, ExportSettings(format=format, **usual | settings))


def invoke(folder, *arguments):
    return CliRunner().invoke(app, [*map(str, arguments), "--data", str(folder)], catch_exceptions=False)


def test_a_rerun_after_kill_9_gives_the_same_bytes(data, tmp_path):
    command = ["export", "--format=chat", "--subset=nt", "--limit=3", "--fps=24", "--data", data.path]
    killed = subprocess.run(
        [sys.executable, "-c", KILL_AT_THIRD_FILE, *command, "--out", tmp_path / "broken"]
    )
    assert killed.returncode == -signal.SIGKILL and list(tmp_path.rglob("*.draft"))
    assert run(data, tmp_path / "broken").encoded == run(data, tmp_path / "whole").encoded - 1
    assert contents(tmp_path / "broken") == contents(tmp_path / "whole")


@pytest.mark.parametrize("format", ["webdataset", "hf", "dramaqa"])
def test_ctrl_c_at_any_file_costs_only_that_file(data, tmp_path, monkeypatch, encoded, format):
    def stop_at(last, calls, _):
        calls.append(None)
        if len(calls) == last:
            raise KeyboardInterrupt

    monkeypatch.setattr(webdataset, "CLIPS_PER_SHARD", 2)
    monkeypatch.setattr(hf, "MOST_VIDEOS", 2)
    monkeypatch.setattr(hf, "_card", lambda *_: ["Its audit is slow."])
    monkeypatch.setattr(files, "fsync", partial(stop_at, 0, writes := []))
    clips = run(data, tmp_path / "whole", format, subsets=("PAIRS",), limit=4).encoded
    for last in range(1, len(writes) + 1):
        encoded.clear()
        monkeypatch.setattr(files, "fsync", partial(stop_at, last, []))
        with pytest.raises(KeyboardInterrupt):
            run(data, tmp_path / str(last), format, subsets=("PAIRS",), limit=4)
        run(data, tmp_path / str(last), format, subsets=("PAIRS",), limit=4)
        assert contents(tmp_path / str(last)) == contents(tmp_path / "whole")
        assert len(encoded) <= clips + 1


def test_a_clip_of_several_subsets_is_encoded_once(folder, tmp_path, encoded):
    def keep_two(rows):
        del rows[2:]

    def copy_them(rows):
        rows[:] = [row | {"subset": "ET", "id": row["id"] + "0"} for row in kept]

    path = copy_of(folder, tmp_path)
    kept = rewrite(path, "qa/NT.parquet", keep_two)
    rewrite(path, "qa/ET.parquet", copy_them)
    result = run(mariogen.load(path), tmp_path / "out", subsets=("NT", "ET"), limit=None)
    assert (len(result.items), len(encoded)) == (4, len({row["clip"] for row in kept}))


def test_a_full_disk_is_named_and_a_rerun_goes_on(data, tmp_path, monkeypatch, encoded):
    def fill(_):
        if len(encoded) > 1:
            raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch, pytest.raises(InputError, match=r"disk .* is full"):
        patch.setattr(files, "fsync", fill)
        run(data, tmp_path / "broken")
    assert run(data, tmp_path / "broken").encoded == run(data, tmp_path / "whole").encoded - 1
    assert contents(tmp_path / "broken") == contents(tmp_path / "whole")


def test_a_rerun_leaves_the_users_files_and_edits(data, tmp_path, encoded):
    run(data, tmp_path)
    (tmp_path / "dataset_info.json").write_text("edited")
    (tmp_path / "videos/mine.mp4").write_text("mine")
    before = contents(tmp_path)
    assert run(data, tmp_path).encoded == 0
    assert contents(tmp_path) == before


@pytest.mark.parametrize(
    "other", [{"format": "hf"}, {"limit": 4}, {"frames": 9}, {"lexicon": "plain"}, {"no_rules": True}]
)
def test_two_exports_never_share_a_folder(data, tmp_path, encoded, other):
    run(data, tmp_path)
    before = contents(tmp_path)
    with pytest.raises(InputError, match=f"differs in its {next(iter(other))}"):
        run(data, tmp_path, **other)
    assert contents(tmp_path) == before


def test_changed_questions_are_another_export(data, tmp_path, encoded):
    run(data, tmp_path / "out")
    path = copy_of(data.path, tmp_path)
    assert run(mariogen.load(path), tmp_path / "out").encoded == 0
    rewrite(path, "qa/NT.parquet", list.pop)
    with pytest.raises(InputError, match="differs in its data"):
        run(mariogen.load(path), tmp_path / "out")


def test_a_second_writer_is_refused(data, tmp_path):
    with locked(tmp_path), ThreadPoolExecutor() as other, pytest.raises(InputError, match="Another mariogen"):
        other.submit(run, data, tmp_path).result()


@pytest.mark.parametrize(
    ("out", "settings", "cause"),
    [
        (".", {}, "neither an empty folder"),
        ("notes.txt", {}, "neither an empty folder"),
        ("out", {"format": "zip"}, "Choose from hf"),
        ("out", {"format": "tevis"}, "can't hold 3 of the 3 questions"),
        ("out", {"format": "hf", "explanations": True}, "It is for chat"),
        ("out", {"split": "dev"}, "Unknown split"),
        ("out", {"lexicon": "klingon"}, "klingon"),
    ],
)
def test_bad_input_changes_nothing(data, tmp_path, out, settings, cause):
    (tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(InputError, match=cause):
        run(data, tmp_path / out, **settings)
    assert contents(tmp_path) == {"notes.txt": b"mine"}


def test_a_clips_name_cannot_lead_outside_the_export(folder, tmp_path):
    path = copy_of(folder, tmp_path)
    rewrite(path, "qa/NT.parquet", lambda rows: rows[0].update(clip="v../outside"))
    with pytest.raises(InputError, match="damaged"):
        run(mariogen.load(path), tmp_path / "out", limit=None)


@pytest.mark.parametrize("format", sorted(set(LAYOUTS) - {"tevis"}))
def test_without_frames_only_marioqa_is_written(data, tmp_path, monkeypatch, format):
    def refuse(*_):
        raise InputError("This episode has no frames.")

    monkeypatch.setattr(Dataset, "frames", refuse)
    if format == "marioqa":
        assert run(data, tmp_path, format).notes == ["No frames were written. This episode has no frames."]
        assert (tmp_path / "filtered_annotations_NT.json").is_file()
    else:
        with pytest.raises(InputError, match="This episode has no frames"):
            run(data, tmp_path, format, subsets=("PAIRS",))
        assert not contents(tmp_path)


def test_a_batch_can_travel_to_another_process(data, tmp_path):
    work = partial(footage.encode, data, tmp_path, [footage.Footage(0, 3, 9, "frost", "a/b.mp4")])
    assert pickle.loads(pickle.dumps(work))() == 6
    assert (tmp_path / "a/b.mp4").read_bytes() == mp4(data.frames(0, 3, 9, skin="frost"))


def test_clip_writes_a_video_a_gif_or_a_sheet(data, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    item = next(item for item in data.questions("PAIRS") if item.end - item.begin == 72)
    assert item.question in invoke(data.path, "clip", item.id).stdout
    assert (tmp_path / f"{item.id}.mp4").read_bytes() == mp4(data.clip(item))
    for name, format in (("a.GIF", "GIF"), ("a.png", "PNG"), ("a.png", "PNG")):
        invoke(data.path, "clip", item.clip, "--out", name)
        assert Image.open(name).format == format


def test_clip_names_what_it_refuses(data, tmp_path):
    name, mine = data.questions("NT")[0].id, tmp_path / "mine.png"
    mine.write_text("mine")
    refusals = {"No question": ["q0"], "must end": [name, "--out", tmp_path], "exists": [name, "--out", mine]}
    for cause, arguments in refusals.items():
        with pytest.raises(InputError, match=cause):
            invoke(data.path, "clip", *arguments)
    assert contents(tmp_path) == {"mine.png": b"mine"}
    invoke(data.path, "clip", name, "--out", mine, "--overwrite")
    assert Image.open(mine).format == "PNG"


def test_a_scheduler_that_is_no_address_leaves_no_folder(data, tmp_path):
    with pytest.raises(InputError, match="scheduler"):
        export(data, tmp_path / "out", ExportSettings(format="hf", limit=2), scheduler="unknown://")
    assert contents(tmp_path) == {}
