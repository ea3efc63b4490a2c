import json
import shutil

import numpy as np
import pyarrow.parquet as pq
import pytest
import torch
from safetensors.torch import load_file
from torch.nn import functional
from typer.testing import CliRunner

import mariogen
from mariogen.cli import app
from mariogen.errors import InputError
from mariogen.learn.settings import StoryboardSettings
from mariogen.learn.storyboards import scorers, vq_trans
from mariogen.learn.storyboards.boards import Boards
from mariogen.learn.storyboards.encoder import REACH, WIDTH, cut_surroundings
from mariogen.learn.storyboards.scenery import COLUMNS, ROWS, SceneryOrderer
from mariogen.learn.storyboards.scorers import BoardBatch, BoardTasks, EncodedBoards, take_turns
from mariogen.learn.storyboards.study import train_storyboards
from mariogen.learn.training import fitting
from mariogen.pipeline.build import build
from mariogen.qa.ordering import kendall_tau, parse_order
from mariogen.qa.settings import BuildSettings

SETTINGS = StoryboardSettings(steps=2, encoder_steps=2, name="short", set_name="boards", device="cpu")


@pytest.fixture(scope="module")
def data(folder, tmp_path_factory):
    path = shutil.copytree(folder, tmp_path_factory.mktemp("storyboards") / "data")
    build(path, ["STORYBOARD"], BuildSettings(size=25), "boards")
    return mariogen.load(path, "boards")


@pytest.fixture(scope="module")
def run(data):
    return train_storyboards(data.path, SETTINGS)


def results_of(run):
    return json.loads((run / "results.json").read_text())["results"]


def test_every_model_is_scored_by_its_predictions(data, run):
    results = {result["model"]: result for result in results_of(run)}
    assert list(results) == ["VQ-Trans", "no-text", "naive", "sliding", "cumulative"]
    truths = {item.id: parse_order(item.value) for item in data.questions(split="test")}
    for model, result in results.items():
        rows = pq.read_table(run / "predictions" / f"{model}.parquet").to_pylist()
        assert [row["id"] for row in rows] == list(truths)
        taus = [kendall_tau(parse_order(row["prediction"]), truths[row["id"]]) for row in rows]
        assert result["tau"]["mean"] == pytest.approx(np.mean(taus))
        assert list(result["retrieval"] or []) == ([] if model == "no-text" else ["20", "30"])


def test_a_stopped_run_ends_as_an_unbroken_one(data, run, monkeypatch):
    settings, steps = SETTINGS.model_copy(update={"name": "stopped"}), []

    def stop_at_the_fourth_step():
        steps.append(None)
        if len(steps) == 4:
            raise KeyboardInterrupt

    monkeypatch.setattr(fitting, "stop_if_asked", stop_at_the_fourth_step)
    with pytest.raises(KeyboardInterrupt):
        train_storyboards(data.path, settings)
    resumed = train_storyboards(data.path, settings)
    assert len(steps) == 8  # the encoder's two steps weren't taken again
    assert results_of(resumed) == results_of(run)
    ours, theirs = (load_file(path / "models" / "VQ-Trans.safetensors") for path in (resumed, run))
    torch.testing.assert_close(ours, theirs)


def test_a_name_belongs_to_its_settings(data, run):
    with pytest.raises(InputError, match="other settings"):
        train_storyboards(data.path, SETTINGS.model_copy(update={"steps": 3}))


def test_an_empty_split_is_named(data):
    build(data.path, ["STORYBOARD"], BuildSettings(size=1), "one")
    with pytest.raises(InputError, match="no validation split"):
        train_storyboards(data.path, StoryboardSettings(set_name="one"))


def test_the_command_prints_the_table_and_refuses_other_tasks_options(data, run):
    command = [
        "train",
        "--task",
        "storyboard",
        "--data",
        str(data.path),
        "--set",
        "boards",
        "--name",
        "short",
    ]
    done = CliRunner().invoke(app, [*command, "--steps", "2", "--encoder-steps", "2", "--device", "cpu"])
    assert f"{results_of(run)[0]['tau']['mean']:.3f}" in done.stdout
    assert "takes no --cases" in str(CliRunner().invoke(app, [*command, "--cases", "1"]).exception)


