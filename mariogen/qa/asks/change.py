"""`change`: from what to what the state went, the last time before the reference or the first time after."""

import numpy as np

from mariogen.arrays import Ints
from mariogen.qa.asks.base import Ask, ColumnAsk, Found
from mariogen.qa.log import Log
from mariogen.qa.programs.executor import Rules
from mariogen.qa.programs.tree import NEAREST
from mariogen.qa.text.wording import Wording
from mariogen.schema.domain import Domain


class ChangeAsk(ColumnAsk):
    name = type = "change"
    sections = ("change",)
    relations = NEAREST
    rules = Rules(picks_one=True, inclusive=True)

    def __init__(self, domain: Domain, state: str) -> None:
        super().__init__(domain)
        self.flag = self.state = state
        self.changes = list(dict.fromkeys(each[1:] for each in domain.states[state].transitions))
        self.tokens = ("", *(f"{before}_to_{after}" for before, after in self.changes))

    @classmethod
    def all_in(cls, domain: Domain) -> list[Ask]:
        return [cls(domain, state)] if (state := domain.changing_state) else []

    def column(self, log: Log) -> Ints:
        states = ("", *self.domain.states[self.state].values)
        values = np.zeros((len(states), len(states)), int)
        for value, (before, after) in enumerate(self.changes, 1):
            values[states.index(before), states.index(after)] = value
        return np.asarray(values[log.words[self.state], log.after[self.state]])

    def check(self, found: Found) -> None:
        """Some frame must show the state before it."""
        found.limit_period(found.log.events["frame"][found.results["selected_first"]] - found.clips["begin"])

    def say(self, wording: Wording, value: int) -> str:
        before, after = (wording.lexicon.names[token] for token in self.changes[value - 1])
        return wording.answer_line(self.name, self.token(value), before=before, after=after)
