"""How a subset is built."""

from dataclasses import replace
from typing import Annotated, Any, Literal

from pydantic import Field, StringConstraints, field_validator

from mariogen.qa.definitions import ClipSeconds, Strict, SubsetName, SubsetSettings, frames_of
from mariogen.qa.plans import CLIP_LENGTHS, PLANS, Plan
from mariogen.vocabulary import ENEMIES, FPS, Means

# A little over the MarioQA paper's 78,297, 64,619 and 44,841 questions from 13 hours.
QUESTIONS_PER_HOUR = {
    "NT": 6050,
    "ET": 5000,
    "HT": 3475,
    "PAIRS": 1800,
    "CAUSAL": 2400,
    "YESNO": 1600,
    "STORY": 1000,
    "STORYBOARD": 800,
}
NEW_QUESTIONS_PER_HOUR = 2000


class HoldOuts(Strict):
    """What the test split has, and training and validation never see."""

    kills: tuple[str, ...] = ()  # each as "enemy:means"
    wordings: float = Field(0, ge=0, lt=1)
    skin: Annotated[str, StringConstraints(to_lower=True)] = "default"

    @field_validator("kills")
    @classmethod
    def _name_real_kills(cls, kills: tuple[str, ...]) -> tuple[str, ...]:
        enemies, ways = [enemy.token for enemy in ENEMIES], Means.tokens()
        for kill in kills:
            enemy, _, means = kill.lower().partition(":")
            if enemy not in enemies or means not in ways:
                raise ValueError(
                    f"{kill!r} isn't ENEMY:MEANS. Enemies: {', '.join(enemies)}. Means: {', '.join(ways)}"
                )
        return tuple(sorted({kill.lower() for kill in kills}))


class QuestionOptions(Strict):
    seed: int = Field(0, ge=0)
    size: int | None = Field(None, ge=1, le=10**9)  # questions in each subset
    balance: Literal["blocks", "cap"] = "blocks"
    fps: float = Field(FPS, gt=0)
    lexicon: str = "mario"
    hold_outs: HoldOuts = HoldOuts()
    clip_seconds: ClipSeconds = tuple(length / FPS for length in CLIP_LENGTHS)

    @field_validator("lexicon", "balance", mode="before")
    @classmethod
    def _ignore_case(cls, name: Any) -> Any:
        return name.lower() if isinstance(name, str) else name


class BuildSettings(QuestionOptions):
    """All that a subset is made from, beside the play. The manifest keeps it, so no file is needed again."""

    templates: dict[str, str] = Field({})  # the text of each file that replaces a bundled one
    subsets: dict[SubsetName, SubsetSettings] = Field({})
    # Where each template and wording was read, for messages. A user's paths stay out of the manifest.
    sources: dict[str, str] = Field({}, exclude=True)

    @field_validator("subsets")
    @classmethod
    def _fit_their_names(cls, subsets: dict[str, SubsetSettings]) -> dict[str, SubsetSettings]:
        for name, subset in subsets.items():
            check_subset(name, subset)
        return subsets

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

    def size_of(self, subset: str, hours: float) -> int:
        per_hour = self._about(subset).per_hour or QUESTIONS_PER_HOUR.get(subset, NEW_QUESTIONS_PER_HOUR)
        return self.size or max(round(per_hour * hours), 1)

    def lengths_of(self, subset: str) -> tuple[int, ...]:
        """Of its clips, in frames. Scenes keep their own lengths when those of clips are changed."""
        seconds = self._about(subset).clip_seconds
        if not seconds and subset in PLANS and PLANS[subset].lengths != CLIP_LENGTHS:
            return PLANS[subset].lengths
        return frames_of(seconds or self.clip_seconds)

    def plan(self, subset: str) -> Plan:
        about = self._about(subset)
        return replace(about.mixed(PLANS.get(subset) or about.new_plan()), lengths=self.lengths_of(subset))

    def _about(self, subset: str) -> SubsetSettings:
        return self.subsets.get(subset) or SubsetSettings()


def check_subset(name: str, subset: SubsetSettings) -> None:
    """A new subset needs questions, and a bundled one keeps its own."""
    if name not in QUESTIONS_PER_HOUR:
        if not subset.questions:
            raise ValueError(f"{name} is no bundled subset, so it needs [[subsets.{name}.questions]].")
        if name == "ALL":
            raise ValueError("In results, ALL stands for the subsets together. Choose another name.")
        return
    usable = ["per_hour", "clip_seconds", "mix"][: 3 if name in PLANS else 2 if name == "PAIRS" else 1]
    if other := [key for key, value in subset if value and key not in usable]:
        raise ValueError(f"{name} is a bundled subset, and takes {', '.join(usable)}, but no {other[0]}.")
    families = [family.name.lower() for family in PLANS[name].shares] if subset.mix else []
    if other := [family for family in subset.mix or {} if family not in families]:
        raise ValueError(f"{name} has no family {other[0]}. Choose from {', '.join(families)}.")
