"""Minimal pairs: one question, two clips that differ in one thing, and two answers."""

from collections import Counter
from enum import IntEnum

import numpy as np

from mariogen.qa.candidates import distinct, list_candidates
from mariogen.qa.catalogue import (
    BY_CREATURE,
    DIE,
    ENEMY_APPEARS,
    HURT,
    KILL,
    KILLS_BY_MEANS,
    TEMPORAL,
    Catalogue,
)
from mariogen.qa.judge import Doubt, verdicts_on
from mariogen.qa.log import Log
from mariogen.qa.program import VALUES, Ask, Program, Subset
from mariogen.qa.ranks import ranks_in_groups
from mariogen.qa.subsets import split_sizes
from mariogen.records import Array
from mariogen.vocabulary import FPS

_ABOUT_ENEMIES = [KILL, *KILLS_BY_MEANS, ENEMY_APPEARS]
PAIRED = Catalogue(
    (
        *(Program(Ask.TARGET, pattern) for pattern in [*_ABOUT_ENEMIES, HURT, DIE]),
        *(Program(Ask.COUNT, pattern) for pattern in _ABOUT_ENEMIES + BY_CREATURE),
    ),
    TEMPORAL.references,
)


class PairKind(IntEnum):
    ENEMY = 0  # another enemy in the same place
    ORDER = 1  # the same events in another order
    COUNT = 2  # one event fewer


def differing_questions(
    log: Log, clips: Array, twin_log: Log, twin_clips: Array, kinds: Array, fps: float
) -> tuple[Array, Counter[str]]:
    """The candidates on each clip to which its twin gives another answer, for the reason that it was made."""
    found, rejected = list_candidates(log, clips, PAIRED, (Subset.NT, Subset.HT))
    programs = PAIRED.records(found["program"])
    fitting = (programs["ask"] == Ask.COUNT) == (kinds[found["clip"]] == PairKind.COUNT)
    found, programs = found[fitting], programs[fitting]

    ours, theirs = found["verdict"], verdicts_on(twin_log.events, twin_clips[found["clip"]], programs)
    clear = (theirs["doubt"] == Doubt.NONE) & (np.minimum(ours["period"], theirs["period"]) * fps >= FPS)
    change = ours["value"].astype(int) - theirs["value"]
    differs = np.where(programs["ask"] == Ask.COUNT, change == 1, change != 0)
    kept = distinct(found[clear & differs], clips)

    rejected["in doubt on the twin"] = int((~clear).sum())
    rejected["the twin has the same answer"] = int((clear & ~differs).sum())
    rejected["repeats another question"] = int((clear & differs).sum()) - len(kept)
    return kept, rejected


def choose_pairs(
    candidates: Array, kinds: Array, splits: Array, size: int, rng: np.random.Generator
) -> Array:
    """At most one candidate for each twin. Kinds take turns, and within them subjects and their answers."""
    if not len(candidates):
        return candidates
    meanings = PAIRED.subject_of(candidates["program"]) * VALUES + candidates["verdict"]["value"]
    plenty = np.bincount(meanings)[meanings]
    candidates = candidates[
        ranks_in_groups(candidates["clip"], rng.random(len(plenty)) * np.sqrt(plenty)) == 0
    ]

    meanings = PAIRED.subject_of(candidates["program"]) * VALUES + candidates["verdict"]["value"]
    split = splits[candidates["clip"]]
    group, luck = split * len(PairKind) + kinds[candidates["clip"]], rng.random(len(candidates))
    turn_in_kind = ranks_in_groups(group, ranks_in_groups(group << 16 | meanings, luck) + luck)
    return np.asarray(
        candidates[ranks_in_groups(split, turn_in_kind + luck) < split_sizes(size, splits)[split]]
    )
