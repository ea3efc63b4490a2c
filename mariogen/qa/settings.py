"""How a subset is built. What depends on the domain or the subset is checked where those are known."""

from collections.abc import Iterable
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, StringConstraints, model_validator

from mariogen.errors import InputError
from mariogen.qa.programs.tree import NAMED_RELATIONS
from mariogen.schema import FPS
from mariogen.schema.domain import Domain, Pattern
from mariogen.toml_files import Strict, listed, one_of


def _in_case(change: Any) -> BeforeValidator:
    """Change the letter case of a text, and of the texts inside a table."""

    def changed(given: Any) -> Any:
        if isinstance(given, dict):
            return {key: changed(value) for key, value in given.items()}
        return change(given) if isinstance(given, str) else given

    return BeforeValidator(changed)


LowerCase = Annotated[str, _in_case(str.lower)]
Tables = Annotated[tuple[Annotated[dict[str, Any], _in_case(str.lower)], ...], BeforeValidator(listed)]
ClipSeconds = Annotated[
    tuple[Annotated[float, Field(ge=1, le=120)], ...], Field(min_length=1), BeforeValidator(listed)
]
SubsetName = Annotated[str, StringConstraints(pattern=r"^[A-Z][A-Z0-9_]{0,31}$"), _in_case(str.upper)]
RelationName = Annotated[str, one_of(NAMED_RELATIONS, "relation")]


class Asking(Strict):
    """One ask, of each of some patterns."""

    ask: LowerCase
    of: Tables = ()
    nth: Annotated[
        tuple[Annotated[int, Field(ge=-999, le=999, strict=True)], ...], BeforeValidator(listed)
    ] = ()
    wordings: Annotated[tuple[str, ...], BeforeValidator(listed)] = ()


class SubsetSettings(Strict):
    """What a user may say of a subset: changes to a bundled one, or all of a new one."""

    per_hour: int | None = Field(None, ge=1, le=10**6)
    clip_seconds: ClipSeconds | None = None
    mix: dict[LowerCase, Annotated[float, Field(ge=0, le=10**6)]] | None = None
    # Only for a new subset.
    questions: tuple[Asking, ...] = ()
    relations: Annotated[tuple[RelationName, ...], BeforeValidator(listed)] = ()
    tiers: tuple[Annotated[Literal["NT", "ET", "HT"], _in_case(str.upper)], ...] = ()
    references: Tables = Field((), max_length=200)  # `between` tries every pair of them

    @model_validator(mode="after")
    def _have_a_share(self) -> Self:
        if self.mix is not None and sum(self.mix.values()) < 1e-6:
            raise ValueError("A mix needs a share above 0.")
        return self


class HoldOuts(Strict):
    """What the test split has, and training and validation never see."""

    # Each as "enemy:means".
    kills: Annotated[tuple[LowerCase, ...], AfterValidator(lambda kills: tuple(sorted(set(kills))))] = ()
    wordings: float = Field(0, ge=0, lt=1)
    skin: LowerCase = "default"

    def patterns(self, domain: Domain) -> list[Pattern]:
        known = {
            f"{each.target}:{each.means}": each for each in domain.patterns if each.target and each.means
        }
        if unknown := [kill for kill in self.kills if kill not in known]:
            targets, ways = (dict.fromkeys(kill.split(":")[part] for kill in known) for part in (0, 1))
            raise InputError(
                f"{unknown[0]!r} isn't ENEMY:MEANS. Enemies: {', '.join(targets)}. Means: {', '.join(ways)}"
            )
        return [known[kill] for kill in self.kills]


class QuestionOptions(Strict):
    seed: int = Field(0, ge=0)
    size: int | None = Field(None, ge=1, le=10**9)  # questions in each subset
    balance: Annotated[Literal["blocks", "cap"], _in_case(str.lower)] = "blocks"
    fps: float = Field(FPS, gt=0)
    lexicon: LowerCase = "mario"
    hold_outs: HoldOuts = HoldOuts()
    clip_seconds: ClipSeconds = (3.0, 4.0, 5.0, 6.0)


class BuildSettings(QuestionOptions):
    """All that a subset is made from, beside the play. The manifest keeps it, so no file is needed again."""

    templates: dict[str, str] = Field({})  # the text of each file that replaces a bundled one
    subsets: dict[SubsetName, SubsetSettings] = Field({})
    # Where each template and wording was read, for messages. A user's paths stay out of the manifest.
    sources: dict[str, str] = Field({}, exclude=True)

    def over(self, stored: "BuildSettings") -> "BuildSettings":
        """Stored settings, with those that were given here in their place."""
        given = self.model_dump(exclude_unset=True)
        nested = {name: stored.model_dump()[name] | given.get(name, {}) for name in ("hold_outs", "subsets")}
        return BuildSettings.model_validate(stored.model_dump() | given | nested | {"sources": self.sources})

    def differences(self, other: "BuildSettings") -> list[str]:
        """The names of the settings that differ."""
        ours, theirs = self.model_dump(), other.model_dump()
        return [name for name in ours if ours[name] != theirs[name]]

    @property
    def new_subsets(self) -> list[str]:
        return [name for name, subset in self.subsets.items() if subset.questions]


def frames_of(seconds: Iterable[float]) -> tuple[int, ...]:
    return tuple(round(each * FPS) for each in seconds)
