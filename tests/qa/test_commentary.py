import json

import numpy as np
import pyarrow as pa
import pytest
from folders import copy_of

import mariogen
from mariogen.pipeline.build import build
from mariogen.pipeline.checks import audit
from mariogen.pipeline.logs import log_of, read_log
from mariogen.platformer import PLATFORMER
from mariogen.qa.audit.baselines import commentary_reader
from mariogen.qa.settings import BuildSettings
from mariogen.qa.text import commentary
from mariogen.qa.text.commentary import Commentator, Remark, is_mentioned
from mariogen.qa.text.templates import bundled_files
from mariogen.qa.text.wording import Wording
from mariogen.records import EVENT
from mariogen.schema import FPS
from mariogen.schema.domain import Pattern
from mariogen.store.tables import events_table
from mariogen.vocabulary import Action, Form, Means, Place, Stage, Target


@pytest.fixture(scope="module")
def data(folder, tmp_path_factory):
    path = copy_of(folder, tmp_path_factory.mktemp("commentary"))
    build(path, ["STORY"], BuildSettings())
    return mariogen.load(path)


def longest_episode(data):
    episode = max(data.episodes().to_pylist(), key=lambda row: row["frames"])
    return episode["episode"], episode["frames"]


def test_a_remark_has_its_times_its_words_and_its_objects(monkeypatch):
    monkeypatch.setattr(commentary, "ONE_IN", 1)
    rows = [
        (30, Action.JUMP, Target.NONE, Means.NONE, Place.HILL, True, 0),
        (36, Action.APPEAR, Target.SPIKY, Means.NONE, Place.GROUND, True, 8),
        (48, Action.KILL, Target.GOOMBA, Means.STOMP, Place.NONE, True, 7),
        (50, Action.KILL, Target.PLANT, Means.SHELL, Place.PIPE, False, 9),
        (54, Action.JUMP, Target.NONE, Means.NONE, Place.HILL, True, 0),
    ]
    events = np.array([(*row[:5], Form.SMALL, *row[5:], -1, 0, 0, 12) for row in rows], EVENT)
    log = log_of([pa.table({"episode": [0], "play": ["v0"]})], [events_table([0], [Stage.CAVE], [events])])
    assert Commentator(Wording(PLATFORMER, BuildSettings())).remarks(log, 0, 24, 54) == [
        Remark(0.25, 0.75, "Mario jumped (on a hill).", (0,)),
        Remark(0.5, 1.0, "A spiky came into view.", (8,)),
        Remark(1.0, 1.25, "Mario killed a goomba by stomping.", (0, 7)),
    ]


def test_about_a_third_of_every_action_is_mentioned(data):
    log = read_log(data)
    for action in ("jump", "kill", "appear", "eat"):
        seen = log.matches([Pattern(action)]) & log.events["visible"]
        assert is_mentioned(log)[seen].mean() == pytest.approx(1 / 3, abs=0.07)


def test_overlapping_clips_say_the_same(data):
    episode, frames = longest_episode(data)
    whole, part = data.commentary(episode, 0, frames), data.commentary(episode, 10 * FPS, frames)
    assert len(part) > 5
    assert [remark[2:] for remark in part] == [remark[2:] for remark in whole if remark.start >= 10]


def test_by_default_it_is_in_the_templates_of_story(data, tmp_path):
    path, (episode, frames) = copy_of(data.path, tmp_path), longest_episode(data)
    text = bundled_files()["explanation.jinja"].replace("[selected]\n", "[selected]\nLook: ")
    build(path, ["STORY"], BuildSettings(templates={"explanation.jinja": text}))
    rebuilt = mariogen.load(path)
    assert {remark.text[:5] for remark in rebuilt.commentary(episode, 0, frames)} == {"Look:"}
    assert rebuilt.commentary(episode, 0, frames, subset="nt") == data.commentary(episode, 0, frames)


def test_a_lexicon_changes_the_words_alone(data):
    episode, frames = longest_episode(data)
    ours, other = (data.commentary(episode, 0, frames, name) for name in ("mario", "Plain"))
    assert [remark._replace(text="") for remark in ours] == [remark._replace(text="") for remark in other]
    assert not any("Mario" in remark.text for remark in other)
    with pytest.raises(mariogen.InputError, match="Unknown lexicon"):
        data.commentary(episode, 0, frames, "klingon")
    with pytest.raises(mariogen.InputError, match="has frames 0 to"):
        data.commentary(episode, 0, frames + 1)


@pytest.mark.parametrize("told", [True, False])
def test_a_listener_knows_all_or_nothing_if_all_or_nothing_is_told(data, monkeypatch, told):
    monkeypatch.setattr(commentary, "is_mentioned", lambda log: log.events["visible"] & told)
    questions = data.questions("STORY")
    expected = [1 if told else 1 / len(item.options) for item in questions]
    assert commentary_reader(read_log(data), questions.table).tolist() == expected


def test_a_listener_needs_the_cause_to_be_told(data, monkeypatch):
    def all_but_jumps(log):
        return log.events["visible"] & ~log.matches([Pattern("jump")])

    monkeypatch.setattr(commentary, "is_mentioned", all_but_jumps)
    questions = data.questions("STORY")
    scores = commentary_reader(read_log(data), questions.table)
    by_jump = np.array([item.value.startswith(("jump_", "hit_")) for item in questions])
    after_jump = np.array(
        [json.loads(item.program).get("reference") == {"action": "jump"} for item in questions]
    )
    assert by_jump.any()
    assert ((scores == 1) == ~(by_jump | after_jump)).all()


def test_the_audit_reports_the_commentary_and_finds_no_leak_in_it(data, monkeypatch):
    monkeypatch.setattr(commentary, "is_mentioned", lambda log: log.events["visible"])
    result = audit(data, {"STORY": data.questions("STORY").table})
    assert result.findings["STORY"][0].careless["commentary alone"].mean == 100
    assert not result.leaks()
