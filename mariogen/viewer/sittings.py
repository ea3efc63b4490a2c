"""Sittings of the quiz. Each is a file of answers that `mariogen score` reads, and a record beside it."""

import json
import re
import secrets
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from pathlib import Path
from typing import Annotated

from filelock import FileLock
from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError

from mariogen.errors import InputError, describe, read_text
from mariogen.evaluation.scoring.predictions import MAX_FILE_BYTES, Prediction, read_predictions
from mariogen.store.files import write_text
from mariogen.viewer.server import TOKEN_BYTES, new_token

ANSWERS, RECORD = ".jsonl", ".sitting.json"
KEY = r"[0-9]{8}-[0-9]{6}-[0-9a-f]{16}"  # when it began, and a secret
MOST_QUESTIONS, LONGEST_NAME = 2000, 80


def _one_line(name: str) -> str:
    name = " ".join(name.split())
    if not 0 < len(name) <= LONGEST_NAME or any(unicodedata.category(char) in ("Cc", "Cs") for char in name):
        raise ValueError(f"A name is 1 to {LONGEST_NAME} characters of text.")
    return name


Name = Annotated[str, AfterValidator(_one_line)]


class QuizSample(BaseModel):
    """As `score` takes it with --subset, --split and --limit."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    subsets: tuple[str, ...]
    split: str
    limit: int = Field(ge=1, le=MOST_QUESTIONS)


class Sitting(BaseModel):
    format: int = Field(1, le=1)
    key: str = Field(pattern=f"^{KEY}$")
    name: Name  # the person's
    blind: bool
    began: datetime
    set_name: str
    sample: QuizSample
    ids: list[str]  # in the order that they are asked


class Sittings:
    """The files are the only state, so tabs and servers can share them, and a restart loses nothing."""

    def __init__(self, place: Path, set_name: str) -> None:
        """`place` is a folder for any number of sittings, or a .jsonl file for one."""
        self.place, self.set_name = place, set_name
        self._only = place if place.suffix.lower() == ANSWERS else None
        self._folder = place.parent if self._only else place
        if self._only:
            _read_answers(place)  # a foreign or damaged file is refused before anyone answers
        elif place.suffix and not place.is_dir():
            raise InputError(f"--answers must name a folder or a {ANSWERS} file, not {place}.")

    def file(self, key: str) -> Path:
        """Of a sitting's answers. The person's name has no part in it."""
        return self._only or self._folder / f"{key}{ANSWERS}"

    def begin(self, name: str, sample: QuizSample, blind: bool, ids: list[str]) -> Sitting:
        began = datetime.now().astimezone().replace(microsecond=0)
        key = f"{began:%Y%m%d-%H%M%S}-{secrets.token_hex(8)}"
        sitting = Sitting(
            key=key, name=name, blind=blind, began=began, set_name=self.set_name, sample=sample, ids=ids
        )
        file = self.file(key)
        with self._writing():
            if file.exists() and file.with_suffix(RECORD).exists():
                raise InputError(f"{file} holds a sitting already. For several, give --answers a folder.")
            write_text(file.with_suffix(RECORD), sitting.model_dump_json(indent=1) + "\n")
            file.touch()
        return sitting

    def find(self, key: str) -> Sitting | None:
        if not re.fullmatch(KEY, key) or not (record := self.file(key).with_suffix(RECORD)).exists():
            return None
        sitting = _read_record(record)
        is_ours = secrets.compare_digest(sitting.key, key) and sitting.set_name == self.set_name
        return sitting if is_ours else None

    def latest_first(self) -> list[str]:
        """The keys of all sittings."""
        if not self._only:
            records = self._folder.glob(f"*{RECORD}")
            return sorted((file.name.removesuffix(RECORD) for file in records), reverse=True)
        record = self._only.with_suffix(RECORD)
        return [_read_record(record).key] if record.exists() else []

    def answers(self, sitting: Sitting) -> dict[str, Prediction]:
        return _read_answers(self.file(sitting.key))

    def add(self, sitting: Sitting, id: str, prediction: str, seconds: float) -> bool:
        """Whether the answer is new. The first one stands, since the right one may be shown after it."""
        file = self.file(sitting.key)
        line = {"id": id, "prediction": prediction, "seconds": round(seconds, 2)}
        with self._writing():
            if is_new := id not in _read_answers(file):
                write_text(file, f"{_text(file)}\n{json.dumps(line)}\n".lstrip())
        return is_new

    def lasting_token(self) -> str:
        """For a link that was sent to people, and so must outlast the server."""
        file = self._folder / ".token"
        with self._writing():
            with suppress(InputError):
                if re.fullmatch(f"[0-9a-f]{{{2 * TOKEN_BYTES}}}", token := read_text(file, 100)):
                    return token
            write_text(file, token := new_token())
        return token

    def require_writable(self) -> None:
        with self._writing():
            pass

    @contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            self._folder.mkdir(parents=True, exist_ok=True)
            with FileLock(self._folder / ".sittings.lock"):
                yield
        except OSError as error:
            raise InputError(
                f"Can't save answers in {self._folder}: {error.strerror}. Name another folder with --answers."
            ) from error


def _read_record(record: Path) -> Sitting:
    try:
        return Sitting.model_validate_json(read_text(record, MAX_FILE_BYTES))
    except ValidationError as error:
        raise InputError(f"{record} is damaged: {describe(error):.200}") from error


def _text(file: Path) -> str:
    return read_text(file, MAX_FILE_BYTES).strip() if file.exists() else ""


def _read_answers(file: Path) -> dict[str, Prediction]:
    if not (text := _text(file)):
        return {}
    if not text.startswith("{"):
        raise InputError(f"{file} isn't JSONL. Name another file with --answers.")
    return read_predictions(file).by_id
