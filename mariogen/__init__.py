"""Video question-answering data from a platformer that plays itself."""

from collections.abc import Mapping
from os import PathLike
from typing import TYPE_CHECKING, Any

from mariogen.errors import InputError

if TYPE_CHECKING:
    from mariogen.dataset import Dataset
    from mariogen.qa.question import Question

__all__ = ["InputError", "load", "score"]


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
