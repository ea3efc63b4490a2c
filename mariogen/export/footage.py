"""Clips as files: an export's videos and pictures, which are encoded side by side, or a single clip."""

from base64 import b64encode
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Executor
from functools import partial
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
import pyarrow.compute as pc

from mariogen.arrays import Pixels
from mariogen.dataset import Dataset
from mariogen.errors import InputError
from mariogen.pipeline.workers import map_ahead
from mariogen.progress import working
from mariogen.render import contact_sheet
from mariogen.render.videos import gif, mp4, png
from mariogen.schema import FPS
from mariogen.schema.question import Question, Questions
from mariogen.store.files import write_bytes, write_out

BATCH = 8  # files: about half a second's work, which is how long Ctrl-C waits
BATCHES_AHEAD = 2048  # enough to keep a cluster busy

ENCODERS: dict[str, Callable[[Pixels], bytes]] = {
    ".mp4": mp4,
    ".png": lambda frames: png(frames[0]),
    ".dat": lambda frames: b64encode(png(frames[0])),  # MarioQA's frames
}

SHEET_FRAMES = 16


class Footage(NamedTuple):
    """Frames, and the file that they go in. Its suffix picks the encoder."""

    episode: int
    begin: int
    end: int
    skin: str
    file: str  # within the export

    @classmethod
    def of(cls, item: Question, file: str) -> Self:
        return cls(item.episode, item.begin, item.end, item.skin, file)

    @classmethod
    def still(cls, item: Question, frame: int, file: str) -> Self:
        return cls(item.episode, frame, frame + 1, item.skin, file)


def encode(data: Dataset, out: Path, batch: Sequence[Footage]) -> int:
    """Write a batch, and return its number of frames. This may run on another machine that shares `out`."""
    for episode, begin, end, skin, file in batch:
        write_bytes(out / file, ENCODERS[Path(file).suffix](data.frames(episode, begin, end, skin=skin)))
    return _frames_in(batch)


def encode_missing(data: Dataset, out: Path, footage: Iterable[Footage], executor: Executor) -> int:
    """Write each file that isn't there, once, and return how many that was."""
    distinct = {each.file: each for each in footage}
    missing = sorted(each for file, each in distinct.items() if not (out / file).exists())
    batches = (missing[start : start + BATCH] for start in range(0, len(missing), BATCH))
    with working(f"Encoding {len(missing):,} files", _frames_in(missing)) as advance:
        for frames in map_ahead(executor, partial(encode, data, out), batches, BATCHES_AHEAD):
            advance(frames)
    return len(missing)


def why_undrawable(data: Dataset, items: Questions) -> str | None:
    """Try a frame of each episode, so that a fault shows before anything is written."""
    firsts = items.table.group_by("episode", use_threads=False).aggregate([("begin", "min")]).to_pydict()
    try:
        for episode, frame in zip(firsts["episode"], firsts["begin_min"], strict=True):
            data.frames(episode, frame, frame + 1)
    except InputError as error:
        return str(error)
    return None


def _frames_in(footage: Iterable[Footage]) -> int:
    return sum(each.end - each.begin for each in footage)


def find_question(data: Dataset, name: str) -> Question:
    """The question with this id, or the first about the clip of this name."""
    for subset in data.subsets_named(None):
        table = data.questions(subset).table
        if found := Questions(table.filter((pc.field("id") == name) | (pc.field("clip") == name))):
            return found[0]
    raise InputError(f"No question or clip is called {name!r} in set {data.set!r} of {data.path}.")


def write_clip(frames: Pixels, path: Path, overwrite: bool = False) -> None:
    encoders: dict[str, Callable[[Pixels], bytes]] = {".mp4": mp4, ".gif": gif, ".png": _sheet}
    if path.suffix.lower() not in encoders:
        raise InputError(f"--out must end in .mp4, .gif or .png (a contact sheet), and {path} doesn't.")
    write_out(path, encoders[path.suffix.lower()](frames), overwrite)


def _sheet(frames: Pixels) -> bytes:
    shown = np.linspace(0, len(frames) - 1, SHEET_FRAMES).round().astype(int)
    return png(contact_sheet(frames[shown], (shown / FPS).tolist()))
