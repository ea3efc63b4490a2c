"""A person's answers, kept in a file that `mariogen score` reads."""

import json
import shlex
from functools import lru_cache
from pathlib import Path
from typing import Any

from filelock import FileLock

import mariogen
from mariogen.dataset import Dataset
from mariogen.errors import InputError, read_text
from mariogen.exchange.sampling import select
from mariogen.exchange.scoring.predictions import MAX_FILE_BYTES, read_predictions
from mariogen.qa.ordering import parse_order
from mariogen.qa.question import Question
from mariogen.store.files import write_text
from mariogen.store.manifest import DEFAULT_SET


class Quiz:
    """The file is the only state, so several tabs or servers can share it, and a restart loses nothing."""

    def __init__(self, data: Dataset, path: Path) -> None:
        if path.suffix.lower() != ".jsonl":
            raise InputError(f"--answers must name a .jsonl file, not {path}.")
        self.data, self.path = data, path
        self._sample = lru_cache(self._draw_sample)
        self._saved()  # a foreign or damaged file is refused before anyone answers

    def sheet(self, subset: str | None, split: str, size: int) -> dict[str, Any]:
        items, saved = self._sample(subset, split, size), self._saved()
        rows = [{"id": item.id, "question": item.question, "reply": _reply(item, saved)} for item in items]
        return {"total": len(rows), "offset": 0, "rows": rows, "command": self._command(subset, split, size)}

    def reply_to(self, item: Question) -> dict[str, Any] | None:
        return _reply(item, self._saved())

    def answer(self, item: Question, prediction: str) -> None:
        """The first answer stands, since the right one is shown after it."""
        if not _is_choice(item, prediction):
            raise InputError(f"{prediction!r} is no answer to question {item.id}.")
        line = json.dumps({"id": item.id, "prediction": prediction})
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(self.path.with_name(f".{self.path.name}.lock")):
            if item.id not in self._saved():
                write_text(self.path, f"{self._text()}\n{line}\n".lstrip())

    def _draw_sample(self, subset: str | None, split: str, size: int) -> list[Question]:
        """The one that `score --limit` takes, in the order of its ids, which parts twins."""
        return sorted(select(self.data, subset, split, size), key=lambda item: item.id)

    def _text(self) -> str:
        return read_text(self.path, MAX_FILE_BYTES).strip() if self.path.exists() else ""

    def _saved(self) -> dict[str, str]:
        if not (text := self._text()):
            return {}
        if not text.startswith("{"):
            raise InputError(f"{self.path} isn't JSONL. Name another file with --answers.")
        return {id: prediction.reply for id, prediction in read_predictions(self.path).by_id.items()}

    def _command(self, subset: str | None, split: str, size: int) -> str:
        question_set = None if self.data.set == DEFAULT_SET else self.data.set
        options = {
            "data": self.data.path,
            "set": question_set,
            "subset": subset,
            "split": split,
            "limit": size,
        }
        given = (word for name, value in options.items() if value for word in (f"--{name}", str(value)))
        return shlex.join(["mariogen", "score", str(self.path), *given])


def _is_choice(item: Question, prediction: str) -> bool:
    if item.keyframes:
        return len(parse_order(prediction)) == len(item.keyframes)
    return prediction in item.option_values


def _reply(item: Question, saved: dict[str, str]) -> dict[str, Any] | None:
    if (prediction := saved.get(item.id)) is None:
        return None
    texts = dict(zip(item.option_values, item.options, strict=True))
    return {"text": texts.get(prediction, prediction), "right": bool(mariogen.score(prediction, item))}
