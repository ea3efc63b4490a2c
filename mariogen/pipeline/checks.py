"""Checking a data folder: `audit` for leaks, and `verify` against its manifest and its log."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import pyarrow as pa

from mariogen.dataset import Dataset
from mariogen.errors import InputError
from mariogen.pipeline.logs import read_log
from mariogen.pipeline.subsets import MARIOQA, subset_named
from mariogen.pipeline.workers import threads
from mariogen.qa.audit.findings import Finding, statistics
from mariogen.qa.audit.verification import split_faults
from mariogen.qa.text.wording import Wording
from mariogen.store.folder import Folder
from mariogen.store.manifest import DEFAULT_SET, is_recorded, questions_file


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


TABLE_FOLDERS = ("episodes", "events", "scenes", "frames", "qa", "twins/*", "sets/*/qa")


def find_faults(data: Dataset) -> Iterator[str]:
    """Each fault in a line that names the file, question or episode."""
    if data.set != DEFAULT_SET and not data.subsets:
        raise InputError(f"{data.path} has no set {data.set!r}.")
    yield from _file_faults(data.folder)
    try:
        log = read_log(data, with_twins=True)
    except InputError as error:
        yield f"No question was checked: {error}"
        return
    yield from split_faults(log)
    for name in data.subsets:
        file, settings = data.path / questions_file(data.set, name), data.settings(name)
        subset, wording = subset_named(name, data.domain, settings), Wording(data.domain, settings)
        try:
            for fault in subset.faults(log, data.questions(name).table, wording):
                yield f"{file}: {fault}"
        except InputError as error:
            yield f"{file} was not checked: {error}"


def _remedy(name: str) -> str:
    if name.startswith("frames/"):
        return "The same `mariogen import-log` makes it again."
    if is_recorded(name):
        return "It was played or imported, so restore it from a copy."
    command = "build-qa" if name.startswith(("qa/", "sets/", "twins/")) else "simulate"
    return f"The same `mariogen {command}` makes it again."


def _file_faults(folder: Folder) -> Iterator[str]:
    names = folder.names("")
    with threads() as executor:
        for name, intact in zip(names, executor.map(folder.is_intact, names), strict=True):
            if not intact:
                state = "doesn't match its checksum" if (folder.path / name).exists() else "is missing"
                yield f"{folder.path / name} {state}. {_remedy(name)}"
    for pattern in TABLE_FOLDERS:
        for path in sorted(folder.path.glob(f"{pattern}/[!.]*.parquet")):
            if path.relative_to(folder.path).as_posix() not in folder.manifest.files:
                yield f"{path} isn't in the manifest, so mariogen ignores it, while other readers won't."
