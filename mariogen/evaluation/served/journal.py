"""Replies, saved as they come, in a file that `score` reads."""

import json
import os
from collections.abc import Callable, Iterable
from pathlib import Path
from threading import Lock

from pydantic import BaseModel, ValidationError

from mariogen.errors import InputError, read_text
from mariogen.evaluation.sampling import Sampling
from mariogen.evaluation.scoring.predictions import MAX_FILE_BYTES
from mariogen.store.files import write_text

OPENING = '{"id": "q'  # of every line


class Entry(BaseModel):
    id: str
    prediction: str
    cut_off: bool
    model: str
    input: str
    request: str  # a digest of what was asked
    open_ended: bool = False
    frames: int = 0  # of the clip, that were sent
    settings: str = ""  # the rest, in words
    max_tokens: int | None = None
    prompt_tokens: int | None = None
    sampling: Sampling | None = None  # how the run chose its questions

    def line(self) -> str:
        return json.dumps(self.model_dump()) + "\n"

    def could_finish_with(self, max_tokens: int | None) -> bool:
        """Whether it was cut off, and this limit may be higher than its own. None is the server's limit."""
        if max_tokens and self.max_tokens:
            return self.cut_off and max_tokens > self.max_tokens
        return self.cut_off and max_tokens != self.max_tokens


class Journal:
    def __init__(self, path: Path, entries: Iterable[Entry]) -> None:
        """Begin the file anew with these entries."""
        self.path, self.entries = path, {entry.id: entry for entry in entries}
        self._turn = Lock()
        self._rewrite()

    def add(self, entry: Entry) -> None:
        with self._turn:
            whole = self.path.stat().st_size
            try:
                with self.path.open("a", encoding="utf-8") as file:
                    file.write(entry.line())
            except OSError:  # on a full disk, the next reply must not follow half a line
                os.truncate(self.path, whole)
                raise
            self.entries[entry.id] = entry

    def remove(self, is_unwanted: Callable[[Entry], bool]) -> None:
        self.entries = {id: entry for id, entry in self.entries.items() if not is_unwanted(entry)}
        self._rewrite()

    def _rewrite(self) -> None:
        write_text(self.path, "".join(entry.line() for entry in self.entries.values()))


def read_entries(path: Path) -> list[Entry]:
    entries, lines = [], read_text(path, MAX_FILE_BYTES).split("\n") if path.exists() else []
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
