import json
import shutil

import numpy as np
import pyarrow.parquet as pq
import pytest
import torch
from commands import run as command
from folders import play
from safetensors.torch import load_file

import mariogen
from mariogen.errors import InputError
from mariogen.evaluation.sampling import select
from mariogen.learn import hardware
from mariogen.learn.answering import Answerer
from mariogen.learn.encoder import features
from mariogen.learn.models.registry import MODELS
from mariogen.learn.runs import Job, Run, identify
from mariogen.learn.settings import SUBSETS, TrainSettings
from mariogen.learn.study import train
from mariogen.learn.training import jobs
from mariogen.learn.training.optimiser import OptimiserSettings
from mariogen.learn.training.trainer import Trainer
from mariogen.pipeline.build import build
from mariogen.qa.settings import BuildSettings
from mariogen.store.files import locked


def brief(**changes):
    return TrainSettings(
        **{"models": "ours", "cases": 3, "steps": 2, "encoder_steps": 2, "device": "cpu", **changes}
    )


def weights(path, job):
    return load_file(Run.open(path).weights(job))


def same(one, other):
    return one.keys() == other.keys() and all(torch.equal(one[name], other[name]) for name in one)


@pytest.fixture
def encoded(monkeypatch):
    """The clips that go through the encoder."""
    clips, encode = [], features._encode
    monkeypatch.setattr(features, "_encode", lambda *given: clips.append(given[1]) or encode(*given))
    return clips


def test_results_are_the_accuracies_of_the_saved_predictions(run, few_questions):
    results = json.loads((run.path / "results.json").read_text())["results"]
    assert [(r["model"], r["case"], r["seed"]) for r in results] == [
        (m, c, 0) for m in MODELS for c in (1, 3)
    ]
    tested = list(select(mariogen.load(few_questions), None, "test", fps=6))
    for job, result in zip(run.jobs, results, strict=True):
        saved = pq.read_table(
            run.path / "predictions" / f"{job.model}-case{job.case}-seed0.parquet"
        ).to_pydict()
        assert sorted(saved["id"]) == sorted(item.id for item in tested)
        predicted = dict(zip(saved["id"], saved["prediction"], strict=True))
        for name, subsets in {**{subset: [subset] for subset in SUBSETS}, "ALL": SUBSETS}.items():
            right = [predicted[item.id] == item.value for item in tested if item.subset in subsets]
            assert result["accuracy"][name] == pytest.approx(100 * np.mean(right), abs=0.01)


def test_nothing_is_learnt_or_tested_that_every_fourth_frame_may_miss(examples, few_questions):
    assert max(item.min_fps for item in mariogen.load(few_questions).questions()) > 6
    assert max(examples.table["min_fps"].to_pylist()) <= 6


def test_score_takes_the_questions_that_a_run_was_tested_on(run, few_questions):
    status, out, err = command(
        f"score {run.predictions(run.jobs[0])} --subset NT,ET,HT --json", few_questions
    )
    assert status == 0 and "out of reach at 6 frames a second" in err
    assert json.loads(out)["accuracy"] == pytest.approx(run.results()[0]["accuracy"]["ALL"])
    assert not json.loads(out)["outcomes"]["ALL"].get("missing")


def test_score_leaves_out_the_subsets_that_a_run_was_never_asked(path):
    run = Run.open(train(path, brief()))
    build(path, ["YESNO"], BuildSettings(size=80))
    status, out, _ = command(f"score {run.predictions(run.jobs[0])} --json", path)
    assert status == 0 and "YESNO" not in json.loads(out)["outcomes"]
    assert not json.loads(out)["outcomes"]["ALL"].get("missing")
    loose = shutil.copy(run.predictions(run.jobs[0]), path / "loose.parquet")
    _, compared, _ = command(f"score {loose} --against {run.predictions(run.jobs[0])} --json", path)
    assert json.loads(compared)["outcomes"] == json.loads(out)["outcomes"]


