"""Turning rows into what a network takes: cached features, or frames drawn on the spot."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol, TypeVar

import numpy as np
import torch
from torch import Tensor
from torch.utils.data import DataLoader

from mariogen.dataset import Dataset
from mariogen.learn.examples import Clip, Examples
from mariogen.learn.hardware import cores
from mariogen.learn.lessons import Lesson
from mariogen.learn.loader_workers import exit_cleanly
from mariogen.learn.models import View
from mariogen.records import Array

Videos = Callable[[list[Clip]], Tensor]
Key = TypeVar("Key", contravariant=True)
Made = TypeVar("Made", covariant=True)


class Source(Protocol[Key, Made]):
    def __getitem__(self, key: Key, /) -> Made: ...


class Batch(NamedTuple):
    video: Tensor  # uint8 frames or features
    clip: Tensor | None  # the video of each question, where they share them
    question: Tensor
    answer: Tensor
    evidence: Tensor | None  # [B, T, 2]


@dataclass(frozen=True)
class Drawn:
    """Equally long clips as uint8 [B, K, 120, 160, 3]."""

    data: Dataset
    view: View

    def __call__(self, clips: list[Clip]) -> Tensor:
        return torch.from_numpy(np.stack([self._frames(clip) for clip in clips]))

    def _frames(self, clip: Clip) -> Array:
        shown = self.view.frames(clip.end - clip.begin)
        if self.view is View.SIXTEEN:
            return np.take(clip.frames(self.data, 1), shown, 0)
        return clip._replace(begin=clip.begin + shown[0], end=clip.begin + shown[-1] + 1).frames(self.data)


@dataclass(frozen=True)
class Batches:
    examples: Examples
    lesson: Lesson
    view: View
    videos: Videos | None
    by_clip: bool  # a clip goes through the backbone once for all its questions
    evidence: Array | None = None

    def __getitem__(self, rows: Array) -> Batch:
        indices, clip = self.examples.clip[rows], None
        if self.by_clip:
            indices, inverse = np.unique(indices, return_inverse=True)
            clip = torch.from_numpy(inverse)
        clips = [self.examples.clips[index] for index in indices]
        video = self.videos(clips) if self.videos else torch.empty(len(clips), 0)
        evidence = None if self.evidence is None else torch.from_numpy(self.evidence[rows, : video.shape[1]])
        if self.view is View.SHUFFLED:
            order = np.random.default_rng(rows[:4]).permutation(video.shape[1])
            video, evidence = video[:, order], None if evidence is None else evidence[:, order]
        return Batch(video, clip, self.lesson.questions[rows], self.lesson.answers[rows], evidence)


def load(source: Source[Key, Made], keys: Iterable[Key], device: torch.device, draws: bool) -> Iterator[Made]:
    """The source's batches on the device. If it `draws` frames, worker processes run ahead of the network."""
    batches: Iterable[Any] = map(source.__getitem__, keys)
    if draws:
        dataset: Any = source
        workers = 1 if device.type == "cpu" else max(1, min(12, cores() - 1))
        pinned = device.type == "cuda"
        batches = DataLoader(
            dataset, None, sampler=keys, num_workers=workers, pin_memory=pinned, worker_init_fn=exit_cleanly
        )
    for batch in batches:
        yield batch._make(part if part is None else part.to(device, non_blocking=True) for part in batch)