def test_a_model_that_knows_the_answers_scores_one_on_both_tasks(data):
    boards = Boards(data, data.questions(), [])
    tasks = BoardTasks(EncodedBoards(boards, torch.empty(0), torch.empty(0)))

    def oracle(_encoded, batch):
        truth = scorers.padded(boards.ordered)
        return (truth[:, :, None] == batch.candidates[:, None]).float()

    assert tasks.taus(tasks.orders(oracle)).tolist() == [1] * len(boards)
    assert tasks.retrieval(oracle)[20] == {"recall": 1, "tau": 1, "product": 1}


def test_turns_take_their_best_unused_candidates():
    scores = np.array([[0.9, 0.1, 0.5, 0.3], [0.8, 0.6, 0.7, 0.0]])
    assert take_turns(scores, 2) == [0, 2]
    assert take_turns(scores, 30) == [0, 3, 2, 1]
    assert take_turns(scores[:1], 4) == [0, 2, 3, 1]


@pytest.mark.parametrize(
    ("baseline", "pieces"),
    [
        (scorers.naive, [[2, 3, 4, 5, 6, 7]]),
        (scorers.sliding, [[2, 3], [4, 5], [6, 7]]),
        (scorers.cumulative, [[2, 3], [2, 3, 4, 5], [2, 3, 4, 5, 6, 7]]),
    ],
)
def test_each_baseline_reads_its_pieces(baseline, pieces):
    batch = BoardBatch(torch.tensor([[2, 3, 4, 5, 6, 7, 0]]), torch.tensor([3]), torch.arange(8)[None])
    encoded = EncodedBoards(None, torch.eye(8), None)  # frame n shows word n
    scores = baseline(lambda words: functional.one_hot(words, 8).sum(1).float(), encoded, batch)[0]
    assert [[word for word in range(1, 8) if turn[word]] for turn in scores] == pieces


def test_the_decoder_sees_neither_later_frames_nor_padding():
    torch.manual_seed(0)
    model, words, codes = (
        vq_trans.VQTrans(),
        torch.randn(1, 10, WIDTH),
        torch.randn(1, 4, vq_trans.CODE_WIDTH),
    )
    whole = model(*model.prefix(functional.pad(words, (0, 0, 0, 9))), codes)
    torch.testing.assert_close(whole[:, :3], model(*model.prefix(words), codes[:, :2]))


def test_frames_are_snapped_to_codes():
    model = vq_trans.VQTrans()
    snapped, _ = model.quantise(torch.randn(5, WIDTH))
    nearest = (snapped @ functional.normalize(model.codes.weight, dim=-1).T).amax(1)
    torch.testing.assert_close(nearest, torch.ones(5))


def test_the_orderer_without_text_ignores_the_given_order_and_padding():
    torch.manual_seed(0)
    model, frames = SceneryOrderer(), torch.randn(1, 5, WIDTH) / WIDTH**0.5
    pictures = torch.randint(256, (1, 5, ROWS, COLUMNS, 3), dtype=torch.uint8)
    times, shuffle = model(pictures, frames, torch.arange(5)[None] < 4), [2, 0, 3, 1]
    again = model(pictures[:, shuffle], frames[:, shuffle], torch.ones(1, 4, dtype=torch.bool))
    assert times[0, :4].std() > 1e-3
    torch.testing.assert_close(again, times[:, shuffle])


def test_surroundings_are_centred_on_the_mark(data):
    boards, reach = Boards(data, data.questions(split="train"), []), REACH
    cuts, pictures = cut_surroundings(boards), list(boards.pictures())
    for item, rows in zip(boards.items, boards.ordered, strict=True):
        events, scenes, _ = data.recording(item.episode)
        ends = scenes.frames["sprites"].astype(int).cumsum()
        for event, row in zip(events[item.evidence], rows, strict=True):
            frame = boards.keyframes[row][1]
            scrolled = scenes.frames["camera"][frame] - scenes.frames["camera"][event["frame"]]
            x, y = np.clip([event["x"] - scrolled, event["y"]], 0, [319, 239])
            sprites = scenes.sprites[ends[frame - 1] : ends[frame]]
            assert np.hypot(sprites["x"] - x, sprites["y"] - 8 - y).min() < 16
            assert cuts[row, reach, reach].tolist() == pictures[row][y // 2, x // 2].tolist()
