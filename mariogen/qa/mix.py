"""How much of each subset each family of questions gets."""

from enum import IntEnum

import numpy as np

from mariogen.qa.program import STATE_ASKS, Ask
from mariogen.qa.ranks import ranks_in_groups
from mariogen.records import Array

MOST_OPTIONS = 5


class Family(IntEnum):
    TARGET = 0
    PLACE = 1
    COUNT = 2
    NEEDS_REFERENCE = 3
    CAUSE = 4
    ORIGIN = 5
    ACTION = 6
    CHANGE = 7
    YES_NO = 8
    # These have fewer than five possible answers. A guess does better on them, so their shares are limits.
    FEW_ANSWERS = 9
    FEW_ANSWERS_NEEDS_REFERENCE = 10
    THIRD = 11
    STATE = 12


def families_of(ask: Array, answers: Array, needs_reference: Array) -> Array:
    few = answers < MOST_OPTIONS
    tests = {
        Family.COUNT: ask == Ask.COUNT,
        Family.CAUSE: ask == Ask.CAUSE,
        Family.ORIGIN: ask == Ask.ORIGIN,
        Family.ACTION: ask == Ask.ACTION,
        Family.CHANGE: ask == Ask.CHANGE,
        Family.YES_NO: ask == Ask.EXISTS,
        Family.THIRD: ask == Ask.THIRD,
        Family.STATE: np.isin(ask, STATE_ASKS),
        Family.FEW_ANSWERS_NEEDS_REFERENCE: few & needs_reference,
        Family.FEW_ANSWERS: few,
        Family.NEEDS_REFERENCE: needs_reference,
        Family.PLACE: ask == Ask.PLACE,
    }
    return np.select(list(tests.values()), list(tests), Family.TARGET)


def choose_by_mix(
    mix: dict[Family, float],
    families: Array,
    actions: Array,
    depths: Array,
    widths: Array,
    size: int,
    rng: np.random.Generator,
) -> Array:
    """The indices of the blocks that make `size` questions. Each cell's blocks go in order of depth."""
    shares = np.array([mix.get(family, 0) if mix else 1 for family in Family])
    turns = _turns_in_family(families, actions, depths, rng)
    # A block is due when a set that kept to the mix would have grown this large.
    due = np.full(len(families), np.inf)
    for family in np.flatnonzero(shares):
        queue = np.flatnonzero(families == family)
        queue = queue[np.argsort(turns[queue], kind="stable")]
        due[queue] = (np.cumsum(widths[queue]) - widths[queue] / 2) / shares[family]

    # Where a family runs short, only those with five options make up for it.
    open_share = sum(share for family, share in sorted(mix.items()) if family < Family.FEW_ANSWERS)
    limited = (families >= Family.FEW_ANSWERS) & (open_share > 0)
    reachable = min(size, widths[~limited & (due < np.inf)].sum() / (open_share or 1))
    order = np.flatnonzero(np.where(limited, due <= reachable, due < np.inf))
    order = order[np.argsort(due[order], kind="stable")]
    return np.asarray(order[np.cumsum(widths[order]) - widths[order] < size])


def _turns_in_family(families: Array, actions: Array, depths: Array, rng: np.random.Generator) -> Array:
    """Programs take turns. So do actions, by the root of their supply, which lifts the rare ones."""
    groups = families << 8 | actions
    ranks = ranks_in_groups(groups, depths + rng.random(len(depths)))
    return np.asarray(ranks / np.sqrt(np.bincount(groups)[groups]))
