"""The subsets after NExT-QA (why and how, and yes or no) and after DramaQA (long scenes)."""

from mariogen.pipeline.subsets.base import BalancedSubset
from mariogen.qa.audit.baselines import commentary_reader
from mariogen.qa.programs.tree import Program, Tier


class CausalSubset(BalancedSubset):
    per_hour, tiers, stride, distractors = 2400, (Tier.NT, Tier.HT), 12, True
    mix = {"cause": 0.62, "origin": 0.04, "action": 0.34}

    def subjects(self) -> list[Program]:
        return [*self.causes(), *self.asking("action")]

    def causes(self) -> list[Program]:
        causes = self.domain.causes
        return [*self.asking("cause", (*causes.why, *causes.how)), *self.asking("origin", causes.uses)]


class YesNoSubset(BalancedSubset):
    per_hour, tiers, stride = 1600, (Tier.NT, Tier.HT), 160
    mix = {"yes_no": 1}

    def subjects(self) -> list[Program]:
        return self.asking("exists", (*self.domain.common, *self.domain.specific))


class StorySubset(CausalSubset):
    per_hour, stride, clip_seconds = 1000, 120, (20, 30, 45, 60, 90)
    mix = {"change": 0.2, "target": 0.18, "needs_reference": 0.12, "cause": 0.42, "origin": 0.08}
    readers = {"commentary alone": commentary_reader}

    def subjects(self) -> list[Program]:
        subjects = *self.causes(), *self.asking("change"), *self.asking("target", self.domain.plot)
        return [subject._replace(scene=True) for subject in subjects]
