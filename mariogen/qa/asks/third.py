"""`third`: where the selected event falls in the clip."""

import numpy as np

from mariogen.arrays import Ints
from mariogen.qa.asks.base import EventAsk, Found
from mariogen.qa.programs.executor import Reject
from mariogen.qa.programs.tree import Relation
from mariogen.qa.text.lexicon import THIRDS
from mariogen.qa.text.wording import Wording


class ThirdAsk(EventAsk):
    name = "third"
    tokens = ("", *THIRDS)
    limited = True
    relations = (Relation.NONE,)

    def values(self, found: Found, rows: Ints | slice, events: Ints) -> Ints:
        begin, end = found.clips["begin"][rows], found.clips["end"][rows]
        return np.asarray(1 + 3 * (found.log.events["frame"][events] - begin) // (end - begin))

    def check(self, found: Found) -> None:
        """The whole event must lie well clear of both boundaries."""
        event, begin = found.log.events.take(found.results["selected_first"]), found.clips["begin"]
        boundaries = np.outer([1, 2], found.clips["end"] - begin)  # in thirds of a frame
        gaps = np.maximum(3 * (event["frame"] - begin) - boundaries, boundaries - 3 * (event["end"] - begin))
        gap = gaps.min(axis=0) // 3
        found.reject(gap <= self.domain.margin, Reject.NEAR_A_BOUNDARY)
        found.limit_period(gap)

    def say(self, wording: Wording, value: int) -> str:
        return wording.lexicon.names[self.token(value)].name
