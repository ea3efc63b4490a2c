"""What lies under a head: a clip goes in, and cells come out as [B, T, N, C]."""

import numpy as np
from torch import Tensor, nn
from torch.nn import functional

from mariogen.learn.encoder import as_input
from mariogen.learn.hardware import mixed_precision
from mariogen.records import HEIGHT, WIDTH, Array

ROWS, COLUMNS, CELL = 7, 10, 32  # of both networks of the `paper` protocol; in pixels of the screen


def cell_centres() -> Array:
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
