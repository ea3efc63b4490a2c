"""Turning rows into what a network takes: cached features, or frames that worker processes draw."""

import atexit
import threading
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple, TypeVar

import numpy as np
import torch
from torch import Tensor
from torch.utils.data import DataLoader, get_worker_info

from mariogen.arrays import Ints, Pixels
from mariogen.dataset import Dataset
from mariogen.learn.data.examples import Clip, Examples
from mariogen.learn.hardware import cores
from mariogen.learn.models.registry import View
from mariogen.learn.models.text import Vocabulary

Videos = Callable[[list[Clip]], Tensor]
Key = TypeVar("Key")
Made = TypeVar("Made")

LONGEST_WAIT = 2  # seconds; the loader gives a worker five to exit


class TrainingData(NamedTuple):
    examples: Examples
    training: Ints  # rows
    validation: Ints
    answers: Tensor  # of every row: the index of the right logit, or -1 if there is none
    offered: Tensor | None = None  # bool [rows, logits], where some are no option


@dataclass(frozen=True)
class DrawnClips:
    """Equally long clips as uint8 [B, K, 120, 160, 3]."""

    data: Dataset
    view: View

    def __call__(self, clips: list[Clip]) -> Tensor:
        return torch.from_numpy(np.stack([self._frames(clip) for clip in clips]))

    def _frames(self, clip: Clip) -> Pixels:
        shown = self.view.frames(clip.end - clip.begin)
        if self.view is View.SIXTEEN:
            return np.take(clip.frames(self.data, 1), shown, 0)
        return clip._replace(begin=clip.begin + shown[0], end=clip.begin + shown[-1] + 1).frames(self.data)


class QuestionBatch(NamedTuple):
    video: Tensor  # uint8 frames or features
    clip: Tensor | None  # the video of each question, where they share them
    question: Tensor
    evidence: Tensor | None  # [B, T, 2]
    options: Tensor | None  # [B, options]: the answers to choose among, if not all


@dataclass(frozen=True)
class Batches:
    """Makes the batches of one of the curriculum's networks."""

    data: TrainingData
    vocabulary: Vocabulary
    questions: Tensor  # of every row, as the reader takes them
    view: View = View.STEPS
    videos: Videos | None = None
    by_clip: bool = False  # a clip goes through the backbone once for all its questions
    evidence: Ints | None = None
    options: Tensor | None = None

    def __call__(self, rows: Ints) -> QuestionBatch:
        indices, clip = self.data.examples.clip[rows], None
        if self.by_clip:
            indices, inverse = np.unique(indices, return_inverse=True)
            clip = torch.from_numpy(inverse)
        clips = [self.data.examples.clips[index] for index in indices]
        video = self.videos(clips) if self.videos else torch.empty(len(clips), 0)
        evidence = None if self.evidence is None else torch.from_numpy(self.evidence[rows, : video.shape[1]])
        if self.view is View.SHUFFLED:
            order = np.random.default_rng(rows[:4]).permutation(video.shape[1])
            video, evidence = video[:, order], None if evidence is None else evidence[:, order]
        options = None if self.options is None else self.options[rows]
        return QuestionBatch(video, clip, self.questions[rows], evidence, options)


@dataclass(frozen=True)
class _OnDemand(torch.utils.data.Dataset[Any]):
    make: Callable[[Any], Any]

    def __getitem__(self, key: object) -> Any:
        return self.make(key)


def load(
    make: Callable[[Key], Made], keys: Iterable[Key], device: torch.device, draws: bool
) -> Iterator[Made]:
    """Each key's batch, a named tuple of tensors, on the device. If `make` draws frames, workers do it."""
    batches: Iterable[Any] = map(make, keys)
    if draws:
        workers = 1 if device.type == "cpu" else max(1, min(12, cores() - 1))
        dataset, pinned = _OnDemand(make), device.type == "cuda"
        batches = DataLoader(
            dataset, None, sampler=keys, num_workers=workers, pin_memory=pinned, worker_init_fn=exit_cleanly
        )
    for batch in batches:
        yield batch._make(part if part is None else part.to(device, non_blocking=True) for part in batch)


def exit_cleanly(worker: int | None = None) -> None:
    """Call this wherever a worker makes tensors, or give it to a loader as its `worker_init_fn`.

    When a loop ends early, torch lets a spawned worker exit while a thread is still sending batches. Python
    then kills that thread, and if it is freeing a tensor just then, the process aborts.
    """
    if get_worker_info():
        _register()


@cache
def _register() -> None:
    atexit.register(_wait_for_senders)


def _wait_for_senders() -> None:
    for thread in threading.enumerate():
        if thread.name == "QueueFeederThread":
            thread.join(LONGEST_WAIT)
