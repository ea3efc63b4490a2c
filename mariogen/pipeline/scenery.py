"""The scenery of stored episodes, which storyboards are built and audited against."""

import math

from mariogen.dataset import Dataset
from mariogen.qa.clues import Scenery, SceneryOf
from mariogen.qa.log import Log
from mariogen.render.backdrops import BANDS, PERIOD
from mariogen.vocabulary import Stage


def backdrop_period(stage: Stage) -> int:
    """How far the camera moves before every band is back where it began."""
    return PERIOD * math.lcm(*(band.slowness for band in BANDS[stage]))


def scenery_reader(data: Dataset, log: Log) -> SceneryOf:
    def scenery_of(row: int) -> Scenery | None:
        episode = log.episodes["episode"][row].as_py()
        if data.is_imported(episode):
            return None
        scenes = data.scenes(episode)
        return Scenery(scenes, backdrop_period(scenes.stage))

    return scenery_of
