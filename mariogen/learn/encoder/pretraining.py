"""Training the encoder on short crops of clips, which are labelled from the simulator's records.

The crops lie inside the clips of training questions, so what a set holds out stays unseen.
"""

from collections.abc import Iterator, Sequence
from itertools import count
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from mariogen import render
from mariogen.arrays import Floats, Ints
from mariogen.dataset import Dataset
from mariogen.errors import InputError
from mariogen.learn.data.batches import load
from mariogen.learn.data.examples import Clip
from mariogen.learn.encoder.network import (
    ACTIONS,
    CELL,
    FIRST_LOOK,
    FIRST_POSE,
    GRID,
    LABELS,
    EventEncoder,
    Spots,
)
from mariogen.learn.hardware import cores, mixed_precision, seeded, threads
from mariogen.learn.models.registry import STEP
from mariogen.learn.training.fitting import Budget, Fitting, load_fitted
from mariogen.learn.training.optimiser import OptimiserSettings
from mariogen.progress import working
from mariogen.records import BODY_SIZES, TILE, Events, Look, Pose, Recording

OPTIMISER = OptimiserSettings(steps=5000, batch=56, rate=6e-3, matrix_rate=0.04)
STEPS = 6  # of a window
CROP = (6, 6)  # cells
# A crop's edge is not the screen's, so now and then the encoder gets the frames that it will be tested on.
WHOLE_EVERY = 8
RANDOM_SHARE = 0.2  # of the crops; the others are aimed at an event
WORDS = ("action", "target", "means", "place")


def train_encoder(
    data: Dataset, clips: Sequence[Clip], budget: Budget, device: torch.device, path: Path
) -> None:
    if not (clips := [clip for clip in sorted(clips) if not data.is_imported(clip.episode)]):
        raise InputError(
            "The labelled encoder learns from where each sprite was, which imported logs don't say. "
            "Simulate or play some episodes too, or use --protocol paper."
        )
    with seeded(0):
        encoder = EventEncoder().to(device)

    def losses(start: int) -> Iterator[Tensor]:
        for batch in load(WindowSource(data, clips, OPTIMISER.batch), count(start), device, draws=True):
            yield _window_loss(encoder, batch)

    # One core draws the windows.
    with threads(cores() - 1), working("Training the encoder", 1) as advance:
        Fitting(encoder, OPTIMISER, losses, None, path).run(budget, advance)


def load_encoder(path: Path, device: torch.device) -> EventEncoder:
    encoder = EventEncoder()
    load_fitted(path, encoder)
    return encoder.to(device)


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

    def __call__(self, step: int) -> Windows:
        rng = np.random.default_rng(step)
        size = GRID if step % WHOLE_EVERY == 0 else CROP
        count = max(1, round(self.batch * np.prod(CROP) / np.prod(size)))
        chosen = np.searchsorted(self.bounds, rng.random(count) * self.bounds[-1])
        frames, corners, marks, events = zip(*(self._window(i, size, rng) for i in chosen), strict=True)
        arrays = np.stack(frames), np.stack(corners), _numbered(marks), _numbered(events)
        return Windows(*map(torch.from_numpy, arrays))

    def _window(self, index: int, size: tuple[int, int], rng: np.random.Generator) -> list[Ints]:
        event, clip = self.events[index], self.clips[self.clip_of_event[index]]
        frame, cell = event["frame"], np.array([event["y"], event["x"]]) // TILE
        if rng.random() < RANDOM_SHARE:
            frame, cell = rng.integers(clip.begin, clip.end), rng.integers(GRID)
        # Never outside the clip: what lies around it may be held out of training.
        begin = int(np.clip(frame - rng.integers(1, STEP * (STEPS - 2)), clip.begin, clip.end - STEP * STEPS))
        corner = np.clip(cell - rng.integers(1, np.subtract(size, 1)), 0, np.subtract(GRID, size))
        recording, shown = self.recordings[clip.episode], begin + STEP * np.arange(STEPS)
        frames = render.draw(recording.scenes, begin, begin + STEP * STEPS, STEP, half=True, skin=clip.skin)
        (top, left), (bottom, right) = CELL * corner, CELL * (corner + size)
        events = _cropped(_event_cells(recording, shown), corner, size)
        sprites = _cropped(_sprite_cells(recording, shown), corner, size)
        cells = np.indices((STEPS, *size)).reshape(3, -1).T
        stage = np.c_[cells, np.full(len(cells), ACTIONS + recording.scenes.stage - 1)]
        return [frames[:, top:bottom, left:right], corner, np.r_[events[:, :4], sprites, stage], events]


def _rarity(events: Events) -> Floats:
    """Weights that partly even out the combinations of words, and then the actions."""
    words = np.stack([events[word] for word in WORDS], 1).view(np.uint32).ravel()
    _, combination, counts = np.unique(words, return_inverse=True, return_counts=True)
    weights = counts[combination] ** -0.5
    return np.asarray(weights * np.bincount(events["action"], weights)[events["action"]] ** -0.7)


