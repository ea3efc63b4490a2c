"""Choosing keyframes whose pictures don't give their order away.

What would give it away for certain is ruled out. What only hints at it is balanced, so that each hint is
wrong about as often as it is right.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import compress
from typing import NamedTuple

import numpy as np

from mariogen.arrays import Bools, Ints
from mariogen.pipeline.subsets.storyboard.clues import CLUES, SceneryOf, Tally, Views, views_of
from mariogen.pipeline.subsets.storyboard.shots import Shot, shots_of
from mariogen.qa.clips import Clips, make_clips
from mariogen.qa.log import Log
from mariogen.qa.sampling.draft import NOT_CHOSEN, split_sizes
from mariogen.qa.sampling.hold_outs import is_usable
from mariogen.qa.settings import BuildSettings
from mariogen.records import WIDTH
from mariogen.schema import FPS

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
