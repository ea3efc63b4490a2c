"""The programs that mariogen asks: each is a subject, perhaps with a relation to a reference."""

from dataclasses import dataclass
from functools import cached_property
from itertools import product

import numpy as np

from mariogen.qa.log import Log, matching
from mariogen.qa.program import MATCHER, PROGRAM, VALUES, Ask, Pattern, Program, Relation, Third
from mariogen.records import Array
from mariogen.vocabulary import BLOCKS, ENEMIES, ITEMS, Action, Kind, Means, Target

RELATIONS = len(Relation)


def _each(action: Action, targets: tuple[Target, ...]) -> list[Pattern]:
    return [Pattern(action, target=target) for target in targets]


WAYS = (Means.STOMP, Means.FIREBALL, Means.SHELL)
KILL, DIE, HURT, HIT, EAT = map(Pattern, (Action.KILL, Action.DIE, Action.HURT, Action.HIT, Action.EAT))
ENEMY_APPEARS, POWER_UP_APPEARS = (Pattern(Action.APPEAR, kind) for kind in (Kind.ENEMY, Kind.ITEM))
KILLS_BY_MEANS = [Pattern(Action.KILL, means=means) for means in WAYS]
KILLS_BY_ENEMY = _each(Action.KILL, ENEMIES)
WITHOUT_ARGUMENTS = [
    Pattern(action)
    for action in (Action.JUMP, Action.BREAK, Action.SHOOT, Action.THROW, Action.KICK, Action.HOLD)
]
WITH_OPEN_TARGET = [KILL, *KILLS_BY_MEANS, DIE, HURT, HIT, EAT, ENEMY_APPEARS, POWER_UP_APPEARS]
BROAD = [*WITH_OPEN_TARGET, *WITHOUT_ARGUMENTS, *_each(Action.HIT, BLOCKS), *_each(Action.EAT, ITEMS)]
BY_CREATURE = [*KILLS_BY_ENEMY, *_each(Action.APPEAR, (*ENEMIES, Target.MUSHROOM, Target.FIRE_FLOWER))]
NARROW = [
    *(Pattern(Action.KILL, target=enemy, means=means) for enemy, means in product(ENEMIES, WAYS)),
    *_each(Action.HURT, (*ENEMIES, Target.SHELL)),
    *_each(Action.DIE, (*ENEMIES, Target.SHELL, Target.PIT)),
]


def _subjects(ask: Ask, patterns: list[Pattern]) -> list[Program]:
    # Blocks are struck from below, so Mario is always in the air.
    placeless = (Action.HIT, Action.BREAK) if ask == Ask.PLACE else ()
    return [Program(ask, pattern) for pattern in patterns if pattern.action not in placeless]


@dataclass(frozen=True)
class Catalogue:
    """A program's number is `(subject * RELATIONS + relation) * len(references) + reference`."""

    subjects: tuple[Program, ...]
    references: tuple[Pattern, ...]

    def program(self, number: int) -> Program:
        rest, reference = divmod(number, len(self.references))
        subject, relation = divmod(rest, RELATIONS)
        ask, of, _, _ = self.subjects[subject]
        return Program(ask, of, Relation(relation), self.references[reference] if relation else None)

    def subject_of(self, numbers: Array) -> Array:
        return numbers // (RELATIONS * len(self.references))

    def records(self, numbers: Array) -> Array:
        records: Array = self.subject_records[self.subject_of(numbers)]
        records["relation"] = numbers // len(self.references) % RELATIONS
        related = records["relation"] != Relation.NONE
        records["reference"][related] = self.reference_records[numbers[related] % len(self.references)]
        return records

    @cached_property
    def subject_records(self) -> Array:
        return np.array([subject.record() for subject in self.subjects], PROGRAM)

    @cached_property
    def reference_records(self) -> Array:
        return np.array([reference.matcher() for reference in self.references], MATCHER)

    def possible_answers(self, log: Log) -> Array:
        """bool [subjects, VALUES]: the answers that this play ever gives to each subject."""
        possible = np.zeros((len(self.subjects), VALUES), bool)
        seen = log.events[log.events["visible"]]
        _, distinct = np.unique(
            seen["signature"] << 24 | seen["values"][:, Ask.PLACE :] @ [1, 256, 65536], True
        )
        seen = seen[distinct]
        for answers, subject, record in zip(possible, self.subjects, self.subject_records, strict=True):
            if subject.ask == Ask.COUNT:
                answers[:] = True
                continue
            events = seen[matching(seen["signature"], record["of"])] if subject.of else seen
            answers[list(Third) if subject.ask == Ask.THIRD else events["values"][:, subject.ask]] = True
            answers[0] = False
        return possible


# Narrow patterns are too rare to balance for each reference, so only NT asks about them.
TEMPORAL = Catalogue(
    (
        *_subjects(Ask.TARGET, WITH_OPEN_TARGET),
        *_subjects(Ask.MEANS, [KILL, *KILLS_BY_ENEMY]),
        *_subjects(Ask.PLACE, BROAD),
        *_subjects(Ask.COUNT, [pattern for pattern in BROAD if pattern != DIE]),
        Program(Ask.FORM),
        Program(Ask.STAGE),
    ),
    (*(pattern for pattern in BROAD if pattern != EAT), *BY_CREATURE),
)
TIMELESS = Catalogue(
    (
        *TEMPORAL.subjects,
        *_subjects(Ask.PLACE, BY_CREATURE + NARROW),
        *_subjects(Ask.COUNT, BY_CREATURE),
        *_subjects(Ask.THIRD, BROAD + BY_CREATURE),
    ),
    TEMPORAL.references,
)