def _event_cells(recording: Recording, shown: Ints) -> Ints:
    """[N, 7]: step, row, column, action (from 0), target, means, place.

    An event belongs to the first step that shows its mark, and to the cell where that mark is by then.
    """
    events = _events(recording, shown[0] - STEP + 1, shown[-1] + 1)
    step = np.searchsorted(shown, events["frame"])
    camera = recording.scenes.frames["camera"]
    x = events["x"] + camera[events["frame"]] - camera[shown[step]]
    row, column = np.clip(events["y"] // TILE, 0, GRID[0] - 1), np.clip(x // TILE, 0, GRID[1] - 1)
    return np.stack([step, row, column, events["action"] - 1, *(events[word] for word in WORDS[1:])], 1)


def _events(recording: Recording, begin: int, end: int) -> Events:
    frames = recording.events["frame"]
    return np.compress((frames >= begin) & (frames < end) & recording.events["visible"], recording.events)


def _sprite_cells(recording: Recording, shown: Ints) -> Ints:
    """[M, 4]: step, row, column, label."""
    sprites, step = recording.scenes.sprites_of(shown)
    heights = np.array([0, *(BODY_SIZES[look][1] for look in Look)])
    row = (sprites["y"] - heights[sprites["look"]] // 2) // TILE
    cells = np.stack([step, row, sprites["x"] // TILE], 1)
    looks, poses = np.c_[cells, FIRST_LOOK + sprites["look"] - 1], np.c_[cells, FIRST_POSE + sprites["pose"]]
    return np.concatenate([looks, poses[sprites["pose"] >= Pose.CARRYING]])  # the others tell of no event


def _cropped(rows: Ints, corner: Ints, size: tuple[int, int]) -> Ints:
    rows[:, 1:3] -= corner
    inside: Ints = rows[((rows[:, 1:3] >= 0) & (rows[:, 1:3] < size)).all(1)]
    return inside


def _numbered(parts: Sequence[Ints]) -> Ints:
    """The rows of all windows, each led by its window's number."""
    numbers = np.repeat(np.arange(len(parts)), [len(part) for part in parts])
    return np.column_stack([numbers, np.concatenate(parts)])


def _window_loss(encoder: EventEncoder, windows: Windows) -> Tensor:
    with mixed_precision(windows.frames.device):
        volume = encoder(windows.frames, windows.corners)
        logits = encoder.labels(volume).float()  # [B, T, h, w, LABELS]
        arguments = encoder.name(volume, logits, _with_neighbours(windows.events, volume))
    parts = (each.tensor_split((ACTIONS, FIRST_LOOK), -1) for each in (logits, windows.labels()))
    actions, stage, sprites = zip(*parts, strict=True)  # each a pair of logits and labels
    words = zip(arguments, windows.events[:, 5:].repeat(2, 1).unbind(1), strict=True)
    total: Tensor = (
        _finding_loss(*actions)
        + 0.5 * _counting_loss(*actions)
        + 0.5 * sum(functional.cross_entropy(*pair, reduction="sum") for pair in words)
        + 0.2 * _labelling_loss(*sprites)
        + 0.01 * _labelling_loss(*stage)
    )
    return total.mul(400 / logits[..., 0].numel())  # crops and whole frames weigh alike


def _finding_loss(logits: Tensor, labels: Tensor) -> Tensor:
    """The negative log chance that one cell at or beside each event fires, and no other cell does.

    Insisting on the very cell would spend the encoder on events that lie on a border.
    """
    shifts = torch.cartesian_prod(*[torch.arange(3, device=logits.device)] * 2)  # [9, 2]
    distance = (shifts - 1).abs().sum(1)
    window, step, row, column, action = labels.nonzero()[..., None].unbind(1)  # each [N, 1]
    around = (window, step, row + shifts[:, 0], column + shifts[:, 1], action)
    padded = functional.pad(logits, (0, 0, 1, 1, 1, 1), value=-torch.inf)
    claims = torch.zeros_like(padded).index_put_(around, padded.new_ones(()), accumulate=True)
    is_contested = (claims[around] > 1) & (distance > 0)  # one cell must not stand for two events
    found = (padded[around] - distance).masked_fill(is_contested, -torch.inf).logsumexp(1)
    return functional.softplus(logits).sum() - found.sum()


def _counting_loss(logits: Tensor, labels: Tensor) -> Tensor:
    """Heads count by adding chances up, so they should add up right in each step and in the window."""
    surplus = (logits.sigmoid() - labels).sum((2, 3))  # [B, T, ACTIONS]
    errors = torch.cat([surplus, surplus.sum(1, keepdim=True)], 1)
    return functional.smooth_l1_loss(errors, torch.zeros_like(errors), reduction="sum", beta=0.5)


def _labelling_loss(logits: Tensor, labels: Tensor) -> Tensor:
    return functional.binary_cross_entropy_with_logits(logits, labels, reduction="sum")


def _with_neighbours(events: Tensor, volume: Tensor) -> Spots:
    """Each event in its own cell, and again in one beside it, where the encoder may well put it."""
    spots = events[:, :5]
    shifts = torch.tensor([[0, 0, 0, 1, 0], [0, 0, 0, -1, 0], [0, 0, 1, 0, 0], [0, 0, -1, 0, 0]])
    moved = spots + shifts.to(spots)[spots.sum(1) % len(shifts)]
    limits = torch.tensor([*volume.shape[:4], ACTIONS], device=spots.device)
    return Spots(*torch.cat([spots, moved.clamp(min=0).minimum(limits - 1)]).unbind(1))
