"""Auditing a question set."""

from dataclasses import dataclass
from typing import Any

import pyarrow as pa

from mariogen.dataset import Dataset
from mariogen.pipeline.logs import read_log
from mariogen.pipeline.scenery import scenery_reader
from mariogen.pipeline.workers import threads
from mariogen.qa.audit import Finding, audit_subset
from mariogen.qa.program import Subset
from mariogen.qa.statistics import statistics
from mariogen.qa.storyboard_audit import audit_storyboards


@dataclass(frozen=True)
class Audit:
    # By subset. The first finding is about all of it, and none means that it has no test split.
    findings: dict[str, list[Finding]]
    statistics: dict[str, dict[str, Any]]

    def leaks(self) -> list[str]:
        return [
            f"{finding.subset} ({finding.slice}): {name} scores {finding.blind[name]}, and chance is "
            f"{finding.chance:.1f}"
            for findings in self.findings.values()
            for finding in findings
            for name in finding.leaks
        ]

    def too_small(self) -> list[str]:
        return [subset for subset, findings in self.findings.items() if not findings or findings[0].too_small]


def audit(data: Dataset, subsets: dict[str, pa.Table]) -> Audit:
    log = read_log(data, with_twins=True)
    main = [name for name in subsets if name in Subset.__members__]
    described = subsets | (
        {"+".join(main): pa.concat_tables(subsets[name] for name in main)} if main[1:] else {}
    )

    def examine(name: str, questions: pa.Table) -> list[Finding]:
        if name == "STORYBOARD":
            return audit_storyboards(log, scenery_reader(data, log), questions)
        return audit_subset(log, name, questions)

    with threads() as executor:
        findings = executor.map(examine, subsets, subsets.values())
        figures = executor.map(lambda table: statistics(log, table), described.values())
        return Audit(dict(zip(subsets, findings, strict=True)), dict(zip(described, figures, strict=True)))
