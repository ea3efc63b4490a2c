"""Training the three networks, one after another. A stopped stage goes on, and a finished one is loaded."""

import time
from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass, field
from functools import cache, partial
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn

from mariogen.learn.fitting import Budget, Fitting, load_fitted
from mariogen.learn.hardware import seeded
from mariogen.learn.optimising import Recipe
from mariogen.learn.settings import StoryboardSettings
from mariogen.learn.storyboards import matching, scenery, vq_trans
from mariogen.learn.storyboards.boards import NO_FRAME, Boards, batches
from mariogen.learn.storyboards.encoder import TextFrameEncoder, TextTower
from mariogen.learn.storyboards.scorers import Batch, Scorer, Seen, decoding, earliest
from mariogen.learn.storyboards.tasks import Tasks
from mariogen.progress import working
from mariogen.qa.synopses import Synopses

# Under `minutes`, each stage takes this share of the time that is left. The rest is for drawing and testing.
TIME_SHARES = {"encoder": 0.3, "VQ-Trans": 0.45, "no-text": 0.45}


@dataclass
class Stages:
    path: Path
    settings: StoryboardSettings
    vocabulary: list[str]
    device: torch.device
    started: float  # a reading of `time.monotonic`
    histories: dict[str, Any] = field(default_factory=dict)

    def encoder(self, training: Boards, validation: Boards, synopses: Synopses) -> TextFrameEncoder:
        with seeded(0):
            encoder = TextFrameEncoder(len(self.vocabulary)).to(self.device)
        if not self._weights("encoder").exists():
            with working("Drawing the keyframes"):
                surroundings = matching.cut_surroundings(training)
                pictures = list(validation.picture_batches())
            taught, asked = (matching.find_mentions(boards, synopses) for boards in (training, validation))
            losses = partial(matching.matching_losses, encoder, training, taught, surroundings)
            validate = partial(matching.matching_accuracy, encoder, validation, asked, pictures)
            self._fit("encoder", encoder, matching.RECIPE, losses, validate)
        self._load("encoder", encoder)
        return encoder

    def orderers(
        self, encoder: TextFrameEncoder, training: Boards, validation: Boards
    ) -> dict[str, Callable[[Seen], Scorer]]:
        """The trained models by name, each waiting for the split that it is to work on."""
        with seeded(0):
            decoder, blind = vq_trans.VQTrans().to(self.device), scenery.SceneryOrderer().to(self.device)
        models: dict[str, Callable[[Seen], Scorer]] = {
            "VQ-Trans": lambda seen: partial(decoding, decoder, encoder.texts, seen),
            "no-text": lambda seen: partial(earliest, blind, seen),
        }
        see = cache(partial(Seen.by, encoder))
        for name, network, recipe, loss in (
            ("VQ-Trans", decoder, vq_trans.RECIPE, partial(_decoder_loss, decoder, encoder.texts)),
            ("no-text", blind, scenery.RECIPE, partial(_blind_loss, blind)),
        ):
            if not self._weights(name).exists():
                losses = partial(_losses, loss, see(training), recipe.batch)
                validate = partial(_mean_tau, Tasks(see(validation)), models[name](see(validation)))
                self._fit(name, network, recipe, losses, validate)
            self._load(name, network)
        return models

    def _fit(
        self,
        name: str,
        network: nn.Module,
        recipe: Recipe,
        losses: Callable[[int], Iterator[Tensor]],
        validate: Callable[[], float],
    ) -> None:
        with working(f"Training {name}", 1) as advance:
            fitting = Fitting(network, recipe, losses, validate, self._weights(name))
            fitting.run(self._budget(name, recipe), advance, vocabulary=self.vocabulary)

    def _budget(self, name: str, recipe: Recipe) -> Budget:
        steps = self.settings.encoder_steps if name == "encoder" else self.settings.steps
        if not self.settings.minutes:
            return Budget(steps or recipe.steps)
        left = self.started + 60 * self.settings.minutes - time.monotonic()
        return Budget(steps, TIME_SHARES[name] * max(left, 0))

    def _load(self, name: str, network: nn.Module) -> None:
        self.histories[name] = asdict(load_fitted(self._weights(name), network))
        network.requires_grad_(False)

    def _weights(self, name: str) -> Path:
        return self.path / "models" / f"{name}.safetensors"


def _losses(loss: Callable[[Seen, Batch], Tensor], seen: Seen, size: int, start: int) -> Iterator[Tensor]:
    for rows, _ in batches(len(seen.boards), size, start):
        yield loss(seen, seen.batch(rows.tolist(), seen.boards.ordered))


def _decoder_loss(decoder: vq_trans.VQTrans, texts: TextTower, seen: Seen, batch: Batch) -> Tensor:
    return decoder.loss(texts.read(batch.words), seen.frames, batch.candidates)


def _blind_loss(blind: scenery.SceneryOrderer, seen: Seen, batch: Batch) -> Tensor:
    rows = batch.candidates
    return blind.loss(seen.thumbnails[rows], seen.frames[rows], rows != NO_FRAME)


def _mean_tau(tasks: Tasks, scorer: Scorer) -> float:
    return float(tasks.taus(tasks.orders(scorer)).mean())
