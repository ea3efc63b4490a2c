"""The events that a question rests on: their times, their story, and what they say of wrong options."""

from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property

import numpy as np
import pyarrow as pa

from mariogen.qa.clips import events_inside
from mariogen.qa.columns import lists
from mariogen.qa.log import Log, matching
from mariogen.qa.program import STATE_ASKS, VALUES, Ask, Relation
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
        matters = matches | (event == self.verdicts["reference"][question])
        return question[matters], event[matters]

    @cached_property
    def roles(self) -> Array:
        question, event = self.steps
        verdict, relation = self.verdicts[question], self.programs["relation"][question]
        tests = {
            Role.REFERENCE: event == verdict["reference"],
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
        question, event = (part[asks[self._seen[0]] <= Ask.STAGE] for part in self._seen)
        in_clip[question, self.log.events["values"][event, asks[question]]] = True
        of_form = asks[question] == Ask.FORM
        in_clip[question[of_form], self.log.events["form_after"][event[of_form]]] = True

        question, event = (part[np.isin(self.roles, (Role.TOO_EARLY, Role.TOO_LATE))] for part in self.steps)
        valued = asks[question] <= Ask.STAGE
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
