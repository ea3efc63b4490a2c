"""A trained model in use: pixels and a question go in, and an answer comes out."""

from os import PathLike
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from mariogen.arrays import Floats, Pixels
from mariogen.errors import InputError
from mariogen.learn.encoder.network import POSITION
from mariogen.learn.encoder.pretraining import load_encoder
from mariogen.learn.hardware import choose_device
from mariogen.learn.models.network import Network, Output, cell_centres
from mariogen.learn.models.registry import MODELS, View
from mariogen.learn.models.text import Vocabulary, split_words
from mariogen.learn.runs import Run
from mariogen.learn.training.fitting import read_checkpoint
from mariogen.records import HEIGHT, WIDTH


class Gaze(NamedTuple):
    """Where a model looked, by time step and cell."""

    frames_per_step: int
    places: Floats  # [T, N, 2]: x and y as shares of the screen; zero for a cell about the whole scene
    attention: Floats  # [T, N]
    reference: Floats  # [T, N]: zero for a model that seeks none


class Answer(NamedTuple):
    value: str
    confidence: float
    unknown_words: list[str]
    gaze: Gaze | None


class Answerer:
    """One model of a run; by default its lead, in its highest case. It needs no data folder."""

    def __init__(
        self,
        run: str | PathLike[str],
        model: str | None = None,
        case: int | None = None,
        seed: int = 0,
        device: str = "auto",
    ) -> None:
        folder = Run.open(Path(run))
        self.job, self.device = folder.choose(model, case, seed), choose_device(device)
        with read_checkpoint(folder.weights(self.job)) as (weights, description):
            name, protocol, size = (description[part] for part in ("model", "protocol", "size"))
            self.vocabulary = Vocabulary(**description["language"])  # its name in the checkpoint format
            self.network = Network(name, protocol, size, self.vocabulary)
            self.network.load_state_dict(weights)
        self.network.to(self.device).eval()
        is_encoded = protocol == "labelled" and self.network.view is not View.NOTHING
        self.encoder = load_encoder(folder.encoder, self.device) if is_encoded else None
        self.is_guided = is_encoded and MODELS[name].guided

    @torch.no_grad()
    def __call__(self, frames: Pixels, question: str) -> Answer:
        """`frames` are uint8 RGB at 24 a second: [T, 240, 320, 3] or [T, 120, 160, 3]."""
        words = split_words(question)
        if not words:
            raise InputError("The question has no words.")
        video = self._video(frames)
        output = self.network(video, self.vocabulary.encode([question]).to(self.device))
        confidence, best = output.logits[0].softmax(0).max(0)
        gaze = self._gaze(output, video[0], len(frames))
        unknown = [word for word in words if self.vocabulary.words and word not in self.vocabulary.words]
        return Answer(self.vocabulary.answers[int(best)], float(confidence), unknown, gaze)

    def _video(self, frames: Pixels) -> Tensor:
        shown = _half_size(frames, self.network.view)
        video = torch.from_numpy(shown)[None].to(self.device)
        if self.encoder:
            video = self.encoder.describe(video)
        if self.network.view is View.SHUFFLED:
            video = video[:, np.random.default_rng(0).permutation(video.shape[1])]
        return video

    def _gaze(self, output: Output, video: Tensor, frames: int) -> Gaze | None:
        if output.attention is None:
            return None
        attention = output.attention[0].cpu().numpy()
        reference = np.zeros_like(attention)
        if output.found is not None and self.is_guided:
            reference = output.found[0, ..., 0].cpu().numpy()
        if self.encoder:
            cells = video.cpu().numpy()
            places = cells[..., POSITION : POSITION + 2] / cells.max(-1, keepdims=True).clip(1)
        else:
            places = np.broadcast_to(cell_centres(), (*attention.shape, 2))
        return Gaze(frames // len(attention), places, attention, reference)


def _half_size(frames: Pixels, view: View) -> Pixels:
    """The frames that the view shows, at 160×120."""
    sizes = (HEIGHT, WIDTH, 3), (HEIGHT // 2, WIDTH // 2, 3)
    if frames.dtype != np.uint8 or frames.shape[1:] not in sizes or not len(frames):
        raise InputError(
            f"Frames must be uint8 [T, 240, 320, 3] or half that size, not {frames.dtype} {frames.shape}."
        )
    shown: Pixels = frames[view.frames(len(frames))]
    if shown.shape[1] == HEIGHT:
        shown = shown.reshape(-1, HEIGHT // 2, 2, WIDTH // 2, 2, 3).mean((2, 4)).round().astype(np.uint8)
    return np.ascontiguousarray(shown)
