"""A program's run, told step by step."""

from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mariogen.qa.columns import joined, texts
from mariogen.qa.evidence import Evidence, Role
from mariogen.qa.program import Ask, Pattern, Program
from mariogen.qa.templates import EXPLANATION
from mariogen.qa.wording import Wording, sentence
from mariogen.records import Array
from mariogen.vocabulary import FPS, Action, Form, Kind, Means, Place, Target


def explain(evidence: Evidence, programs: list[Program], program_of: Array, wording: Wording) -> pa.Array:
    """Each question's explanation. `program_of` has each question's index in `programs`."""
    question, event = evidence.steps
    events, asks, verdicts = evidence.log.events[event], evidence.programs["ask"], evidence.verdicts
    target, means, place = events["values"][:, : Ask.FORM].T
    placed = (asks[question] == Ask.PLACE) | (evidence.roles == Role.CAUSE)
    asked_place = np.where(placed, place, Place.NONE)
    told = texts(
        partial(_step, wording),
        evidence.roles,
        events["action"],
        target,
        means,
        asked_place,
        events["form_after"],
    )
    times = texts(lambda frame: f"{frame / FPS:.1f} s: ", evidence.starts())
    # A scene has dozens of matches, and a short explanation tells only of those that it needs.
    in_scene = np.array([program.scene for program in programs], bool)[program_of[question]]
    needless = in_scene & np.isin(evidence.roles, (Role.TOO_EARLY, Role.TOO_LATE, Role.NOT_NEAREST))
    steps = pc.binary_join(evidence.by_question(pc.if_else(needless, "", joined(times, told, " "))), "")

    def absence(none_selected: int, program: int) -> str:
        return f"{_absence(wording, programs[program])} " if none_selected else ""

    absent = np.where(asks == Ask.FORM, verdicts["first"], verdicts["selected_first"]) < 0
    return joined(
        steps,
        texts(absence, absent, program_of * absent),
        texts(partial(_conclusion, wording), asks, verdicts["value"]),
    )


def _step(wording: Wording, role: int, action: int, target: int, means: int, place: int, form: int) -> str:
    names = wording.lexicon.names
    variables = wording.phrases(Pattern(Action(action), Kind.NONE, Target(target), Means(means)), 0) | {
        "where": names[Place(place).token].phrase if place else "",
        "became": names[Form(form).token],
    }
    return _tell(wording, Role(role).name.lower().replace("_", " "), variables)


def _absence(wording: Wording, program: Program) -> str:
    if not program.of:
        return _tell(wording, "steady", {"ask": program.ask.name.lower()})
    return _tell(wording, "no match", wording.phrases(program.of, 0) | {"related": bool(program.relation)})


def _conclusion(wording: Wording, ask: int, value: int) -> str:
    return _tell(wording, "conclusion", {"answer": wording.answer(Ask(ask), value)})


def _tell(wording: Wording, title: str, variables: dict[str, Any]) -> str:
    return sentence(wording.templates.lines(EXPLANATION, title)[0].render(wording.nouns(None) | variables))
