"""Each state of the domain, such as `form`: what holds for the whole clip or, with `when`, at the reference.

The matches of such a question are the events that change the state.
"""

import numpy as np

from mariogen.arrays import Bools, Floats, Ints
from mariogen.qa.asks.base import Ask, ColumnAsk, Found, RowPairs
from mariogen.qa.clips import Clips, events_inside
from mariogen.qa.log import NO_EVENT, Log
from mariogen.qa.programs.executor import Reject, Rules
from mariogen.qa.programs.tree import Program, Relation, Selection
from mariogen.schema.domain import Domain


class StateAsk(ColumnAsk):
    type = family_name = "state"
    limited = True
    relations = (Relation.NONE, Relation.WHEN)
    rules = Rules()

    def __init__(self, domain: Domain, name: str) -> None:
        super().__init__(domain)
        self.name, self.flag, self.tokens = name, name, ("", *domain.states[name].values)

    @classmethod
    def all_in(cls, domain: Domain) -> list[Ask]:
        return [cls(domain, name) for name in domain.states]

    def column(self, log: Log) -> Ints:
        return log.words[self.name]

    def answer(self, found: Found) -> None:
        log, events = found.log, found.results["anchors"][:, 0].copy()
        whole = events == NO_EVENT
        clips = found.clips.compress(whole)
        opening, beyond = log.first_event_from(clips["episode"], np.stack([clips["begin"], clips["end"]]))
        events[whole] = np.where(opening < beyond, opening, NO_EVENT)
        found.reject(whole & (found.results["matches"] > 0), Reject.NOT_UNIQUE)
        found.reject(events == NO_EVENT, Reject.NO_MATCH)  # only an event tells the state
        found.results["value"][events != NO_EVENT] = self.column(log)[events[events != NO_EVENT]]
        found.reject(found.results["value"] == 0, Reject.NO_CLEAR_VALUE)

    def possible(self, log: Log, subject: Program) -> Ints:
        return np.setdiff1d(self.column(log)[log.events["visible"]], 0)

    def happening(self, log: Log, clips: Clips) -> RowPairs:
        rows, events = events_inside(log, clips)
        return np.tile(rows, 2), np.append(self.column(log)[events], log.after[self.name][events])

    def nextqa_type(self, root: Selection) -> str:
        is_setting = not root.relation and not self.domain.states[self.name].transitions
        return "DL" if is_setting else super().nextqa_type(root)

    def careless(self, found: Found) -> tuple[Bools, Floats]:
        steady, (at_the_start, commonest) = found.results["matches"] == 0, super().careless(found)
        return steady | at_the_start, np.where(steady, 1.0, commonest)
