"""Tensors with a JSON description, in one safetensors file. Loading one runs no code."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from safetensors import SafetensorError, safe_open
from safetensors.torch import save
from torch import Tensor

from mariogen.errors import InputError
from mariogen.store.files import replacing

FORMAT = 1


def write_checkpoint(path: Path, tensors: Mapping[str, Tensor], description: Mapping[str, Any]) -> None:
    plain = {name: tensor.detach().cpu().contiguous() for name, tensor in tensors.items()}
    with replacing(path) as draft:
        draft.write_bytes(save(plain, {"mariogen": json.dumps({"format": FORMAT, **description})}))


def read_checkpoint(path: Path) -> tuple[dict[str, Tensor], dict[str, Any]]:
    try:
        with safe_open(path, "pt") as file:
            tensors = {name: file.get_tensor(name).clone() for name in file.keys()}  # noqa: SIM118
            description = json.loads(file.metadata()["mariogen"])
        found = description.pop("format")
    except (OSError, SafetensorError, ValueError, KeyError, TypeError) as error:
        raise InputError(f"{path} is missing or damaged. Delete it and train again.") from error
    if found != FORMAT:
        raise InputError(f"{path} has checkpoint format {found}, and this mariogen reads {FORMAT}.")
    return tensors, description


def under(prefix: str, tensors: Mapping[str, Tensor]) -> dict[str, Tensor]:
    """The tensors whose names begin with `prefix`, without it."""
    return {name.removeprefix(prefix): tensor for name, tensor in tensors.items() if name.startswith(prefix)}
