"""How a served model is asked."""

from math import ceil
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field, field_validator

from mariogen.qa.question import Question
from mariogen.vocabulary import FPS

DEFAULT_FRAMES = 16


class Setup(BaseModel):
    """All that a reply depends on, apart from its question."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    model: str = Field(min_length=1)
    input: Literal["video", "transcript", "evidence", "shuffled", "frame", "none"] = "video"
    frames: int | None = Field(None, ge=1)  # of each clip
    fps: float | None = Field(None, gt=0)  # sets the frames of each clip, if `frames` doesn't
    options: bool = True
    rules: bool = True
    legend: bool = True
    lexicon: str | None = None

    @field_validator("input", "lexicon", mode="before")
    @classmethod
    def _ignore_case(cls, name: Any) -> Any:
        return name.lower() if isinstance(name, str) else name

    def frame_count(self, item: Question) -> int:
        length = item.end - item.begin
        return min(self.frames or (ceil(length * self.fps / FPS) if self.fps else DEFAULT_FRAMES), length)

    def is_out_of_reach(self, item: Question) -> bool:
        """Whether evenly spaced frames may miss what the answer needs."""
        rate = self.frame_count(item) * FPS / (item.end - item.begin)
        return not item.keyframes and rate < item.min_fps
