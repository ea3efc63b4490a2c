"""The programs that a subset may ask: each is a subject, with a clause that says when."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import combinations, permutations
from typing import NamedTuple

import numpy as np

from mariogen.arrays import Ints
from mariogen.qa.asks import asks_of
from mariogen.qa.asks.base import Ask
from mariogen.qa.log import Log
from mariogen.qa.programs.executor import INNER, STEP, Rules, step_of
from mariogen.qa.programs.tree import MOST_ANCHORS, Program, Relation, Selection
from mariogen.schema.domain import Domain


class Clause(NamedTuple):
    relation: Relation
    anchors: tuple[Selection, ...]


class Catalogue:
    """A program's number is `subject * len(clauses) + clause`."""

    def __init__(
        self,
        domain: Domain,
        subjects: Iterable[Program],
        relations: Collection[Relation],
        references: Sequence[Selection] = (),
    ) -> None:
        """Each subject goes with those of the relations that its ask takes, and each with every reference."""
        asks, self.subjects = asks_of(domain), tuple(subjects)
        self.asks = list(dict.fromkeys(subject.ask for subject in self.subjects))
        self.ask_of = np.array([self.asks.index(subject.ask) for subject in self.subjects], int)
        self.takes = np.zeros((len(self.subjects), len(Relation)), bool)
        taken = set[Program]()
        for takes, subject in zip(self.takes, self.subjects, strict=True):
            for relation in filter(relations.__contains__, relations_of(asks[subject.ask], subject)):
                takes[relation] = (meaning := subject.related(relation)) not in taken
                taken.add(meaning)

        references = references or [Selection(pattern) for pattern in domain.references]
        used = (relation for relation in Relation if self.takes[:, relation].any())
        self.clauses = [Clause(each, anchors) for each in used for anchors in _anchors(each, references)]

        # The same as steps. Those of the anchors are run once for each clip, and shared by all clauses.
        inner = Selection(anchors=tuple(references)).inner()
        numbers = {selection: number for number, selection in enumerate(inner)}
        self.anchor_steps = np.array([step_of(domain, each, numbers, INNER) for each in inner], STEP)
        clauses = (step_of(domain, Selection(None, *clause), numbers, Rules()) for clause in self.clauses)
        self.clause_steps = np.array(list(clauses), STEP)
        roots = (step_of(domain, s.root, {}, asks[s.ask].rules, asks[s.ask].flag) for s in self.subjects)
        self.subject_steps = np.array(list(roots), STEP)

    def programs(self, numbers: Ints) -> tuple[list[Program], Ints]:
        """The distinct programs, and each number's index among them."""
        distinct, program_of = np.unique(numbers, return_inverse=True)
        parts = (divmod(number, len(self.clauses)) for number in distinct.tolist())
        return [
            self.subjects[subject].related(*self.clauses[clause]) for subject, clause in parts
        ], program_of

    def subject_of(self, numbers: Ints) -> Ints:
        return numbers // len(self.clauses)

    def by_ask(self, domain: Domain, subjects: Ints) -> Iterator[tuple[Ask, Ints]]:
        """Each ask, with the places of its own among these subjects."""
        ask_of = self.ask_of[subjects]
        for number, name in enumerate(self.asks):
            yield asks_of(domain)[name], np.flatnonzero(ask_of == number)

    def possible_answers(self, log: Log) -> list[Ints]:
        """For each subject, the values that this play ever gives it."""
        return [asks_of(log.domain)[subject.ask].possible(log, subject) for subject in self.subjects]

    def examples(self) -> Iterator[Program]:
        """Enough to try every wording on: each subject with each relation, and with two references."""
        for relation in Relation:
            clauses = [clause for clause in self.clauses if clause.relation == relation]
            for number, subject in enumerate(np.flatnonzero(self.takes[:, relation])):
                # One subject tries them all.
                tried = clauses[: len(clauses) if not number and len(clauses[0].anchors) == 1 else 2]
                yield from (self.subjects[subject].related(*clause) for clause in tried)


def relations_of(ask: Ask, subject: Program) -> list[Relation]:
    """Those that a subject takes. An `nth` picks one match already, as PREVIOUS and NEXT would."""
    return [each for each in ask.relations if not (subject.root.nth and Selection(None, each).picks)]


def _anchors(relation: Relation, references: Sequence[Selection]) -> Iterable[tuple[Selection, ...]]:
    if relation == Relation.BETWEEN:
        return permutations(references, 2)
    return combinations(references, {Relation.NONE: 0, Relation.LISTED: MOST_ANCHORS}.get(relation, 1))
