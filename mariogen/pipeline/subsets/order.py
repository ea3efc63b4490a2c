"""ORDER: three events to put in order. Each block has five of their six orders."""

from mariogen.pipeline.subsets.base import BalancedSubset
from mariogen.qa.programs.tree import Program, Tier


class OrderSubset(BalancedSubset):
    per_hour, tiers, stride = 1500, (Tier.HT,), 80

    def subjects(self) -> list[Program]:
        return self.asking("order")
