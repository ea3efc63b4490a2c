"""How much of each subset each family of questions gets."""

from enum import IntEnum

import numpy as np

from mariogen.qa.program import STATE_ASKS, Ask, Subset
from mariogen.qa.ranks import ranks_in_groups
from mariogen.records import Array

MOST_OPTIONS = 5


class Family(IntEnum):
    TARGET = 0
    PLACE = 1
    COUNT = 2
    NEEDS_REFERENCE = 3
    # These have fewer than five possible answers. A guess does better on them, so their shares are limits.
    FEW_ANSWERS = 4
    FEW_ANSWERS_NEEDS_REFERENCE = 5
    THIRD = 6
    STATE = 7


SHARES = {
    Subset.NT: {
        Family.TARGET: 0.20,
        Family.PLACE: 0.20,
        Family.COUNT: 0.27,
        Family.FEW_ANSWERS: 0.13,
        Family.THIRD: 0.16,
        Family.STATE: 0.04,
    },
    Subset.ET: {
        Family.TARGET: 0.32,
        Family.PLACE: 0.18,
        Family.COUNT: 0.25,
        Family.FEW_ANSWERS: 0.19,
        Family.STATE: 0.06,
    },
    Subset.HT: {
        Family.TARGET: 0.18,
        Family.PLACE: 0.09,
        Family.COUNT: 0.27,
        Family.NEEDS_REFERENCE: 0.24,
        Family.FEW_ANSWERS: 0.12,
        Family.FEW_ANSWERS_NEEDS_REFERENCE: 0.04,
        Family.STATE: 0.06,
    },
}


def families_of(ask: Array, answers: Array, needs_reference: Array) -> Array:
    few = answers < MOST_OPTIONS
    tests = {
        Family.COUNT: ask == Ask.COUNT,
        Family.THIRD: ask == Ask.THIRD,
        Family.STATE: np.isin(ask, STATE_ASKS),
        Family.FEW_ANSWERS_NEEDS_REFERENCE: few & needs_reference,
        Family.FEW_ANSWERS: few,
        Family.NEEDS_REFERENCE: needs_reference,
        Family.PLACE: ask == Ask.PLACE,
    }
    return np.select(list(tests.values()), list(tests), Family.TARGET)


def choose_by_mix(
    subset: Subset,
    families: Array,
    actions: Array,
    depths: Array,
    widths: Array,
    size: int,
    rng: np.random.Generator,
) -> Array:
    """The indices of the blocks that make `size` questions. Each cell's blocks go in order of depth."""
    shares = np.array([SHARES[subset].get(family, 0) for family in Family])
    turns = _turns_in_family(families, actions, depths, rng)
    # A block is due when a set that kept to the mix would have grown this large.
    due = np.zeros(len(families))
    for family in np.unique(families):
        queue = np.flatnonzero(families == family)
        queue = queue[np.argsort(turns[queue], kind="stable")]
        due[queue] = (np.cumsum(widths[queue]) - widths[queue] / 2) / shares[family]

    # Where a family runs short, only those with five options make up for it.
    limited = families >= Family.FEW_ANSWERS
    reachable = min(size, widths[~limited].sum() / shares[: Family.FEW_ANSWERS].sum())
    order = np.flatnonzero(~limited | (due <= reachable))
    order = order[np.argsort(due[order], kind="stable")]
    return np.asarray(order[np.cumsum(widths[order]) - widths[order] < size])


def _turns_in_family(families: Array, actions: Array, depths: Array, rng: np.random.Generator) -> Array:
    """Programs take turns. So do actions, by the root of their supply, which lifts the rare ones."""
    groups = families << 8 | actions
    ranks = ranks_in_groups(groups, depths + rng.random(len(depths)))
    return np.asarray(ranks / np.sqrt(np.bincount(groups)[groups]))
