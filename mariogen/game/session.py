"""An episode that is played from outside, one frame at a time."""

import numpy as np

from mariogen.game.episodes import run_frames
from mariogen.game.levels.level import Level
from mariogen.game.players.player import NOBODY
from mariogen.game.recorder import blank_tape, cut, scenes_on
from mariogen.game.rules.hero import DEATH_FRAMES
from mariogen.game.rules.world import new_world
from mariogen.records import Recording, Scenes
from mariogen.vocabulary import Outcome


class Session:
    """It begins with one frame without keys, so that the player has something to look at."""

    def __init__(self, level: Level, seed: int, most_frames: int) -> None:
        self.level, self._most_frames = level, most_frames
        self._worlds, self._tape = new_world(level, seed), blank_tape(most_frames + DEATH_FRAMES)
        self._ended = False
        self.step(0)

    @property
    def frames(self) -> int:
        return int(self._tape.counts["frames"][0])

    @property
    def is_over(self) -> bool:
        return self._ended or (self.frames >= self._most_frames and self.outcome != Outcome.DIED)

    @property
    def scenes(self) -> Scenes:
        """The frames so far. Nothing is copied."""
        return scenes_on(self._tape, self.level.stage, self.level.tiles)

    def step(self, keys: int) -> None:
        before = self.frames
        self.outcome = Outcome(run_frames(self._worlds, NOBODY, np.array([keys], np.uint8), *self._tape))
        self._ended = self.frames == before or self.outcome == Outcome.FINISHED

    def finish(self) -> Recording:
        """What was played. A death is never cut short."""
        while self.outcome == Outcome.DIED and not self.is_over:
            self.step(0)
        return cut(self._tape, self.level.stage, self.level.tiles, self.outcome)
