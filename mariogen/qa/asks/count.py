"""`count`: how many events are selected. Its value is that number, however large."""

import numpy as np

from mariogen.arrays import Bools, Ints
from mariogen.qa.asks.base import MOST_OPTIONS, Ask, Found, RowPairs
from mariogen.qa.log import Log
from mariogen.qa.programs.executor import Rules
from mariogen.qa.programs.tree import SIDES, Program, Relation, Selection, Tier


class CountAsk(Ask):
    name = type = "count"
    tokens = ()
    relations = (Relation.NONE, *SIDES)
    rules = Rules(counts=True)

    def answer(self, found: Found) -> None:
        found.results["value"] = found.results["selected"]

    def token(self, value: int) -> str:
        return str(value)

    def value(self, token: str) -> int:
        return int(token)

    def possible(self, log: Log, subject: Program) -> Ints:
        """Any number is possible, so these only say that there are enough to fill the options."""
        return np.arange(MOST_OPTIONS)

    def option_pool(self, possible: Ints, answers: Ints, rng: np.random.Generator) -> Ints:
        """Five numbers in a row, anywhere among which the answers may lie."""
        lowest = answers.min(axis=1) - rng.integers(np.maximum(MOST_OPTIONS - np.ptp(answers, axis=1), 1))
        return np.asarray(np.maximum(lowest, 0)[:, None] + np.arange(MOST_OPTIONS))

    def near_misses(self, found: Found) -> tuple[RowPairs, RowPairs]:
        """The count on the other side, and that of both sides."""
        rows = np.flatnonzero(found.results["tier"] != Tier.NT)
        matches, selected = found.results["matches"][rows], found.results["selected"][rows]
        return (rows, matches - selected), (rows, matches)

    def nextqa_type(self, root: Selection) -> str:
        return "DC"

    def difficulty(self, program: Program) -> int:
        return max(super().difficulty(program), 2)

    def careless(self, found: Found) -> tuple[Bools, Bools]:
        """One counts every match. The other counts half of them, where the relation is needed."""
        matches, value = found.results["matches"], found.results["value"]
        return matches == value, np.where(found.results["tier"] == Tier.HT, matches // 2, matches) == value
