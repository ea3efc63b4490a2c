"""Questions and their frames for a torch DataLoader. Frames are drawn on demand, in its workers."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import starmap
from os import PathLike
from typing import Literal, NamedTuple

import numpy as np
import torch
from torch.utils import data as loading

from mariogen.arrays import Pixels
from mariogen.dataset import Dataset
from mariogen.learn.data.batches import exit_cleanly
from mariogen.learn.settings import SUBSETS
from mariogen.pipeline.stream import Stream
from mariogen.qa.reach import frames_needed, within_reach
from mariogen.render import evenly
from mariogen.schema.question import Question, Questions

FEWEST_FRAMES = 32


class Example(NamedTuple):
    item: Question
    video: torch.Tensor  # uint8 [T, height, width, 3]


class ClipBatch(NamedTuple):
    items: list[Question]
    videos: torch.Tensor  # uint8 [B, T, height, width, 3]


def collate(examples: list[Example]) -> ClipBatch:
    """Clips with fewer frames than the batch's longest repeat some, evenly."""
    count = max(len(video) for _, video in examples)
    videos = [video if len(video) == count else video[evenly(0, len(video), count)] for _, video in examples]
    return ClipBatch([item for item, _ in examples], torch.stack(videos))


class ClipDataset(loading.Dataset[Example]):
    """A folder's questions, each with evenly spaced frames.

    By default a question has 32 frames, or more if it needs them. With a number, the questions that need more
    are left out. With None, a question has every frame of its clip.
    """

    def __init__(
        self,
        path: str | PathLike[str] = "mariogen-data",
        subset: str | Iterable[str] = SUBSETS,
        split: str | None = "train",
        *,
        frames: int | Literal["enough"] | None = "enough",
        half: bool = True,
        set: str = "default",
    ) -> None:
        self.data, self.half = Dataset(path, set), half
        table = self.data.questions(subset, split).table
        if frames == "enough":
            self._counts = np.maximum(frames_needed(table), FEWEST_FRAMES).tolist()
        else:
            table = within_reach(table, frames=frames)
            self._counts = [frames] * len(table)
        self.questions = Questions(table)

    def __len__(self) -> int:
        return len(self.questions)

    def __getitem__(self, index: int) -> Example:
        item = self.questions[index]
        return _example(item, self.data.sample(item, self._counts[index], half=self.half))


class StreamDataset(loading.IterableDataset[Example]):
    """A `mariogen.stream`, shared out among the loader's workers."""

    def __init__(self, stream: Stream) -> None:
        self.stream = stream

    def __iter__(self) -> Iterator[Example]:
        stream = self.stream
        if loader := loading.get_worker_info():
            worker, workers = stream.worker + stream.workers * loader.id, stream.workers * loader.num_workers
            stream = replace(stream, worker=worker, workers=workers)
        return starmap(_example, stream)


def _example(item: Question, frames: Pixels) -> Example:
    exit_cleanly()
    return Example(item, torch.from_numpy(frames))
