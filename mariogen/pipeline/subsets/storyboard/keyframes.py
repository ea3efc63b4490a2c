"""Choosing keyframes whose pictures don't give their order away.

What would give it away for certain is ruled out. What only hints at it is balanced, so that each hint is
wrong about as often as it is right.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import compress
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mariogen.arrays import Bools, Ints
from mariogen.dataset import Dataset
from mariogen.pipeline.subsets.storyboard.shots import Shot, shots_of
from mariogen.qa.clips import Clips, make_clips
from mariogen.qa.log import Log
from mariogen.qa.sampling.draft import NOT_CHOSEN, is_usable, split_sizes
from mariogen.qa.settings import BuildSettings
from mariogen.records import ROWS, TILE, WIDTH, Scenes, Tile
from mariogen.render.backdrops import BANDS, PERIOD
from mariogen.schema import FPS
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


# A castle's backdrop repeats only once in a level, so the more keyframes, the more of their order it tells.
LENGTHS = range(3, 7)
GROUP = 64  # candidates for each storyboard
TRIES, ROUNDS = 512, 64  # of each episode in a round, and the most rounds


class Take(NamedTuple):
    """The shots of one episode that a storyboard may use."""

    episode: int
    shots: list[Shot]
    views: Views
    fits: Bools  # [shots, shots]: whether two may be in one storyboard


class KeyframeChooser:
    def __init__(
        self, log: Log, scenery_of: SceneryOf, settings: BuildSettings, rng: np.random.Generator
    ) -> None:
        self.log, self.scenery_of, self.settings, self.rng = log, scenery_of, settings, rng
        self.rejected = Counter[str]()

    def choose(self, size: int) -> list[tuple[Clips, list[Shot]]]:
        """Up to so many storyboards, each as its CLIP and its shots in true order."""
        takes = [take for episode in range(len(self.log.frames)) if (take := self._take(episode))]
        if not takes:
            return []
        splits = self.log.splits[[take.episode for take in takes]]
        return [
            board
            for split, wanted in enumerate(split_sizes(size, splits))
            if wanted
            for board in self._balanced(list(compress(takes, splits == split)), wanted)
        ]

    def _take(self, episode: int) -> Take | None:
        if (scenery := self.scenery_of(episode)) is None:
            self.rejected["imported episodes, with no scenes to say what their pictures give away"] += 1
            return None
        if int(scenery.scenes.frames["camera"].max()) < scenery.period:
            self.rejected["episodes in which the backdrop never repeats, and so tells the order"] += 1
            return None
        shots = [
            shot
            for shot in shots_of(self.log, episode)
            if not self.log.domain.actions[shot.pattern.action].final  # a death is always last
            and shot.trace * self.settings.fps >= FPS
        ]
        views = views_of(shots, scenery)
        usable = ~scenery.shows_an_end(views["camera"])
        shots, views = list(compress(shots, usable)), views[usable]
        if len(shots) < LENGTHS[0]:
            self.rejected["episodes with too few events"] += 1
            return None
        apart = abs(views["camera"] - views["camera"][:, None]) >= WIDTH
        return Take(episode, shots, views, apart & [[a.differs_from(b) for b in shots] for a in shots])

    def _balanced(self, takes: list[Take], wanted: int) -> list[tuple[Clips, list[Shot]]]:
        """Herding: from each group, the candidate that goes most against the clues of those chosen."""
        tally, chosen = Tally(list(CLUES.values())), {}
        shots = [shot for take in takes for shot in take.shots]
        views = np.concatenate([take.views for take in takes])
        for clips, boards in self._groups(takes):
            best = np.triu(tally.leads(views[boards])).sum((1, 2)).argmin()
            self.rejected[NOT_CHOSEN] += len(boards) - 1
            if (key := tuple(boards[best].tolist())) in chosen:
                self.rejected["repeats another question"] += 1
                continue
            tally.add(views[boards[best]])
            chosen[key] = clips[best], [shots[index] for index in key]
            if len(chosen) == wanted:
                break
        return list(chosen.values())

    def _groups(self, takes: list[Take]) -> Iterator[tuple[Clips, Ints]]:
        """Candidates of one length: their clips, and their shots [GROUP, K] among those of all takes."""
        offsets = np.cumsum([0] + [len(take.shots) for take in takes])
        for _ in range(ROUNDS):
            by_length = defaultdict[int, list[tuple[Clips, Ints]]](list)
            for take, offset in zip(takes, offsets, strict=False):
                for clips, boards in self._candidates(take):
                    by_length[boards.shape[1]].append((clips, boards + offset))
            groups = list[tuple[Clips, Ints]]()
            for parts in by_length.values():
                clips, boards = map(np.concatenate, zip(*parts, strict=True))
                usable = np.flatnonzero(is_usable(self.log, clips, self.settings.hold_outs))
                rows = self.rng.permutation(usable)[len(usable) % GROUP :].reshape(-1, GROUP)
                groups += zip(clips[rows], boards[rows], strict=True)
            yield from (groups[index] for index in self.rng.permutation(len(groups)))

    def _candidates(self, take: Take) -> Iterator[tuple[Clips, Ints]]:
        """For each length, clips and their shots. A clip has a second of play on either side."""
        frames = np.array([shot.frame for shot in take.shots])
        for tried in _random_boards(take.fits, self.rng):
            told = (np.diff(take.views["phase"][tried]) > 0).all(1)
            self.rejected["the backdrop tells the order"] += int(told.sum())
            boards = tried[~told]
            begin = np.maximum(frames[boards[:, 0]] - FPS, 0)
            end = np.minimum(frames[boards[:, -1]] + FPS, self.log.frames[take.episode])
            yield make_clips(self.log, np.full(len(boards), take.episode), begin, end), boards


def _random_boards(fits: Bools, rng: np.random.Generator) -> Iterator[Ints]:
    """For each length, shots in true order [tries, length]. A try adds shots until no more fit."""
    priorities, boards = 1 + rng.random((TRIES, len(fits)), np.float32), np.zeros((TRIES, 0), int)
    for length in range(1, LENGTHS.stop):
        going = priorities.any(1)
        picks = priorities[going].argmax(1)
        priorities, boards = priorities[going] * fits[picks], np.column_stack([boards[going], picks])
        if length in LENGTHS:
            yield np.sort(boards)
