"""One clip as one file."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
import pyarrow.compute as pc

from mariogen.dataset import Dataset
from mariogen.errors import InputError
from mariogen.qa.question import Question, Questions
from mariogen.records import Array
from mariogen.render import contact_sheet
from mariogen.render.videos import gif, mp4, png
from mariogen.store.files import write_out
from mariogen.vocabulary import FPS

SHEET_FRAMES = 16


def find_question(data: Dataset, name: str) -> Question:
    """The question with this id, or the first about the clip of this name."""
    for subset in data.subsets_named(None):
        table = data.questions(subset).table
        if found := Questions(
            table.filter(pc.or_(pc.equal(table["id"], name), pc.equal(table["clip"], name)))
        ):
            return found[0]
    raise InputError(f"No question or clip is called {name!r} in set {data.set!r} of {data.path}.")


def write_clip(frames: Array, path: Path, overwrite: bool = False) -> None:
    encoders: dict[str, Callable[[Array], bytes]] = {".mp4": mp4, ".gif": gif, ".png": _sheet}
    if path.suffix.lower() not in encoders:
        raise InputError(f"--out must end in .mp4, .gif or .png (a contact sheet), and {path} doesn't.")
    write_out(path, encoders[path.suffix.lower()](frames), overwrite)


def _sheet(frames: Array) -> bytes:
    shown = np.linspace(0, len(frames) - 1, SHEET_FRAMES).round().astype(int)
    return png(contact_sheet(frames[shown], (shown / FPS).tolist()))
