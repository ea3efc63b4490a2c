"""What runs on the same questions share: the encoder, and its features."""

import hashlib
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import torch

from mariogen.dataset import Dataset
from mariogen.learn import pretraining
from mariogen.learn.examples import Clip
from mariogen.learn.fitting import Budget
from mariogen.learn.runs import FORMAT, digest
from mariogen.learn.settings import SUBSETS
from mariogen.progress import say
from mariogen.store.files import locked, write_bytes
from mariogen.store.manifest import questions_file

SAMPLED_CLIPS = 24  # of each subset, to notice new art by


def identify(data: Dataset, subsets: Iterable[str]) -> str:
    """Changes with these questions, whose ids cover their play, and with the art, which no file covers."""
    identity = hashlib.sha256()
    for subset in subsets:
        identity.update(data.folder.manifest.files[questions_file(data.set, subset)].encode())
        for item in data.questions(subset)[:SAMPLED_CLIPS]:
            identity.update(data.sample(item, 16, half=True).data)
    return digest(FORMAT, identity.hexdigest())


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
    steps = steps or pretraining.RECIPE.steps
    shared = cache / f"encoder-{digest(steps, pretraining.RECIPE)}.safetensors"
    if shared.exists():
        say("Using the encoder of an earlier run on this data.")
    else:
        pretraining.train_encoder(data, clips, Budget(steps), device, shared)
    write_bytes(copy, shared.read_bytes())
