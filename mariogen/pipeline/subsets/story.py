"""The subset after DramaQA: change and cause over long scenes."""

import pyarrow as pa

from mariogen.dataset import Dataset
from mariogen.pipeline.subsets.causal import Causal
from mariogen.qa.audit.baselines import commentary_reader
from mariogen.qa.audit.findings import Finding, audit_subset
from mariogen.qa.log import Log
from mariogen.qa.programs.tree import Program


class Story(Causal):
    per_hour, stride, clip_seconds = 1000, 120, (20, 30, 45, 60, 90)
    mix = {"change": 0.2, "target": 0.18, "needs_reference": 0.12, "cause": 0.42, "origin": 0.08}

    def subjects(self) -> list[Program]:
        subjects = *self.causes(), *self.asking("change"), *self.asking("target", self.domain.plot)
        return [subject._replace(scene=True) for subject in subjects]

    def audit(self, data: Dataset, log: Log, questions: pa.Table) -> list[Finding]:
        return audit_subset(log, self.name, questions, {"commentary alone": commentary_reader})
