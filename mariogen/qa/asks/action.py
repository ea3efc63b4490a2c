"""`action`: what was done at the same time as the reference, or just before or after it."""

import numpy as np

from mariogen.arrays import Ints
from mariogen.qa.asks.base import ColumnAsk
from mariogen.qa.log import VOLUNTARY, Log
from mariogen.qa.programs.executor import Rules
from mariogen.qa.programs.tree import NEAREST, Relation
from mariogen.qa.text.wording import Wording
from mariogen.schema.domain import Domain, Pattern

JUST = 36  # frames within which an action is just before or after the reference


class ActionAsk(ColumnAsk):
    name = type = "action"
    relations = (*NEAREST, Relation.WHEN)
    # Other things are always done in a clip too, so the reference is always needed.
    rules = Rules(picks_one=True, inclusive=True, always_hard=True, window=JUST)
    flag = VOLUNTARY
    has_distractors = True

    def __init__(self, domain: Domain) -> None:
        super().__init__(domain)
        self.tokens = ("", *domain.actions)

    def column(self, log: Log) -> Ints:
        voluntary = np.array([False, *(action.voluntary for action in self.domain.actions.values())])
        return np.asarray(log.words["action"] * voluntary[log.words["action"]])

    def say(self, wording: Wording, value: int) -> str:
        return str(wording.phrases(Pattern(self.token(value)), 0)["he_happened"])
