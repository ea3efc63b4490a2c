"""Counting within groups of an array, without a Python loop."""

import numpy as np

from mariogen.arrays import Floats, Ints


def runs_of(keys: Ints) -> Ints:
    """Number the runs of equal keys: 5 5 9 5 gives 0 0 1 2."""
    return np.cumsum(np.diff(keys, prepend=keys[:1]) != 0)


def ranks_in_runs(keys: Ints) -> Ints:
    """Each key's place in its run: 5 5 9 5 gives 0 1 0 0."""
    places = np.arange(len(keys))
    starts = places * (np.diff(keys, prepend=keys[:1]) != 0)
    return np.asarray(places - np.maximum.accumulate(starts))


def ranks_in_groups(groups: Ints, priorities: Ints | Floats) -> Ints:
    """Each item's place in its group, by rising priority."""
    order = np.lexsort((priorities, groups))
    ranks = np.empty(len(order), np.int64)
    ranks[order] = ranks_in_runs(groups[order])
    return ranks


def ranges(starts: Ints, stops: Ints) -> tuple[Ints, Ints]:
    """Every number of every range, after its range's index: 5 to 7 and 1 to 2 give 0 0 1 and 5 6 1."""
    counts = stops - starts
    owners = np.repeat(np.arange(len(counts)), counts)
    return owners, np.arange(len(owners)) - np.repeat(np.cumsum(counts) - stops, counts)


def stable_order(keys: Ints) -> Ints:
    """A stable argsort of whole numbers from 0 up. Sorting them with their places attached is far quicker."""
    bits = len(keys).bit_length()
    if int(keys.max(initial=0)).bit_length() + bits > 63:
        return np.argsort(keys, kind="stable")
    return np.asarray(np.sort(keys << bits | np.arange(len(keys))) & (1 << bits) - 1)
