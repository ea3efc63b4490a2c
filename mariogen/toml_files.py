"""Users' TOML files, read into pydantic models. A fault is told with its file and its key."""

import tomllib
from collections.abc import Iterable
from typing import Any, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, ValidationError

from mariogen.errors import InputError

Model = TypeVar("Model", bound=BaseModel)


class Strict(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


def parse_toml(text: str, source: str, model: type[Model]) -> Model:
    """`source` is what the user calls the file."""
    try:
        return model.model_validate(tomllib.loads(text))
    except ValidationError as error:
        raise InputError(f"{source}: {_describe(error)}") from error
    except (ValueError, RecursionError) as error:
        raise InputError(f"{source} isn't valid TOML: {error}") from error


def key_path(*keys: str | int) -> str:
    """As in `subsets.MINE.questions[2].ask`. A list's entries are counted from 1."""
    return "".join(f"[{key + 1}]" if isinstance(key, int) else f".{key}" for key in keys)[1:]


def listed(given: Any) -> Any:
    """Lets one value stand for a list of one."""
    return given if isinstance(given, list | tuple) else [given]


def one_of(names: Iterable[str], noun: str) -> BeforeValidator:
    """Accept these names, in any letter case."""
    known = {name.lower(): name for name in names}

    def look_up(name: Any) -> str:
        if str(name).lower() not in known:
            raise ValueError(f"Unknown {noun} {name!r}. Choose from {', '.join(known.values())}.")
        return known[name.lower()]

    return BeforeValidator(look_up)


def _describe(error: ValidationError) -> str:
    # A misspelt key also leaves the right one missing, and is the better thing to tell of.
    fault = min(error.errors(), key=lambda each: each["type"] != "extra_forbidden")
    name = key_path(*(key for key in fault["loc"] if key != "[key]"))
    return {
        "extra_forbidden": f"unknown key {name}",
        "missing": f"{name} is missing",
        "value_error": f"{name}: {fault['msg'].removeprefix('Value error, ')}",
    }.get(fault["type"], f"{name}: {fault['msg']}, not {fault['input']!r:.60}")
