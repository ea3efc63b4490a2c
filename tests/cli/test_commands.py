import errno
import json
import os
import sys
from pathlib import Path

import numba
import pytest
from folders import contents, copy_of, rewrite, rows

from mariogen.cli import main
from mariogen.compiling import entry_point
from mariogen.store.files import locked


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    """Run a command in a scratch folder, and return its exit status, stdout and stderr."""
    monkeypatch.chdir(tmp_path)

    def run(command):
        monkeypatch.setattr(sys, "argv", ["mariogen", *command.split()])
        with pytest.raises(SystemExit) as stop:
            main()
        return stop.value.code, *capsys.readouterr()

    return run


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("simulate --hours -1", "--hours"),
        ("simulate --hours abc", "--hours"),
        ("simulate --hour 1", "--hour"),
        ("simulat", "simulat"),
        ("export --out new", "--format"),
        ("simulate --hours 0", "--hours"),
        ("simulate --hours nan", "--hours"),
        ("simulate --hours 1 --seed -1", "seed"),
        ("simulate --hours 1 --players luigi", "luigi"),
        ("simulate --hours 1 --players ,", "Choose from"),
        ("simulate --hours 1 --difficulty 2", "difficulty"),
        ("simulate --hours 1 --levels absent.txt", "absent.txt"),
        ("simulate --hours 1 --levels broken.txt", "broken.txt"),
        ("simulate --hours 1 --levels broken.txt --overwrite --data data", "broken.txt"),
        ("simulate --hours 1 --levels broken", "No levels"),
        ("simulate --hours 1 --data broken.txt", "broken.txt"),
        ("simulate --hours 1 --seed 1 --data data", "--overwrite"),
        ("build-qa", "mariogen simulate"),
        ("audit", "mariogen simulate"),
        ("verify", "mariogen simulate"),
        ("build-qa --data data --subset NT,XT", "XT"),
        ("build-qa --data data --subset ,", "Unknown subset"),
        ("build-qa --data data --size 0", "size"),
        ("build-qa --data data --size 99999999999999999999", "size"),
        ("build-qa --data data --fps 0", "fps"),
        ("build-qa --data data --balance other", "balance"),
        ("build-qa --data data --lexicon other", "mario, plain"),
        ("build-qa --data data --set a/b", "a/b"),
        ("build-qa --data data --templates absent", "absent"),
        ("build-qa --data data --templates broken", "kick.jinja, line 2"),
        ("build-qa --data data --hold-out-kills goomba", "ENEMY:MEANS"),
        ("build-qa --data data --hold-out-wordings 1", "wordings"),
        ("build-qa --data data --hold-out-skin other", "skin"),
        ("audit --data data --subset XT", "XT"),
        ("audit --data data --set other", "other"),
        ("verify --data data --set other", "other"),
    ],
)
def test_bad_input_gets_one_line_and_changes_nothing(run, folder, tmp_path, command, cause):
    copy_of(folder, tmp_path)
    (tmp_path / "broken.txt").write_text("no level\n")
    (tmp_path / "broken").mkdir()
    (tmp_path / "broken/kick.jinja").write_text("[happened]\n{{ hero kicked\n[happen]\n{{ hero }} kick\n")
    before = contents(tmp_path)
    status, out, err = run(command)
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert cause in err
    assert contents(tmp_path) == before


@pytest.mark.parametrize("command", ["", "--help", "simulate --help"])
def test_help_is_no_error(run, command):
    status, out, err = run(command)
    assert (status, err) == (0, "") and out.startswith("Usage: mariogen")


def test_help_lists_the_commands_by_section(run):
    sections = [section.splitlines() for section in run("--help")[1].split("\n\n")]
    listed = {title: [line.split()[0] for line in lines] for title, *lines in sections}
    assert listed["Making data:"] == ["simulate", "build-qa"]
    assert listed["Training:"] == ["train", "ask"]


@pytest.mark.parametrize(("command", "name"), [("audit --subset NT", "audit"), ("browse", "quiz")])
def test_nothing_is_written_through_a_link_out_of_the_folder(run, folder, tmp_path, command, name):
    (tmp_path / "outside").mkdir()
    (copy_of(folder, tmp_path) / name).symlink_to(tmp_path / "outside")
    status, _, err = run(f"{command} --data data")
    assert status == 2 and "leads out of the data folder" in err
    assert contents(tmp_path / "outside") == {}


def test_a_second_audit_is_refused(run, folder, tmp_path):
    with locked(copy_of(folder, tmp_path) / "audit"):
        status, _, err = run("audit --data data --subset NT")
    assert status == 2 and "Another mariogen" in err


@pytest.mark.parametrize("subset", ["HT", "PAIRS"])
def test_an_empty_subset_is_explained(run, folder, tmp_path, subset):
    before = contents(copy_of(folder, tmp_path))
    status, _, err = run(f"build-qa --data data --subset {subset} --fps 0.01")
    assert status == 2 and f"{subset} would be empty" in err
    assert contents(tmp_path / "data") == before


def test_the_commands_run_one_after_another(run, tmp_path):
    status, out, _ = run("simulate --hours 0.1 --levels designed")
    assert status == 0 and "hours of play" in out
    assert len({episode["level"] for episode in rows(tmp_path, "mariogen-data/episodes/*")}) >= 6
    status, out, _ = run("build-qa --subset nt --size 100")
    assert status == 0 and "rejected candidates" in out
    assert run("verify")[0] == 0
    status, out, _ = run("audit")
    assert status == 0 and "NT is too small to judge" in out and "No leak" not in out
    assert list(json.loads((tmp_path / "mariogen-data/audit/audit.json").read_text())["findings"]) == ["NT"]
    assert (tmp_path / "mariogen-data/audit/sunburst.png").read_bytes().startswith(b"\x89PNG")


def test_failed_checks_exit_with_1(run, folder, tmp_path):
    def give_away(items):
        for item in items:
            item["question"] = item["value"]

    rewrite(copy_of(folder, tmp_path), "qa/NT.parquet", give_away)
    status, out, _ = run("audit --data data --subset NT")
    assert status == 1 and "LEAK in NT" in out
    status, out, _ = run("verify --data data")
    assert status == 1 and "NT.parquet" in out


def test_the_version_is_the_one_to_cite(run):
    status, out, _ = run("--version")
    citation = (Path(__file__).parents[2] / "CITATION.cff").read_text()
    assert status == 0 and f"\nversion: {out.split()[1]}\n" in citation


def test_audit_reads_a_folder_that_it_cannot_write_to(run, folder, monkeypatch):
    def refuse(path, *_, **__):
        raise OSError(errno.EROFS, os.strerror(errno.EROFS), str(path))

    monkeypatch.setattr(Path, "mkdir", refuse)
    status, out, _ = run(f"audit --subset NT --data {folder}")
    assert status == 0 and "chance" in out and "read-only" in out


def test_compiled_code_runs_where_no_cache_can_be_written(monkeypatch):
    monkeypatch.setattr(numba.core.caching.CacheImpl, "_locator_classes", [])
    assert entry_point(lambda number: number + 1)(1) == 2
