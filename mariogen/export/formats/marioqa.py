"""The MarioQA paper's annotations, with a file for each frame as its game wrote them."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from mariogen.export.footage import Footage
from mariogen.export.layout import Layout, in_skin, json_list
from mariogen.qa.program import Ask, Pattern, Program, Subset
from mariogen.qa.question import Question

QUESTION_TYPES = {"event": "event-centric", "count": "counting", "state": "state"}
INTERROGATIVES = {
    Ask.TARGET: "What",
    Ask.MEANS: "How",
    Ask.PLACE: "Where",
    Ask.THIRD: "When",
    Ask.COUNT: "HowMany",
    Ask.FORM: "What",
    Ask.STAGE: "What",
}


class MarioQA(Layout):
    takes = "only NT, ET and HT"
    needs_frames = False

    def holds(self, item: Question) -> bool:
        return item.subset in Subset.__members__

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
        for name in (*Subset.__members__, "ALL"):
            numbered = (each for each in enumerate(self.items, 1) if name in (each[1].subset, "ALL"))
            rows = (self._annotation(number, item) for number, item in numbered)
            self.save(f"filtered_annotations_{name}.json", json_list(rows))

    def _annotation(self, number: int, item: Question) -> dict[str, Any]:
        program = Program.from_json(item.program)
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
            "interrogative": INTERROGATIVES[program.ask],
            "temporal_relationship": item.subset,
            "semantic_chunk": _chunk(program),
            "id": item.id,
            "split": item.split,
        }


def _chunk(program: Program) -> str:
    """The program as one name, such as Event-Means-Kill-RedKoopa-Reference-After-Eat-Coin."""
    words = [program.type, program.ask.name, *_words(program.of)]
    if program.reference:
        words += ["reference", program.relation.token, *_words(program.reference)]
    return "-".join(word.title().replace("_", "") for word in words)


def _words(pattern: Pattern | None) -> list[str]:
    return list(pattern.tokens().values()) if pattern else []
