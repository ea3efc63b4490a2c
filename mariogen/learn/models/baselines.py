"""The paper's seven models. Each pools the cells of a clip into one vector, in its own way.

Shapes: B questions, T time steps, N cells of a step, C channels.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional

from mariogen.learn.models.network import Output, Shape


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

    def forward(self, cells: Tensor, question: Tensor) -> Output:
        pooled, attention = self.pool(self.shape.gain * cells, question)
        return Output(self.classify(self.embed(pooled) * question), attention)


class VideoOnly(Fusing):
    def forward(self, cells: Tensor, question: Tensor) -> Output:
        return super().forward(cells, torch.ones_like(question))


class QuestionOnly(nn.Module):
    def __init__(self, shape: Shape, answers: int) -> None:
        super().__init__()
        self.classify = nn.Sequential(nn.Dropout(shape.dropout), nn.Linear(shape.width, answers))

    def forward(self, cells: Tensor, question: Tensor) -> Output:
        return Output(self.classify(question))


class TemporalAttention(Fusing):
    """Attends over time, after a spatial mean. A second hop adds the first one's result to the question."""

    def __init__(self, shape: Shape, answers: int, hops: int = 1) -> None:
        super().__init__(shape, answers)
        self.hops = nn.ModuleList(Attention(shape) for _ in range(hops))

    def pool(self, cells: Tensor, question: Tensor) -> tuple[Tensor, Tensor]:
        steps = cells.mean(2)
        pooled, weights = self.hops[0](steps, question)
        for hop in self.hops[1:]:
            pooled, weights = hop(steps, question + self.embed(pooled))
        return pooled, weights[..., None].expand(cells.shape[:3]) / cells.shape[2]


class TwoHopAttention(TemporalAttention):
    def __init__(self, shape: Shape, answers: int) -> None:
        super().__init__(shape, answers, hops=2)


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
