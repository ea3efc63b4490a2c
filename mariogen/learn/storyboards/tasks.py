"""The paper's two tasks: ordering a storyboard's keyframes, and retrieving them in order."""

from functools import cached_property

import numpy as np

from mariogen.learn.storyboards.scorers import Scorer, Seen, take_turns
from mariogen.qa.ordering import (
    kendall_tau,
    parse_order,
    recall_at,
    retrieval_candidates,
    retrieval_score,
    tau_at,
)
from mariogen.records import Array

CUT_OFFS = (20, 30)
MEASURES = {"recall": recall_at, "tau": tau_at, "product": retrieval_score}


class Tasks:
    def __init__(self, seen: Seen) -> None:
        self.seen, self.boards = seen, seen.boards

    def orders(self, scorer: Scorer) -> list[list[int]]:
        """For each storyboard, indices of its shuffled keyframes, as in a `value`."""
        return [take_turns(table, table.shape[1]) for table in self.seen.scores(scorer, self.boards.shuffled)]

    def taus(self, orders: list[list[int]]) -> Array:
        truths = (parse_order(item.value) for item in self.boards.items)
        return np.array([kendall_tau(*pair) for pair in zip(orders, truths, strict=True)])

    def retrieval(self, scorer: Scorer) -> dict[int, dict[str, float]]:
        """The mean of each measure, at each cut-off."""
        tables = list(self.seen.scores(scorer, self._candidates))
        return {k: self._measure(k, tables) for k in CUT_OFFS}

    def _measure(self, k: int, tables: list[Array]) -> dict[str, float]:
        retrieved = [
            [candidates[index] for index in take_turns(table, k)]
            for table, candidates in zip(tables, self._candidates, strict=True)
        ]
        pairs = list(zip(retrieved, self.boards.ordered, strict=True))
        return {name: float(np.mean([of(k, *pair) for pair in pairs])) for name, of in MEASURES.items()}

    @cached_property
    def _candidates(self) -> list[list[int]]:
        episodes = np.array([episode for episode, _ in self.boards.keyframes])
        return [
            retrieval_candidates(item.id, np.array(own), episodes).tolist()
            for item, own in zip(self.boards.items, self.boards.shuffled, strict=True)
        ]
