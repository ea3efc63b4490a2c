import json
import shutil

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import torch
from safetensors.torch import load_file
from typer.testing import CliRunner

import mariogen
from mariogen.cli import app
from mariogen.evaluation.sampling import select
from mariogen.learn.encoder import features
from mariogen.learn.encoder.network import CHANNELS, SALIENT
from mariogen.learn.models.registry import STEP
from mariogen.learn.settings import TaskSettings
from mariogen.learn.stories import mcm
from mariogen.learn.stories.choices import Choices, heuristics
from mariogen.learn.stories.streams import CAST, PERIOD, Streams, enemies_named
from mariogen.learn.stories.study import VARIANTS, Causal, Story
from mariogen.learn.training import fitting
from mariogen.pipeline.build import build
from mariogen.platformer import PLATFORMER
from mariogen.qa.settings import BuildSettings
from mariogen.qa.text.wording import Wording
from mariogen.vocabulary import ENEMIES

BRIEF = {"steps": 2, "encoder_steps": 1, "device": "cpu"}


@pytest.fixture(scope="module")
def data(few_questions, tmp_path_factory):
    path = tmp_path_factory.mktemp("stories") / "data"
    shutil.copytree(few_questions, path, ignore=shutil.ignore_patterns("runs", "cache"))
    build(path, ["CAUSAL", "STORY"], BuildSettings(size=60))
    return mariogen.load(path)


