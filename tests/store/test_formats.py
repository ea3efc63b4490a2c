"""A folder and a run that an earlier mariogen wrote open whole. Keep them, and add more for each format."""

from pathlib import Path

import pytest
from folders import rows

import mariogen
from mariogen import game
from mariogen.learn.answering import Answerer
from mariogen.pipeline.recipe import PlaySettings, Recipe
from mariogen.pipeline.verify import find_faults
from mariogen.store.tables import play_digest

KEPT = Path(__file__).with_name("format-1")


@pytest.fixture(scope="module")
def data():
    return mariogen.load(KEPT)


def test_it_passes_verify(data):
    assert (len(data.subsets), len(data.questions())) == (8, 80)
    assert list(find_faults(data)) == []


def test_every_episode_reads_back(data):
    for episode in rows(KEPT, "episodes/*", "twins/episodes/*"):
        assert play_digest(data.recording(episode["episode"]).scenes) == episode["play"]


def test_every_question_has_its_frames(data):
    assert {data.sample(item, 2).shape for item in data.questions()} == {(2, 240, 320, 3)}


def test_rules_that_play_otherwise_have_another_number():
    recipe = Recipe(PlaySettings(), {})
    for episode in rows(KEPT, "episodes/00000"):
        same_play = play_digest(recipe.play(episode["episode"]).recording.scenes) == episode["play"]
        assert same_play or episode["rules"] < game.RULES


def test_the_kept_run_still_answers(data):
    """It is the default run's model of case 3, which is right on about 95% of such questions."""
    answerer, items = Answerer(KEPT.with_name("run-format-1")), data.questions("NT,ET,HT")
    right = sum(answerer(data.clip(item), item.question).value == item.value for item in items)
    assert right >= 0.8 * len(items)
