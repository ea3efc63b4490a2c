"""Users' TOML files, whose faults are told with file and line."""

import re
import tomllib
from collections.abc import Sequence
from typing import NamedTuple, TypeVar

from pydantic import BaseModel, ValidationError

from mariogen.errors import InputError

Model = TypeVar("Model", bound=BaseModel)
_PLAIN_VALUE = re.compile(r"[ \t]*[\"'\d]")  # in which no further key can stand


class Document(NamedTuple):
    source: str  # what the user calls the file
    text: str

    def parse(self, model: type[Model]) -> Model:
        try:
            return model.model_validate(tomllib.loads(self.text))
        except ValidationError as error:
            raise InputError(self._describe(error)) from error
        except (ValueError, RecursionError) as error:
            raise InputError(f"{self.source} isn't valid TOML: {error}") from error

    def place_of(self, *keys: str | int, value: str | None = None) -> str:
        """The file and line of a nested key. TOML readers keep no lines, so each is sought after the last."""
        text = re.sub(r"(?m)^[ \t]*#.*", "", self.text)
        found = -1
        for pattern in _patterns(keys, value):
            match = re.compile(pattern, re.IGNORECASE).search(text, found + 1)
            found = match.start() if match else found
            if match and _PLAIN_VALUE.match(text, match.end()):
                break
        line = text.count("\n", 0, found) + 1
        return self.source if found < 0 else f"{self.source}, line {line}"

    def _describe(self, error: ValidationError) -> str:
        # A misspelt key also leaves the right one missing, and is the better thing to tell of.
        fault = min(error.errors(), key=lambda each: each["type"] != "extra_forbidden")
        keys = [key for key in fault["loc"] if key != "[key]"]
        name = ".".join(key for key in keys if isinstance(key, str))
        cause = {
            "extra_forbidden": f"unknown key {name}",
            "missing": f"{name} is missing",
            "value_error": fault["msg"].removeprefix("Value error, "),
        }.get(fault["type"], f"{name}: {fault['msg']}, not {fault['input']!r:.60}")
        place = self.place_of(*keys[:-1] if fault["type"] == "missing" else keys)
        return f"{place}: {cause}"


def _patterns(keys: Sequence[str | int], value: str | None) -> list[str]:
    patterns = []
    for before, key in zip(["", *keys], keys, strict=False):
        if isinstance(key, str):
            patterns.append(rf"(?<![\w-]){re.escape(key)}[\"']?[ \t]*[=.\]]")
        else:  # a table of an array comes after so many more headings
            patterns += [rf"\b{re.escape(str(before))}[ \t]*\]\]"] * key
    return patterns if value is None else [*patterns, f"[\"']{re.escape(value)}[\"']"]
