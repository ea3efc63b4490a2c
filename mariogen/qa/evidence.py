"""The events that a question rests on: their times, their story, and what they say of wrong options."""

from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property

import numpy as np
import pyarrow as pa

from mariogen.qa.clips import events_inside
from mariogen.qa.columns import lists
from mariogen.qa.deeds import NO_EVENT
from mariogen.qa.log import Log, matching
from mariogen.qa.program import CAUSAL_ASKS, LOGGED_ASKS, STATE_ASKS, VALUES, Ask, Relation
from mariogen.records import Array
from mariogen.vocabulary import FPS

OPTION_TYPES = ("right", "other_side", "in_clip", "not_in_clip")


class Role(IntEnum):
    REFERENCE = 0
    SELECTED = 1
    TOO_EARLY = 2
    TOO_LATE = 3
    NOT_NEAREST = 4
    CHANGE = 5
    CAUSE = 6


@dataclass(frozen=True)
class Evidence:
    """The evidence of many questions. Each has a row in `clips`, `programs` and `verdicts`."""

    log: Log
    clips: Array
    programs: Array
    verdicts: Array

    @cached_property
    def _seen(self) -> tuple[Array, Array]:
        return events_inside(self.log, self.clips)

    @cached_property
    def steps(self) -> tuple[Array, Array]:
        """Every pair of a question and an event of its evidence, in order."""
        question, event = self._seen
        matches = matching(self.log.events["signature"][event], self.programs["of"][question])
        matches &= (self.verdicts["first"][question] <= event) & (event <= self.verdicts["last"][question])
        matters = matches | (event == self.verdicts["reference"][question]) | self._in_chain(question, event)
        return question[matters], event[matters]

    def _in_chain(self, question: Array, event: Array) -> Array:
        """Whether the event is one of those that lead to the selected one."""
        links, found = self.verdicts["selected_first"], np.zeros(len(event), bool)
        for step in range(self.verdicts["steps"].max(initial=0)):
            links = np.where(step < self.verdicts["steps"], self.log.events["cause"][links], NO_EVENT)
            found |= event == links[question]
        return found

    @cached_property
    def roles(self) -> Array:
        question, event = self.steps
        verdict, relation = self.verdicts[question], self.programs["relation"][question]
        tests = {
            Role.REFERENCE: event == verdict["reference"],
            Role.CAUSE: self._in_chain(question, event),
            Role.CHANGE: np.isin(self.programs["ask"][question], STATE_ASKS),
            Role.SELECTED: (verdict["selected_first"] <= event) & (event <= verdict["selected_last"]),
            Role.TOO_EARLY: (event < verdict["reference"])
            & np.isin(relation, (Relation.AFTER, Relation.NEXT)),
            Role.TOO_LATE: (event > verdict["reference"])
            & np.isin(relation, (Relation.BEFORE, Relation.PREVIOUS)),
        }
        return np.select(list(tests.values()), list(tests), Role.NOT_NEAREST)

    def by_question(self, steps: pa.Array) -> pa.ListArray:
        return lists(steps, np.bincount(self.steps[0], minlength=len(self.clips)))

    def numbers(self) -> pa.ListArray:
        return self.by_question(pa.array(self.log.events["number"][self.steps[1]], pa.int64()))

    def starts(self) -> Array:
        """Each step's frame in its clip."""
        question, event = self.steps
        return np.asarray(self.log.events["frame"][event] - self.clips["begin"][question])

    def spans(self) -> pa.ListArray:
        question, event = self.steps
        length = (self.clips["end"] - self.clips["begin"])[question]
        ends = np.minimum(self.starts() + self.log.events["trace"][event], length)
        seconds = np.round(np.column_stack([self.starts(), ends]) / FPS, 3)
        return self.by_question(lists(pa.array(seconds.ravel()), np.full(len(event), 2)))

    def option_types(self, options: Array) -> Array:
        """For each option, an index of OPTION_TYPES."""
        asks, answers = self.programs["ask"], self.verdicts["value"]
        other_side, in_clip = np.zeros((2, len(asks), VALUES), bool)
        question, event = (part[asks[self._seen[0]] < LOGGED_ASKS] for part in self._seen)
        causal = np.isin(asks, CAUSAL_ASKS)
        shown = self.log.events["values"][event, asks[question]]
        in_clip[question, np.where(causal[question], self.log.events["deed"][event], shown)] = True
        of_form = asks[question] == Ask.FORM
        in_clip[question[of_form], self.log.events["form_after"][event[of_form]]] = True

        question, event = (part[np.isin(self.roles, (Role.TOO_EARLY, Role.TOO_LATE))] for part in self.steps)
        valued = (asks[question] < LOGGED_ASKS) & ~causal[question]
        other_side[question[valued], self.log.events["values"][event[valued], asks[question[valued]]]] = True

        # The wrong counts that the clip explains are those of the other side, and of both sides.
        counts = np.flatnonzero((asks == Ask.COUNT) & (self.programs["relation"] != Relation.NONE))
        beyond = np.bincount(question, minlength=len(asks))[counts]
        other_side[counts, np.minimum(beyond, VALUES - 1)] = True
        in_clip[counts, np.minimum(beyond + answers[counts], VALUES - 1)] = True

        rows = np.arange(len(asks))[:, None]
        return np.select(
            [options == answers[:, None], other_side[rows, options], in_clip[rows, options]], [0, 1, 2], 3
        )
