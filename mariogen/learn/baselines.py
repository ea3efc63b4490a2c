"""The paper's seven models. Each pools the cells of a clip into one vector, in its own way.

Shapes: B questions, T time steps, N cells of a step, C channels.
"""

from dataclasses import dataclass
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional


@dataclass(frozen=True)
class Shape:
    """The sizes that a head is built to."""

    cells: int
    channels: int
    steps: int  # that GC flattens
    width: int  # of the question and video vectors
    attention: int  # the width of the attention score's hidden layer
    dropout: float = 0.0
    gain: float = 1.0  # sparse features are scaled up, or their means would vanish


class Reply(NamedTuple):
    logits: Tensor  # [B, answers]
    attention: Tensor | None = None  # [B, T, N]
    found: Tensor | None = None  # [B, T, N, 2]: where the reference is, and where the matches are


class Attention(nn.Module):
    """w · tanh(W_v v + W_q q + b), then a softmax and a weighted sum."""

    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self.video = nn.Linear(shape.channels, shape.attention, bias=False)
        self.question = nn.Linear(shape.width, shape.attention)
        self.score = nn.Linear(shape.attention, 1, bias=False)

    def forward(self, items: Tensor, question: Tensor) -> tuple[Tensor, Tensor]:
        """[B, M, C] -> their weighted sum [B, C], and the weights [B, M]"""
        hidden = self.video(items).add_(self.question(question)[:, None]).tanh_()
        weights = self.score(hidden).mT.softmax(-1)
        return (weights @ items)[:, 0], weights[:, 0]


class Fusing(nn.Module):
    """What the models share: the video and question vectors are multiplied, and one layer classifies."""

    def __init__(self, shape: Shape, answers: int, pooled: int | None = None) -> None:
        super().__init__()
        self.shape = shape
        self.embed = nn.Sequential(nn.Linear(pooled or shape.channels, shape.width), nn.ReLU())
        self.classify = nn.Sequential(nn.Dropout(shape.dropout), nn.Linear(shape.width, answers))

    def pool(self, cells: Tensor, question: Tensor) -> tuple[Tensor, Tensor | None]:
        """A vector for each clip, and the attention that made it. Plain pooling takes the mean."""
        return cells.mean((1, 2)), None

    def forward(self, cells: Tensor, question: Tensor) -> Reply:
        pooled, attention = self.pool(self.shape.gain * cells, question)
        return Reply(self.classify(self.embed(pooled) * question), attention)


class VideoOnly(Fusing):
    def forward(self, cells: Tensor, question: Tensor) -> Reply:
        return super().forward(cells, torch.ones_like(question))


class QuestionOnly(nn.Module):
    def __init__(self, shape: Shape, answers: int) -> None:
        super().__init__()
        self.classify = nn.Sequential(nn.Dropout(shape.dropout), nn.Linear(shape.width, answers))

    def forward(self, cells: Tensor, question: Tensor) -> Reply:
        return Reply(self.classify(question))


class TemporalAttention(Fusing):
    """Attends over time, after a spatial mean. A second hop adds the first one's result to the question."""

    def __init__(self, shape: Shape, answers: int, hops: int) -> None:
        super().__init__(shape, answers)
        self.hops = nn.ModuleList(Attention(shape) for _ in range(hops))

    def pool(self, cells: Tensor, question: Tensor) -> tuple[Tensor, Tensor]:
        steps = cells.mean(2)
        pooled, weights = self.hops[0](steps, question)
        for hop in self.hops[1:]:
            pooled, weights = hop(steps, question + self.embed(pooled))
        return pooled, weights[..., None].expand(cells.shape[:3]) / cells.shape[2]


class SpatioTemporalAttention(Fusing):
    def __init__(self, shape: Shape, answers: int) -> None:
        super().__init__(shape, answers)
        self.attend = Attention(shape)

    def pool(self, cells: Tensor, question: Tensor) -> tuple[Tensor, Tensor]:
        pooled, weights = self.attend(cells.flatten(1, 2), question)
        return pooled, weights.view(cells.shape[:3])


class GlobalContext(Fusing):
    """Flattens the volume, brought to a fixed number of time steps, through two layers."""

    def __init__(self, shape: Shape, answers: int) -> None:
        super().__init__(shape, answers, pooled=shape.width)
        self.flat = nn.Linear(shape.steps * shape.cells * shape.channels, shape.width)

    def pool(self, cells: Tensor, question: Tensor) -> tuple[Tensor, None]:
        identity = torch.eye(cells.shape[1])[None]
        resample = functional.adaptive_avg_pool1d(identity, self.shape.steps)[0].T.to(cells)  # [steps, T]
        return self.flat((resample @ cells.flatten(2)).flatten(1)).relu(), None
