"""Video question-answering data from a platformer that plays itself."""

from collections.abc import Mapping
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from mariogen.errors import InputError

if TYPE_CHECKING:
    from mariogen.dataset import Dataset
    from mariogen.pipeline.stream import Stream
    from mariogen.schema.question import Question

__all__ = ["InputError", "load", "score", "stream"]


def load(path: str | PathLike[str] = "mariogen-data", set: str = "default") -> "Dataset":
    """Open a data folder, with its default questions or the variant called `set`."""
    from mariogen.dataset import Dataset  # here, so that the command line starts at once

    return Dataset(path, set)


def score(
    reply: object,
    item: "Question | Mapping[str, Any]",
    names: Mapping[str, str] | None = None,
    *,
    open_ended: bool = False,
) -> float:
    """1.0 if a reply gives the item's answer and no other, or else 0.0.

    A reply is text, or else bytes, a number, chat messages or None. Bad input raises `InputError`.
    The bundled lexicons are known. With your own, give each token's name in `names`.
    Where the prompt showed no options, say `open_ended`, and a letter earns nothing.
    """
    from mariogen.evaluation.scoring import reward

    return reward.score(reply, item, names, open_ended)


def stream(
    seed: int | None = None,
    subset: str | None = None,
    split: str = "train",
    *,
    frames: int | None = None,
    half: bool = False,
    worker: int = 0,
    workers: int = 1,
    config: str | PathLike[str] | None = None,
    play: dict[str, Any] | None = None,
    **settings: Any,
) -> "Stream":
    """Endless pairs of a fresh question and its frames: so many evenly spaced ones, or all.

    With `frames`, only questions that so many can answer are asked.
    `play` takes the settings of `simulate`, and the other keywords those of `build-qa`. They win over
    those of `config`, a settings file. The seed is 0 and the subsets are NT, ET and HT unless one says.
    """
    from mariogen.pipeline.config import Config
    from mariogen.pipeline.stream import Stream

    file = Config(None if config is None else Path(config))
    subsets = tuple(name.strip().upper() for name in (file.subsets if subset is None else subset.split(",")))
    simulation = file.simulation(seed=seed, **play or {})
    return Stream(
        simulation, file.build_settings(seed=seed, **settings), subsets, split, frames, half, worker, workers
    )
