"""How a subset is built."""

from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field, field_validator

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
CLIP_LENGTHS = (72, 96, 120, 144)


class HoldOuts(BaseModel):
    """What the test split has, and training and validation never see."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    kills: tuple[str, ...] = ()  # each as "enemy:means"
    wordings: float = Field(0, ge=0, lt=1)
    skin: str = "default"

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


class BuildSettings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    seed: int = Field(0, ge=0)
    size: int | None = Field(None, ge=1, le=10**9)  # questions in each subset
    balance: Literal["blocks", "cap"] = "blocks"
    fps: float = Field(FPS, gt=0)
    lexicon: str = "mario"
    templates: dict[str, str] = {}  # the text of each file that replaces a bundled one
    hold_outs: HoldOuts = HoldOuts()

    @field_validator("lexicon", "balance", mode="before")
    @classmethod
    def _ignore_case(cls, name: Any) -> Any:
        return name.lower() if isinstance(name, str) else name

    def size_of(self, subset: str, hours: float) -> int:
        return self.size or round(QUESTIONS_PER_HOUR[subset] * hours)
