"""How well keyframes were ordered and retrieved, by the measures of the TeViS paper."""

from collections.abc import Hashable, Sequence
from itertools import combinations

import numpy as np

from mariogen.arrays import Ints
from mariogen.errors import InputError

CANDIDATES = 500


def order_text(order: Sequence[int]) -> str:
    return " ".join(map(str, order))


def parse_order(text: str) -> list[int]:
    """The order that a text such as "2 0 1" gives: the third keyframe happened first."""
    words = text.split()
    if sorted(words) != sorted(map(str, range(len(words)))):
        raise InputError(f"{text!r} is no order: it must have each number from 0 up once, as in '2 0 1'.")
    return list(map(int, words))


def kendall_tau(predicted: Sequence[Hashable], truth: Sequence[Hashable]) -> float:
    """From 1 for the true order to -1 for its reverse. With no pair to compare, it is 0."""
    places = {frame: place for place, frame in enumerate(truth)}
    if not len(predicted) == len(truth) == len(places) or set(predicted) != set(places):
        raise InputError(f"{list(predicted)} and {list(truth)} aren't two orders of the same frames.")
    agreements = [1 if places[a] < places[b] else -1 for a, b in combinations(predicted, 2)]
    return sum(agreements) / len(agreements) if agreements else 0.0


def recall_at(k: int, retrieved: Sequence[Hashable], truth: Sequence[Hashable]) -> float:
    """The share of the true frames that are among the first `k` retrieved."""
    return len(set(retrieved[:k]) & set(truth)) / len(truth)


def tau_at(k: int, retrieved: Sequence[Hashable], truth: Sequence[Hashable]) -> float:
    """Kendall's tau over the true frames that are among the first `k` retrieved."""
    found = [frame for frame in retrieved[:k] if frame in truth]
    return kendall_tau(found, [frame for frame in truth if frame in found])


def retrieval_score(k: int, retrieved: Sequence[Hashable], truth: Sequence[Hashable]) -> float:
    """Recall times tau, of one storyboard. A set's score is the mean of these products."""
    return recall_at(k, retrieved, truth) * tau_at(k, retrieved, truth)


def retrieval_candidates(storyboard_id: str, own: Ints, episodes: Ints, count: int = CANDIDATES) -> Ints:
    """A storyboard's keyframes, shuffled among others. The same id and pool always give the same list.

    `episodes` has the episode of each frame in the pool, and `own` and the result are indices of it.
    The others are from other episodes, since a frame of the same stretch may show the very same event.
    """
    rng = np.random.default_rng(list(storyboard_id.encode()))
    others = np.flatnonzero(episodes != episodes[own[0]])
    drawn = rng.choice(others, min(count - len(own), len(others)), replace=False)
    return rng.permutation(np.concatenate([np.sort(own), drawn]))
