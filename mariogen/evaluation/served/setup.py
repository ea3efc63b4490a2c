"""How a served model is asked."""

import json
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field, field_validator

OUR_FIELDS = ("model", "messages", "stream")  # of a request


class Setup(BaseModel):
    """All that a whole reply depends on, apart from its question."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    model: str = Field(min_length=1)
    input: Literal["video", "transcript", "evidence", "shuffled", "frame", "none"] = "video"
    frames: int | None = Field(None, ge=1)  # of each clip
    fps: float | None = Field(None, gt=0)  # sets the frames of each clip, if `frames` doesn't
    options: bool = True
    rules: bool = True
    legend: bool = True
    lexicon: str | None = None
    temperature: float | None = Field(None, ge=0)
    extra_body: dict[str, Any] = {}

    @field_validator("input", "lexicon", mode="before")
    @classmethod
    def _ignore_case(cls, name: Any) -> Any:
        return name.lower() if isinstance(name, str) else name

    @field_validator("extra_body", mode="before")
    @classmethod
    def _read_json(cls, given: Any) -> Any:
        try:
            fields = json.loads(given) if isinstance(given, str) else given
        except (ValueError, RecursionError) as error:
            raise ValueError(f"--extra-body isn't JSON: {error}") from error
        if not isinstance(fields, dict) or not fields.keys().isdisjoint(OUR_FIELDS):
            raise ValueError(f"--extra-body must be a JSON object without {', '.join(OUR_FIELDS)}.")
        return dict(sorted(fields.items()))

    @property
    def request_fields(self) -> dict[str, Any]:
        return self.extra_body | ({} if self.temperature is None else {"temperature": self.temperature})

    def describe(self, max_tokens: int | None) -> str:
        """For the report."""
        fields = self.request_fields | ({"max_tokens": max_tokens} if max_tokens else {})
        left = [name for name in ("temperature", "max_tokens") if name not in fields]
        parts = [
            *([f"{self.fps:g} frames a second"] if self.fps and not self.frames else []),
            "lettered options" if self.options else "open-ended",
            "the rules" if self.rules else "no rules",
            "the legend" if self.legend and self.input not in ("transcript", "none") else "no legend",
            *([f"the lexicon {self.lexicon}"] if self.lexicon else []),
            *(f"{name} {json.dumps(value)}" for name, value in fields.items()),
            *([f"the server's own {' and '.join(left)}"] if left else []),
        ]
        return ", ".join(parts)
