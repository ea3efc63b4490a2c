"""The training loop of encoders and heads alike. It can be stopped at any time, and goes on exactly.

A checkpoint is tensors with a JSON description, in one safetensors file. Loading one runs no code.
"""

import json
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from safetensors import SafetensorError, safe_open
from safetensors.torch import save
from torch import Tensor, nn

from mariogen.errors import InputError
from mariogen.learn.hardware import stop_if_asked
from mariogen.learn.runs import FORMAT
from mariogen.learn.training.optimiser import Optimiser, OptimiserSettings, under
from mariogen.store.files import replacing

# A timed run names its total of steps when this share of its time is gone: twice the steps so far.
HALF_WAY = 0.48


@dataclass(frozen=True)
class Budget:
    """Training ends at whichever comes first."""

    steps: int | None = None
    seconds: float | None = None


@dataclass
class History:
    steps: int = 0
    total: int | None = None
    seconds: float = 0.0
    curve: list[dict[str, float]] = field(default_factory=list)  # step, loss and validation, at each check

    @property
    def is_over(self) -> bool:
        return self.total is not None and self.steps >= self.total

    @property
    def best(self) -> dict[str, float]:
        """The last of the checks with the highest validation score."""
        return max(reversed(self.curve), key=lambda check: check.get("validation", 0))

    def summary(self) -> dict[str, Any]:
        """For a run's results."""
        chosen, seconds = self.best["step"], round(self.seconds, 1)
        return {"steps": self.steps, "chosen_step": chosen, "seconds": seconds, "curve": self.curve}

    def keep_to(self, seconds: float) -> None:
        if self.seconds >= seconds:
            self.total = self.steps
        elif self.seconds >= HALF_WAY * seconds and self.total is None:
            self.total = 2 * self.steps

    def share(self, budget: Budget) -> float:
        by_time = self.seconds / budget.seconds if budget.seconds else 0
        return min(1, self.steps / self.total if self.total else by_time)


@dataclass
class Fitting:
    network: nn.Module
    settings: OptimiserSettings
    losses: Callable[[int], Iterator[Tensor]]  # one for each step, from the given step on
    validate: Callable[[], float] | None  # without it, the last weights are kept
    file: Path

    def run(self, budget: Budget, advance: Callable[[float], None], **notes: Any) -> History:
        """Leave the best weights in the network and, with the notes, in the file, unless it has them already.

        `advance` gets shares that add up to 1.
        """
        if not self.file.exists():
            history = asdict(self._train(budget, advance))
            write_checkpoint(self.file, self.network.state_dict(), {**notes, "history": history})
        self._progress_file.unlink(missing_ok=True)
        return load_fitted(self.file, self.network)

    @property
    def _progress_file(self) -> Path:
        return self.file.with_suffix(".progress")

    def _train(self, budget: Budget, advance: Callable[[float], None]) -> History:
        optimiser = Optimiser(self.network, self.settings)
        history, best = self._resume(optimiser) or (History(total=budget.steps), {})
        losses, recent, shown = self.losses(history.steps), [], 0.0
        started = time.monotonic() - history.seconds
        while not history.is_over:
            stop_if_asked()
            self.network.train()
            loss = next(losses)
            loss.backward()  # type: ignore[no-untyped-call]
            optimiser.step(self.settings.rate_share(history.steps, history.total))
            recent.append(loss.detach())
            history.steps, history.seconds = history.steps + 1, time.monotonic() - started
            if budget.seconds is not None:
                history.keep_to(budget.seconds)
            if history.is_over or history.steps % self.settings.check_steps == 0:
                history.curve.append(self._check(history.steps, recent))
                if history.best is history.curve[-1]:
                    best = {name: weight.clone() for name, weight in self.network.state_dict().items()}
                self._save(optimiser, history, best)
                recent = []
            advance(history.share(budget) - shown)
            shown = history.share(budget)
        self.network.load_state_dict(best)
        return history

    def _check(self, step: int, losses: list[Tensor]) -> dict[str, float]:
        self.network.eval()
        check = {"step": step, "loss": float(sum(losses)) / len(losses)}
        return check | {"validation": self.validate()} if self.validate else check

    def _save(self, optimiser: Optimiser, history: History, best: dict[str, Tensor]) -> None:
        parts = {"now": self.network.state_dict(), "best": best, "optimiser": optimiser.state()}
        tensors = {f"{part}.{name}": tensor for part in parts for name, tensor in parts[part].items()}
        write_checkpoint(self._progress_file, tensors, {"history": asdict(history)})

    def _resume(self, optimiser: Optimiser) -> tuple[History, dict[str, Tensor]] | None:
        if not self._progress_file.exists():
            return None
        with read_checkpoint(self._progress_file) as (tensors, description):
            self.network.load_state_dict(under("now.", tensors))
            optimiser.restore(under("optimiser.", tensors))
            return History(**description["history"]), under("best.", tensors)


def load_fitted(file: Path, network: nn.Module) -> History:
    """Give the network the weights that a `Fitting` left."""
    with read_checkpoint(file) as (weights, description):
        network.load_state_dict(weights)
        network.eval()
        return History(**description["history"])


def write_checkpoint(path: Path, tensors: Mapping[str, Tensor], description: Mapping[str, Any]) -> None:
    plain = {name: tensor.detach().cpu().contiguous() for name, tensor in tensors.items()}
    with replacing(path) as draft:
        draft.write_bytes(save(plain, {"mariogen": json.dumps({"format": FORMAT, **description})}))


@contextmanager
def read_checkpoint(path: Path) -> Iterator[tuple[dict[str, Tensor], dict[str, Any]]]:
    """Yield its tensors and description, and name the file if they turn out not to fit their use."""
    try:
        with safe_open(path, "pt") as file:
            tensors = {name: file.get_tensor(name).clone() for name in file.keys()}  # noqa: SIM118
            description = json.loads(file.metadata()["mariogen"])
        if (found := description["format"]) != FORMAT:
            raise InputError(f"{path} has checkpoint format {found}, and this mariogen reads {FORMAT}.")
        yield tensors, description
    except (OSError, SafetensorError, ValueError, KeyError, TypeError, RuntimeError) as error:
        raise InputError(f"{path} is missing or damaged. Delete it and train again.") from error
