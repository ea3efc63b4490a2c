"""Playing a level from start to end: by an automatic player, by given keys, or frame by frame."""

import numpy as np
from numpy.typing import ArrayLike

from mariogen.arrays import Ints
from mariogen.compiling import entry_point
from mariogen.errors import InputError
from mariogen.game.levels.level import Level
from mariogen.game.players.player import NOBODY, Players, choose_keys, gives_up, new_player
from mariogen.game.players.rewards import PLAYERS, style_of
from mariogen.game.rates import USUAL, Rates
from mariogen.game.recorder import Tape, TapeCounts, blank_tape, cut, record, scenes_on
from mariogen.game.rules.hero import DEATH_FRAMES
from mariogen.game.rules.step import act, close_frame, is_over, open_frame, outcome
from mariogen.game.rules.world import Worlds, new_world
from mariogen.records import Events, FrameRecords, Recording, Scenes, Sprites, TileChanges, Tiles
from mariogen.schema import FPS
from mariogen.vocabulary import Form, Outcome, Stage

SPARE_FRAMES, FRAMES_PER_COLUMN = 20 * FPS, 12  # the time allowed: twice what play takes


def time_allowed(level: Level) -> int:
    return SPARE_FRAMES + FRAMES_PER_COLUMN * level.columns


def play(level: Level, player: str, seed: int, rates: Rates = USUAL) -> Recording:
    if player not in PLAYERS:
        raise InputError(f"There is no player {player!r}; choose from {', '.join(PLAYERS)}.")
    keys = np.zeros(time_allowed(level), np.uint8)
    players = new_player(style_of(player, rates), seed)
    return advance(new_world(level, seed), players, keys, level.stage, level.tiles)


def replay(level: Level, seed: int, keys: ArrayLike, form: Form = Form.NONE) -> Recording:
    """Play one frame for each of the keys, or fewer if the episode ends. The seed picks a missing form."""
    return advance(new_world(level, seed, form), NOBODY, np.array(keys, np.uint8), level.stage, level.tiles)


def advance(worlds: Worlds, players: Players, keys: Ints, stage: Stage, tiles: Tiles) -> Recording:
    """Play the world on, in place. A player, if there is one, overrides the keys."""
    tape = blank_tape(len(keys))
    return cut(tape, stage, tiles, Outcome(run_frames(worlds, players, keys, *tape)))


@entry_point
def run_frames(
    worlds: Worlds,
    players: Players,
    script: Ints,
    frames: FrameRecords,
    sprites: Sprites,
    events: Events,
    changes: TileChanges,
    counts: TapeCounts,
) -> int:
    world, tape = worlds[0], Tape(frames, sprites, events, changes, counts)
    automatic = len(players) > 0
    for time in range(len(script)):
        if is_over(world):
            break
        # A player stops early enough that a death is never cut short.
        out_of_time = time >= len(script) - DEATH_FRAMES
        if automatic and not world.mario.dead and (out_of_time or gives_up(players[0], world)):
            break
        open_frame(world)
        act(world, choose_keys(players[0], world) if automatic else script[time])
        close_frame(world)
        record(world, tape)
    return outcome(world)


class Session:
    """An episode that is played from outside, one frame at a time.

    It begins with one frame without keys, so that the player has something to look at.
    """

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
