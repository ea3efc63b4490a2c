"""The MarioQA paper's annotations, with a file for each frame as its game wrote them."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from mariogen.export.footage import Footage
from mariogen.export.layout import Layout, in_skin, json_list
from mariogen.pipeline.subsets import MARIOQA
from mariogen.qa.programs.tree import Program
from mariogen.schema.domain import Pattern
from mariogen.schema.question import Question

QUESTION_TYPES = {"event": "event-centric", "count": "counting", "state": "state"}
INTERROGATIVES = {"means": "How", "place": "Where", "third": "When", "count": "HowMany"}  # or else "What"


class MarioQA(Layout):
    takes = "only NT, ET and HT"
    needs_frames = False

    def holds(self, item: Question) -> bool:
        return item.subset in MARIOQA

    def video(self, item: Question) -> str:
        """A pattern for the frame's number, which counts from 1."""
        play = in_skin(f"play{item.episode}", item)
        return f"{play}/{play}_%d.dat"

    def footage(self) -> Iterator[Footage]:
        seen = defaultdict[str, set[int]](set)  # clips overlap many times over
        for item in self.items:
            pattern = self.video(item)
            fresh = set(range(item.begin, item.end)) - seen[pattern]
            seen[pattern] |= fresh
            yield from (Footage.still(item, frame, pattern % (frame + 1)) for frame in fresh)

    def write(self) -> None:
        for name in (*MARIOQA, "ALL"):
            numbered = (each for each in enumerate(self.items, 1) if name in (each[1].subset, "ALL"))
            rows = (self._annotation(number, item) for number, item in numbered)
            self.save(f"filtered_annotations_{name}.json", json_list(rows))

    def _annotation(self, number: int, item: Question) -> dict[str, Any]:
        return {
            "qa_id": number,
            "video_path": self.video(item),
            "begin_frame": item.begin + 1,
            "end_frame": item.end,
            "clip_length": item.end - item.begin,
            "question": item.question,
            "answer": item.answer,
            "event": (item.action or item.ask).capitalize(),
            "question_type": QUESTION_TYPES[item.type],
            "interrogative": INTERROGATIVES.get(item.ask, "What"),
            "temporal_relationship": item.subset,
            "semantic_chunk": _chunk(item),
            "id": item.id,
            "split": item.split,
        }


def _chunk(item: Question) -> str:
    """The program as one name, such as Event-Means-Kill-RedKoopa-Reference-After-Eat-Coin."""
    root = Program.from_json(item.program).root
    words = [item.type, item.ask, *_words(root.of)]
    for reference in root.anchors:
        words += ["reference", root.relation.token, *_words(reference.of)]
    return "-".join(word.title().replace("_", "") for word in words)


def _words(pattern: Pattern | None) -> list[str]:
    return list(pattern.tokens().values()) if pattern else []
