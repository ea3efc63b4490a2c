"""From predictions to accuracies, in percent."""

from collections import defaultdict
from typing import Any

import numpy as np

from mariogen.learn.examples import BARE, PAIRS, Examples
from mariogen.learn.settings import SUBSETS
from mariogen.records import Array


def score(examples: Examples, rows: Array, predictions: Array) -> dict[str, Any]:
    """A figure is None where no question bears on it."""

    def column(name: str) -> Array:
        return examples.column(name, rows)

    right, subset = predictions == column("value"), column("subset")
    main, paired = np.isin(subset, SUBSETS), subset == PAIRS

    def by(values: Array) -> dict[str, float | None]:
        return {value: percent(right[main & (values == value)]) for value in sorted(set(values[main]))}

    return {
        "accuracy": {name: percent(right[subset == name]) for name in SUBSETS}
        | {"ALL": percent(right[main])},
        "by_type": by(column("type")),
        "by_ask": by(column("ask")),
        "probes": {
            "needs_reference": percent(right[main & column("needs_reference")]),
            "pairs": percent(_both(right[paired], column("pair")[paired])),
            "bare_ET": percent(right[subset == BARE]),
            "held_out": percent(right[main & column("held_out")]),
        },
    }


def _both(right: Array, pairs: Array) -> Array:
    members = defaultdict(list)
    for pair, is_right in zip(pairs, right, strict=True):
        members[pair].append(is_right)
    return np.array([all(answers) for answers in members.values()])


def percent(right: Array) -> float | None:
    return 100 * float(right.mean()) if len(right) else None
