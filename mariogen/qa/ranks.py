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


def stable_order(keys: Array) -> Array:
    """A stable argsort of whole numbers from 0 up. Sorting them with their places attached is far quicker."""
    bits = len(keys).bit_length()
    if int(keys.max(initial=0)).bit_length() + bits > 63:
        return np.argsort(keys, kind="stable")
    return np.asarray(np.sort(keys << bits | np.arange(len(keys))) & (1 << bits) - 1)


def ranks_in_groups(groups: Array, priorities: Array) -> Array:
    """Each item's place in its group, by rising priority."""
    order = np.lexsort((priorities, groups))
    ranks = np.empty(len(order), np.int64)
    ranks[order] = ranks_in_runs(groups[order])
    return ranks
