"""What a storyboard run trains, and for how long. This module loads without torch."""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field

from mariogen.learn.settings import Count
from mariogen.store.manifest import DEFAULT_SET, Name


class StoryboardSettings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    steps: Count | None = None  # of each orderer
    encoder_steps: Count | None = None
    minutes: Annotated[float, Field(gt=0, allow_inf_nan=False)] | None = None
    device: Literal["auto", "cpu", "cuda", "mps"] = "auto"
    name: Name | None = None
    set_name: Name = DEFAULT_SET
