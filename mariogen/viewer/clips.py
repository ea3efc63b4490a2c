"""What the page shows of a question's clip. Frames are counted from the clip's start."""

from contextlib import suppress
from dataclasses import asdict
from functools import cache, cached_property
from typing import Annotated, Any

import pyarrow as pa
import pyarrow.compute as pc
from pydantic import Field

from mariogen.annotations import BOX
from mariogen.dataset import Dataset
from mariogen.errors import InputError
from mariogen.pipeline.logs import read_log
from mariogen.qa.log import Log
from mariogen.records import WIDTH
from mariogen.render.videos import png
from mariogen.schema import FPS
from mariogen.schema.question import Question
from mariogen.viewer.steps import Words, steps_of

Count = Annotated[int, Field(ge=1, le=FPS)]  # of the frames that one request may ask for
OF_EVENTS = ("event", "action", "trace", "x", "y")


class Clips:
    def __init__(self, data: Dataset) -> None:
        self.data = data
        self.words = cache(lambda subset: Words(data.settings(subset)))

    @cached_property
    def log(self) -> Log:
        return read_log(self.data, with_twins=True)

    def paint_art(self) -> None:
        """Paint each stage's art now, so that its first clip is as quick as the rest."""
        firsts = self.data.episodes().group_by("stage").aggregate([("episode", "min")])
        for episode in firsts["episode_min"].to_pylist():
            with suppress(InputError):  # the page says what is wrong with an episode
                self.data.frames(episode, 0, 1)

    def concealed(self, item: Question) -> dict[str, Any]:
        """No more than a model is given."""
        if item.keyframes:
            return {"question": item.question, "keyframe_count": len(item.keyframes)}
        return {"question": item.question, "options": item.options, "frames": item.end - item.begin}

    def revealed(self, item: Question) -> dict[str, Any]:
        steps = steps_of(self.log, item)
        return asdict(item) | {
            "frames": item.end - item.begin,
            "is_twin": item.episode not in self._played,
            "events": self._timeline(item, steps.roles),
            "links": steps.links,
            "explanation": steps.explanation,
        }

    def strip(self, item: Question, first: int, count: int) -> bytes:
        """Frames one under another, as a PNG."""
        frames = self.data.frames(item.episode, *_stretch(item, first, count), skin=item.skin)
        return png(frames.reshape(-1, WIDTH, 3), compress_level=1)  # the quickest

    def keyframe(self, item: Question, index: int) -> bytes:
        if not item.keyframes or index >= len(item.keyframes):
            raise InputError(f"This question has no keyframe {index}.")
        return self.strip(item, item.keyframes[index] - item.begin, 1)

    def boxes(self, item: Question, first: int, count: int) -> list[list[dict[str, Any]]]:
        (begin, end), words = _stretch(item, first, count), self.words(item.subset)
        frames: list[list[dict[str, Any]]] = [[] for _ in range(begin, end)]
        for row in self.data.characters(item.episode, begin, end, 1).to_pylist():
            box = {"name": words.character(row["name"]), "box": [row[edge] for edge in BOX]}
            frames[row["frame"] - begin].append(box)
        return frames

    def _timeline(self, item: Question, roles: dict[int, str]) -> list[dict[str, Any]]:
        words = self.words(item.subset)
        return [
            {
                **{name: event[name] for name in OF_EVENTS},
                "frame": event["frame"] - item.begin,
                "role": roles.get(event["event"]),
                "caption": words.caption(event),
            }
            for event in self._events.filter(pc.equal(self._events["episode"], item.episode)).to_pylist()
            if event["visible"] and item.begin <= event["frame"] < item.end
        ]

    @cached_property
    def _events(self) -> pa.Table:
        parts = [False, True] if self.data.folder.names("twins/") else [False]
        return pa.concat_tables((self.data.events(twins=part) for part in parts), promote_options="default")

    @cached_property
    def _played(self) -> set[int]:
        return set(self.data.episodes()["episode"].to_pylist())


def _stretch(item: Question, first: int, count: int) -> tuple[int, int]:
    if item.begin + first >= item.end:
        raise InputError(f"This clip has no frame {first}.")
    return item.begin + first, min(item.begin + first + count, item.end)
