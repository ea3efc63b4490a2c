"""Video question-answering data from a platformer that plays itself."""

from os import PathLike
from typing import TYPE_CHECKING

from mariogen.errors import InputError

if TYPE_CHECKING:
    from mariogen.dataset import Dataset

__all__ = ["InputError", "load"]


def load(path: str | PathLike[str] = "mariogen-data", set: str = "default") -> "Dataset":
    """Open a data folder, with its default questions or the variant called `set`."""
    from mariogen.dataset import Dataset  # here, so that the command line starts at once

    return Dataset(path, set)
