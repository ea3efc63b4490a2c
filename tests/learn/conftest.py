import shutil

import pytest

import mariogen
from mariogen.learn.data.examples import Examples
from mariogen.learn.runs import Run
from mariogen.learn.settings import TrainSettings
from mariogen.learn.study import train
from mariogen.pipeline.build import build
from mariogen.qa.settings import BuildSettings


@pytest.fixture(scope="session")
def few_questions(folder, tmp_path_factory):
    """The shared play with few clips, since every run encodes them all."""
    path = shutil.copytree(folder, tmp_path_factory.mktemp("learn") / "data")
    build(path, ["NT", "ET", "HT", "PAIRS"], BuildSettings(size=80))
    return path


@pytest.fixture(scope="session")
def examples(few_questions):
    return Examples.of(mariogen.load(few_questions))


@pytest.fixture(scope="session")
def run(few_questions):
    """Every model, barely trained. Its data folder is `few_questions`."""
    settings = TrainSettings(models="all", cases="1,3", steps=2, encoder_steps=2, name="all", device="cpu")
    return Run.open(train(few_questions, settings))


@pytest.fixture
def path(run, few_questions, tmp_path):
    """A data folder to write to, with the encoder and features of `run` in its cache."""
    return shutil.copytree(few_questions, tmp_path / "data", ignore=shutil.ignore_patterns("runs"))
