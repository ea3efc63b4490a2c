from itertools import islice

import numpy as np
import pyarrow as pa
import pytest
from folders import is_within_reach, rows

import mariogen
from mariogen.pipeline import stream
from mariogen.qa.audit.findings import audit_subset


@pytest.fixture
def small_batches(monkeypatch):
    monkeypatch.setattr(stream, "EPISODES_PER_BATCH", 6)


def first_batches(samples, count):
    return [questions for questions, _ in islice(samples.batches(), count)]


def test_a_sample_has_frames_and_a_question_that_scores(small_batches):
    item, frames = next(iter(mariogen.stream(seed=3)))
    assert frames.shape == (item.end - item.begin, 240, 320, 3)
    assert mariogen.score(item.answer, item) == 1
    again, some = next(iter(mariogen.stream(seed=3, frames=72)))
    assert again == item and np.array_equal(some, frames[(2 * np.arange(72) + 1) * len(frames) // 144])


def test_workers_share_out_the_batches_of_one_stream(small_batches):
    whole = first_batches(mariogen.stream(subset="nt"), 4)
    second = first_batches(mariogen.stream(subset="nt", worker=1, workers=2), 2)
    assert [list(batch) for batch in second] == [list(whole[1]), list(whole[3])]
    assert len({item.id for batch in whole for item in batch}) == sum(map(len, whole))


def test_no_footage_is_shared_with_a_folder_another_seed_or_another_split(small_batches, folder):
    streams = [mariogen.stream(0, "NT"), mariogen.stream(1, "NT"), mariogen.stream(0, "NT", "test")]
    plays = [{item.clip.split("-")[0] for item in first_batches(each, 1)[0]} for each in streams]
    plays.append({episode["play"] for episode in rows(folder, "episodes/*")})
    assert len(set.union(*plays)) == sum(map(len, plays))
    assert all(episode["seed"] >= 0 for episode in rows(folder, "episodes/*"))


def test_settings_and_hold_outs_apply(small_batches):
    settings = {"lexicon": "plain", "fps": 2, "hold_outs": {"kills": ["goomba:stomp"], "skin": "frost"}}
    [train], [test] = (
        first_batches(mariogen.stream(0, "NT", side, **settings), 1) for side in ("train", "test")
    )
    assert {(item.skin, item.held_out) for item in train} == {("default", False)}
    assert {(item.skin, item.held_out) for item in test} == {("frost", False), ("frost", True)}
    assert all(item.min_fps <= 2 and "Mario" not in item.question for item in train)


@pytest.mark.parametrize("bad", [{"subset": "PAIRS"}, {"split": "dev"}, {"worker": 1}, {"frames": 0}])
def test_bad_arguments_are_refused_before_any_work(bad):
    with pytest.raises(mariogen.InputError):
        mariogen.stream(**bad)


def test_fifty_thousand_streamed_questions_pass_the_audit():
    batches = first_batches(mariogen.stream(7), 2) + first_batches(mariogen.stream(7, split="test"), 1)
    table = pa.concat_tables(batch.table for batch in batches)
    assert len(table) >= 50_000
    findings = audit_subset(None, "streamed", table)
    assert not findings[0].too_small
    assert [finding.leaks for finding in findings if finding.leaks] == []


def test_levels_may_be_one_path_or_several():
    one, several = (mariogen.stream(play={"levels": given}).play for given in ("designed", ["designed"]))
    assert one.level_texts and one == several


def test_a_stream_asks_only_what_its_frames_can_show(small_batches, capsys):
    samples = list(islice(mariogen.stream(subset="HT", frames=8, half=True), 100))
    assert all(is_within_reach(item, len(frames)) for item, frames in samples)
    assert "out of reach from 8 frames" in capsys.readouterr().err
    with pytest.raises(mariogen.InputError, match="Allow more frames"):
        next(iter(mariogen.stream(subset="HT", frames=1)))
