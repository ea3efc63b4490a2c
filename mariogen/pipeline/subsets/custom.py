"""A subset that a user defines in a settings file."""

from collections.abc import Mapping
from functools import cached_property
from itertools import starmap
from typing import Any

from mariogen.pipeline.subsets.base import BalancedSubset
from mariogen.qa.asks import asks_of
from mariogen.qa.programs.catalogue import relations_of
from mariogen.qa.programs.tree import NAMED_RELATIONS, NEAREST, Program, Relation, Selection, Tier
from mariogen.qa.settings import Asking, BuildSettings, SubsetSettings
from mariogen.schema.domain import Domain, Pattern

MOST_SELECTIONS = 64


class CustomSubset(BalancedSubset):
    per_hour = 2000
    stride = 12  # as close a search as any bundled subset's, since a narrow question is rare
    keys = (*SubsetSettings.model_fields,)

    def __init__(self, name: str, domain: Domain, settings: BuildSettings) -> None:
        super().__init__(name, domain, settings)
        self.asks = asks_of(domain)
        self.tiers = tuple(tier for tier in Tier if tier.name in self.own.tiers or not self.own.tiers)
        if self.own.relations:
            self.relations = [Relation.LISTED, *(Relation[name.upper()] for name in self.own.relations)]

    @cached_property
    def references(self) -> list[Selection]:  # type: ignore[override]
        return list(dict.fromkeys(starmap(self._reference, enumerate(self.own.references, 1))))

    @property
    def distractors(self) -> bool:  # type: ignore[override]
        return all(self.asks[ask].has_distractors for ask in self.catalogue.asks)

    @property
    def families(self) -> list[str]:
        return sorted({family.name for ask in self.asks.values() for family in ask.families()})

    def subjects(self) -> list[Program]:
        return [subject for asking in self.own.questions for subject in self._subjects_of(asking)]

    def check(self) -> None:
        if not self.own.questions:
            raise ValueError(
                f"{self.name} is no bundled subset, so it needs [[subsets.{self.name}.questions]]."
            )
        if self.name == "ALL":
            raise ValueError("In results, ALL stands for the subsets together. Choose another name.")
        super().check()
        if len(set(subjects := self.subjects())) < len(subjects):
            raise ValueError("This subset asks the same of one pattern twice.")
        fewest = min((self.asks[subject.ask] for subject in subjects), key=lambda ask: ask.options)
        if any(self.asks[subject.ask].options != fewest.options for subject in subjects):
            raise ValueError(
                f"Questions of {fewest.name} have fewer options, so they need a subset of their own."
            )
        for subject in subjects:
            takes = relations_of(self.asks[subject.ask], subject)
            if Relation.LISTED in takes and any(reference.picks for reference in self.references):
                raise ValueError(
                    f"A question of {subject.ask} lists its references, so they must be patterns."
                )
            if not any(clause.relation in takes for clause in self.catalogue.clauses):
                named = ", ".join(name for name, relation in NAMED_RELATIONS.items() if relation in takes)
                raise ValueError(
                    f"These relations, tiers and references leave no question of {subject.ask}. It takes "
                    f"{named or 'three references, in HT'}. NT has only none, and between needs two."
                )

    def _subjects_of(self, asking: Asking) -> list[Program]:
        if asking.ask not in self.asks:
            raise ValueError(f"Unknown ask {asking.ask!r}. Choose from {', '.join(self.asks)}.")
        ask, patterns = self.asks[asking.ask], list(map(self._pattern, asking.of))
        if not patterns and ask.subjects(self.domain.patterns):
            raise ValueError(f"A question of {ask.name} needs `of`, the events that it is about.")
        if unfit := [pattern for pattern in patterns if not ask.fits(pattern)]:
            raise ValueError(f"{ask.name} can't be asked of {unfit[0].tokens()}.")
        if asking.nth and not (patterns and NEAREST[0] in ask.relations and all(asking.nth)):
            raise ValueError(
                f"{ask.name} can't take this nth. It picks one match of `of`: 1 is the first, -1 the last."
            )
        return [
            Program(ask.name, Selection(of, nth=nth))
            for of in [*patterns] or (None,)
            for nth in asking.nth or [0]
        ]

    def _reference(self, number: int, parts: Mapping[str, Any]) -> Selection:
        try:
            if repr(parts).count("'of'") > MOST_SELECTIONS:
                raise ValueError(f"A reference nests at most {MOST_SELECTIONS} selections.")
            return self._canonical(Selection.parse_anchor(parts, self._pattern))
        except ValueError as error:
            raise ValueError(f"references[{number}]: {error}") from error

    def _canonical(self, selection: Selection) -> Selection:
        return selection.related(selection.relation, tuple(map(self._canonical, selection.anchors)))

    def _pattern(self, tokens: Any) -> Pattern:
        """Each meaning has one spelling, or one text could have two programs."""
        if not isinstance(tokens, dict) or "action" not in tokens:
            raise ValueError('A pattern needs an action, as in { action = "kick" }.')
        known = [pattern.tokens() for pattern in self.domain.patterns]
        for key in sorted(tokens, key=lambda key: key != "action"):
            if key not in Pattern._fields:
                raise ValueError(
                    f"A pattern has no key {key!r}. For a selection, put the pattern under `of`."
                )
            choices = [*dict.fromkeys(each[key] for each in known if key in each)]
            if not choices:
                raise ValueError(f"This pattern of {tokens['action']} needs no {key}. Leave it out.")
            if tokens[key] not in choices:
                raise ValueError(
                    f"The {key} can't be {tokens[key]!r} here. Choose from {', '.join(choices)}."
                )
            known = [each for each in known if each.get(key) == tokens[key]]
        if tokens not in known:
            raise ValueError(f"This pattern of {tokens['action']} needs a kind or a target.")
        return Pattern(**tokens)
