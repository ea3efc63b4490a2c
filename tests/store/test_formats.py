"""A folder that an earlier mariogen wrote opens whole. Keep it as it is, and add one for each new format."""

from pathlib import Path

import pytest
from folders import rows

import mariogen
from mariogen import game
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
