"""What must hold of every subset in the registry."""

from dataclasses import asdict

import pytest
from commands import run
from folders import Play, copy_of, play, variant

import mariogen
from mariogen.pipeline.build import build
from mariogen.pipeline.checks import audit, find_faults
from mariogen.pipeline.subsets import BUNDLED
from mariogen.platformer import PLATFORMER
from mariogen.playing import Keys, record
from mariogen.qa.programs.tree import Program, Selection
from mariogen.qa.settings import BuildSettings
from mariogen.qa.text.wording import Wording
from mariogen.schema.domain import Pattern


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    path = play(tmp_path_factory.mktemp("subsets"), 1)
    build(path, BUNDLED, BuildSettings(size=1000))
    return mariogen.load(path)


def test_all_pass_verify_and_are_in_the_help(data):
    assert data.subsets == list(BUNDLED) and not list(find_faults(data))
    assert ", ".join(BUNDLED) in " ".join(run("build-qa --help", data.path).out.split())


@pytest.mark.parametrize("name", BUNDLED)
def test_the_audit_finds_no_leak(data, name):
    result = audit(data, {name: data.questions(name).table})
    assert result.findings[name] and not result.leaks()


@pytest.mark.parametrize("name", BUNDLED)
def test_its_answers_are_the_plain_readings_and_score_as_right(data, name):
    played = Play(data.path)
    for item in data.questions(name):
        assert mariogen.score(item.answer, item) == 1
        if not item.keyframes:
            reading = played.read(asdict(item))
            assert (reading.value, reading.evidence) == (item.value, item.evidence)


def test_an_order_is_read_in_any_form_but_not_from_the_question_itself(data):
    for item in data.questions("ORDER")[:100]:
        a, b, c = item.value.split()
        assert set(item.option_types) == {"right", "in_clip"}
        forms = a + b + c, f"({a}), ({b}), ({c})", f"{a} -> {b} -> {c}", f"{item.question} {item.answer}"
        assert all(mariogen.score(reply, item) for reply in (*forms, item.explanation))
        assert not any(mariogen.score(reply, item) for reply in (item.question, f"{b}, {a}, {c}", a))


def test_a_subset_of_few_subjects_fills_under_the_cap(data, tmp_path):
    assert len(variant(copy_of(data.path, tmp_path), ["ORDER"], balance="cap", size=600)) == 600


@pytest.mark.parametrize("name", BUNDLED)
def test_play_without_events_is_refused_with_the_cause(tmp_path, name):
    record(lambda view: Keys(0), tmp_path, episodes=1, difficulty=0.0)
    assert not len(mariogen.load(tmp_path).events())
    with pytest.raises(mariogen.InputError, match="would be empty"):
        build(tmp_path, [name], BuildSettings())


def test_an_ask_with_a_file_of_its_own_needs_nothing_of_a_users_templates():
    templates = {"shared.jinja": "", "order.jinja": "[count]\nHow many?"}
    wording = Wording(PLATFORMER, BuildSettings(templates=templates))
    wording.asks = wording.asks | {"count": wording.asks["order"]}
    assert wording.question(Program("count", Selection(Pattern("kick"))), 0) == "How many?"
