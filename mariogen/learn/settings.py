"""What a run trains, and for how long. This module loads without torch."""

from collections.abc import Iterable
from typing import Annotated, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, field_validator, model_validator

from mariogen.learn.models.registry import MODELS
from mariogen.store.manifest import DEFAULT_SET, Name

SUBSETS = ("NT", "ET", "HT")
CASES = {1: SUBSETS[:1], 2: SUBSETS[:2], 3: SUBSETS}  # what each case trains on
GRU = "gru"

Protocol = Literal["labelled", "paper"]
Size = Literal["small", "paper"]
Count = Annotated[int, Field(ge=1)]
Minutes = Annotated[float, Field(gt=0, allow_inf_nan=False)]


class TaskSettings(BaseModel):
    """What every task takes. Those beside the curriculum train a fixed list of models."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    steps: Count | None = None  # of each model
    encoder_steps: Count | None = None
    device: Literal["auto", "cpu", "cuda", "mps"] = "auto"
    name: Name | None = None
    set_name: Name = DEFAULT_SET


class StoryboardSettings(TaskSettings):
    minutes: Minutes | None = None


class TrainSettings(TaskSettings):
    cases: tuple[int, ...] = tuple(CASES)
    models: tuple[str, ...] = ("ours", "Q")
    protocol: Protocol = "labelled"
    size: Size = "small"
    reader: str = GRU  # or the name of a pretrained sentence encoder
    matched: bool = False
    seeds: Count = 1
    minutes: Minutes | None = None

    @field_validator("cases", mode="before")
    @classmethod
    def _known_cases(cls, cases: object) -> list[int]:
        return [int(case) for case in _choose("case", _listed(cases), [str(case) for case in CASES])]

    @field_validator("models", mode="before")
    @classmethod
    def _known_models(cls, models: object) -> list[str]:
        names = _listed(models)
        return _choose("model", MODELS if "all" in map(str.lower, names) else names, MODELS)

    @model_validator(mode="after")
    def _size_fits_protocol(self) -> Self:
        if self.size == "paper" and self.protocol != "paper":
            raise ValueError("The paper's size needs --protocol paper.")
        if self.encoder_steps and self.protocol == "paper":
            raise ValueError("The paper protocol trains no separate encoder. Leave out --encoder-steps.")
        return self


def _listed(names: object) -> list[str]:
    """From a sequence, or from text with commas."""
    items = names if isinstance(names, Iterable) and not isinstance(names, str) else str(names).split(",")
    return [str(item).strip() for item in items]


def _choose(what: str, names: Iterable[str], known: Iterable[str]) -> list[str]:
    """The named choices in their usual spelling and order."""
    spelling = {name.lower(): name for name in known}
    chosen = {name.lower(): name for name in names}
    unknown = [name for key, name in chosen.items() if key not in spelling]
    if unknown or not chosen:
        problem = f"Unknown {what} {unknown[0]!r}" if unknown else f"No {what} is named"
        raise ValueError(f"{problem}. Choose from {', '.join(spelling.values())}.")
    return [name for key, name in spelling.items() if key in chosen]