def test_a_run_that_began_with_every_question_goes_on_with_them(path):
    run = Run.open(train(path, brief()))
    record = json.loads((run.path / "run.json").read_text())
    del record["fps"]  # as version 0.1.0 wrote it
    (run.path / "run.json").write_text(json.dumps(record))
    shutil.rmtree(run.path / "models")
    assert train(path, brief()) == run.path
    answered = pq.read_table(run.predictions(run.jobs[0]))["id"].to_pylist()
    assert sorted(answered) == sorted(item.id for item in mariogen.load(path).questions(split="test"))


def test_a_stopped_run_goes_on_to_the_same_weights(path, monkeypatch):
    optimiser = OptimiserSettings(steps=0, batch=16, rate=1e-3, matrix_rate=0.02, check_steps=2)
    monkeypatch.setattr(jobs, "optimiser_for", lambda *_: optimiser)
    unbroken = train(path, brief(steps=6, name="unbroken"))
    validate, scores = Trainer._validate, []

    def stopping(trainer):
        scores.append(validate(trainer))
        if len(scores) == 2:
            raise KeyboardInterrupt
        return scores[-1]

    monkeypatch.setattr(Trainer, "_validate", stopping)
    with pytest.raises(KeyboardInterrupt):
        train(path, brief(steps=6, name="broken"))
    resumed = train(path, brief(steps=6, name="broken"))
    assert len(scores) == 4  # at steps 2 and 4, then at 4 and 6
    assert same(weights(resumed, Job("ours", 3, 0)), weights(unbroken, Job("ours", 3, 0)))
    assert Run.open(resumed).results()[0]["curve"] == Run.open(unbroken).results()[0]["curve"]


def test_a_model_depends_on_its_seed_and_not_on_its_company(run, path):
    alone = train(path, brief(seeds=2))
    assert same(weights(alone, Job("ours", 3, 0)), weights(run.path, Job("ours", 3, 0)))
    assert not same(weights(alone, Job("ours", 3, 0)), weights(alone, Job("ours", 3, 1)))


def test_features_are_shared_until_the_encoder_changes(path, encoded):
    train(path, brief())
    assert not encoded
    train(path, brief(cases="1,3", encoder_steps=1))
    assert encoded


def test_damaged_features_are_computed_again(path, encoded):
    for file in path.glob("cache/*/*/features/*/*"):
        file.write_bytes(file.read_bytes()[:40])
    train(path, brief(cases="1,3"))
    assert encoded


def test_new_questions_remove_the_cache_and_a_named_run_refuses_them(path):
    train(path, brief(models="Q", name="first"))
    (old,) = path.glob("cache/default/[!.]*")
    build(path, ["HT"], BuildSettings(size=80, seed=1))
    with pytest.raises(InputError, match="other data"):
        train(path, brief(models="Q", name="first"))
    train(path, brief(models="ours-one-frame"))
    (new,) = path.glob("cache/default/[!.]*")
    assert new != old


def test_other_subsets_and_more_play_leave_the_cache_and_a_named_run_alone(path, encoded, capsys):
    train(path, brief(name="first"))
    build(path, ["YESNO"], BuildSettings(size=80))
    play(path, mariogen.load(path).hours + 0.01)
    train(path, brief(name="first"))
    train(path, brief(name="second"))
    assert not encoded
    assert "Going on with" in capsys.readouterr().err


