import itertools
from dataclasses import replace
from types import SimpleNamespace

import pytest
import torch
from torch import nn

from mariogen.errors import InputError
from mariogen.learn.training import fitting
from mariogen.learn.training.fitting import Budget, Fitting
from mariogen.learn.training.optimiser import OptimiserSettings

OPTIMISER = OptimiserSettings(steps=0, batch=8, rate=0.01, matrix_rate=0.02, check_steps=5)


def fitting_of(path, settings=OPTIMISER, validate=None, stop_at=None):
    torch.manual_seed(0)
    network = nn.Sequential(nn.Linear(4, 16), nn.BatchNorm1d(16), nn.ReLU(), nn.Linear(16, 1))

    def losses(start):
        for step in itertools.count(start):
            if step == stop_at:
                raise KeyboardInterrupt
            x = torch.randn(8, 4, generator=torch.Generator().manual_seed(step))
            yield (network(x) - x[:, :1]).square().mean()

    return Fitting(network, settings, losses, validate, path)


def ignore(share):
    pass


def same_weights(one, other):
    pairs = zip(one.network.state_dict().values(), other.network.state_dict().values(), strict=True)
    return all(torch.equal(*pair) for pair in pairs)


@pytest.mark.parametrize("settings", [OPTIMISER, replace(OPTIMISER, matrix_rate=None, decay_steps=4)])
def test_a_resumed_fit_equals_an_unbroken_one(tmp_path, settings):
    unbroken = fitting_of(tmp_path / "unbroken", settings)
    curve = unbroken.run(Budget(40), ignore).curve
    with pytest.raises(KeyboardInterrupt):
        fitting_of(tmp_path / "broken", settings, stop_at=13).run(Budget(40), ignore)
    resumed = fitting_of(tmp_path / "broken", settings, stop_at=9)  # it must not start again
    assert resumed.run(Budget(40), ignore).curve == curve
    assert same_weights(resumed, unbroken)
    assert curve[-1]["loss"] < curve[0]["loss"]


def test_the_weights_of_the_best_validation_are_kept(tmp_path):
    scores, seen = iter([1.0, 3.0, 2.0]), []

    def validate():
        seen.append(fit.network[0].weight.clone())
        return next(scores)

    fit = fitting_of(tmp_path / "progress", validate=validate)
    assert fit.run(Budget(15), ignore).best["step"] == 10
    assert torch.equal(fit.network[0].weight, seen[1])
    assert not torch.equal(seen[1], seen[2])


def test_a_timed_fit_ends_in_time_and_its_steps_repeat_it(tmp_path, monkeypatch):
    monkeypatch.setattr(fitting, "time", SimpleNamespace(monotonic=itertools.count().__next__))  # 1 s a step
    timed, counted, shares = fitting_of(tmp_path / "timed"), fitting_of(tmp_path / "counted"), []
    history = timed.run(Budget(seconds=50), shares.append)
    assert 45 <= history.steps <= 50
    assert sum(shares) == pytest.approx(1)
    counted.run(Budget(history.steps), ignore)
    assert same_weights(timed, counted)


def test_a_finished_fit_is_loaded_and_leaves_one_file(tmp_path):
    first, again = fitting_of(tmp_path / "weights"), fitting_of(tmp_path / "weights", stop_at=0)
    assert first.run(Budget(10), ignore) == again.run(Budget(10), ignore)
    assert same_weights(first, again)
    assert [file.name for file in tmp_path.iterdir()] == ["weights"]


def test_newer_unfit_and_damaged_checkpoints_are_refused(tmp_path):
    path, network = tmp_path / "weights.safetensors", nn.Linear(1, 1)
    for description, fault in (({"format": fitting.FORMAT + 1}, "format 2"), ({}, "damaged")):
        fitting.write_checkpoint(path, {"a": torch.ones(2)}, description)
        with pytest.raises(InputError, match=fault):
            fitting.load_fitted(path, network)
    path.write_bytes(path.read_bytes()[:-3])
    with pytest.raises(InputError, match="damaged"):
        fitting.load_fitted(path, network)
