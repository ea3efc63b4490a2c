import hypothesis
import pytest

from mariogen.pipeline.build import build
from mariogen.pipeline.simulate import simulate
from mariogen.pipeline.simulation import Simulation, SimulationSettings
from mariogen.qa.settings import BuildSettings

# The same examples on every run, and none fails for being slow.
hypothesis.settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=["too_slow"]
)
hypothesis.settings.load_profile("seeded")


@pytest.fixture(scope="session")
def folder(tmp_path_factory):
    """A small data folder with NT, ET, HT and PAIRS. Copy it before writing to it."""
    path = tmp_path_factory.mktemp("data")
    simulate(path, 0.3, Simulation(SimulationSettings(), {}))
    build(path, ["NT", "ET", "HT", "PAIRS"], BuildSettings())
    return path
