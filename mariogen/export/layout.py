"""What every format shares: the settings, the questions that it holds, and ways to write files."""

import json
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar

import pyarrow as pa
import pyarrow.compute as pc
from pydantic import BaseModel, ConfigDict, Field, field_validator

from mariogen.dataset import Dataset
from mariogen.errors import InputError
from mariogen.evaluation.prompts import Prompts, prompts_of
from mariogen.evaluation.sampling import as_arguments, select
from mariogen.export.footage import Footage
from mariogen.schema import SPLITS
from mariogen.schema.question import SCHEMA, Question, Questions
from mariogen.store.files import replacing

PROMPT_SWITCHES = ("--open-ended", "--no-rules")
PROMPTED_SCHEMA = pa.schema([*SCHEMA, ("prompt", pa.string()), ("open_ended", pa.bool_())])
SPLIT_NAMES = {"train": "train", "validation": "val", "test": "test"}  # in NExT-QA, DramaQA and TeViS
OPTION_COUNT = 5  # NExT-QA and DramaQA have exactly this many options
LOOSE = ".clips"  # videos wait here until their shard is packed


class ExportSettings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    format: str
    subsets: tuple[str, ...] | None = None
    split: str | None = None
    limit: int | None = Field(None, ge=1)
    fps: float | None = Field(None, gt=0)
    frames: int | None = Field(None, ge=1)
    lexicon: str | None = None
    open_ended: bool = False
    no_rules: bool = False
    explanations: bool = False

    @field_validator("format", "split", "lexicon")
    @classmethod
    def _ignore_case(cls, name: str | None) -> str | None:
        return name and name.lower()

    @property
    def sets_reach(self) -> bool:
        """Whether the user has said how closely the model samples a video."""
        return self.fps is not None or self.frames is not None

    def switches(self) -> list[str]:
        return [f"--{name.replace('_', '-')}" for name, value in self if value is True]

    def arguments(self) -> list[str]:
        """These settings as the command line takes them."""
        return ["--format", self.format, *self.choice(), *self.switches()]

    def choice(self) -> list[str]:
        """The arguments that choose and word the questions."""
        others = self.model_dump(include={"split", "limit", "fps", "frames", "lexicon"})
        return as_arguments({"subset": self.subsets, **others})


class Layout(ABC):
    """One format. By default it holds every question, with an MP4 of each clip in videos/."""

    takes: ClassVar[str] = "every question"
    switches: ClassVar[tuple[str, ...]] = ()
    needs_frames: ClassVar[bool] = True

    def __init__(self, data: Dataset, chosen: Questions, settings: ExportSettings, out: Path) -> None:
        _check_names(chosen.table)
        self.data, self.chosen, self.settings, self.out = data, chosen, settings, out
        self.items = self.held = Questions(chosen.table.filter([self.holds(item) for item in chosen]))

    @classmethod
    def with_defaults(cls, settings: ExportSettings) -> ExportSettings:
        return settings

    @classmethod
    def choose(cls, data: Dataset, settings: ExportSettings) -> Questions:
        options = settings.model_dump(include={"limit", "fps", "frames", "lexicon"})
        return select(data, settings.subsets, settings.split, **options)

    def fitted(self) -> "Layout":
        """This layout, or a variant that suits its questions better."""
        return self

    def holds(self, item: Question) -> bool:
        return True

    def video(self, item: Question) -> str:
        return f"videos/{video_file(item)}"

    def footage(self) -> Iterable[Footage]:
        """The files to encode before `write` runs. They may repeat."""
        return (Footage.of(item, self.video(item)) for item in self.items)

    @abstractmethod
    def write(self) -> None:
        """Write all else. What a reader opens first comes last, so that no half export looks whole."""

    def notes(self) -> Iterable[str]:
        """What the user should know of the result."""
        return ()

    @cached_property
    def splits(self) -> dict[str, Questions]:
        """Only those that have questions."""
        return {split: items for split in SPLITS if (items := self.where("split", split))}

    def where(self, column: str, value: str) -> Questions:
        return Questions(self.items.table.filter(pc.equal(self.items.table[column], value)))

    @cached_property
    def prompts(self) -> dict[str, Prompts]:
        return prompts_of(self.data, self.settings.lexicon)

    def prompt(self, item: Question) -> str:
        prompts = self.prompts[item.subset]
        question = prompts.question(item, options=not self.settings.open_ended)
        return question if self.settings.no_rules else f"{prompts.rules}\n\n{question}"

    def prompted(self, item: Question) -> dict[str, Any]:
        """The columns that `PROMPTED_SCHEMA` adds. With `open_ended`, `mariogen.score` takes no letter."""
        return {"prompt": self.prompt(item), "open_ended": self.settings.open_ended}

    def save(self, name: str, pieces: Iterable[str | bytes]) -> None:
        """A file that is there is whole, and the user may have edited it, so it stays as it is."""
        if not (self.out / name).exists():
            with replacing(self.out / name) as draft, draft.open("wb") as file:
                file.writelines(piece.encode() if isinstance(piece, str) else piece for piece in pieces)


