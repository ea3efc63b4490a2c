"""What the pictures of a storyboard say about their own order."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mariogen.arrays import Bools, Ints
from mariogen.dataset import Dataset
from mariogen.pipeline.subsets.storyboard.shots import Shot
from mariogen.qa.log import Log
from mariogen.records import ROWS, TILE, WIDTH, Scenes, Tile
from mariogen.render.backdrops import BANDS, PERIOD
from mariogen.vocabulary import Action, Form, Means, Stage, Target

# What a keyframe shows. `phase` is how far the backdrop has scrolled since it last repeated, in the camera's
# pixels. `ground` stands for the ground's heights at both edges of the screen.
VIEW = np.dtype([(name, "<i8") for name in ("camera", "phase", "ground", "mark", "action", "form")])
Views = NDArray[np.void]
CELLS = 1_000_003  # a prime, with room for every pair of clues that a set has
SCATTER = np.random.default_rng(0).integers(1 << 62, size=64)  # multipliers that hash a row of small numbers


class Scenery(NamedTuple):
    scenes: Scenes
    period: int  # the camera's pixels after which the backdrop repeats

    def shows_an_end(self, camera: Ints) -> Bools:
        """Whether any of the level's first screen is in view, or its goal."""
        goals = np.flatnonzero((self.scenes.tiles == Tile.GOAL).any(0)) * TILE
        return np.asarray((camera < WIDTH) | (camera[:, None] + WIDTH + TILE > goals).any(1))


SceneryOf = Callable[[int], Scenery | None]  # by an episode's row in the log. An imported one has none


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


def views_of(shots: Sequence[Shot], scenery: Scenery) -> Views:
    views = np.zeros(len(shots), VIEW)
    camera = scenery.scenes.frames["camera"][[shot.keyframe for shot in shots]].astype(int)
    views["camera"], views["phase"] = camera, camera % scenery.period
    heights = (scenery.scenes.tiles == Tile.GROUND).sum(0)
    heights = heights[np.maximum.accumulate(np.arange(len(heights)) * (heights > 0))]  # across pits
    left, right = (heights.take((camera + x) // TILE, mode="clip") for x in (0, WIDTH - 1))
    views["ground"] = left * (ROWS + 1) + right
    for view, (action, _, target, means, _) in zip(views, (shot.mark for shot in shots), strict=True):
        view["action"] = Action.of(action)
        view["mark"] = Action.of(action) | Target.of(target or "none") << 16 | Means.of(means or "none") << 24
    views["form"] = [shot.form for shot in shots]
    return views


class Clue(NamedTuple):
    values: Ints  # for each keyframe, and the same in whatever order they come
    weight: int = 1


def backdrop_clues(views: Views) -> list[Clue]:
    """The backdrop works as an odometer that starts again each period. VIEW [..., K] -> clues [..., K]

    Which keyframes fall after a new start depends on all of their phases, so those are part of the clue.
    """
    phases, count = views["phase"], views.shape[-1]
    rank = (phases[..., None] > phases[..., None, :]).sum(-1) + count**2  # each length has its own values
    half_screen = 2 * phases // WIDTH + 1000 * count
    rising = np.sort(phases)
    screens, too_near = _hashed(rising // WIDTH), _hashed(np.diff(rising) < WIDTH)
    # The last two have many rare values, whose counts would be drowned by the others'.
    return [Clue(rank), Clue(half_screen), Clue(screens + rank, weight=8), Clue(too_near + rank, weight=4)]


def _hashed(rows: Ints | Bools) -> Ints:
    """[..., N] -> [..., 1]"""
    return np.asarray(rows @ SCATTER[: rows.shape[-1], None])


def content_clues(views: Views) -> list[Clue]:
    """Some events tend to follow others, Mario's form drifts, and every level starts on low ground."""
    doing = views["action"] * len(Form) + views["form"]
    return [Clue(views["mark"]), Clue(views["form"]), Clue(doing), Clue(views["ground"])]


CLUES = {"backdrop": backdrop_clues, "events, forms and ground": content_clues}


class Tally:
    """For any two values of a clue, how much more often one has come before the other than after it."""

    def __init__(self, readers: Sequence[Callable[[Views], list[Clue]]]) -> None:
        self._readers, self._counts = readers, np.zeros(CELLS, np.int32)

    def add(self, views: Views) -> None:
        """Count a storyboard, VIEW [K] in true order."""
        cells, weights = self._cells(views)
        places = np.arange(len(views))
        np.add.at(self._counts, cells, weights[:, None, None] * np.sign(places - places[:, None]))

    def leads(self, views: Views) -> Ints:
        """VIEW [..., K] -> [..., K, K]: how strongly the counts say that one comes before another."""
        return np.asarray(self._counts[self._cells(views)[0]].sum(-3))

    def _cells(self, views: Views) -> tuple[Ints, Ints]:
        """Where each clue of each pair of keyframes is counted [..., clues, K, K], and the clues' weights."""
        values, weights = zip(*(clue for read in self._readers for clue in read(views)), strict=True)
        hashed = (np.stack(values, -2) + SCATTER[-len(values) :, None]) % CELLS
        return (hashed[..., None] * (SCATTER[0] % CELLS) + hashed[..., None, :]) % CELLS, np.array(weights)
