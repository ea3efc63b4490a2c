"""How far the encoder is from the simulator's labels."""

import torch
from torch import Tensor
from torch.nn import functional

from mariogen.learn.encoder import ACTIONS, FIRST_LOOK, EventEncoder, Spots
from mariogen.learn.hardware import mixed_precision
from mariogen.learn.windows import Windows


def window_loss(encoder: EventEncoder, windows: Windows) -> Tensor:
    with mixed_precision(windows.frames.device):
        volume = encoder(windows.frames, windows.corners)
        logits = encoder.labels(volume).float()  # [B, T, h, w, LABELS]
        arguments = encoder.name(volume, logits, _with_neighbours(windows.events, volume))
    parts = (each.tensor_split((ACTIONS, FIRST_LOOK), -1) for each in (logits, windows.labels()))
    actions, stage, sprites = zip(*parts, strict=True)  # each a pair of logits and labels
    words = zip(arguments, windows.events[:, 5:].repeat(2, 1).unbind(1), strict=True)
    total: Tensor = (
        _finding_loss(*actions)
        + 0.5 * _counting_loss(*actions)
        + 0.5 * sum(functional.cross_entropy(*pair, reduction="sum") for pair in words)
        + 0.2 * _labelling_loss(*sprites)
        + 0.01 * _labelling_loss(*stage)
    )
    return total.mul(400 / logits[..., 0].numel())  # crops and whole frames weigh alike


def _finding_loss(logits: Tensor, labels: Tensor) -> Tensor:
    """The negative log chance that one cell at or beside each event fires, and no other cell does.

    Insisting on the very cell would spend the encoder on events that lie on a border.
    """
    shifts = torch.cartesian_prod(*[torch.arange(3, device=logits.device)] * 2)  # [9, 2]
    distance = (shifts - 1).abs().sum(1)
    window, step, row, column, action = labels.nonzero()[..., None].unbind(1)  # each [N, 1]
    around = (window, step, row + shifts[:, 0], column + shifts[:, 1], action)
    padded = functional.pad(logits, (0, 0, 1, 1, 1, 1), value=-torch.inf)
    claims = torch.zeros_like(padded).index_put_(around, padded.new_ones(()), accumulate=True)
    is_contested = (claims[around] > 1) & (distance > 0)  # one cell must not stand for two events
    found = (padded[around] - distance).masked_fill(is_contested, -torch.inf).logsumexp(1)
    return functional.softplus(logits).sum() - found.sum()


def _counting_loss(logits: Tensor, labels: Tensor) -> Tensor:
    """Heads count by adding chances up, so they should add up right in each step and in the window."""
    surplus = (logits.sigmoid() - labels).sum((2, 3))  # [B, T, ACTIONS]
    errors = torch.cat([surplus, surplus.sum(1, keepdim=True)], 1)
    return functional.smooth_l1_loss(errors, torch.zeros_like(errors), reduction="sum", beta=0.5)


def _labelling_loss(logits: Tensor, labels: Tensor) -> Tensor:
    return functional.binary_cross_entropy_with_logits(logits, labels, reduction="sum")


def _with_neighbours(events: Tensor, volume: Tensor) -> Spots:
    """Each event in its own cell, and again in one beside it, where the encoder may well put it."""
    spots = events[:, :5]
    shifts = torch.tensor([[0, 0, 0, 1, 0], [0, 0, 0, -1, 0], [0, 0, 1, 0, 0], [0, 0, -1, 0, 0]])
    moved = spots + shifts.to(spots)[spots.sum(1) % len(shifts)]
    limits = torch.tensor([*volume.shape[:4], ACTIONS], device=spots.device)
    return Spots(*torch.cat([spots, moved.clamp(min=0).minimum(limits - 1)]).unbind(1))