class VideoLayout(Layout):
    """A format that shows each question's clip as a video, which would give a storyboard's order away."""

    takes = "no storyboards"

    def holds(self, item: Question) -> bool:
        return item.keyframes is None


class Sharded(Layout):
    """A format that packs its videos into a few large files."""

    @abstractmethod
    def shard_rows(self) -> dict[str, list[int]]:
        """Each shard's file, and its rows of `items`. All questions about one video share a shard."""

    @abstractmethod
    def pack(self, items: Questions, file: Path) -> None:
        """Write one shard, with no dates or owners in it, so that its bytes repeat."""

    def video(self, item: Question) -> str:
        return f"{LOOSE}/{video_name(item)}.mp4"

    def footage(self) -> Iterator[Footage]:
        for name, items in self.shards():
            if not (self.out / name).exists():
                yield from (Footage.of(item, self.video(item)) for item in items)

    def write_shards(self) -> None:
        for name, items in self.shards():
            if not (self.out / name).exists():
                with replacing(self.out / name) as draft:
                    self.pack(items, draft)
            for video in set(map(self.video, items)):
                (self.out / video).unlink(missing_ok=True)
        with suppress(OSError):  # it is gone, or someone has put a file in it
            (self.out / LOOSE).rmdir()

    def shards(self) -> Iterator[tuple[str, Questions]]:
        return ((name, Questions(self.items.table.take(rows))) for name, rows in self._rows.items())

    @cached_property
    def _rows(self) -> dict[str, list[int]]:
        return self.shard_rows()


def video_name(item: Question) -> str:
    return in_skin(item.clip, item)


def video_file(item: Question) -> str:
    """In one of 256 folders, since the Hugging Face Hub allows 10,000 files in each."""
    return f"{item.clip[1:3]}/{video_name(item)}.mp4"


def in_skin(name: str, item: Question) -> str:
    return name if item.skin == "default" else f"{name}-{item.skin}"


def spanning(frames: int) -> int:
    """How many frames, from a video's first to its last, lie as close together as `frames` of ours.

    Ours are the middles of equal parts, so it takes one more. The number is even, since Qwen's models take
    frames in twos and round down.
    """
    return frames + 2 - frames % 2


def json_list(rows: Iterable[Mapping[str, Any]]) -> Iterator[str]:
    """Row by row, so that a large export needs little memory."""
    return _enclosed("[", map(json.dumps, rows), "]")


def json_object(entries: Iterable[tuple[str, Any]]) -> Iterator[str]:
    return _enclosed("{", (f"{json.dumps(key)}: {json.dumps(value)}" for key, value in entries), "}")


def _enclosed(opening: str, parts: Iterable[str], closing: str) -> Iterator[str]:
    yield opening
    for index, part in enumerate(parts):
        yield f"{',' if index else ''}\n{part}"
    yield f"\n{closing}\n"


def _check_names(table: pa.Table) -> None:
    """These become parts of paths, and a downloaded data folder mustn't lead outside the export."""
    for column in ("id", "clip", "split", "skin"):
        plain = pc.match_substring_regex(table[column], r"^[a-z][a-z0-9-]{2,99}$").fill_null(False)
        if odd := table[column].filter(pc.invert(plain))[:1].to_pylist():
            raise InputError(f"A question's {column} is {odd[0]!r}, which is damaged. Run `mariogen verify`.")
