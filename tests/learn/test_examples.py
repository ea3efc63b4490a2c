import json
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pytest

import mariogen
from mariogen import render
from mariogen.errors import InputError
from mariogen.learn.data.batches import DrawnClips
from mariogen.learn.data.evidence import evidence_counts
from mariogen.learn.data.examples import BARE, Examples, percent
from mariogen.learn.encoder.network import CELL
from mariogen.learn.encoder.pretraining import WindowSource
from mariogen.learn.models.registry import STEP, View
from mariogen.learn.settings import CASES, TrainSettings
from mariogen.learn.training.jobs import accuracies, plan_cases, require_questions


@pytest.mark.parametrize("by_clip", [False, True])
def test_an_epoch_has_each_row_once_in_batches_of_one_length(examples, by_clip):
    rows = examples.rows("train")
    batches = examples.batches(rows, 8, by_clip)
    assert sorted(np.concatenate(batches)) == sorted(rows)
    for batch in batches:
        assert len(set(examples.steps[batch])) == 1
        assert len(set(examples.clip[batch] if by_clip else batch)) <= 8


def test_a_case_trains_and_validates_on_its_own_subsets(examples):
    for case, batches in plan_cases(examples, TrainSettings(), 1).items():
        for split, rows in (("train", batches.data.training), ("validation", batches.data.validation)):
            assert set(examples.strings("split", rows)) == {split}
            assert set(examples.strings("subset", rows)) == set(CASES[case])
        assert ("before" in batches.vocabulary.words) == (case > 1)


def test_matched_cases_have_equally_many_questions(examples):
    cases = plan_cases(examples, TrainSettings(matched=True), 1)
    assert {len(batches.data.training) for batches in cases.values()} == {
        len(examples.rows("train", ("NT",)))
    }
    assert set(examples.strings("subset", cases[3].data.training)) == set(CASES[3])


def test_an_empty_split_is_explained(examples):
    with pytest.raises(InputError, match="validation split has no NT"):
        require_questions(Examples(examples.table.take(examples.rows("train"))), TrainSettings())


def test_evidence_marks_the_reference_and_the_matches_of_training_questions_only(folder):
    data = mariogen.load(folder)
    examples = Examples.of(data)
    counts, rows = evidence_counts(data, examples), examples.rows("train")
    assert not np.delete(counts, rows, 0).any()
    for row, item in zip(rows, examples.table.take(rows).to_pylist(), strict=True):
        program, (reference, matches) = json.loads(item["program"]), counts[row].T
        assert reference.sum() == ("reference" in program)
        if item["type"] == "count":
            side = {"before": slice(reference.argmax()), "after": slice(reference.argmax(), None)}
            assert matches[side.get(program.get("relation"), slice(None))].sum() == int(item["value"])


def test_the_encoder_sees_only_frames_of_its_clips(few_questions, examples, monkeypatch):
    clips, drawn, draw = examples.clips_of(examples.rows("train")), [], render.draw
    windows = WindowSource(mariogen.load(few_questions), clips, 16)
    episode_of = {id(recording.scenes): episode for episode, recording in windows.recordings.items()}

    def noting(scenes, begin, end, *rest, **named):
        drawn.append((episode_of[id(scenes)], begin, end))
        return draw(scenes, begin, end, *rest, **named)

    monkeypatch.setattr(render, "draw", noting)
    for batch in map(windows, range(8)):
        assert batch.labels().shape[2:4] == (batch.frames.shape[2] // CELL, batch.frames.shape[3] // CELL)
        assert batch.labels()[batch.events[:, :5].unbind(1)].all()
    assert drawn
    for episode, begin, end in drawn:
        assert any(clip.episode == episode and clip.begin <= begin and end <= clip.end for clip in clips)


def test_each_view_shows_what_it_says(few_questions, examples):
    data, rows = mariogen.load(few_questions), examples.rows("test")[:1]
    batches = plan_cases(examples, TrainSettings(cases=3), 1)[3]
    frames = examples.clips_of(rows)[0].frames(data, 1)

    def shown(view):
        return replace(batches, view=view, videos=DrawnClips(data, view))(rows).video[0].numpy()

    assert np.array_equal(shown(View.STEPS), frames[::STEP])
    assert np.array_equal(shown(View.MIDDLE), frames[None, len(frames) // 2])
    assert len(shown(View.SIXTEEN)) == 16
    assert np.array_equal(shown(View.SIXTEEN)[[0, -1]], frames[[0, -1]])
    assert not np.array_equal(shown(View.SHUFFLED), frames[::STEP])
    assert sorted(map(bytes, shown(View.SHUFFLED))) == sorted(map(bytes, frames[::STEP]))


def test_a_pair_counts_only_if_both_are_right_and_stays_out_of_the_total():
    subsets, pairs = ["NT", "ET", "HT", BARE, *["PAIRS"] * 4], [None] * 4 + ["a", "a", "b", "b"]
    alike = {"value": "1", "type": "count", "ask": "count"}
    rows = [
        {**alike, "subset": subset, "pair": pair, "needs_reference": subset == "HT", "held_out": False}
        for subset, pair in zip(subsets, pairs, strict=True)
    ]
    scores = accuracies(pa.Table.from_pylist(rows), np.array(list("10111110")))
    assert scores["accuracy"] == {"NT": 100, "ET": 0, "HT": 100, "ALL": pytest.approx(200 / 3)}
    assert scores["probes"] == {"needs_reference": 100, "pairs": 50, "bare_ET": 100, "held_out": None}


def test_pairs_change_neither_the_order_of_clips_nor_a_sample(examples):
    main = Examples(examples.table.filter(pc.field("subset") != "PAIRS"))
    assert len(main.clips) < len(examples.clips)
    assert main.clips_of(main.rows("train")) == examples.clips_of(examples.rows("train"))
    samples = [
        each.strings("id", each.sample(each.rows("validation"), 9)).tolist() for each in (main, examples)
    ]
    assert samples[0] == samples[1]


def test_an_accuracy_is_rounded_only_when_it_is_printed():
    assert f"{percent(np.arange(100_000) < 90_054):.1f}" == "90.1"
