"""TeViS's storyboards: a synopsis, and its keyframes in their true order."""

from collections.abc import Iterator
from typing import Any

from mariogen.export.footage import Footage
from mariogen.export.layout import SPLIT_NAMES, Layout, json_list
from mariogen.qa.ordering import parse_order
from mariogen.schema.question import Question


class TeViS(Layout):
    takes = "only STORYBOARD"

    def holds(self, item: Question) -> bool:
        return item.keyframes is not None

    def footage(self) -> Iterator[Footage]:
        for item in self.items:
            for index, frame in enumerate(item.keyframes or ()):
                yield Footage.still(item, frame, f"{_movie(item)}/{_keyframe(item, index)}")

    def write(self) -> None:
        for split in self.splits:
            rows = (_story(number, item) for number, item in enumerate(self.items) if item.split == split)
            self.save(f"{SPLIT_NAMES[split]}.json", json_list(rows))


def _story(number: int, item: Question) -> dict[str, Any]:
    return {
        "global_id": number,
        "movie_id": _movie(item),
        "story_id": item.id,
        "synopses": [item.question],
        "keyframes": [_keyframe(item, index) for index in parse_order(item.value)],
    }


def _movie(item: Question) -> str:
    """TeViS's loader looks for a keyframe in the folder of this name."""
    return f"play{item.episode}"


def _keyframe(item: Question, index: int) -> str:
    """Numbered as they are shuffled, so that their names don't give the order away."""
    return f"{item.id}-{index}.png"
