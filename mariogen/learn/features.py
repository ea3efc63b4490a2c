"""The encoder's features of each clip, computed once and kept in the data folder."""

import hashlib
import shutil
import time
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pyarrow as pa
import torch
from torch import Tensor

from mariogen.dataset import Dataset
from mariogen.learn import checkpoints
from mariogen.learn.batches import Drawn
from mariogen.learn.encoder import EventEncoder
from mariogen.learn.examples import Clip
from mariogen.learn.hardware import cores, side_by_side, stop_if_asked
from mariogen.learn.models import View
from mariogen.learn.pretraining import load_encoder
from mariogen.progress import working
from mariogen.records import Array
from mariogen.store.files import checksum, replacing

SHARD = 512  # clips of one length in a file; a stopped run loses a shard at most


def digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:16]


def identify(data: Dataset, clips: Sequence[Clip]) -> str:
    """Changes with the play and the questions, and with the art, which no checksum of the folder covers."""
    pixels = [hashlib.sha256(clip.frames(data).data).hexdigest() for clip in clips[:: 1 + len(clips) // 32]]
    return digest(checkpoints.FORMAT, data.fingerprint, pixels)


def open_cache(data: Dataset, identity: str) -> Path:
    """The folder for what is learnt from this data. What was learnt from earlier data is removed."""
    cache = data.path / "cache" / data.set / identity
    cache.mkdir(parents=True, exist_ok=True)
    for other in cache.parent.iterdir():
        if other != cache:
            shutil.rmtree(other, ignore_errors=True)
    return cache


class Features:
    """Equally long clips as uint8 [B, T, cells, channels]."""

    def __init__(
        self, clips: Sequence[Clip], drawn: Drawn, encoder_file: Path, cache: Path, device: torch.device
    ):
        encoder, key = load_encoder(encoder_file, device), checksum(encoder_file)
        shards = _shards(clips)
        with working(f"Encoding {len(clips):,} clips", len(clips)) as advance:

            def features_of(shard: list[Clip]) -> Array:
                path = cache / "features" / f"{digest(key, drawn.view.name, shard)}.npy.zst"
                features = _read(path)
                if features is None:
                    features = _write(path, _encode(encoder, shard, drawn, device))
                advance(len(shard))
                return features

            parts = side_by_side(features_of, shards, min(cores(), 8))
        self._features = {
            clip: features
            for shard, part in zip(shards, parts, strict=True)
            for clip, features in zip(shard, part, strict=True)
        }

    def __call__(self, clips: list[Clip]) -> Tensor:
        return torch.from_numpy(np.array([self._features[clip] for clip in clips]))


def seconds_per_clip(data: Dataset, clips: Sequence[Clip], device: torch.device) -> float:
    """How fast this machine will compute features, from a short trial."""
    encoder, drawn, lanes = EventEncoder().to(device).eval(), Drawn(data, View.STEPS), min(cores(), 8)
    trial = [[clip] for clip in clips[:: 1 + len(clips) // (24 * lanes)]]

    def cost(shard: list[Clip]) -> float:
        started = time.monotonic()
        _encode(encoder, shard, drawn, device)
        return time.monotonic() - started

    return float(np.median(side_by_side(cost, trial, lanes))) / lanes


def _shards(clips: Sequence[Clip]) -> list[list[Clip]]:
    lengths = sorted({clip.steps for clip in clips}, reverse=True)
    alike = [sorted(clip for clip in clips if clip.steps == steps) for steps in lengths]
    return [group[first : first + SHARD] for group in alike for first in range(0, len(group), SHARD)]


def _encode(encoder: EventEncoder, clips: list[Clip], drawn: Drawn, device: torch.device) -> Array:
    size = 1 if device.type == "cpu" and drawn.view is View.STEPS else 16  # one clip fits a core's cache
    parts = []
    for first in range(0, len(clips), size):
        stop_if_asked()
        parts.append(encoder.describe(drawn(clips[first : first + size]).to(device)).cpu().numpy())
    return np.concatenate(parts)


def _read(path: Path) -> Array | None:
    try:
        with pa.input_stream(path, compression="zstd") as file:
            return np.asarray(np.load(pa.BufferReader(file.read_buffer())))
    except (OSError, ValueError, EOFError):
        return None  # missing or damaged, so it is computed again


def _write(path: Path, features: Array) -> Array:
    with replacing(path) as draft, pa.output_stream(draft, compression="zstd") as file:
        np.save(file, features)
    return features
