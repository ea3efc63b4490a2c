"""The storyboards of one split, as tensors."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby, islice

import numpy as np
import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from mariogen import render
from mariogen.arrays import Pixels
from mariogen.dataset import Dataset
from mariogen.learn.models.text import number_words
from mariogen.pipeline.subsets.storyboard.shots import KEYFRAMES
from mariogen.qa.ordering import parse_order
from mariogen.schema.question import Question

LONGEST = KEYFRAMES[-1]
NO_FRAME = -1
FRAMES_AT_ONCE = 64


class Boards:
    """Storyboards share keyframes, so each distinct one is kept once and known by its row in `keyframes`."""

    def __init__(self, data: Dataset, items: Sequence[Question], vocabulary: Sequence[str]) -> None:
        self.data, self.items = data, list(items)
        self.keyframes = sorted({(item.episode, frame) for item in items for frame in item.keyframes or []})
        rows = {keyframe: row for row, keyframe in enumerate(self.keyframes)}
        self.shuffled = [[rows[item.episode, frame] for frame in item.keyframes or []] for item in items]
        self.ordered = [
            [frames[index] for index in parse_order(item.value)]
            for item, frames in zip(items, self.shuffled, strict=True)
        ]
        self.words = number_words([item.question for item in items], vocabulary)  # [N, L]
        self.counts = torch.tensor([len(frames) for frames in self.shuffled])  # [N]

    def __len__(self) -> int:
        return len(self.items)

    def pictures(self) -> Iterator[Pixels]:
        """Each keyframe at half size: uint8 [120, 160, 3]"""
        for episode, keyframes in groupby(self.keyframes, lambda keyframe: keyframe[0]):
            scenes = self.data.scenes(episode)
            for _, frame in keyframes:
                yield render.draw(scenes, frame, frame + 1, half=True, skin=self.items[0].skin)[0]

    def picture_batches(self) -> Iterator[Tensor]:
        pictures = self.pictures()
        while batch := list(islice(pictures, FRAMES_AT_ONCE)):
            yield torch.from_numpy(np.stack(batch))


def padded(lists: Iterable[Sequence[int]]) -> Tensor:
    """[N, longest]"""
    return pad_sequence([torch.tensor(row) for row in lists], batch_first=True, padding_value=NO_FRAME)


def batches(size: int, batch: int, start: int) -> Iterator[tuple[Tensor, torch.Generator]]:
    """Each step's rows and random generator. They follow from the step, so a resumed run gets the same."""
    while True:
        rng = torch.Generator().manual_seed(start)
        yield torch.randperm(size, generator=rng)[:batch], rng
        start += 1
