"""The orderer that sees no text. It measures what scrolling scenery and the rules of the game give away.

For each pair of keyframes it guesses how much later one is than the other, and how sure that is. The
times that fit all the guesses best give the order, so a chain of overlapping views is followed to its end.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional

from mariogen.learn.encoder.network import as_input
from mariogen.learn.storyboards.encoder import WIDTH
from mariogen.learn.training.optimiser import OptimiserSettings

OPTIMISER = OptimiserSettings(steps=1500, batch=32, rate=3e-3, matrix_rate=0.02, check_steps=500)
SHRINK = 4  # from a half-size frame to a thumbnail
ROWS, COLUMNS = 30, 40
SHIFTS = 2 * COLUMNS
SLACK = 0.1  # draws every time towards zero, so that one set of times fits best


def thumbnails(pictures: Tensor) -> Tensor:
    """uint8 [B, 120, 160, 3] -> uint8 [B, ROWS, COLUMNS, 3]"""
    return functional.avg_pool2d(pictures.permute(0, 3, 1, 2).float(), SHRINK).permute(0, 2, 3, 1).byte()


class SceneryOrderer(nn.Module):
    def __init__(self, narrow: int = 32, hidden: int = 128) -> None:
        super().__init__()
        self.columns = nn.Sequential(nn.Linear(3 * ROWS, hidden), nn.ReLU(), nn.Linear(hidden, narrow))
        self.shifts = nn.Linear(SHIFTS, hidden)
        self.one, self.other = (nn.Linear(WIDTH + narrow, hidden) for _ in range(2))
        self.guess = nn.Sequential(nn.ReLU(), nn.Linear(hidden, hidden), nn.ReLU(), nn.Linear(hidden, 2))

    def forward(self, pictures: Tensor, frames: Tensor, real: Tensor) -> Tensor:
        """Thumbnails [B, K, ROWS, COLUMNS, 3] and the encoder's vectors [B, K, WIDTH] -> times [B, K]"""
        columns = self.columns(as_input(pictures).float().transpose(2, 3).flatten(3))  # [B, K, COLUMNS, c]
        whole = torch.cat([frames * WIDTH**0.5, columns.mean(2)], -1)
        pairs = self.shifts(_overlaps(columns)) + self.one(whole)[:, :, None] + self.other(whole)[:, None]
        lead, sureness = self.guess(pairs).unbind(-1)  # [B, K, K]
        weights = functional.softplus(sureness + sureness.mT) * (real[:, :, None] & real[:, None])
        # The normal equations of the least sum of weight × (time - other time - lead)².
        system = torch.diag_embed(weights.sum(2) + SLACK) - weights
        times: Tensor = torch.linalg.solve(system, (weights * (lead - lead.mT)).sum(2))
        return times

    def loss(self, pictures: Tensor, frames: Tensor, real: Tensor) -> Tensor:
        """The keyframes come in their true order, which the network has no way to notice."""
        times = self(pictures, frames, real)
        pairs = (real[:, :, None] & real[:, None]).triu(1)
        return functional.softplus(times[:, :, None] - times[:, None])[pairs].mean()


def _overlaps(columns: Tensor) -> Tensor:
    """How alike each pair of frames is at each sideways shift: [B, K, COLUMNS, c] -> [B, K, K, SHIFTS]"""
    units = functional.normalize(columns - columns.mean(2, keepdim=True), dim=-1)
    spectra = torch.fft.rfft(units, SHIFTS, dim=2)
    sums: Tensor = torch.fft.irfft(torch.einsum("bifc,bjfc->bijf", spectra, spectra.conj()), SHIFTS)
    shared = (torch.arange(SHIFTS, device=sums.device) - COLUMNS).abs()  # columns, at each shift
    return sums / shared.clamp(min=1).sqrt()
