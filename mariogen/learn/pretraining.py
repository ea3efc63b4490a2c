"""Teaching the encoder from the simulator's labels, on the clips of training questions only."""

from collections.abc import Iterator, Sequence
from itertools import count
from pathlib import Path

import torch
from torch import Tensor

from mariogen.dataset import Dataset
from mariogen.errors import InputError
from mariogen.learn.batches import load
from mariogen.learn.encoder import EventEncoder
from mariogen.learn.encoder_loss import window_loss
from mariogen.learn.examples import Clip
from mariogen.learn.fitting import Budget, Fitting, load_fitted
from mariogen.learn.hardware import cores, seeded, threads
from mariogen.learn.optimising import Recipe
from mariogen.learn.windows import WindowSource
from mariogen.progress import working

RECIPE = Recipe(steps=5000, batch=56, rate=6e-3, matrix_rate=0.04)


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
        for batch in load(WindowSource(data, clips, RECIPE.batch), count(start), device, draws=True):
            yield window_loss(encoder, batch)

    # One core draws the windows.
    with threads(cores() - 1), working("Training the encoder", 1) as advance:
        Fitting(encoder, RECIPE, losses, None, path).run(budget, advance)


def load_encoder(path: Path, device: torch.device) -> EventEncoder:
    encoder = EventEncoder()
    load_fitted(path, encoder)
    return encoder.to(device)
