"""A program's run, told step by step."""

from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mariogen.qa.columns import joined, lists, texts
from mariogen.qa.programs.run import Execution, Role
from mariogen.qa.programs.tree import Program
from mariogen.qa.text.templates import CHAINS, EXPLANATION
from mariogen.qa.text.wording import Wording, ordinal, sentence
from mariogen.schema import FPS

SECTIONS = {
    role: (
        CHAINS if role in (Role.UNTIL, Role.FOUND, Role.PAST_UNTIL, Role.NOT_NTH) else EXPLANATION,
        role.name.lower().replace("_", " "),
    )
    for role in Role
}


def explain(run: Execution, wording: Wording) -> pa.Array:
    log, told, results = run.log, run.told, run.results

    def step(role: int, number: int, nth: int, signature: int, place: int, state: int) -> str:
        where = log.domain.arguments["place"][place - 1] if place else ""
        variables = wording.happening(log.patterns[signature], where, state)
        reference = {Role.REFERENCE: 1, Role.UNTIL: 2}.get(Role(role), 0)
        section = SECTIONS[Role.FOUND if number and reference else Role(role)]
        return _tell(
            wording, section, variables | {"number": number, "reference": reference, "nth": ordinal(nth)}
        )

    def absence(nothing: int, program: int) -> str:
        return _absence(wording, run.programs[program]) if nothing else ""

    def conclusion(ask: int, value: int) -> str:
        return _tell(wording, (EXPLANATION, "conclusion"), {"answer": run.asks[ask].say(wording, value)})

    none = np.zeros(len(log.events), int)
    asks_place = np.array([ask.name == "place" for ask in run.asks], bool)[run.ask_of]
    is_placed = (asks_place[told.question] & (told.step == 0)) | (told.role == Role.CAUSE)
    places, states = log.words.get("place", none), log.after.get(log.domain.changing_state or "", none)
    facts = log.signatures[1][told.event], places[told.event] * is_placed, states[told.event]
    steps = texts(step, told.role, told.step, told.nth * (told.role == Role.NOT_NTH), *facts)
    steps = joined(texts(lambda frame: f"{frame / FPS:.1f} s: ", run.frames_of(told)), steps, " ")
    absent = np.where(run.asks_state, results["matches"], results["selected"]) == 0
    return joined(
        pc.binary_join(lists(steps, np.bincount(told.question, minlength=len(results))), ""),
        texts(absence, absent, run.program_of * absent),
        texts(conclusion, run.ask_of, results["value"]),
    )


def _absence(wording: Wording, program: Program) -> str:
    if program.ask in wording.domain.states:
        return _tell(wording, (EXPLANATION, "steady"), {"ask": program.ask}) + " "
    if not program.root.of:
        return ""
    section = (CHAINS, "none between") if program.root.anchors[1:] else (EXPLANATION, "no match")
    variables = wording.phrases(program.root.of, 0) | {"related": bool(program.root.relation)}
    return _tell(wording, section, variables) + " "


def _tell(wording: Wording, section: tuple[str, str], variables: dict[str, Any]) -> str:
    return sentence(wording.templates.lines(*section)[0].render(wording.nouns(None) | variables))
