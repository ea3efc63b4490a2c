"""No export has a model trained or scored on what its frames can't show."""

import json
import re
from collections import Counter

import numpy as np
import pytest
from commands import run

import mariogen
from mariogen.errors import InputError
from mariogen.evaluation.sampling import select
from mariogen.export import ExportSettings, export, footage
from mariogen.export.formats.chat import TRAINERS
from mariogen.qa.columns import with_columns
from mariogen.qa.reach import blocks_of

DEFAULTS = {"llava-video": (1, 0), "qwen-vl": (2, 8), "llama-factory": (2, 128)}


@pytest.fixture(scope="module")
def data(folder):
    return mariogen.load(folder)


@pytest.fixture(autouse=True)
def blank_videos(monkeypatch):
    monkeypatch.setattr(footage, "encode", lambda data, out, batch: 0)


def is_shown(item, frames):
    """Every stretch as long as the question's shortest event holds one of the frames."""
    period, length = round(24 / item.min_fps), item.end - item.begin
    return all(set(frames) & set(range(start, start + period)) for start in range(length - period + 1))


def sampled(trainer, item, fps, cap):
    return TRAINERS[trainer].sample(item.end - item.begin, fps, cap).tolist()


def ids_in(out, trainer):
    return {row["id"] for file in out.glob(f"{trainer}-*.json") for row in json.loads(file.read_bytes())}


# The frames that each trainer's own loader takes.
@pytest.mark.parametrize(
    ("trainer", "length", "settings", "frames"),
    [
        ("llava-video", 100, (1, 0), [0, 24, 48, 72, 96]),
        ("llava-video", 100, (2, 4), [0, 33, 66, 99]),
        ("qwen-vl", 80, (2, 8), [0, 16, 32, 47, 63, 79]),
        ("qwen-vl", 144, (2, 8), [0, 20, 41, 61, 82, 102, 123, 143]),
        ("llama-factory", 80, (2, 128), [0, 15, 31, 47, 63, 79]),
    ],
)
def test_trainers_round_and_cap(trainer, length, settings, frames):
    assert TRAINERS[trainer].sample(length, *settings).tolist() == frames


def test_each_trainers_file_has_just_the_whole_blocks_that_its_defaults_show(data, tmp_path):
    notes = "\n".join(export(data, tmp_path, ExportSettings(format="chat", subsets=("NT",))).notes)
    items = data.questions("NT")
    blocks = dict(zip(items.table["id"].to_pylist(), blocks_of(items.table), strict=True))
    for trainer, settings in DEFAULTS.items():
        unseen = {blocks[item.id] for item in items if not is_shown(item, sampled(trainer, item, *settings))}
        kept = {id for id, block in blocks.items() if block not in unseen}
        assert ids_in(tmp_path, trainer) == kept and 0 < len(kept) < len(items)
        assert f"leave out {len(items) - len(kept):,} of {len(items):,}" in notes
    assert (tmp_path / "trainers.txt").read_text() == notes + "\n"


def test_a_limit_holds_for_each_trainer(data, tmp_path):
    result = export(data, tmp_path, ExportSettings(format="chat", limit=20))
    files = [ids_in(tmp_path, trainer) for trainer in DEFAULTS]
    assert Counter(map(len, files)) == {20: 3} and set.union(*files) == {item.id for item in result.items}


def test_no_default_takes_a_video_that_would_crowd_its_question_out(data):
    def lasting(seconds):
        columns = {"begin": [0], "end": [24 * seconds], "min_fps": [0.1]}
        return with_columns(data.questions("NT").table[:1], columns)

    for name in ("llava-video", "llama-factory"):
        assert [len(TRAINERS[name].within_default_reach(lasting(seconds))) for seconds in (6, 20)] == [1, 0]


def test_chat_refuses_questions_that_no_default_shows(data, tmp_path, monkeypatch):
    for name in ("qwen-vl", "llama-factory"):
        monkeypatch.delitem(TRAINERS, name)
    with pytest.raises(InputError, match="--fps"):
        export(data, tmp_path / "out", ExportSettings(format="chat", subsets=("HT",)))
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize("reach", [{"fps": 2}, {"fps": 24}, {"frames": 16}, {"fps": 3.5, "frames": 15}])
def test_a_users_number_picks_the_usual_sample_and_the_advice_shows_it(data, tmp_path, reach):
    options = " ".join(f"--{name} {value}" for name, value in reach.items())
    result = run(f"export --format chat --limit 150 {options} --out {tmp_path}", data.path)
    items = select(data, None, None, 150, **reach)
    advice = re.findall(r"fps.(\d+) \D+(\d+)`", result.out)
    for trainer, settings in zip(DEFAULTS, advice, strict=True):
        assert ids_in(tmp_path, trainer) == {item.id for item in items}
        assert all(is_shown(item, sampled(trainer, item, *map(int, settings))) for item in items)


def test_an_lmms_eval_task_is_within_reach_of_the_wrappers_32_frames(data, tmp_path):
    def shown(item):
        return is_shown(item, np.linspace(0, item.end - item.begin - 1, 32, dtype=int).tolist())

    result = export(data, tmp_path, ExportSettings(format="lmms-eval"))
    assert all(map(shown, result.items)) and not all(map(shown, data.questions(split="test")))
    assert "--split test --frames 31`" in result.notes[-1]
