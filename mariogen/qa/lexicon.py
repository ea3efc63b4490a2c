"""What things are called."""

from typing import Annotated, Any, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, model_validator

from mariogen.errors import InputError
from mariogen.qa.program import ANSWER_WORDS, Ask
from mariogen.toml_files import Document

CLASSES = ("enemy", "item", "power_up", "block")
NAMED_ASKS = (Ask.TARGET, Ask.MEANS, Ask.PLACE, Ask.FORM, Ask.STAGE, Ask.THIRD)  # whose answers are names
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
        document = Document(source, text)
        lexicon = document.parse(cls)
        tokens = {*CLASSES, *(token for ask in NAMED_ASKS for token in ANSWER_WORDS[ask].tokens())}
        if unknown := sorted(set(lexicon.names) - tokens):
            raise InputError(f"{document.place_of('names', unknown[0])}: {unknown[0]} is no word of the game")
        if missing := sorted(tokens - set(lexicon.names)):
            raise InputError(f"{document.place_of('names')}: {missing[0]} has no name")
        lexicon._check_names_differ(document)
        return lexicon

    def _check_names_differ(self, document: Document) -> None:
        for form in Name.model_fields:
            owners: dict[str, str] = {}
            for token, name in self.names.items():
                text = getattr(name, form)
                if (owner := owners.setdefault(text.casefold(), token)) != token:
                    here, there = (document.place_of("names", each) for each in (token, owner))
                    raise InputError(f"{here} (with {there}): {owner} and {token} are both called {text!r}")
