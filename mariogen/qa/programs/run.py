"""A run of many programs, each on its clip: their answers, and the events of each of their steps.

Evidence, explanations, the audit, the evidence loss and the page all read these steps.
"""

from collections.abc import Iterator, Sequence
from enum import IntEnum
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from mariogen.arrays import Bools, Ints
from mariogen.errors import InputError
from mariogen.qa.asks import asks_of
from mariogen.qa.asks.base import Ask, Found, RowPairs, join_pairs
from mariogen.qa.clips import Clips, clips_of
from mariogen.qa.columns import codes_of, ranges
from mariogen.qa.log import Log
from mariogen.qa.programs.executor import INNER, RESULT, STEP, Reject, execute, step_of
from mariogen.qa.programs.tree import Program, Relation
from mariogen.schema.domain import Domain


class Role(IntEnum):
    """What an event is to a question. Where one step gives it two, the first holds."""

    REFERENCE = 0
    UNTIL = 1
    CAUSE = 2  # a link between the selected event and the cause that is asked for
    CHANGE = 3  # of the state that is asked for
    SELECTED = 4
    FOUND = 5  # by an inner step that is not the root's reference
    TOO_EARLY = 6
    TOO_LATE = 7
    PAST_UNTIL = 8
    NOT_NEAREST = 9
    NOT_NTH = 10


ANCHORS = [Role.REFERENCE, Role.UNTIL, Role.FOUND]
EXCLUDED = [role for role in Role if role >= Role.TOO_EARLY]


class Mentions(NamedTuple):
    """Events that questions rest on, by question."""

    question: Ints
    event: Ints
    role: Ints
    step: Ints  # in a program whose wording numbers its inner steps, that number; otherwise 0
    nth: Ints  # which match its step picks, as `Selection.picks`

    def take(self, rows: Ints | Bools) -> "Mentions":
        return Mentions(*(column[rows] for column in self))