@pytest.fixture(scope="module")
def runs(data):
    """On features that are cheap to make: minutes of play would take the encoder too long."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(features, "_encode", lambda _encoder, clip, _drawn: clock([clip])[0].numpy())
        return {
            kind.task: kind(TaskSettings(name=kind.task, **BRIEF)).run(data.path) for kind in (Causal, Story)
        }


def clock(clips):
    """Features that tell the time: the last cell of each step has its frame, modulo 256."""
    shown = torch.stack([torch.arange(clip.begin, clip.end, STEP) for clip in clips]) % 256
    cells = torch.zeros(*shown.shape, SALIENT + 1, CHANNELS, dtype=torch.uint8)
    cells[:, :, -1, 0] = shown
    return cells


@pytest.fixture(scope="module")
def streams(data):
    return Streams(data, Choices(data.questions("STORY").table), lambda _: clock)


def alike_rows(streams):
    steps = streams.choices.steps
    return np.flatnonzero(steps == np.bincount(steps).argmax())


@pytest.mark.parametrize(
    ("task", "models"),
    [("causal", ["ours", "blind"]), ("story", [*VARIANTS, "blind", "shortest", "longest", "similarity"])],
)
def test_every_model_is_scored_by_its_predictions(data, runs, task, models):
    items = select(data, task, "test", fps=6)
    results = json.loads((runs[task] / "results.json").read_text())["results"]
    assert [result["model"] for result in results] == models
    for result in results:
        saved = pq.read_table(runs[task] / "predictions" / f"{result['model']}.parquet").to_pydict()
        pairs = list(zip(items, saved["prediction"], strict=True))
        assert saved["id"] == [item.id for item in items]
        assert all(guess in item.option_values for item, guess in pairs)
        right = 100 * np.mean([guess == item.value for item, guess in pairs])
        assert result["accuracy"]["ALL"] == pytest.approx(right, abs=0.01)


def test_both_tasks_use_one_encoder(data, runs):
    (shared,) = data.path.glob("cache/*/*/encoder-*")
    assert {(run / "encoder.safetensors").read_bytes() for run in runs.values()} == {shared.read_bytes()}


def test_a_stopped_run_ends_as_an_unbroken_one(data, runs, monkeypatch):
    def stop(*arguments):
        save(*arguments)
        raise KeyboardInterrupt

    save, settings = fitting.Fitting._save, TaskSettings(name="stopped", **BRIEF)
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(fitting.Fitting, "_save", stop)
        Causal(settings).run(data.path)
    resumed = Causal(settings).run(data.path)
    ours, theirs = (load_file(run / "models/ours.safetensors") for run in (resumed, runs["causal"]))
    assert all(torch.equal(ours[name], theirs[name]) for name in ours)


def test_the_command_prints_the_table_and_refuses_what_it_would_ignore(data, runs):
    def train(*options):
        brief = ["--steps", "2", "--encoder-steps", "1", "--device", "cpu", "--data", str(data.path)]
        return CliRunner().invoke(app, ["train", *brief, *options])

    assert "one step" in train("--task", "Causal", "--name", "causal").stdout
    assert "takes no --cases" in str(train("--task", "story", "--cases", "1").exception)
    assert "other task" in str(train("--task", "story", "--name", "causal").exception)


def test_an_empty_split_is_named(data):
    build(data.path, ["NT", "ET", "HT", "CAUSAL"], BuildSettings(size=1), "tiny")
    with pytest.raises(mariogen.InputError, match=r"CAUSAL has no \w+ split"):
        Causal(TaskSettings(set_name="tiny")).run(data.path)


def test_accuracies_by_part():
    right = np.array([True, False, False, True])
    causal = pa.table({"steps": [1, 1, 3, 0], "nextqa_type": ["CW", "CW", "CW", "TN"]})
    expected = {"ALL": 50, "one step": 50, "longer chain": 0, "CW": 100 / 3, "TN": 100}
    assert Causal.accuracy(causal, right) == pytest.approx(expected)
    story = pa.table({"difficulty": [3, 4, 4, 4]})
    assert Story.accuracy(story, right) == pytest.approx(
        {"level 3": 100, "level 4": 100 / 3, "mean": 200 / 3, "ALL": 50}
    )


def test_the_heuristics_pick_what_they_are_named_for():
    options = [["a very long answer", "red koopa", "it"], ["a goomba", "died first"]]
    asked = {"question": ["Which red koopa?", "Who died?"], "options": options, "answer_index": [0, 0]}
    choices = Choices(pa.table(asked | {"episode": [0, 0], "begin": [0, 0], "end": [8, 8], "skin": ["", ""]}))
    picks = {
        name: choices.pick(np.arange(2), rule(np.arange(2))).tolist()
        for name, rule in heuristics(choices).items()
    }
    assert picks == {"shortest": [2, 0], "longest": [0, 1], "similarity": [1, 1]}


def test_the_longest_name_is_the_one_found():
    named = enemies_named(["A para goomba hurt a Red Koopa."], Wording(PLATFORMER, BuildSettings()).lexicon)[
        0
    ]
    assert [ENEMIES[index].token for index in named.nonzero()] == ["para_goomba", "red_koopa"]


def test_pictures_and_characters_are_of_the_same_frames_inside_the_scene(data, streams):
    for row in range(0, len(streams.choices.table), 7):
        scene, batch = streams.choices.clips[streams.choices.clip[row]], streams.batch(np.array([row]), True)
        first = scene.begin + (int(batch.pictures[0, 0, -1, 0]) - scene.begin) % 256
        shown = np.arange(first, scene.end, PERIOD)
        assert scene.begin + STEP <= first < scene.begin + PERIOD
        assert batch.pictures[0, :, -1, 0].tolist() == (shown % 256).tolist()
        present = data.characters(scene.episode, first, scene.end)["frame"].to_pylist()
        counts = [min(present.count(frame), CAST) for frame in shown]
        assert batch.characters[0].any(-1).sum(-1).tolist() == counts


def test_without_annotations_nobody_is_named_or_marked(streams):
    full, bare = (streams.batch(alike_rows(streams), annotated) for annotated in (True, False))
    koopa = streams.words.index("koopa") + 2
    assert all(part.any() for part in (full.characters, full.script_names, full.script == koopa))
    assert not any(part.any() for part in (bare.characters, bare.script_names, bare.script == koopa))


@torch.no_grad()
def test_an_options_score_depends_on_neither_its_place_nor_the_batch(streams):
    network, rows = mcm.ContextMatching(len(streams.words), mcm.Variant()), alike_rows(streams)
    together = network(streams.batch(rows, True)).logits
    for index in (0, -1):
        alone = streams.batch(rows[[index]], True)
        alone = alone._replace(options=alone.options.flip(1), option_names=alone.option_names.flip(1))
        torch.testing.assert_close(network(alone).logits[0].flip(0), together[index], atol=1e-5, rtol=1e-4)


def test_the_high_level_is_a_softmax_within_each_group():
    states, cast = torch.randn(1, 1, 6, mcm.WIDTH), torch.randn(1, 2, mcm.WIDTH)
    low = mcm.MatchedLevel(states, torch.tensor([[True] * 5 + [False]]), torch.zeros(1, 6, len(ENEMIES)))
    high = mcm.high_level(low, torch.tensor([[0, 0, 1, 1, 1, 0]]), cast)
    for group, items in enumerate(states[0, 0, :5].split([2, 3])):
        expected = (cast[0] @ items.T / mcm.WIDTH**0.5).softmax(-1) @ items
        torch.testing.assert_close(high.states[0, :, group], expected)
