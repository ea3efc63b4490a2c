"""How gradients become steps."""

from collections.abc import Mapping
from dataclasses import dataclass

import torch
from torch import Tensor, nn

from mariogen.learn.hardware import precision

WARM_UP_STEPS = 30
MOMENTUM = 0.9


@dataclass(frozen=True)
class OptimiserSettings:
    steps: int  # unless the run names its own
    batch: int
    rate: float  # Adam's
    matrix_rate: float | None = None  # Muon's; without it, Adam moves every weight
    decay_steps: int | None = None  # the paper's schedule: the rate falls by a fifth this often
    check_steps: int = 250  # between validations, and between saves

    def rate_share(self, step: int, total: int | None) -> float:
        """Ours is flat until half-way and then falls to zero, so the total needn't be known before then."""
        if self.decay_steps:
            return 0.8 ** (step // self.decay_steps)
        return min(1, (step + 1) / WARM_UP_STEPS) * (min(1, 2 * (1 - step / total)) if total else 1)


class Optimiser:
    """Muon for weight matrices and Adam for the rest.

    Muon (Keller Jordan, 2024) steps along the orthogonal matrix nearest to the momentum, so
    rare patterns are learnt as fast as common ones. That matters when there are only minutes.
    """

    def __init__(self, network: nn.Module, settings: OptimiserSettings) -> None:
        self.settings = settings
        self.weights = dict(network.named_parameters())
        tables = {id(module.weight) for module in network.modules() if isinstance(module, nn.Embedding)}
        self.momenta = {
            name: torch.zeros_like(weight)
            for name, weight in self.weights.items()
            if settings.matrix_rate and weight.ndim > 1 and len(weight) > 8 and id(weight) not in tables
        }
        self.others = [weight for name, weight in self.weights.items() if name not in self.momenta]
        self.adam = torch.optim.Adam(self.others, settings.rate)

    @torch.no_grad()
    def step(self, rate_share: float) -> None:
        if self.settings.matrix_rate:
            nn.utils.clip_grad_norm_(self.weights.values(), 1.0)
            for name, momentum in self.momenta.items():
                _muon_step(self.weights[name], momentum, self.settings.matrix_rate * rate_share)
        else:
            nn.utils.clip_grad_value_(self.weights.values(), 0.1)
        self.adam.param_groups[0]["lr"] = self.settings.rate * rate_share
        self.adam.step()
        for weight in self.weights.values():
            weight.grad = None

    def state(self) -> dict[str, Tensor]:
        adam = self.adam.state_dict()["state"]
        return {
            **{f"muon.{name}": momentum for name, momentum in self.momenta.items()},
            **{f"adam.{index}.{key}": value for index in adam for key, value in adam[index].items()},
        }

    def restore(self, state: dict[str, Tensor]) -> None:
        for name, momentum in under("muon.", state).items():
            self.momenta[name].copy_(momentum)
        adam = {index: under(f"adam.{index}.", state) for index in range(len(self.others))}
        self.adam.load_state_dict({**self.adam.state_dict(), "state": adam})


def _muon_step(weight: Tensor, momentum: Tensor, rate: float) -> None:
    if weight.grad is None:
        return
    momentum.lerp_(weight.grad, 1 - MOMENTUM)
    direction = _orthogonal(weight.grad.lerp(momentum, MOMENTUM).flatten(1))
    rows, columns = direction.shape
    weight.mul_(1 - 0.02 * rate).add_(direction.view_as(weight), alpha=-rate * max(1, rows / columns) ** 0.5)


def _orthogonal(matrix: Tensor) -> Tensor:
    """Bring every singular value near 1, by Newton-Schulz iteration."""
    if matrix.shape[0] > matrix.shape[1]:
        return _orthogonal(matrix.T).T.contiguous()
    x: Tensor = (matrix / (matrix.norm() + 1e-12)).to(precision(matrix.device))
    for _ in range(5):
        gram = x @ x.T
        x = torch.addmm(x, torch.addmm(gram, gram, gram, beta=-4.775, alpha=2.0315), x, beta=3.4445)
    return x


def under(prefix: str, tensors: Mapping[str, Tensor]) -> dict[str, Tensor]:
    """The tensors whose names begin with `prefix`, without it: one part of a saved state."""
    return {name.removeprefix(prefix): tensor for name, tensor in tensors.items() if name.startswith(prefix)}
