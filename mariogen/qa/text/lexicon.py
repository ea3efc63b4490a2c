"""What things are called."""

from collections.abc import Set
from typing import Annotated, Any, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, model_validator

from mariogen.errors import InputError
from mariogen.toml_files import parse_toml

THIRDS = ("beginning", "middle", "end")  # every lexicon names these, beside its domain's words
SHORT_TEXTS = ConfigDict(
    frozen=True, extra="forbid", str_strip_whitespace=True, str_min_length=1, str_max_length=100
)

Words = Annotated[str, AfterValidator(lambda text: " ".join(text.split()))]  # spaced as in a question


class Name(BaseModel):
    """In a template, `it` is the bare name; there are also `it.a`, `it.plural` and `it.phrase`."""

    model_config = SHORT_TEXTS

    name: Words
    a: Words
    plural: Words
    phrase: Words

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
    model_config = SHORT_TEXTS

    hero: Words
    names: dict[str, Name]

    @classmethod
    def parse(cls, text: str, source: str) -> Self:
        lexicon = parse_toml(text, source, cls)
        for form in Name.model_fields:
            owners: dict[str, str] = {}
            for token, name in lexicon.names.items():
                called = getattr(name, form)
                if (owner := owners.setdefault(called.casefold(), token)) != token:
                    raise InputError(f"{source}: {owner} and {token} are both called {called!r}")
        return lexicon

    def check_tokens(self, tokens: Set[str], source: str) -> None:
        if unknown := sorted(set(self.names) - tokens):
            raise InputError(f"{source}: {unknown[0]} is no word of the game")
        if missing := sorted(tokens - set(self.names)):
            raise InputError(f"{source}: {missing[0]} has no name")