def test_new_art_is_new_data(few_questions, monkeypatch):
    data = mariogen.load(few_questions)
    before, draw = identify(data, SUBSETS), data.sample
    monkeypatch.setattr(data, "sample", lambda *given, **named: draw(*given, **named) // 2)
    assert identify(data, SUBSETS) != before


def test_a_name_with_other_settings_is_refused(path):
    train(path, brief(models="Q", name="taken"))
    with pytest.raises(InputError, match="other settings"):
        train(path, brief(models="Q", name="taken", steps=3))


def test_missing_subsets_are_built_and_question_only_needs_no_encoder(path, capsys):
    shutil.rmtree(path / "cache")
    manifest = json.loads((path / "manifest.json").read_text())
    del manifest["sets"]["default"]["ET"]
    (path / "manifest.json").write_text(json.dumps(manifest))
    run = Run.open(train(path, brief(models="Q")))
    assert "Building ET" in capsys.readouterr().err
    assert not run.encoder.exists()


def test_too_few_minutes_still_give_results_and_say_what_was_left_out(path, capsys, monkeypatch):
    monkeypatch.setattr(features, "SHARD", 16)
    run = Run.open(train(path, TrainSettings(models="ST,Q", cases=3, minutes=0.001)))
    assert 0 < run.record.share < 1
    assert [result["steps"] for result in run.results()] == [1, 1]
    said = capsys.readouterr().err
    assert "there is no time to learn" in said and "ST-case3-seed0 alone takes about" in said
    assert len(list(path.glob("cache/*/*/encoder-*"))) == 1  # no later run gets the starved one


def test_the_paper_protocol_trains_its_own_convolutions(path):
    run = Run.open(train(path, TrainSettings(protocol="paper", models="GC", cases=1, steps=1, device="cpu")))
    assert not run.encoder.exists()
    assert run.results()[0]["protocol"] == "paper"
    assert any(name.startswith("backbone.") for name in weights(run.path, Job("GC", 1, 0)))


@pytest.mark.parametrize("link", ["cache/default", "runs/taken", "runs/taken/models"])
def test_links_lead_no_write_or_removal_elsewhere(path, tmp_path, link):
    precious = tmp_path / "home" / "0123456789abcdef"
    precious.mkdir(parents=True)
    shutil.rmtree(path / link, ignore_errors=True)
    (path / link).parent.mkdir(parents=True, exist_ok=True)
    (path / link).symlink_to(precious.parent)
    with pytest.raises(InputError, match="is a link"):
        train(path, brief(name="taken"))
    assert list(precious.parent.iterdir()) == [precious]


def test_a_second_run_does_not_wait_for_the_cache(path):
    with locked(path / "cache/default"), pytest.raises(InputError, match="Another mariogen"):
        train(path, brief())


def test_deleted_files_are_made_again_on_as_many_threads(path, monkeypatch):
    lanes, side_by_side = [], hardware.side_by_side
    monkeypatch.setattr(
        hardware, "side_by_side", lambda *given: lanes.append(given[2]) or side_by_side(*given)
    )
    settings, job = brief(models="ST,Q"), Job("ST", 3, 0)
    run = Run.open(train(path, settings))
    before, predicted = weights(run.path, job), run.predictions(job).read_bytes()
    for file in (run.weights(job), run.predictions(job), run.result(job)):
        file.unlink()
        train(path, settings)
        assert file.exists()
    assert same(weights(run.path, job), before) and run.predictions(job).read_bytes() == predicted
    assert len(lanes) == 4 and len(set(lanes)) == 1

    run.result(job).write_text("{}")
    with pytest.raises(InputError, match="damaged"):
        train(path, settings)
    run.encoder.unlink()
    with pytest.raises(InputError, match="Put it back"):
        train(path, settings)


def test_a_blind_model_neither_answers_by_default_nor_heads_the_report(path):
    run = Run.open(train(path, brief(models="V,Q,ST")))
    assert Answerer(run.path).job == Job("ST", 3, 0)
    assert "ST on NT, case 3" in run.report.read_text()


@pytest.mark.parametrize(
    ("record", "fault"),
    [
        ({"format": 2}, "Upgrade mariogen"),
        ({"task": "story"}, "--task story"),
        ([1], "damaged"),
        ({}, "damaged"),
    ],
)
def test_a_run_that_is_not_ours_to_open_says_why(tmp_path, record, fault):
    (tmp_path / "run.json").write_text(json.dumps(record))
    with pytest.raises(InputError, match=fault):
        Run.open(tmp_path)


def test_the_shared_encoder_keeps_the_name_that_earlier_caches_gave_it(path):
    assert [file.name for file in path.glob("cache/*/*/encoder-*")] == [
        "encoder-9ad5f3a49029a5b1.safetensors"
    ]
