"""How a served model is asked: its settings, and the frames that they choose."""

import json
from collections import defaultdict
from fractions import Fraction
from functools import cache
from math import ceil
from random import Random
from typing import Any, Literal

import pyarrow as pa
from pydantic import BaseModel, ConfigDict, Field, field_validator

from mariogen import render
from mariogen.dataset import Dataset
from mariogen.qa.reach import blocks_of, frames_needed
from mariogen.schema import FPS
from mariogen.schema.question import Question

OUR_FIELDS = ("model", "messages", "stream")  # of a request

FEWEST_FRAMES = 16
MARK_AGE = 4  # frames after an event, when its mark is plain and what appeared is well in view


class Setup(BaseModel):
    """All that a whole reply depends on, apart from its question."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    model: str = Field(min_length=1)
    input: Literal["video", "transcript", "evidence", "shuffled", "frame", "none"] = "video"
    frames: int | None = Field(None, ge=1)  # of each clip
    fps: float | None = Field(None, gt=0)  # sets the frames of each clip, if `frames` doesn't
    options: bool = True
    rules: bool = True
    legend: bool = True
    lexicon: str | None = None
    temperature: float | None = Field(None, ge=0)
    extra_body: dict[str, Any] = {}

    @field_validator("input", "lexicon", mode="before")
    @classmethod
    def _ignore_case(cls, name: Any) -> Any:
        return name.lower() if isinstance(name, str) else name

    @field_validator("extra_body", mode="before")
    @classmethod
    def _read_json(cls, given: Any) -> Any:
        try:
            fields = json.loads(given) if isinstance(given, str) else given
        except (ValueError, RecursionError) as error:
            raise ValueError(f"--extra-body isn't JSON: {error}") from error
        if not isinstance(fields, dict) or not fields.keys().isdisjoint(OUR_FIELDS):
            raise ValueError(f"--extra-body must be a JSON object without {', '.join(OUR_FIELDS)}.")
        return dict(sorted(fields.items()))

    @property
    def request_fields(self) -> dict[str, Any]:
        return self.extra_body | ({} if self.temperature is None else {"temperature": self.temperature})

    def describe(self, max_tokens: int | None) -> str:
        """For the report."""
        fields = self.request_fields | ({"max_tokens": max_tokens} if max_tokens else {})
        left = [name for name in ("temperature", "max_tokens") if name not in fields]
        parts = [
            *([f"{self.fps:g} frames a second"] if self.fps and not self.frames else []),
            "lettered options" if self.options else "open-ended",
            "the rules" if self.rules else "no rules",
            "the legend" if self.legend and self.input not in ("transcript", "none") else "no legend",
            *([f"the lexicon {self.lexicon}"] if self.lexicon else []),
            *(f"{name} {json.dumps(value)}" for name, value in fields.items()),
            *([f"the server's own {' and '.join(left)}"] if left else []),
        ]
        return ", ".join(parts)


class FrameChooser:
    """Which frames of a clip a model is shown.

    The questions of a block get frames at the same rate or moments, so that their number is no clue.
    It looks at whole subsets, so a question's frames don't depend on the sample that it is in.
    """

    def __init__(self, data: Dataset, setup: Setup) -> None:
        self.setup = setup
        self._needed = cache(lambda subset: _needed_by_id(data.questions(subset).table))
        self._evidence = cache(lambda subset: _Evidence(data.questions(subset).table))

    def offsets(self, item: Question) -> list[int]:
        """In frames from the clip's start, in the order that they are shown."""
        if self.setup.input == "evidence":
            return self._evidence(item.subset).offsets(item)
        length = item.end - item.begin
        offsets: list[int] = render.evenly(0, length, min(self._count(item), length)).tolist()
        if self.setup.input == "shuffled":
            Random(item.clip).shuffle(offsets)
        return offsets

    def _count(self, item: Question) -> int:
        if self.setup.input == "frame":
            return 1
        if self.setup.fps and not self.setup.frames:
            return ceil((item.end - item.begin) * self.setup.fps / FPS)
        return self.setup.frames or max(self._needed(item.subset)[item.id], FEWEST_FRAMES)


def _needed_by_id(questions: pa.Table) -> dict[str, int]:
    return dict(zip(questions["id"].to_pylist(), frames_needed(questions).tolist(), strict=True))


class _Evidence:
    """A frame of each event that a question rests on, among those that the rest of its block rests on."""

    def __init__(self, questions: pa.Table) -> None:
        rows = questions.select(["id", "ask", "begin", "end", "spans", "min_fps"]).to_pylist()
        self._block_of, self._most = dict[str, list[dict[str, Any]]](), defaultdict[str, int](int)
        blocks = defaultdict(list)
        for row, block in zip(rows, blocks_of(questions).tolist(), strict=True):
            blocks[block].append(row)
            self._block_of[row["id"]] = blocks[block]
            self._most[row["ask"]] = max(self._most[row["ask"]], len(row["spans"]))

    def offsets(self, item: Question) -> list[int]:
        # As shares of the clip, since a block's clips may differ in length.
        block, length = self._block_of[item.id], item.end - item.begin
        shares = list({share for row in block for share in _moments(row)})
        # Where a block lacks some answers, as under `--balance cap`, random frames stand in for theirs.
        random, fewest = Random(block[0]["id"]), max(self._most[item.ask], len(item.options))
        shares += [Fraction(random.random()) for _ in range(fewest - len(shares))]
        return sorted(int(share * length) for share in shares)


def _moments(question: dict[str, Any]) -> list[Fraction]:
    age = min(MARK_AGE, round(FPS / question["min_fps"]) - 1)  # within which all that it rests on shows
    return [
        Fraction(round(start * FPS) + age, question["end"] - question["begin"])
        for start, _ in question["spans"]
    ]
