"""Teaching the encoder from the simulator's labels, on the clips of training questions only."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict
from itertools import count
from pathlib import Path

import torch
from torch import Tensor
from torch.nn import functional

from mariogen.dataset import Dataset
from mariogen.learn.batches import load
from mariogen.learn.checkpoints import read_checkpoint, write_checkpoint
from mariogen.learn.encoder import ACTIONS, FIRST_LOOK, EventEncoder, Spots
from mariogen.learn.examples import Clip
from mariogen.learn.fitting import Budget, Fitting
from mariogen.learn.hardware import cores, mixed_precision, seeded, threads
from mariogen.learn.optimising import Recipe
from mariogen.learn.windows import Windows, WindowSource
from mariogen.progress import working

RECIPE = Recipe(steps=6000, batch=32, rate=3e-3, matrix_rate=0.02)


def train_encoder(
    data: Dataset, clips: Sequence[Clip], budget: Budget, device: torch.device, path: Path
) -> None:
    with seeded(0):
        encoder = EventEncoder().to(device)
    windows = WindowSource(data, clips, RECIPE.batch)

    def losses(start: int) -> Iterator[Tensor]:
        for batch in load(windows, count(start), device, draws=True):
            yield window_loss(encoder, batch)

    progress = path.with_suffix(".progress")
    # One core draws the windows.
    with threads(cores() - 1), working("Training the encoder", 1) as advance:
        history = Fitting(encoder, RECIPE, losses, None, progress).run(budget, advance)
    write_checkpoint(path, encoder.state_dict(), {"history": asdict(history)})
    progress.unlink()


def load_encoder(path: Path, device: torch.device) -> EventEncoder:
    encoder = EventEncoder()
    encoder.load_state_dict(read_checkpoint(path)[0])
    return encoder.to(device).eval()


def window_loss(encoder: EventEncoder, windows: Windows) -> Tensor:
    with mixed_precision(windows.frames.device):
        volume = encoder(windows.frames, windows.corners)
        logits = encoder.labels(volume).float()  # [B, T, h, w, LABELS]
        arguments = encoder.name(volume, _near(windows.events, volume))
    labels = windows.labels()
    errors = functional.binary_cross_entropy_with_logits(logits, labels, reduction="none").sum((0, 1, 2, 3))
    cells = errors[:ACTIONS].sum() + 0.01 * errors[ACTIONS:FIRST_LOOK].sum() + 0.2 * errors[FIRST_LOOK:].sum()
    # An event on a border may be put in either cell or step, so long as it is counted once.
    surplus = (logits[..., :ACTIONS].sigmoid() - labels[..., :ACTIONS]).sum((2, 3))  # [B, T, ACTIONS]
    counts = sum(_huber(part) for part in (surplus, surplus.sum(1)))
    named = windows.events[:, 5:].repeat(2, 1).unbind(1)
    words = sum(
        functional.cross_entropy(*pair, reduction="sum") for pair in zip(arguments, named, strict=True)
    )
    return (cells + 0.5 * counts + 0.5 * words) / RECIPE.batch


def _near(events: Tensor, volume: Tensor) -> Spots:
    """Each event in its own cell, and again in a neighbouring one, where the encoder may well put it."""
    spots = events[:, :5]
    shifts = torch.tensor([[0, 0, 0, 1, 0], [0, 0, 0, -1, 0], [0, 0, 1, 0, 0], [0, 0, -1, 0, 0]])
    moved = spots + shifts.to(spots)[spots.sum(1) % len(shifts)]
    limits = torch.tensor([*volume.shape[:4], ACTIONS], device=spots.device)
    return Spots(*torch.cat([spots, moved.clamp(min=0).minimum(limits - 1)]).unbind(1))


def _huber(errors: Tensor) -> Tensor:
    return functional.smooth_l1_loss(errors, torch.zeros_like(errors), reduction="sum", beta=0.5)
