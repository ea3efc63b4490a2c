"""`order`: in which order three listed events happened. `2 1 3` says that the second one came first."""

from itertools import permutations

import numpy as np

from mariogen.qa.asks.base import Ask, Found, RowPairs
from mariogen.qa.clips import Clips
from mariogen.qa.columns import ranges
from mariogen.qa.log import Log
from mariogen.qa.programs.executor import Reject, Rules
from mariogen.qa.programs.tree import Relation
from mariogen.qa.text.wording import Wording

ORDERS = np.array(list(permutations(range(3))))


class OrderAsk(Ask):
    name = type = file = "order"
    tokens = ("", *(" ".join(map(str, order + 1)) for order in ORDERS))
    relations = (Relation.LISTED,)
    rules = Rules(always_hard=True)

    def answer(self, found: Found) -> None:
        anchors = found.results["anchors"]
        order = np.argsort(anchors, axis=1)  # the log is in order of time
        found.results["value"] = 1 + (order[:, None] == ORDERS).all(axis=2).argmax(axis=1)
        events = found.log.events.take(np.sort(anchors, axis=1))
        gap = (events["frame"][:, 1:] - events["end"][:, :-1]).min(axis=1)
        found.reject(gap <= self.domain.margin, Reject.NEAR_ANOTHER_MATCH)
        found.limit_period(gap)

    def happening(self, log: Log, clips: Clips) -> RowPairs:
        """Every order is one of events that are in the clip."""
        return ranges(np.ones(len(clips), int), np.full(len(clips), len(self.tokens)))

    def say(self, wording: Wording, value: int) -> str:
        return self.token(value).replace(" ", ", ")
