"""Teaching the encoder from the simulator's labels, on the clips of training questions only."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict
from itertools import count
from pathlib import Path

import torch
from torch import Tensor

from mariogen.dataset import Dataset
from mariogen.errors import InputError
from mariogen.learn.batches import load
from mariogen.learn.checkpoints import read_checkpoint, write_checkpoint
from mariogen.learn.encoder import EventEncoder
from mariogen.learn.encoder_loss import window_loss
from mariogen.learn.examples import Clip
from mariogen.learn.fitting import Budget, Fitting
from mariogen.learn.hardware import cores, seeded, threads
from mariogen.learn.optimising import Recipe
from mariogen.learn.windows import WindowSource
from mariogen.progress import working

RECIPE = Recipe(steps=5000, batch=56, rate=6e-3, matrix_rate=0.04)


def train_encoder(
    data: Dataset, clips: Sequence[Clip], budget: Budget, device: torch.device, path: Path
) -> None:
    if not (clips := [clip for clip in clips if not data.is_imported(clip.episode)]):
        raise InputError(
            "The labelled encoder learns from where each sprite was, which imported logs don't say. "
            "Simulate or play some episodes too, or use --protocol paper."
        )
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
