import pytest

from mariogen.pipeline.build import build
from mariogen.pipeline.recipe import PlaySettings, Recipe
from mariogen.pipeline.simulate import simulate
from mariogen.qa.settings import BuildSettings


@pytest.fixture(scope="session")
def folder(tmp_path_factory):
    """A small data folder with NT, ET, HT and PAIRS. Copy it before writing to it."""
    path = tmp_path_factory.mktemp("data")
    simulate(path, 0.3, Recipe(PlaySettings(), {}))
    build(path, ["NT", "ET", "HT", "PAIRS"], BuildSettings())
    return path
