"""Replies, saved as they come, in a file that `score` reads."""

import json
import os
from collections.abc import Mapping
from pathlib import Path
from threading import Lock

from pydantic import BaseModel, ValidationError

from mariogen.errors import InputError, read_text
from mariogen.exchange.scoring.predictions import MAX_FILE_BYTES
from mariogen.store.files import write_text

OPENING = '{"id": "q'  # of every line


class Entry(BaseModel):
    id: str
    prediction: str
    cut_off: bool
    model: str
    input: str
    max_tokens: int
    request: str  # a digest of what was asked

    def line(self) -> str:
        return json.dumps(self.model_dump()) + "\n"


class Journal:
    def __init__(self, path: Path, requests: Mapping[str, str], max_tokens: int) -> None:
        """Keep the saved replies, except those to `requests` that more tokens might complete."""
        entries = _read(path) if path.exists() else []
        if any(requests.get(entry.id, entry.request) != entry.request for entry in entries):
            raise InputError(
                f"{path} has replies to other prompts or of another model. Choose another --out."
            )
        kept = [
            entry
            for entry in entries
            if not (entry.id in requests and entry.cut_off and entry.max_tokens < max_tokens)
        ]
        write_text(path, "".join(entry.line() for entry in kept))
        self.path, self.ids = path, {entry.id for entry in kept}
        self._turn = Lock()

    def add(self, entry: Entry) -> None:
        with self._turn:
            whole = self.path.stat().st_size
            try:
                with self.path.open("a", encoding="utf-8") as file:
                    file.write(entry.line())
            except OSError:  # on a full disk, the next reply must not follow half a line
                os.truncate(self.path, whole)
                raise
        self.ids.add(entry.id)


def _read(path: Path) -> list[Entry]:
    entries, lines = [], read_text(path, MAX_FILE_BYTES).split("\n")
    for number, line in enumerate(lines, 1):
        try:
            entries += [Entry.model_validate(json.loads(line))] if line.strip() else []
        except (ValueError, RecursionError) as error:
            torn = number == len(lines) and OPENING.startswith(line[: len(OPENING)])  # as a crash leaves it
            if not torn or isinstance(error, ValidationError):
                raise InputError(
                    f"{path}, line {number} isn't from evaluate. Choose another --out."
                ) from error
    return entries
