"""Video question-answering data from a platformer that plays itself."""

from collections.abc import Mapping
from os import PathLike
from typing import TYPE_CHECKING, Any

from mariogen.errors import InputError

if TYPE_CHECKING:
    from mariogen.dataset import Dataset
    from mariogen.pipeline.stream import Stream
    from mariogen.qa.question import Question

__all__ = ["InputError", "load", "score", "stream"]


def load(path: str | PathLike[str] = "mariogen-data", set: str = "default") -> "Dataset":
    """Open a data folder, with its default questions or the variant called `set`."""
    from mariogen.dataset import Dataset  # here, so that the command line starts at once

    return Dataset(path, set)


def score(reply: str, item: "Question | Mapping[str, Any]", names: Mapping[str, str] | None = None) -> float:
    """1.0 if a reply gives the item's answer and no other, or else 0.0.

    The bundled lexicons are known. With your own, give each token's name in `names`.
    """
    from mariogen.exchange.scoring import reward

    return reward.score(reply, item, names)


def stream(
    seed: int = 0,
    subset: str = "NT,ET,HT",
    split: str = "train",
    *,
    frames: int | None = None,
    half: bool = False,
    worker: int = 0,
    workers: int = 1,
    play: dict[str, Any] | None = None,
    **settings: Any,
) -> "Stream":
    """Endless pairs of a fresh question and its frames: so many evenly spaced ones, or all.

    `play` takes the settings of `simulate`, and the other keywords those of `build-qa`.
    """
    from mariogen.pipeline.recipe import PlaySettings
    from mariogen.pipeline.stream import Stream
    from mariogen.qa.settings import BuildSettings

    subsets = tuple(name.strip().upper() for name in subset.split(","))
    recipe = PlaySettings(seed=seed, **play or {}), BuildSettings(seed=seed, **settings)
    return Stream(*recipe, subsets, split, frames, half, worker, workers)
