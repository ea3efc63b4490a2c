"""Auditing a question set."""

from dataclasses import dataclass
from typing import Any

import pyarrow as pa

from mariogen.dataset import Dataset
from mariogen.pipeline.logs import read_log
from mariogen.pipeline.subsets import MARIOQA, subset_named
from mariogen.pipeline.workers import threads
from mariogen.qa.audit.findings import Finding
from mariogen.qa.audit.statistics import statistics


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
    main = [name for name in subsets if name in MARIOQA]
    described = subsets | (
        {"+".join(main): pa.concat_tables(subsets[name] for name in main)} if main[1:] else {}
    )

    def examine(name: str, questions: pa.Table) -> list[Finding]:
        return subset_named(name, data.domain, data.settings(name)).audit(data, log, questions)

    with threads() as executor:
        findings = executor.map(examine, subsets, subsets.values())
        figures = executor.map(lambda table: statistics(log, table), described.values())
        return Audit(dict(zip(subsets, findings, strict=True)), dict(zip(described, figures, strict=True)))
