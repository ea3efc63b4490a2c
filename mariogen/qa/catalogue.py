"""The programs that mariogen asks: each is a subject, perhaps with a relation to a reference."""

from dataclasses import dataclass
from functools import cached_property
from itertools import product

import numpy as np

from mariogen.qa.deeds import SHELL_ACTIONS
from mariogen.qa.log import Log, matching
from mariogen.qa.program import (
    ANSWER_WORDS,
    LOGGED_ASKS,
    MATCHER,
    PROGRAM,
    VALUES,
    Ask,
    Pattern,
    Program,
    Relation,
)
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
PATTERNS = [*BROAD, *BY_CREATURE, *NARROW]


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
        return self.subjects[subject].with_relation(Relation(relation), self.references[reference])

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
        signatures, sorts = np.unique(seen["signature"], return_inverse=True)
        given = np.zeros((len(signatures), LOGGED_ASKS, VALUES), bool)
        given[sorts[:, None], np.arange(LOGGED_ASKS), seen["values"]] = True
        for answers, subject, record in zip(possible, self.subjects, self.subject_records, strict=True):
            if subject.ask < LOGGED_ASKS:
                matches = matching(signatures, record["of"]) | (subject.of is None)
                answers[1:] = given[matches, subject.ask, 1:].any(axis=0)
            else:
                words = ANSWER_WORDS.get(subject.ask)
                answers[list(words)[1:] if words else slice(None)] = True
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

KILL_BY_SHELL = Pattern(Action.KILL, means=Means.SHELL)
EFFECTS = [KILL, *KILLS_BY_ENEMY, HURT, DIE, EAT]
SHELL_PLAY = [KILL_BY_SHELL, *map(Pattern, SHELL_ACTIONS)]
CAUSES = (*_subjects(Ask.CAUSE, EFFECTS), *_subjects(Ask.ORIGIN, SHELL_PLAY))
CAUSAL = Catalogue((*CAUSES, Program(Ask.ACTION)), TEMPORAL.references)
YES_NO = Catalogue(tuple(_subjects(Ask.EXISTS, BROAD + BY_CREATURE)), TEMPORAL.references)
SCENIC = Catalogue(
    tuple(
        subject._replace(scene=True)
        for subject in (*CAUSES, Program(Ask.CHANGE), *_subjects(Ask.TARGET, [KILL, *KILLS_BY_MEANS, HURT]))
    ),
    TEMPORAL.references,
)


def patterns_for(ask: Ask) -> list[Pattern]:
    """The patterns of which an ask has an answer that the pattern doesn't give away."""
    return {
        Ask.TARGET: WITH_OPEN_TARGET,
        Ask.MEANS: [KILL, *KILLS_BY_ENEMY],
        Ask.PLACE: [subject.of for subject in _subjects(Ask.PLACE, PATTERNS) if subject.of],
        Ask.CAUSE: EFFECTS,
        Ask.ORIGIN: SHELL_PLAY,
    }.get(ask, PATTERNS if ask in (Ask.THIRD, Ask.COUNT, Ask.EXISTS) else [])
