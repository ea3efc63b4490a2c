"""A model's network: a backbone for the clip, a reader for the question, and the model's own head.

Shapes: B questions, T time steps, N cells of a step, C channels.
"""

from collections.abc import Callable
from dataclasses import dataclass
from pkgutil import resolve_name
from typing import NamedTuple

import numpy as np
from torch import Tensor, nn
from torch.nn import functional

from mariogen.arrays import Floats
from mariogen.learn.encoder.network import CHANNELS, SALIENT, as_input
from mariogen.learn.hardware import mixed_precision
from mariogen.learn.models.registry import MODELS, View
from mariogen.learn.models.text import Vocabulary
from mariogen.learn.settings import Protocol, Size
from mariogen.records import HEIGHT, WIDTH

ROWS, COLUMNS, CELL = 7, 10, 32  # of both networks of the `paper` protocol; in pixels of the screen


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


class Output(NamedTuple):
    logits: Tensor  # [B, answers]
    attention: Tensor | None = None  # [B, T, N]
    found: Tensor | None = None  # [B, T, N, 2]: where the reference is, and where the matches are

    def evidence_loss(self, evidence: Tensor | None) -> Tensor | float:
        """Poisson loss of what is `found` at each step, against the true counts [B, T, 2]."""
        if self.found is None or evidence is None:
            return 0.0
        rate = self.found.sum(2) + 0.01
        return (rate - evidence * rate.log()).sum((1, 2)).mean()


def cell_centres() -> Floats:
    """[70, 2]: x and y as shares of the screen."""
    rows, columns = np.divmod(np.arange(ROWS * COLUMNS), COLUMNS)
    return np.column_stack([(columns + 0.5) * CELL / WIDTH, (rows + 0.5) * CELL / HEIGHT])


class Frozen(nn.Module):
    """In the `labelled` protocol, the shared encoder has already made the cells."""

    def forward(self, features: Tensor) -> Tensor:
        return features.float().mul_(1 / 255)


class Pool(nn.Module):
    """Max pooling over squares of cells, and over `steps` time steps if the clip has that many."""

    def __init__(self, steps: int, side: int = 2) -> None:
        super().__init__()
        self.steps, self.side = steps, side

    def forward(self, volume: Tensor) -> Tensor:
        return functional.max_pool3d(volume, (min(self.steps, volume.shape[2]), self.side, self.side))


class Convolutions(nn.Sequential):
    def forward(self, frames: Tensor) -> Tensor:
        """uint8 [B, K, 120, 160, 3] -> [B, T, 70, C]"""
        with mixed_precision(frames.device):
            volume = as_input(frames).permute(0, 4, 1, 2, 3)  # channels stay last in memory
            for layer in self:
                volume = layer(volume)
        return volume.permute(0, 2, 3, 4, 1).flatten(2, 3).float()


def paper_network() -> Convolutions:
    """Five 3×3×3 convolutions. Four frames make a time step."""
    layers: list[nn.Module] = []
    for before, after, pooled in ((3, 64, 1), (64, 128, 1), (128, 256, 2), (256, 512, 2), (512, 512, None)):
        convolution = nn.Conv3d(before, after, 3, padding=1)
        nn.init.kaiming_normal_(convolution.weight)
        layers += [convolution, *([Pool(pooled)] if pooled else []), nn.ReLU()]
    return Convolutions(*layers)


def small_network() -> Convolutions:
    """Patches, a strided convolution and two 3×3×3 ones. Two frames make a time step."""
    return Convolutions(
        nn.Conv3d(3, 32, (1, 4, 4), stride=(1, 4, 4)),
        nn.ReLU(inplace=True),
        nn.Conv3d(32, 64, (1, 4, 4), stride=(1, 2, 2), padding=(0, 1, 1)),
        Pool(1),
        nn.BatchNorm3d(64),
        nn.ReLU(inplace=True),
        nn.Conv3d(64, 64, 3, padding=1),
        Pool(2, 1),
        nn.BatchNorm3d(64),
        nn.ReLU(inplace=True),
        nn.Conv3d(64, 96, 3, padding=1),
        nn.BatchNorm3d(96),
        nn.ReLU(inplace=True),
    )


BODIES: dict[tuple[Protocol, Size], tuple[Callable[[], nn.Module], Shape]] = {
    ("labelled", "small"): (
        Frozen,
        Shape(cells=SALIENT + 1, channels=CHANNELS, steps=16, width=128, attention=64, gain=8),
    ),
    ("paper", "small"): (
        small_network,
        Shape(cells=70, channels=96, steps=8, width=128, attention=64),
    ),
    ("paper", "paper"): (
        paper_network,
        Shape(cells=70, channels=512, steps=4, width=512, attention=512, dropout=0.5),
    ),
}


def view_of(model: str, protocol: Protocol) -> View:
    """The frozen encoder knows one frame rate, so there GC brings its features to 16 steps instead."""
    view = MODELS[model].view
    return View.STEPS if view is View.SIXTEEN and protocol == "labelled" else view


class Network(nn.Module):
    """Its head is built from a `Shape` and a number of answers.

    The head takes the backbone's cells [B, T, N, C] and the questions [B, width], and gives an `Output`.
    """

    def __init__(self, model: str, protocol: Protocol, size: Size, vocabulary: Vocabulary) -> None:
        super().__init__()
        backbone, shape = BODIES[protocol, size]
        self.view = view_of(model, protocol)
        self.backbone = nn.Identity() if self.view is View.NOTHING else backbone()
        self.reader = vocabulary.make_reader(shape.width)
        self.head = resolve_name(f"{__package__}.{MODELS[model].head}")(shape, len(vocabulary.answers))

    def forward(self, video: Tensor, question: Tensor, clip: Tensor | None = None) -> Output:
        """`clip` says which video each question is about, where questions share them."""
        cells = self.backbone(video)
        cells = cells if clip is None else cells.index_select(0, clip)
        output: Output = self.head(cells, self.reader(question))
        return output
