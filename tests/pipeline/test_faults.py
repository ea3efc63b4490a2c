"""A command that is stopped at any point, or runs out of disk, loses nothing."""

import errno
import multiprocessing
import os
import shutil
from itertools import count
from pathlib import Path

import pytest
from folders import contents, play

import mariogen
from mariogen.pipeline import simulate
from mariogen.pipeline.build import build, build_missing
from mariogen.pipeline.checks import find_faults
from mariogen.playing import Keys, record
from mariogen.qa.settings import BuildSettings

COMMANDS = {
    "extend": lambda path: play(path, 0.09),
    "overwrite": lambda path: play(path, 0.05, overwrite=True, seed=1),
    "build": lambda path: build(path, ["NT", "PAIRS"], BuildSettings(seed=1)),
    "record": lambda path: record(lambda view: Keys.RIGHT, path, 1),
}


@pytest.fixture
def start(tmp_path, monkeypatch):
    monkeypatch.setattr(simulate, "EPISODES_PER_SHARD", 4)
    path = play(tmp_path / "start", 0.045)
    COMMANDS["record"](path)
    build(path, ["NT", "PAIRS"], BuildSettings())
    return path


def fail_at(call, method, fault, patch=setattr):
    """Make a method of Path meet a fault at its call of that number."""
    calls, original = count(), getattr(Path, method)

    def faulty(*args, **kwargs):
        if next(calls) == call:
            fault()
        return original(*args, **kwargs)

    patch(Path, method, faulty)


def is_killed(command, path, method, call):
    def run():
        fail_at(call, method, lambda: os._exit(9))
        command(path)

    process = multiprocessing.get_context("fork").Process(target=run)
    process.start()
    process.join()
    assert process.exitcode in (0, 9)
    return process.exitcode == 9


@pytest.mark.parametrize("method", ["write_bytes", "replace"])
@pytest.mark.parametrize("command", COMMANDS.values(), ids=COMMANDS)
def test_a_rerun_after_a_kill_gives_the_files_of_an_unbroken_run(start, tmp_path, command, method):
    unbroken = shutil.copytree(start, tmp_path / "unbroken")
    command(unbroken)
    for call in count():
        path = shutil.copytree(start, tmp_path / str(call))
        if not is_killed(command, path, method, call):
            break
        command(path)
        assert contents(path) == contents(unbroken), f"killed at call {call}"
    assert call > 3


def disk_full():
    raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))


@pytest.mark.parametrize("call", range(5))
@pytest.mark.parametrize("name", ["extend", "build", "record"])
def test_a_full_disk_names_the_file_and_harms_nothing(start, monkeypatch, name, call):
    before = contents(start)
    fail_at(call, "write_bytes", disk_full, monkeypatch.setattr)
    with pytest.raises(OSError, match="No space left") as raised:
        COMMANDS[name](start)
    assert str(start) in raised.value.filename
    assert contents(start) == before
    assert list(find_faults(mariogen.load(start))) == []


def test_a_link_in_a_downloaded_folder_leads_nowhere(start, tmp_path):
    outside = shutil.move(start / "qa", tmp_path / "outside")
    (start / "qa").symlink_to(outside)
    before = contents(outside)
    for action in (COMMANDS["overwrite"], COMMANDS["build"], lambda path: mariogen.load(path).questions()):
        with pytest.raises(mariogen.InputError, match="leads out of the data folder"):
            action(start)
    assert contents(outside) == before


def test_questions_of_earlier_play_are_named_and_kept(start, capsys):
    before = contents(start / "qa")
    COMMANDS["extend"](start)
    build_missing(start, ["NT"])
    assert "NT: built from the earlier play only" in capsys.readouterr().err
    assert contents(start / "qa") == before
