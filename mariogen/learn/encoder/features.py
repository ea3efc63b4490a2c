"""What runs on the same questions share, in the data folder's cache: the encoder, and its features."""

import math
import shutil
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import takewhile
from pathlib import Path

import numpy as np
import pyarrow as pa
import torch
from numpy.typing import NDArray
from torch import Tensor

from mariogen.dataset import Dataset
from mariogen.learn.data.batches import DrawnClips
from mariogen.learn.data.examples import Clip
from mariogen.learn.encoder.network import EventEncoder
from mariogen.learn.encoder.pretraining import OPTIMISER, load_encoder, train_encoder
from mariogen.learn.hardware import lanes, side_by_side, stop_if_asked
from mariogen.learn.models.registry import View
from mariogen.learn.runs import digest, identify, text_digest
from mariogen.learn.settings import SUBSETS
from mariogen.learn.training.fitting import Budget
from mariogen.progress import say, working
from mariogen.store.files import checksum, locked, replacing, write_bytes

SHARD = 128  # clips in a file
MOST_LANES = 8  # drawing and launching kernels hold the interpreter's lock, so more would only wait

ClipFeatures = NDArray[np.uint8]  # [T, cells, channels]


class Features:
    """Gives equally long clips as uint8 [B, T, cells, channels], once they have been added."""

    def __init__(self, drawn: DrawnClips, encoder_file: Path, cache: Path, device: torch.device) -> None:
        self.drawn, self.device, self.encoder = drawn, device, load_encoder(encoder_file, device)
        self.folder = cache / "features" / digest(checksum(encoder_file), drawn.view.name)
        self._features: dict[Clip, ClipFeatures] = {}

    def __call__(self, clips: list[Clip]) -> Tensor:
        return torch.from_numpy(np.array([self._features[clip] for clip in clips]))

    def add(self, clips: list[Clip], label: str, seconds: float = math.inf) -> int:
        """Encode the clips, or as many of the first as there are seconds for. Return how many."""
        shards = [clips[first : first + SHARD] for first in range(0, len(clips), SHARD)]
        deadline = time.monotonic() + seconds
        with working(f"Encoding {len(clips):,} clips {label}", len(clips)) as advance:

            def add_in_time(shard: list[Clip]) -> None:
                if shard is shards[0] or time.monotonic() < deadline:
                    self._add_shard(shard)
                    advance(len(shard))

            side_by_side(add_in_time, shards, lanes(MOST_LANES, self.device))
        return sum(1 for _ in takewhile(self._features.__contains__, clips))

    def _add_shard(self, clips: list[Clip]) -> None:
        path = self.folder / f"{digest(clips)}.npy.zst"
        steps = _read(path)
        if steps is None:
            steps = _write(path, np.concatenate([_encode(self.encoder, clip, self.drawn) for clip in clips]))
        ends = np.cumsum([len(self.drawn.view.frames(clip.end - clip.begin)) for clip in clips])
        self._features.update(zip(clips, np.split(steps, ends[:-1]), strict=True))


def seconds_per_clip(data: Dataset, clips: Sequence[Clip], device: torch.device) -> float:
    """How fast this machine will compute features, from a short trial."""
    encoder, drawn = EventEncoder().to(device).eval(), DrawnClips(data, View.STEPS)

    def cost(clip: Clip) -> float:
        started = time.monotonic()
        _encode(encoder, clip, drawn)
        return time.monotonic() - started

    at_once = lanes(MOST_LANES, device)
    trial = clips[:: 1 + len(clips) // (24 * at_once)]
    return float(np.median(side_by_side(cost, trial, at_once))) / at_once


def _encode(encoder: EventEncoder, clip: Clip, drawn: DrawnClips) -> ClipFeatures:
    stop_if_asked()
    return encoder.describe(drawn([clip]).to(encoder.labels.weight.device))[0].cpu().numpy()


def _read(path: Path) -> ClipFeatures | None:
    try:
        with pa.input_stream(path, compression="zstd") as file:
            return np.asarray(np.load(pa.BufferReader(file.read_buffer())))
    except (OSError, ValueError, EOFError):
        return None  # missing or damaged, so it is computed again


def _write(path: Path, features: ClipFeatures) -> ClipFeatures:
    with replacing(path) as draft, pa.output_stream(draft, compression="zstd") as file:
        np.save(file, features)
    return features


@contextmanager
def claimed_cache(data: Dataset) -> Iterator[Path]:
    """The locked folder for what is learnt from NT, ET and HT. What came of earlier ones is removed."""
    caches = data.folder.workplace(f"cache/{data.set}")
    cache = caches / identify(data, SUBSETS)
    with locked(caches):
        for other in caches.glob("[0-9a-f]" * len(cache.name)):
            if other != cache:
                shutil.rmtree(other, ignore_errors=True)
        yield cache


def copy_shared_encoder(
    data: Dataset, clips: list[Clip], cache: Path, steps: int | None, device: torch.device, copy: Path
) -> None:
    """It is trained now, unless a run of as many steps left one."""
    steps = steps or OPTIMISER.steps
    # "Recipe" is part of the names in users' caches, and another word would make them train it again.
    key = repr((steps, OPTIMISER)).replace(type(OPTIMISER).__name__, "Recipe")
    shared = cache / f"encoder-{text_digest(key)}.safetensors"
    if shared.exists():
        say("Using the encoder of an earlier run on this data.")
    else:
        train_encoder(data, clips, Budget(steps), device, shared)
    write_bytes(copy, shared.read_bytes())
