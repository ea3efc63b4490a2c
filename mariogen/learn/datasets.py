"""Questions and their frames for a torch DataLoader. Frames are drawn on demand, in its workers."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from os import PathLike
from typing import NamedTuple

import torch
from torch.utils import data as loading

from mariogen.dataset import Dataset
from mariogen.errors import InputError
from mariogen.pipeline.stream import Stream
from mariogen.qa.question import Question


class Example(NamedTuple):
    item: Question
    video: torch.Tensor  # uint8 [T, height, width, 3]


class Batch(NamedTuple):
    items: list[Question]
    videos: torch.Tensor  # uint8 [B, T, height, width, 3]


def collate(examples: list[Example]) -> Batch:
    return Batch([example.item for example in examples], torch.stack([example.video for example in examples]))


class ClipDataset(loading.Dataset[Example]):
    """A folder's questions, each with so many evenly spaced frames, or with all of them for None."""

    def __init__(
        self,
        path: str | PathLike[str] = "mariogen-data",
        subset: str | Iterable[str] = ("NT", "ET", "HT"),
        split: str | None = "train",
        *,
        frames: int | None = 32,
        half: bool = True,
        set: str = "default",
    ) -> None:
        if frames is not None and frames < 1:
            raise InputError(f"A clip needs at least 1 frame, not {frames}.")
        self.data, self.frames, self.half = Dataset(path, set), frames, half
        self.questions = self.data.questions(subset, split)

    def __len__(self) -> int:
        return len(self.questions)

    def __getitem__(self, index: int) -> Example:
        item = self.questions[index]
        return Example(item, torch.from_numpy(self.data.sample(item, self.frames, half=self.half)))


class StreamDataset(loading.IterableDataset[Example]):
    """A `mariogen.stream`, shared out among the loader's workers."""

    def __init__(self, stream: Stream) -> None:
        self.stream = stream

    def __iter__(self) -> Iterator[Example]:
        stream = self.stream
        if loader := loading.get_worker_info():
            worker, workers = stream.worker + stream.workers * loader.id, stream.workers * loader.num_workers
            stream = replace(stream, worker=worker, workers=workers)
        return (Example(item, torch.from_numpy(frames)) for item, frames in stream)
