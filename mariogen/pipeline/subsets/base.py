"""What every subset can do: be built, verified and audited."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Executor
from functools import cached_property
from typing import Any, ClassVar, NamedTuple

import numpy as np
import pyarrow as pa

from mariogen.dataset import Dataset
from mariogen.errors import InputError
from mariogen.progress import say
from mariogen.qa.asks import asks_of
from mariogen.qa.audit.findings import Finding, Reader, audit_subset
from mariogen.qa.audit.verification import name_faults, program_checks
from mariogen.qa.log import Log
from mariogen.qa.programs.catalogue import Catalogue
from mariogen.qa.programs.tree import Program, Relation, Selection, Tier
from mariogen.qa.sampling.balance import Plan
from mariogen.qa.sampling.draft import Draft, draft_subset
from mariogen.qa.settings import BuildSettings, SubsetSettings, frames_of
from mariogen.qa.table import question_table
from mariogen.qa.text.proofreading import Section
from mariogen.qa.text.wording import Wording
from mariogen.schema.domain import Domain, Pattern
from mariogen.store.tables import IMPORTED_RULES


class Made(NamedTuple):
    table: pa.Table
    rejected: Counter[str]  # how many candidates were rejected for each reason
    files: Mapping[str, pa.Table] = {}  # further tables to store, by name
    replaces: Collection[str] = ()  # those of an earlier build


class Subset:
    per_hour: int  # questions for each hour of play
    clip_seconds: tuple[float, ...] | None = None  # by default, those of the settings
    mix: ClassVar[Mapping[str, float]] = {}  # the share of each family; without any, they take turns
    keys: tuple[str, ...] = ("per_hour",)  # what its table in a settings file may hold
    readers: ClassVar[Mapping[str, Reader]] = {}  # of the log, that the audit tries beside its own
    sections: Sequence[Section] = ()  # of the templates, that `proofread` tries

    def __init__(self, name: str, domain: Domain, settings: BuildSettings) -> None:
        self.name, self.domain, self.settings = name, domain, settings
        self.own = settings.subsets.get(name) or SubsetSettings()

    def build(self, data: Dataset, log: Log, wording: Wording, executor: Executor) -> Made:
        raise NotImplementedError

    def faults(self, log: Log, questions: pa.Table, wording: Wording) -> Iterator[str]:
        """What `verify` finds wrong with its stored questions."""
        raise NotImplementedError

    def audit(self, data: Dataset, log: Log, questions: pa.Table) -> list[Finding]:
        return audit_subset(log, self.name, questions, self.readers)

    def examples(self) -> Iterable[Program]:
        """Programs that between them use every line that its questions could."""
        return ()

    def proofread(self, wording: Wording) -> None:
        """Try the lines of its own `sections`."""

    def size(self, hours: float) -> int:
        return self.settings.size or max(round((self.own.per_hour or self.per_hour) * hours), 1)

    @property
    def lengths(self) -> tuple[int, ...]:
        """Of its clips, in frames."""
        return frames_of(self.own.clip_seconds or self.clip_seconds or self.settings.clip_seconds)

    def defaults(self) -> dict[str, Any]:
        """Its table in the settings file that `init` writes."""
        return {key: getattr(self, key) for key in self.keys if getattr(self, key)}

    def check(self) -> None:
        """Raise ValueError if its settings don't fit it."""
        if other := [key for key, value in self.own if value and key not in self.keys]:
            raise ValueError(
                f"{self.name} is a bundled subset, and takes {', '.join(self.keys)}, but no {other[0]}."
            )
        if other := [family for family in self.own.mix or {} if family not in self.families]:
            raise ValueError(f"{self.name} has no family {other[0]}. Choose from {', '.join(self.families)}.")

    @property
    def families(self) -> Collection[str]:
        """Those that a user's mix may name."""
        return self.mix


class ProgramSubset(Subset):
    """Its questions are programs, which the executor answers."""

    keys: tuple[str, ...] = ("per_hour", "clip_seconds")
    tiers: tuple[Tier, ...]
    relations: Collection[Relation] = frozenset(Relation) - {Relation.BETWEEN}
    references: Sequence[Selection] = ()  # by default, the domain's

    def subjects(self) -> list[Program]:
        """What it asks, apart from when."""
        raise NotImplementedError

    def asking(self, ask: str, patterns: Iterable[Pattern] | None = None) -> list[Program]:
        """An ask of each of the patterns that it fits, or by itself. Empty if the domain lacks the ask."""
        if ask not in asks_of(self.domain):
            return []
        return [Program(ask)] if patterns is None else asks_of(self.domain)[ask].subjects(patterns)

    @cached_property
    def catalogue(self) -> Catalogue:
        in_a_tier = {tier != Tier.NT for tier in self.tiers}
        relations = [relation for relation in self.relations if bool(relation) in in_a_tier]
        if not (subjects := self.subjects()):
            raise InputError(f"{self.name} has nothing to ask about these events.")
        return Catalogue(self.domain, subjects, relations, self.references)

    def faults(self, log: Log, questions: pa.Table, wording: Wording) -> Iterator[str]:
        return name_faults("question", questions["id"], program_checks(log, questions, self.tiers, wording))

    def examples(self) -> Iterator[Program]:
        for program in self.catalogue.examples():
            yield program
            if Relation.NONE in asks_of(self.domain)[program.ask].relations:
                yield program.subject  # a question is also stored without its clause


class BalancedSubset(ProgramSubset):
    """It searches clips for its programs, and chooses among them in blocks. It needs a log alone."""

    keys = (*ProgramSubset.keys, "mix")
    stride: int  # frames of play for each clip that is searched, at 13 hours
    distractors = False  # whether one wrong option must really happen in the clip

    def draft(self, log: Log, executor: Executor, frames: int | None = None) -> Draft:
        total = round(sum((mix := self.own.mix or self.mix).values()), 9)
        shares = {family: share / total for family, share in mix.items() if share}
        options = min(asks_of(self.domain)[ask].options for ask in self.catalogue.asks)
        search = self.catalogue, self.tiers, self.stride, shares, self.lengths, options, self.distractors
        return draft_subset(
            log, Plan(self.name, self.settings, self.size(log.hours), *search), executor, frames
        )

    def build(self, data: Dataset, log: Log, wording: Wording, executor: Executor) -> Made:
        imported = np.sum(np.asarray(log.episodes["rules"]) == IMPORTED_RULES)
        if imported and any(asks_of(self.domain)[ask].type == "causal" for ask in self.catalogue.asks):
            say(
                f"Imported logs name no causes, so {self.name} can't ask why or how "
                f"of {imported:,} of the {len(log.episodes):,} episodes."
            )
        draft = self.draft(log, executor)
        return Made(question_table(draft, wording), draft.rejected)
