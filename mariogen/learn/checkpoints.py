"""Tensors with a JSON description, in one safetensors file. Loading one runs no code."""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from safetensors import SafetensorError, safe_open
from safetensors.torch import save
from torch import Tensor

from mariogen.errors import InputError
from mariogen.learn.runs import FORMAT
from mariogen.store.files import replacing


def write_checkpoint(path: Path, tensors: Mapping[str, Tensor], description: Mapping[str, Any]) -> None:
    plain = {name: tensor.detach().cpu().contiguous() for name, tensor in tensors.items()}
    with replacing(path) as draft:
        draft.write_bytes(save(plain, {"mariogen": json.dumps({"format": FORMAT, **description})}))


@contextmanager
def read_checkpoint(path: Path) -> Iterator[tuple[dict[str, Tensor], dict[str, Any]]]:
    """Yield its tensors and description, and name the file if they turn out not to fit their use."""
    try:
        with safe_open(path, "pt") as file:
            tensors = {name: file.get_tensor(name).clone() for name in file.keys()}  # noqa: SIM118
            description = json.loads(file.metadata()["mariogen"])
        if (found := description["format"]) != FORMAT:
            raise InputError(f"{path} has checkpoint format {found}, and this mariogen reads {FORMAT}.")
        yield tensors, description
    except (OSError, SafetensorError, ValueError, KeyError, TypeError, RuntimeError) as error:
        raise InputError(f"{path} is missing or damaged. Delete it and train again.") from error


def under(prefix: str, tensors: Mapping[str, Tensor]) -> dict[str, Tensor]:
    """The tensors whose names begin with `prefix`, without it."""
    return {name.removeprefix(prefix): tensor for name, tensor in tensors.items() if name.startswith(prefix)}
