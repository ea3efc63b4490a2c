"""The encoder's lessons: short crops of training clips, labelled from the simulator's records."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from mariogen import render
from mariogen.dataset import Dataset
from mariogen.learn.encoder import ACTIONS, CELL, FIRST_LOOK, FIRST_POSE, GRID, LABELS, STEP
from mariogen.learn.examples import Clip
from mariogen.records import BODY_SIZES, TILE, Array, Look, Pose, Recording

STEPS = 6  # of a window
CROP = (6, 6)  # cells
# A crop's edge is not the screen's, so now and then the encoder gets the frames that it will be tested on.
WHOLE_EVERY = 8
RANDOM_SHARE = 0.2  # of the crops; the others are aimed at an event
WORDS = ("action", "target", "means", "place")


class Windows(NamedTuple):
    frames: Tensor  # uint8 [B, STEPS, 8h, 8w, 3]
    corners: Tensor  # [B, 2]: the top left cell on the screen
    marks: Tensor  # [M, 5]: the window, step, row, column and label of each sprite, event and stage
    events: Tensor  # [N, 8]: window, step, row, column, action (from 0), target, means, place

    def labels(self) -> Tensor:
        """[B, STEPS, h, w, LABELS], 1 where a label applies."""
        windows, steps, height, width, _ = self.frames.shape
        labels = torch.zeros(windows, steps, height // CELL, width // CELL, LABELS, device=self.marks.device)
        labels[self.marks.unbind(1)] = 1
        return labels


class WindowSource:
    """The batch of each training step. Rare events come up more often than in play."""

    def __init__(self, data: Dataset, clips: Sequence[Clip], batch: int) -> None:
        self.clips, self.batch = clips, batch
        self.recordings = {episode: data.recording(episode) for episode in {clip.episode for clip in clips}}
        events = [_events(self.recordings[clip.episode], clip.begin, clip.end) for clip in clips]
        self.clip_of_event = np.repeat(np.arange(len(clips)), [len(found) for found in events])
        self.events = np.concatenate(events)
        self.bounds = np.cumsum(_rarity(self.events))

    def __getitem__(self, step: int) -> Windows:
        random = np.random.default_rng(step)
        size = GRID if step % WHOLE_EVERY == 0 else CROP
        count = max(1, round(self.batch * np.prod(CROP) / np.prod(size)))
        chosen = np.searchsorted(self.bounds, random.random(count) * self.bounds[-1])
        frames, corners, marks, events = zip(*(self._window(i, size, random) for i in chosen), strict=True)
        arrays = np.stack(frames), np.stack(corners), _numbered(marks), _numbered(events)
        return Windows(*map(torch.from_numpy, arrays))

    def _window(self, index: int, size: tuple[int, int], random: np.random.Generator) -> list[Array]:
        event, clip = self.events[index], self.clips[self.clip_of_event[index]]
        frame, cell = event["frame"], np.array([event["y"], event["x"]]) // TILE
        if random.random() < RANDOM_SHARE:
            frame, cell = random.integers(clip.begin, clip.end), random.integers(GRID)
        # Never outside the clip: what lies around it may be held out of training.
        begin = int(
            np.clip(frame - random.integers(1, STEP * (STEPS - 2)), clip.begin, clip.end - STEP * STEPS)
        )
        corner = np.clip(cell - random.integers(1, np.subtract(size, 1)), 0, np.subtract(GRID, size))
        recording, shown = self.recordings[clip.episode], begin + STEP * np.arange(STEPS)
        frames = render.draw(recording.scenes, begin, begin + STEP * STEPS, STEP, half=True, skin=clip.skin)
        (top, left), (bottom, right) = CELL * corner, CELL * (corner + size)
        events = _cropped(_event_cells(recording, shown), corner, size)
        sprites = _cropped(_sprite_cells(recording, shown), corner, size)
        cells = np.indices((STEPS, *size)).reshape(3, -1).T
        stage = np.c_[cells, np.full(len(cells), ACTIONS + recording.scenes.stage - 1)]
        return [frames[:, top:bottom, left:right], corner, np.r_[events[:, :4], sprites, stage], events]


def _rarity(events: Array) -> Array:
    """Weights that partly even out the combinations of words, and then the actions."""
    words = np.stack([events[word] for word in WORDS], 1).view(np.uint32).ravel()
    _, combination, counts = np.unique(words, return_inverse=True, return_counts=True)
    weights = counts[combination] ** -0.5
    return np.asarray(weights * np.bincount(events["action"], weights)[events["action"]] ** -0.7)


def _event_cells(recording: Recording, shown: Array) -> Array:
    """[N, 7]: step, row, column, action (from 0), target, means, place.

    An event belongs to the first step that shows its mark, and to the cell where that mark is by then.
    """
    events = _events(recording, shown[0] - STEP + 1, shown[-1] + 1)
    step = np.searchsorted(shown, events["frame"])
    camera = recording.scenes.frames["camera"]
    x = events["x"] + camera[events["frame"]] - camera[shown[step]]
    row, column = np.clip(events["y"] // TILE, 0, GRID[0] - 1), np.clip(x // TILE, 0, GRID[1] - 1)
    return np.stack([step, row, column, events["action"] - 1, *(events[word] for word in WORDS[1:])], 1)


def _events(recording: Recording, begin: int, end: int) -> Array:
    frames = recording.events["frame"]
    return np.compress((frames >= begin) & (frames < end) & recording.events["visible"], recording.events)


def _sprite_cells(recording: Recording, shown: Array) -> Array:
    """[M, 4]: step, row, column, label."""
    sprites, step = recording.scenes.sprites_of(shown)
    heights = np.array([0, *(BODY_SIZES[look][1] for look in Look)])
    row = (sprites["y"] - heights[sprites["look"]] // 2) // TILE
    cells = np.stack([step, row, sprites["x"] // TILE], 1)
    looks, poses = np.c_[cells, FIRST_LOOK + sprites["look"] - 1], np.c_[cells, FIRST_POSE + sprites["pose"]]
    return np.concatenate([looks, poses[sprites["pose"] >= Pose.CARRYING]])  # the others tell of no event


def _cropped(rows: Array, corner: Array, size: tuple[int, int]) -> Array:
    rows[:, 1:3] -= corner
    inside: Array = rows[((rows[:, 1:3] >= 0) & (rows[:, 1:3] < size)).all(1)]
    return inside


def _numbered(parts: Sequence[Array]) -> Array:
    """The rows of all windows, each led by its window's number."""
    numbers = np.repeat(np.arange(len(parts)), [len(part) for part in parts])
    return np.column_stack([numbers, np.concatenate(parts)])
