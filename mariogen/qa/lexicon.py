"""What things are called."""

import tomllib
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from mariogen.errors import InputError, describe
from mariogen.qa.program import ANSWER_WORDS, Ask

CLASSES = ("enemy", "item", "power_up", "block")
NAMED_ASKS = (Ask.TARGET, Ask.MEANS, Ask.PLACE, Ask.FORM, Ask.STAGE, Ask.THIRD)  # whose answers are names


class Name(BaseModel):
    """In a template, `it` is the bare name; there are also `it.a`, `it.plural` and `it.phrase`."""

    model_config = ConfigDict(frozen=True, extra="forbid", str_strip_whitespace=True)

    name: str = Field(min_length=1)
    a: str
    plural: str
    phrase: str

    @model_validator(mode="before")
    @classmethod
    def _fill_in_regular_forms(cls, given: Any) -> Any:
        forms = {"name": given} if isinstance(given, str) else given
        if not isinstance(forms, dict):
            return forms
        name = str(forms.get("name", "")).strip()
        article = "an" if name[:1].lower() in "aeiou" else "a"
        return {"a": f"{article} {name}", "plural": f"{name}s", "phrase": name} | forms

    def __str__(self) -> str:
        return self.name


class Lexicon(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", str_strip_whitespace=True)

    hero: str = Field(min_length=1)
    names: dict[str, Name]

    @classmethod
    def parse(cls, text: str, source: str) -> Self:
        try:
            return cls.model_validate(tomllib.loads(text))
        except tomllib.TOMLDecodeError as error:
            raise InputError(f"{source}: {error}") from error
        except ValidationError as error:
            raise InputError(f"{source}: {describe(error)}") from error

    @model_validator(mode="after")
    def _name_everything_apart(self) -> Self:
        answers = dict.fromkeys(token for ask in NAMED_ASKS for token in ANSWER_WORDS[ask].tokens())
        if odd := sorted({*answers, *CLASSES} ^ set(self.names)):
            raise ValueError(
                f"{odd[0]} {'is no word of the game' if odd[0] in self.names else 'has no name'}"
            )
        owners: dict[str, str] = {}
        for token in answers:
            name = self.names[token].name
            if (owner := owners.setdefault(name.casefold(), token)) != token:
                raise ValueError(f"{owner} and {token} are both called {name!r}")
        return self
