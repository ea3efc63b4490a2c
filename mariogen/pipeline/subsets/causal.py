"""The subsets after NExT-QA: why and how, and yes or no."""

from mariogen.pipeline.subsets.base import BalancedSubset
from mariogen.qa.programs.tree import Program, Tier


class Causal(BalancedSubset):
    per_hour, tiers, stride, distractors = 2400, (Tier.NT, Tier.HT), 12, True
    mix = {"cause": 0.62, "origin": 0.04, "action": 0.34}

    def subjects(self) -> list[Program]:
        return [*self.causes(), *self.asking("action")]

    def causes(self) -> list[Program]:
        causes = self.domain.causes
        return [*self.asking("cause", (*causes.why, *causes.how)), *self.asking("origin", causes.uses)]


class YesNo(BalancedSubset):
    per_hour, tiers, stride = 1600, (Tier.NT, Tier.HT), 160
    mix = {"yes_no": 1}

    def subjects(self) -> list[Program]:
        return self.asking("exists", (*self.domain.common, *self.domain.specific))
