"""A question as the page tells of it: in its subset's words, and with the steps of its program."""

import re
from dataclasses import asdict
from itertools import pairwise
from typing import Any, NamedTuple

import pyarrow as pa

from mariogen.annotations import HERO_NAME
from mariogen.evaluation.prompts import Prompts
from mariogen.qa.log import Log
from mariogen.qa.programs.run import ANCHORS, EXCLUDED, Execution, Role
from mariogen.qa.text.wording import sentence
from mariogen.schema import FPS
from mariogen.schema.domain import Pattern
from mariogen.schema.question import SCHEMA, Question


class Words(Prompts):
    def answer(self, value: str) -> str:
        """A model may give a value of any ask. What is no value, such as an order of keyframes, stays."""
        for ask in self.wording.asks.values():
            if value and value in ask.tokens:
                return ask.say(self.wording, ask.value(value))
        return value

    def character(self, token: str) -> str:
        return self.wording.lexicon.hero if token == HERO_NAME else self.names[token]

    def caption(self, event: dict[str, Any]) -> str:
        """Of a row of the events table."""
        pattern = Pattern(event["action"], target=event["target"] or "", means=event["means"] or "")
        told = self.wording.happening(pattern, event["place"] or "", 0)
        return sentence(told["happened"] + (f" ({told['where']})" if told["where"] else ""))


EVIDENCE = "evidence"
ROLES = {
    **dict.fromkeys(ANCHORS, "reference"),
    Role.CAUSE: "cause",
    **dict.fromkeys([Role.SELECTED, Role.CHANGE], EVIDENCE),
    **dict.fromkeys(EXCLUDED, "excluded"),
}


class Steps(NamedTuple):
    roles: dict[int, str]  # by each event's number in its episode, in order
    links: list[tuple[int, int]]  # each from a cause to its effect
    explanation: list[dict[str, Any]]  # lines, each with its text and perhaps its frame in the clip


def steps_of(log: Log, item: Question) -> Steps:
    if item.keyframes:  # a storyboard has no program to run
        return Steps(dict.fromkeys(item.evidence, EVIDENCE), [], _sentences(item.explanation))
    run = Execution.of_stored(log, pa.Table.from_pylist([asdict(item)], SCHEMA))
    numbers = log.events["number"]
    roles = zip(numbers[run.evidence.event].tolist(), run.evidence.role.tolist(), strict=True)
    chain = numbers[[*run.links[1][::-1], *run.results["selected_first"]]].tolist()
    lines = _lines(item.explanation, run.frames_of(run.told).tolist())
    return Steps({number: ROLES[role] for number, role in roles}, list(pairwise(chain)), lines)


def _lines(explanation: str, frames: list[int]) -> list[dict[str, Any]]:
    """An explanation tells of the events at these frames in order, each after its time."""
    _, *parts = re.split(r"(?:^| )(\d+\.\d) s: ", explanation)
    if not frames or parts[::2] != [f"{frame / FPS:.1f}" for frame in frames]:
        return _sentences(explanation)
    steps = zip(frames, parts[::2], parts[1::2], strict=True)
    return [line for frame, time, text in steps for line in _sentences(text, frame=frame, time=time)]


def _sentences(text: str, **of_first: Any) -> list[dict[str, Any]]:
    first, *rest = re.split(r"(?<=\.) ", text)
    return [{"text": first, **of_first}, *({"text": each} for each in rest)]
