"""Faults in users' input, as one line that names the cause."""

from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pydantic import ValidationError


class InputError(Exception):
    """Bad input. The message is one line that names the cause; the command line exits with 2."""


class CheckError(Exception):
    """A check failed, so there is no result to give. The command line exits with 1."""


def describe(error: "ValidationError") -> str:
    """The first fault that pydantic found, in one line."""
    fault = error.errors()[0]
    where = ".".join(map(str, fault["loc"]))
    if fault["type"] == "value_error":
        return fault["msg"].removeprefix("Value error, ")
    given = "" if fault["type"] in ("missing", "extra_forbidden") else f", not {fault['input']!r}"
    return f"{where}: {fault['msg']}{given}"


def read_text(path: Path, limit: int) -> str:
    """A user's text file of at most `limit` bytes."""
    try:
        if path.stat().st_size > limit:
            raise InputError(f"{path} is larger than the limit of {limit:,} bytes.")
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        raise InputError(f"{path} isn't UTF-8 text (byte {error.start}). Save it as UTF-8.") from error
    except OSError as error:
        raise InputError(f"Can't read {path}: {error.strerror}.") from error
