"""Our model: spatio-temporal attention that knows time and order, and can count.

The paper's attention is a softmax over an unordered set of cells. It can't tell before from after,
and its weights sum to 1 however many events there are. Here the question gates each cell on its
own, a recurrent layer decides which moments count, and the attention's total is a feature.

Shapes: B questions, T time steps, N cells of a step, C channels, F filters.
"""

import math

import torch
from torch import Tensor, nn

from mariogen.learn.models.network import Output, Shape

FILTERS = 3  # the reference, the matches, and one that no evidence guides
COUNTS = 16  # bins of the attention's total
MOMENTS = 12  # bins of its place in the clip


class Reasoner(nn.Module):
    def __init__(self, shape: Shape, answers: int, hidden: int = 32) -> None:
        super().__init__()
        self.filters = nn.Linear(shape.width, FILTERS * shape.channels)
        self.thresholds = nn.Linear(shape.width, FILTERS)
        self.relation = nn.Linear(shape.width, hidden // 2)
        self.order = nn.LSTM(3 * FILTERS + hidden // 2, hidden, batch_first=True, bidirectional=True)
        self.keep = nn.Linear(2 * hidden, FILTERS)
        self.findings = nn.Linear(shape.channels + COUNTS + MOMENTS, shape.width)
        self.topic = nn.Linear(shape.width, shape.width)
        self.classify = nn.Sequential(nn.ReLU(), nn.Dropout(shape.dropout), nn.Linear(shape.width, answers))
        nn.init.constant_(self.thresholds.bias, -math.log(shape.cells))

    def forward(self, cells: Tensor, question: Tensor) -> Output:
        strength = cells.detach().amax(-1, keepdim=True)  # [B, T, N, 1]
        scale = 1 / strength.clamp(min=1e-3)
        found = self._find(cells, scale, question) * strength.clamp(max=1)  # [B, T, N, F]
        attention = (found * self._select(found.sum(2), question)[:, :, None]).sum(-1)  # [B, T, N]
        findings = self.findings(_summary(cells, scale[..., 0], attention))
        return Output(self.classify(findings + self.topic(question)), attention, found[..., :2])

    def _find(self, cells: Tensor, scale: Tensor, question: Tensor) -> Tensor:
        """How well each cell fits each filter that the question makes, however faint the cell."""
        filters = self.filters(question).unflatten(1, (-1, FILTERS))  # [B, C, F]
        scores = (cells.flatten(1, 2) @ filters).unflatten(1, cells.shape[1:3]) * scale
        return torch.sigmoid(scores + self.thresholds(question)[:, None, None])

    def _select(self, found: Tensor, question: Tensor) -> Tensor:
        """The weight of each step's finds, given those before and after it. [B, T, F] -> [B, T, F]"""
        earlier = found.cumsum(1) - found
        later = found.sum(1, keepdim=True) - earlier - found
        relation = self.relation(question)[:, None].expand(-1, found.shape[1], -1)
        states, _ = self.order(torch.cat([2 * torch.cat([found, earlier, later], -1).tanh(), relation], -1))
        # Above 1, so that an event which the encoder half doubts can still count as one.
        return 1.5 * torch.sigmoid(4 * self.keep(states))


def _summary(cells: Tensor, scale: Tensor, attention: Tensor) -> Tensor:
    """What the attention is on, how much of it there is, and when."""
    total = attention.sum((1, 2))
    shares = attention / (total[:, None, None] + 0.05)
    what = ((shares * scale).flatten(1)[:, None] @ cells.flatten(1, 2))[:, 0]  # [B, C]
    moments = torch.linspace(0, MOMENTS - 1, cells.shape[1], device=cells.device)
    return torch.cat([what, _bins(total, COUNTS), shares.sum(2) @ _bins(moments, MOMENTS)], -1)


def _bins(values: Tensor, bins: int) -> Tensor:
    """Soft steps at 0.5, 1.5 and so on: [...] -> [..., bins]"""
    return torch.tanh(2 * (values[..., None] - torch.arange(bins, device=values.device) - 0.5))
