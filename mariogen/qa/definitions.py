"""What a user may say of a subset: changes to a bundled one, or all of a new one."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, StringConstraints, model_validator

from mariogen.qa.catalogue import PATTERNS, TEMPORAL, Catalogue, patterns_for
from mariogen.qa.mix import MOST_OPTIONS, Family
from mariogen.qa.plans import Plan
from mariogen.qa.program import CAUSAL_ASKS, Ask, Pattern, Program, Relation, Subset
from mariogen.vocabulary import FPS

STRIDE = 12  # as close a search as any bundled subset's, since a narrow question is rare


def listed(given: Any) -> Any:
    return given if isinstance(given, list | tuple) else [given]


def _upper(name: Any) -> Any:
    return name.upper() if isinstance(name, str) else name


def one_of(names: Iterable[str], noun: str) -> BeforeValidator:
    """Accept these names, in any letter case."""
    known = {name.lower(): name for name in names}

    def look_up(name: Any) -> str:
        if str(name).lower() not in known:
            raise ValueError(f"Unknown {noun} {name!r}. Choose from {', '.join(known.values())}.")
        return known[name.lower()]

    return BeforeValidator(look_up)


def _known_pattern(tokens: Any) -> dict[str, str]:
    """Each meaning has one spelling, or one text could have two programs."""
    if not isinstance(tokens, dict) or "action" not in tokens:
        raise ValueError('A pattern needs an action, as in { action = "kick" }.')
    given = {key: str(token).lower() for key, token in tokens.items()}
    known = [pattern.tokens() for pattern in PATTERNS]
    for key in sorted(given, key=lambda key: key != "action"):
        if key not in Pattern._fields:
            raise ValueError(f"unknown key {key}. A pattern has {', '.join(Pattern._fields)}.")
        choices = dict.fromkeys(each[key] for each in known if key in each)
        if not choices:
            raise ValueError(f"This pattern of {given['action']} needs no {key}. Leave it out.")
        if given[key] not in choices:
            raise ValueError(f"The {key} can't be {given[key]!r} here. Choose from {', '.join(choices)}.")
        known = [each for each in known if each.get(key) == given[key]]
    if given not in known:
        raise ValueError(f"This pattern of {given['action']} needs a kind or a target.")
    return given


Patterns = Annotated[
    tuple[Annotated[dict[str, str], BeforeValidator(_known_pattern)], ...], BeforeValidator(listed)
]
ClipSeconds = Annotated[
    tuple[Annotated[float, Field(ge=1, le=120)], ...], Field(min_length=1), BeforeValidator(listed)
]
SubsetName = Annotated[str, StringConstraints(pattern=r"^[A-Z][A-Z0-9_]{0,31}$"), BeforeValidator(_upper)]
Mix = dict[
    Annotated[str, one_of((family.name.lower() for family in Family), "family")],
    Annotated[float, Field(ge=0, le=10**6)],
]


class Strict(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class Asking(Strict):
    """One ask, of each of some patterns."""

    ask: Annotated[str, one_of((ask.name.lower() for ask in Ask), "ask")]
    of: Patterns = ()
    wordings: Annotated[tuple[str, ...], BeforeValidator(listed)] = ()

    @property
    def subjects(self) -> list[Program]:
        ask = Ask[self.ask.upper()]
        return [Program(ask, Pattern.from_tokens(tokens)) for tokens in self.of] or [Program(ask)]

    @model_validator(mode="after")
    def _ask_what_has_an_answer(self) -> Self:
        for ask, pattern, *_ in self.subjects:
            fitting = patterns_for(ask)
            if fitting and not pattern:
                raise ValueError(f"A question of {self.ask} needs `of`, the events that it is about.")
            if pattern and pattern not in fitting:
                raise ValueError(f"{self.ask} can't be asked of {pattern.tokens()}.")
        return self


class SubsetSettings(Strict):
    per_hour: int | None = Field(None, ge=1, le=10**6)
    clip_seconds: ClipSeconds | None = None
    mix: Mix | None = None
    # Only for a new subset.
    questions: tuple[Asking, ...] = ()
    relations: tuple[Annotated[str, one_of((each.token for each in Relation), "relation")], ...] = ()
    tiers: tuple[Annotated[Literal["NT", "ET", "HT"], BeforeValidator(_upper)], ...] = ()
    references: Patterns = ()

    @property
    def subjects(self) -> list[Program]:
        return [subject for asking in self.questions for subject in asking.subjects]

    def new_plan(self) -> Plan:
        asks = {subject.ask for subject in self.subjects}
        references = tuple(dict.fromkeys(map(Pattern.from_tokens, self.references))) or TEMPORAL.references
        return Plan(
            Catalogue(tuple(self.subjects), references),
            tuple(tier for tier in Subset if tier.name in self.tiers or not self.tiers),
            STRIDE,
            {},
            options=2 if Ask.EXISTS in asks else MOST_OPTIONS,
            decoys=asks <= {*CAUSAL_ASKS, Ask.ACTION},
            relations=tuple(map(Relation.of, self.relations)) or tuple(Relation),
        )

    def mixed(self, plan: Plan) -> Plan:
        if self.mix is None:
            return plan
        total = round(sum(self.mix.values()), 9)
        shares = {Family[name.upper()]: share / total for name, share in self.mix.items() if share}
        return replace(plan, shares=shares)

    @model_validator(mode="after")
    def _make_sense(self) -> Self:
        if self.mix is not None and sum(self.mix.values()) < 1e-6:
            raise ValueError("A mix needs a share above 0.")
        if len(set(self.subjects)) < len(self.subjects):
            raise ValueError("This subset asks the same of one pattern twice.")
        if len({subject.ask == Ask.EXISTS for subject in self.subjects}) > 1:
            raise ValueError("Questions of exists have two options, so they need a subset of their own.")
        plan = self.new_plan()
        for subject in self.subjects:
            if not plan.relations_of(subject):
                takes = ", ".join(relation.token for relation in subject.relations)
                raise ValueError(
                    f"These relations and tiers leave no question of {subject.ask.name.lower()}. "
                    f"It takes {takes}; NT has only none, and ET and HT have the others."
                )
        return self


def frames_of(seconds: Iterable[float]) -> tuple[int, ...]:
    return tuple(round(each * FPS) for each in seconds)
