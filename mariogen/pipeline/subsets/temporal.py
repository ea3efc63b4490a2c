"""The MarioQA paper's subsets. Their sizes are a little over its 78,297, 64,619 and 44,841 from 13 hours."""

from mariogen.pipeline.subsets.base import BalancedSubset
from mariogen.qa.programs.tree import Program, Tier


class Temporal(BalancedSubset):
    def subjects(self) -> list[Program]:
        """Narrower patterns are too rare to balance for each reference."""
        domain = self.domain
        return [
            *self.asking("target", domain.common),
            *self.asking("means", (*domain.common, *domain.specific)),
            *self.asking("place", domain.common),
            *self.asking("actor", domain.common),
            *self.asking("count", (each for each in domain.common if not domain.actions[each.action].final)),
            *(subject for state in domain.states for subject in self.asking(state)),
        ]


class NoTemporal(Temporal):
    per_hour, tiers, stride = 6050, (Tier.NT,), 20
    mix = {"target": 0.20, "place": 0.20, "count": 0.27, "few_answers": 0.13, "third": 0.16, "state": 0.04}

    def subjects(self) -> list[Program]:
        domain = self.domain
        return [
            *super().subjects(),
            *self.asking("place", (*domain.specific, *domain.rare)),
            *self.asking("count", domain.specific),
            *self.asking("third", (*domain.common, *domain.specific)),
        ]


class EasyTemporal(Temporal):
    per_hour, tiers, stride = 5000, (Tier.ET,), 80
    mix = {"target": 0.32, "place": 0.18, "count": 0.25, "few_answers": 0.19, "state": 0.06}


class HardTemporal(Temporal):
    per_hour, tiers, stride = 3475, (Tier.HT,), 16
    mix = {
        "target": 0.18,
        "place": 0.09,
        "count": 0.27,
        "needs_reference": 0.24,
        "few_answers": 0.12,
        "few_answers_needs_reference": 0.04,
        "state": 0.06,
    }