class Execution:
    def __init__(self, log: Log, clips: Clips, programs: Sequence[Program], program_of: Ints) -> None:
        """Question i is `programs[program_of[i]]`, asked of `clips[i]`."""
        self.log, self.clips, self.programs, self.program_of = log, clips, programs, program_of
        self.asks = list(dict.fromkeys(asks_of(log.domain)[program.ask] for program in programs))
        self.ask_of = self.per_question([self.asks.index(asks_of(log.domain)[each.ask]) for each in programs])
        self._is_chain = np.array([program.root.is_chain for program in programs], bool)[program_of]
        self.asks_state = np.array([ask.name in log.domain.states for ask in self.asks], bool)[self.ask_of]

        compiled = [_steps_of(log.domain, program) for program in programs]
        ends, counts = np.cumsum([0, *map(len, compiled)]), self.per_question(list(map(len, compiled)))
        self._question_of, steps = ranges(ends[program_of], ends[program_of + 1])
        self._steps = np.array([step for each in compiled for step in each], STEP).take(steps)
        self._starts, self._results = np.append(0, np.cumsum(counts)), np.zeros(len(steps), RESULT)
        execute(log.events, np.ascontiguousarray(clips), self._starts, self._steps, self._results)

        roots = self._starts[1:] - 1
        self._found = Found(log, clips, self._steps["of"].take(roots), self._results.take(roots))
        self.results = self._found.results  # each question's: that of its root, with the answer
        for ask, rows, found in self.by_ask():
            ask.answer(found)
            self.results[rows] = found.results

    @classmethod
    def of_stored(cls, log: Log, questions: pa.Table) -> "Execution":
        """Run the programs of a table of questions again."""
        program_of, programs = programs_in(log.domain, questions)
        return cls(log, clips_of(log, questions), programs, program_of)

    def per_question(self, by_program: Sequence[int]) -> Ints:
        return np.array(by_program, int)[self.program_of]

    def by_ask(self) -> Iterator[tuple[Ask, Ints, Found]]:
        """Each ask, with the rows of those of its questions that aren't rejected, and what they found."""
        for number, ask in enumerate(self.asks):
            rows = np.flatnonzero((self.ask_of == number) & (self.results["reject"] == Reject.NONE))
            yield ask, rows, self._found.take(rows)

    @cached_property
    def matches(self) -> RowPairs:
        """Each question's matches of `of`, or of what its ask selects without one."""
        return self._found.matches()

    @cached_property
    def links(self) -> RowPairs:
        """The causes that each answer rests on, from the effect backwards."""
        return join_pairs((rows, ask.links(found)) for ask, rows, found in self.by_ask())

    @cached_property
    def mentions(self) -> Mentions:
        """The events of every step, in the order in which to tell of them: by numbered step, then by time."""
        zeros = np.zeros_like(self.links[0])
        causes = Mentions(*self.links, zeros + Role.CAUSE, zeros, zeros)
        mentions = Mentions(*map(np.concatenate, zip(self._mentions_by_step(), causes, strict=True)))
        in_a_step = self._is_chain[mentions.question] & (mentions.step > 0)
        part = np.where(in_a_step, mentions.step, np.diff(self._starts)[mentions.question])
        return _first_of_each(mentions, self._starts[mentions.question] + part)

    @cached_property
    def evidence(self) -> Mentions:
        """Each event once, by time."""
        return _first_of_each(self.mentions, self.mentions.question)

    @cached_property
    def told(self) -> Mentions:
        """What an explanation tells of. A scene has dozens of matches, so it leaves out the excluded ones."""
        in_scene = self.per_question([program.scene for program in self.programs])[self.mentions.question]
        return self.mentions.take((in_scene == 0) | ~np.isin(self.mentions.role, EXCLUDED))

    def frames_of(self, mentions: Mentions) -> Ints:
        """In their clips."""
        return np.asarray(self.log.events["frame"][mentions.event] - self.clips["begin"][mentions.question])

    def _mentions_by_step(self) -> Mentions:
        rows, event = Found(self.log, self.clips, self._steps["of"], self._results).matches()
        question, relation = self._question_of[rows], self._steps["relation"][rows]
        result, root = self._results.take(rows), self._starts[question + 1] - 1
        step, is_root = rows - self._starts[question], rows == root
        selected = (result["selected_first"] <= event) & (event <= result["selected_last"])
        anchors, is_listed = self._steps["anchors"][root], self._steps["relation"][root] == Relation.LISTED
        tests = {
            Role.REFERENCE: selected & (step == anchors[:, 0]) & ~is_listed,
            Role.UNTIL: selected & (step == anchors[:, 1]) & ~is_listed,
            Role.CHANGE: is_root & self.asks_state[question],
            Role.SELECTED: selected & is_root,
            Role.FOUND: selected,
            Role.TOO_EARLY: event < result["low"],
            Role.PAST_UNTIL: (event >= result["high"]) & (relation == Relation.BETWEEN),
            Role.TOO_LATE: event >= result["high"],
            Role.NOT_NEAREST: (relation == Relation.PREVIOUS) | (relation == Relation.NEXT),
        }
        numbered = ~is_root & (is_listed | self._is_chain[question])
        role = np.select(list(tests.values()), list(tests), Role.NOT_NTH)
        mentions = Mentions(question, event, role, (step + 1) * numbered, self._steps["picks"][rows])
        # A reference that is a match too is told of by its own step.
        return mentions.take(event != result["anchors"][:, 0])


def programs_in(domain: Domain, questions: pa.Table) -> tuple[Ints, list[Program]]:
    """Each question's index among the distinct programs of a table, and those programs."""
    codes, texts = codes_of(questions["program"])
    programs = []
    for code, text in enumerate(texts):
        try:
            programs.append(program := Program.from_json(text))
            _steps_of(domain, program)
        except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
            raise InputError(
                f"question {questions['id'][(codes == code).argmax()]}: unreadable program"
            ) from error
    return codes, programs


def _steps_of(domain: Domain, program: Program) -> list[tuple[object, ...]]:
    ask, inner = asks_of(domain)[program.ask], program.root.inner()
    numbers = {selection: number for number, selection in enumerate(inner)}
    steps = [step_of(domain, selection, numbers, INNER) for selection in inner]
    return [*steps, step_of(domain, program.root, numbers, ask.rules, ask.flag)]


def _first_of_each(mentions: Mentions, groups: Ints) -> Mentions:
    """Sort by group and event, and keep the first role of each."""
    order = np.lexsort((mentions.role, groups << 32 | mentions.event))
    keys = (groups << 32 | mentions.event)[order]
    return mentions.take(order[np.diff(keys, prepend=-1) != 0])
