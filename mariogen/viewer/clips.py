"""What the page shows of a question's clip. Frames are counted from the clip's start."""

import json
from dataclasses import asdict
from io import BytesIO
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
from PIL import Image

from mariogen.annotations import BOX
from mariogen.dataset import Dataset
from mariogen.errors import InputError
from mariogen.qa.question import Question
from mariogen.records import WIDTH, Array


class Clips:
    def __init__(self, data: Dataset) -> None:
        self.data = data
        parts = [False, True] if data.folder.names("twins/") else [False]
        self._events = pa.concat_tables(
            (data.events(twins=part) for part in parts), promote_options="default"
        )
        self._played = set(data.episodes()["episode"].to_pylist())

    def concealed(self, item: Question) -> dict[str, Any]:
        """No more than it takes to ask the question."""
        return {
            "id": item.id,
            "question": item.question,
            "frames": item.end - item.begin,
            "options": item.options,
            "option_values": item.option_values,
            "keyframe_count": len(item.keyframes or ()),
        }

    def revealed(self, item: Question) -> dict[str, Any]:
        is_twin = item.episode not in self._played
        return self.concealed(item) | asdict(item) | {"is_twin": is_twin, "events": self._timeline(item)}

    def strip(self, item: Question, first: int, count: int) -> bytes:
        """Frames one under another, as a PNG."""
        return _png(self.data.frames(item.episode, *_stretch(item, first, count), skin=item.skin))

    def keyframe(self, item: Question, index: int) -> bytes:
        if not item.keyframes or index >= len(item.keyframes):
            raise InputError(f"Question {item.id} has no keyframe {index}.")
        return self.strip(item, item.keyframes[index] - item.begin, 1)

    def boxes(self, item: Question, first: int, count: int) -> list[list[dict[str, Any]]]:
        begin, end = _stretch(item, first, count)
        frames: list[list[dict[str, Any]]] = [[] for _ in range(begin, end)]
        for row in self.data.characters(item.episode, begin, end, 1).to_pylist():
            frames[row["frame"] - begin].append({"name": row["name"], "box": [row[edge] for edge in BOX]})
        return frames

    def _timeline(self, item: Question) -> list[dict[str, Any]]:
        episode = self._events.filter(pc.equal(self._events["episode"], item.episode)).to_pylist()
        events = [event for event in episode if event["visible"] and item.begin <= event["frame"] < item.end]
        roles = _roles(item, [event for event in events if event["event"] in item.evidence])
        return [e | {"frame": e["frame"] - item.begin, "role": roles.get(e["event"])} for e in events]


def _roles(item: Question, evidence: list[dict[str, Any]]) -> dict[int, str]:
    reference = json.loads(item.program).get("reference")
    causes = {event["cause"] for event in evidence} if item.steps else set()

    def role(event: dict[str, Any]) -> str:
        if reference and reference.items() <= event.items():
            return "reference"
        return "cause" if event["event"] in causes else "evidence"

    return {event["event"]: role(event) for event in evidence}


def _stretch(item: Question, first: int, count: int) -> tuple[int, int]:
    if item.begin + first >= item.end:
        raise InputError(f"The clip of {item.id} has no frame {first}.")
    return item.begin + first, min(item.begin + first + count, item.end)


def _png(frames: Array) -> bytes:
    file = BytesIO()
    Image.fromarray(frames.reshape(-1, WIDTH, 3)).save(file, "PNG", compress_level=1)  # the quickest
    return file.getvalue()
