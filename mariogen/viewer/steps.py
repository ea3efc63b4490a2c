"""The steps of a question's program: the events that it rests on, their roles, and the chain of causes."""

import re
from dataclasses import asdict
from itertools import pairwise
from typing import Any, NamedTuple

import pyarrow as pa

from mariogen.qa.evidence import Evidence, Role
from mariogen.qa.log import Log
from mariogen.qa.question import SCHEMA, Question
from mariogen.qa.rerun import rerun
from mariogen.vocabulary import FPS

EVIDENCE, EXCLUDED = "evidence", "excluded"
ROLES = {
    Role.REFERENCE: "reference",
    Role.CAUSE: "cause",
    **dict.fromkeys([Role.SELECTED, Role.CHANGE], EVIDENCE),
    **dict.fromkeys([Role.TOO_EARLY, Role.TOO_LATE, Role.NOT_NEAREST], EXCLUDED),
}


class Steps(NamedTuple):
    roles: dict[int, str]  # by each event's number in its episode, in order
    links: list[tuple[int, int]]  # each from a cause to its effect
    explanation: list[dict[str, Any]]  # lines, each with its text and perhaps its frame in the clip


def steps_of(log: Log, item: Question) -> Steps:
    if item.keyframes:  # a storyboard has no program to run
        return Steps(dict.fromkeys(item.evidence, EVIDENCE), [], _sentences(item.explanation))
    evidence = rerun(log, pa.Table.from_pylist([asdict(item)], SCHEMA))
    roles = [ROLES[role] for role in evidence.roles.tolist()]
    return Steps(
        dict(zip(evidence.numbers()[0].as_py(), roles, strict=True)),
        list(pairwise(_chain(evidence))),
        _lines(item.explanation, evidence.starts().tolist(), roles),
    )


def _chain(evidence: Evidence) -> list[int]:
    """From the cause that is asked for to the selected event."""
    (verdict,), events = evidence.verdicts, evidence.log.events
    chain = [verdict["selected_first"]] if verdict["steps"] else []
    for _ in range(verdict["steps"]):
        chain.insert(0, events["cause"][chain[0]])
    return list(events["number"][chain].tolist())


def _lines(explanation: str, frames: list[int], roles: list[str]) -> list[dict[str, Any]]:
    """An explanation tells of the steps in order, each after its time. In a scene it skips the excluded."""
    _, *parts = re.split(r"(?:^| )(\d+\.\d) s: ", explanation)
    needed = [frame for frame, role in zip(frames, roles, strict=True) if role != EXCLUDED]
    for told in (frames, needed):
        if told and parts[::2] == [f"{frame / FPS:.1f}" for frame in told]:
            steps = zip(told, parts[::2], parts[1::2], strict=True)
            return [line for frame, time, text in steps for line in _sentences(text, frame=frame, time=time)]
    return _sentences(explanation)


def _sentences(text: str, **of_first: Any) -> list[dict[str, Any]]:
    first, *rest = re.split(r"(?<=\.) ", text)
    return [{"text": first, **of_first}, *({"text": each} for each in rest)]
