"""A trained model in use: pixels and a question go in, and an answer comes out."""

from os import PathLike
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from mariogen.errors import InputError
from mariogen.learn import backbones
from mariogen.learn.baselines import Reply
from mariogen.learn.checkpoints import read_checkpoint
from mariogen.learn.encoder import POSITION
from mariogen.learn.hardware import choose_device
from mariogen.learn.models import TABLE, Language, Network, View
from mariogen.learn.pretraining import load_encoder
from mariogen.learn.runs import Run
from mariogen.learn.text import split_words
from mariogen.records import HEIGHT, WIDTH, Array


class Gaze(NamedTuple):
    """Where a model looked, by time step and cell."""

    frames_per_step: int
    places: Array  # [T, N, 2]: x and y as shares of the screen; zero for a cell about the whole scene
    attention: Array  # [T, N]
    reference: Array  # [T, N]: zero for a model that seeks none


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
            self.language = Language(**description["language"])
            self.network = Network(name, protocol, size, self.language)
            self.network.load_state_dict(weights)
        self.network.to(self.device).eval()
        is_encoded = protocol == "labelled" and self.network.view is not View.NOTHING
        self.encoder = load_encoder(folder.encoder, self.device) if is_encoded else None
        self.is_guided = is_encoded and TABLE[name].guided

    @torch.no_grad()
    def __call__(self, frames: Array, question: str) -> Answer:
        """`frames` are uint8 RGB at 24 a second: [T, 240, 320, 3] or [T, 120, 160, 3]."""
        words = split_words(question)
        if not words:
            raise InputError("The question has no words.")
        video = self._video(frames)
        reply = self.network(video, self.language.encode([question]).to(self.device))
        confidence, best = reply.logits[0].softmax(0).max(0)
        gaze = self._gaze(reply, video[0], len(frames))
        unknown = [word for word in words if word not in self.language.words] if self.language.words else []
        return Answer(self.language.answers[int(best)], float(confidence), unknown, gaze)

    def _video(self, frames: Array) -> Tensor:
        shown = _half_size(frames, self.network.view)
        video = torch.from_numpy(shown)[None].to(self.device)
        if self.encoder:
            video = self.encoder.describe(video)
        if self.network.view is View.SHUFFLED:
            video = video[:, np.random.default_rng(0).permutation(video.shape[1])]
        return video

    def _gaze(self, reply: Reply, video: Tensor, frames: int) -> Gaze | None:
        if reply.attention is None:
            return None
        attention = reply.attention[0].cpu().numpy()
        reference = np.zeros_like(attention)
        if reply.found is not None and self.is_guided:
            reference = reply.found[0, ..., 0].cpu().numpy()
        if self.encoder:
            cells = video.cpu().numpy()
            places = cells[..., POSITION : POSITION + 2] / cells.max(-1, keepdims=True).clip(1)
        else:
            places = np.broadcast_to(backbones.cell_centres(), (*attention.shape, 2))
        return Gaze(frames // len(attention), places, attention, reference)


def _half_size(frames: Array, view: View) -> Array:
    """The frames that the view shows, at 160×120."""
    sizes = (HEIGHT, WIDTH, 3), (HEIGHT // 2, WIDTH // 2, 3)
    if frames.dtype != np.uint8 or frames.shape[1:] not in sizes or not len(frames):
        raise InputError(
            f"Frames must be uint8 [T, 240, 320, 3] or half that size, not {frames.dtype} {frames.shape}."
        )
    shown: Array = frames[view.frames(len(frames))]
    if shown.shape[1] == HEIGHT:
        shown = shown.reshape(-1, HEIGHT // 2, 2, WIDTH // 2, 2, 3).mean((2, 4)).round().astype(np.uint8)
    return np.ascontiguousarray(shown)
