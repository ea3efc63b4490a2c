"""Counting within groups of an array, without a Python loop."""

import numpy as np

from mariogen.records import Array


def runs_of(keys: Array) -> Array:
    """Number the runs of equal keys: 5 5 9 5 gives 0 0 1 2."""
    return np.cumsum(np.diff(keys, prepend=keys[:1]) != 0)


def ranks_in_runs(keys: Array) -> Array:
    """Each key's place in its run: 5 5 9 5 gives 0 1 0 0."""
    places = np.arange(len(keys))
    starts = np.where(np.diff(keys, prepend=keys[:1]) != 0, places, 0)
    return np.asarray(places - np.maximum.accumulate(starts))


def ranks_in_groups(groups: Array, priorities: Array) -> Array:
    """Each item's place in its group, by rising priority."""
    order = np.lexsort((priorities, groups))
    ranks = np.empty(len(order), np.int64)
    ranks[order] = ranks_in_runs(groups[order])
    return ranks
