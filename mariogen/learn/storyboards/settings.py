"""What a storyboard run trains, and for how long. This module loads without torch."""

from typing import Annotated

from pydantic import Field

from mariogen.learn.settings import TaskSettings


class StoryboardSettings(TaskSettings):
    minutes: Annotated[float, Field(gt=0, allow_inf_nan=False)] | None = None
