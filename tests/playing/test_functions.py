"""Episodes that a function plays, and their place in a data folder."""

import runpy
import sys
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from folders import contents, grouped, play, rows

import mariogen
from mariogen import game
from mariogen.errors import InputError
from mariogen.pipeline.build import build
from mariogen.pipeline.checks import find_faults
from mariogen.pipeline.recorded.archive import played_level
from mariogen.pipeline.simulate import simulate
from mariogen.pipeline.simulation import Simulation, SimulationSettings, read_levels
from mariogen.playing import Keys, record
from mariogen.qa.settings import BuildSettings
from mariogen.store.files import locked
from mariogen.store.manifest import FIRST_RECORDED
from mariogen.vocabulary import Action

EXAMPLE = Path(__file__).parents[2] / "examples/own_player.py"
hurdler = runpy.run_path(str(EXAMPLE))["hurdler"]


def walker(view):
    return Keys.RIGHT


def level_file(tmp_path, line):
    path = tmp_path / "mine.txt"
    path.write_text("\n".join(["-"] * 12 + [line.ljust(24, "-"), "X" * 24]))
    return path


def test_the_example_records_episodes_that_replay(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "argv", ["own_player.py", str(tmp_path)])
    runpy.run_path(str(EXAMPLE), run_name="__main__")
    data, episodes = mariogen.load(tmp_path), rows(tmp_path, "episodes/*")
    assert Counter(episode["split"] for episode in episodes) == {"train": 3, "validation": 1, "test": 1}
    assert {episode["player"] for episode in episodes} == {"hurdler"}
    assert data.hours == sum(episode["frames"] for episode in episodes) / 24 / 3600
    assert list(find_faults(data)) == []
    for episode in episodes:
        stored = data.recording(episode["episode"])
        again = game.replay(played_level(data.folder, episode), episode["seed"], stored.scenes.frames["keys"])
        assert Action.JUMP in stored.events["action"]
        assert (again.events.tolist(), again.outcome) == (stored.events.tolist(), stored.outcome)


def test_a_player_sees_what_is_recorded(tmp_path):
    views = []
    level = level_file(tmp_path, "-M--1--S----g")
    [number] = record(lambda view: views.append(view) or Keys.NONE, tmp_path / "data", 1, levels=level)
    first = views[0]
    assert (first.frame, first.mario.x, [thing.name for thing in first.things]) == (0, 24, ["goomba"])
    feet = first.mario.y
    assert [first.tile(24, feet), first.tile(120, feet - 8), first.tile(72, feet - 8)] == [
        "ground",
        "brick",
        "empty",  # a hidden block
    ]
    assert np.array_equal(views[40].pixels(), mariogen.load(tmp_path / "data").frames(number, 40, 41)[0])


def test_a_player_who_stands_still_runs_out_of_time(tmp_path):
    level = level_file(tmp_path, "-M")
    record(lambda view: 0, tmp_path / "data", 1, levels=[level], name="statue")
    [episode] = rows(tmp_path / "data", "episodes/*")
    assert (episode["outcome"], episode["frames"]) == ("stopped", game.time_allowed(game.read_level(level)))


def test_a_death_is_never_cut_short():
    level = game.parse_level("\n".join(["-"] * 12 + ["-M----------------F", "XXX"]), "pit")
    session = game.Session(level, 0, 500)
    while session.outcome.token == "stopped" and not session.is_over:
        session.step(Keys.RIGHT)
    assert not session.is_over
    assert len(session.finish().scenes.frames) == len(game.replay(level, 0, [0] + [2] * 500).scenes.frames)


def test_the_same_play_is_saved_once(tmp_path):
    saved = record(walker, tmp_path / "data", 12, levels=level_file(tmp_path, "-M"))
    assert 1 <= len(saved) <= 3  # one for each form that he can start in
    assert list(find_faults(mariogen.load(tmp_path / "data"))) == []


@pytest.mark.parametrize("keys", [None, "right", 16, -1])
def test_a_player_must_return_keys(tmp_path, keys):
    with pytest.raises(InputError, match="returns keys"):
        record(lambda view: keys, tmp_path, 1)


def test_simulating_before_or_after_gives_the_same_folder(tmp_path):
    record(walker, play(tmp_path / "after"), 2)
    record(walker, tmp_path / "before", 2)
    assert contents(play(tmp_path / "before")) == contents(tmp_path / "after")
    numbers = [episode["episode"] for episode in rows(tmp_path / "after", "episodes/*")]
    assert numbers == [*range(len(numbers) - 2), FIRST_RECORDED, FIRST_RECORDED + 1]


def test_overwrite_keeps_what_cannot_be_made_again(tmp_path):
    record(walker, play(tmp_path / "old"), 2)
    record(walker, play(tmp_path / "new", seed=1), 2)
    assert contents(play(tmp_path / "old", seed=1, overwrite=True)) == contents(tmp_path / "new")


def test_pairs_fork_played_episodes(tmp_path):
    record(hurdler, tmp_path, 30)
    build(tmp_path, ["PAIRS"], BuildSettings())
    assert min(twin["parent"] for twin in rows(tmp_path, "twins/episodes/*")) >= FIRST_RECORDED
    assert list(find_faults(mariogen.load(tmp_path))) == []


def test_a_second_writer_is_refused(tmp_path):
    with locked(tmp_path), pytest.raises(InputError, match="Another mariogen"):
        record(walker, tmp_path, 1)


@pytest.fixture
def ten_levels(tmp_path):
    files = [tmp_path / f"level{number}.txt" for number in range(10)]
    for number, file in enumerate(files):
        file.write_text("\n".join(["-"] * 12 + ["-M" + "-" * (10 + number) + "F", "X" * 24]))
    return files


def splits_of_levels(path):
    return [{row["split"] for row in group} for group in grouped(rows(path, "episodes/*"), "level")]


def test_a_level_stays_in_its_split_whatever_the_list(tmp_path, ten_levels, capsys):
    path = tmp_path / "data"
    simulate(path, 0.01, Simulation(SimulationSettings(), read_levels(ten_levels)))
    record(walker, path, 10, levels=ten_levels[::-1])
    record(walker, path, 6, levels=ten_levels[1:3])
    assert [len(splits) for splits in splits_of_levels(path)] == [1] * 10
    assert "share scenery" not in capsys.readouterr().err


def test_recorded_levels_bind_later_play_and_simulation(tmp_path, ten_levels):
    path, turned = tmp_path / "data", ten_levels[1:] + ten_levels[:1]
    record(walker, path, 10, levels=ten_levels)
    record(lambda view: Keys.RIGHT | Keys.RUN, path, 10, levels=turned)
    before = contents(path)
    with pytest.raises(InputError, match="level1 in its test split"):
        simulate(path, 0.01, Simulation(SimulationSettings(), read_levels(turned)))
    assert contents(path) == before
    simulate(path, 0.01, Simulation(SimulationSettings(), read_levels(ten_levels)))
    assert [len(splits) for splits in splits_of_levels(path)] == [1] * 10


def test_a_stream_keeps_to_the_levels_of_its_split(ten_levels, monkeypatch):
    def note(level, *_):
        played.add(level.name)
        if len(played) == 6:
            raise InterruptedError
        return real(level, *_)

    played, real = set(), game.play
    monkeypatch.setattr(game, "play", note)
    with pytest.raises(InterruptedError):
        next(iter(mariogen.stream(play={"levels": ten_levels})))
    assert played == {f"level{number}" for number in (0, 2, 4, 5, 7, 9)}
