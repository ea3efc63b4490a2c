"""What a model is told: the rules, what things look like, and one question."""

from contextlib import suppress
from functools import cached_property
from typing import Any

from mariogen.dataset import Dataset
from mariogen.errors import InputError
from mariogen.evaluation.replies import LETTERS
from mariogen.platformer import PLATFORMER
from mariogen.qa.settings import BuildSettings
from mariogen.qa.text.lexicon import Lexicon
from mariogen.qa.text.templates import PROMPT
from mariogen.qa.text.wording import Wording
from mariogen.schema.question import Question
from mariogen.store.history import earlier_builds


class Prompts:
    """In the templates and lexicon of these settings."""

    def __init__(self, settings: BuildSettings) -> None:
        self.wording = Wording(PLATFORMER, settings)

    @cached_property
    def names(self) -> dict[str, str]:
        """Each token's name, as `render.legend` and `replies.score` take them."""
        return {token: name.name for token, name in self.wording.lexicon.names.items()}

    @cached_property
    def rules(self) -> str:
        return self.section("rules")

    def question(self, item: Question, *, options: bool = True) -> str:
        """With lettered options, or open. A storyboard's prompt follows its `keyframes`, in their order."""
        if item.keyframes:
            return self.section("storyboard", question=item.question, count=len(item.keyframes))
        lettered = [f"{letter}. {option}" for letter, option in zip(LETTERS, item.options, strict=False)]
        return self.section("choice" if options else "open", question=item.question, options=lettered)

    def section(self, title: str, **variables: Any) -> str:
        """A section of prompt.jinja. A line that is only a list's name gives a line for each item."""
        known = self.wording.phrases(None, 0) | variables
        lines: list[str] = []
        for line in self.wording.templates.lines(PROMPT, title):
            listed = variables.get(line.text.strip("{} "))
            lines += listed if isinstance(listed, list) else [line.render(known)]
        return "\n".join(lines)


def prompts_of(data: Dataset, lexicon: str | None = None) -> dict[str, Prompts]:
    """By subset, since each may have been built with its own words. `lexicon` is as in `select`."""
    return {subset: Prompts(data.settings(subset, lexicon)) for subset in data.subsets}


def users_lexicons(data: Dataset) -> list[dict[str, str]]:
    """The names of each lexicon that came with a user's templates, in any set or build of the folder."""
    manifests = data.folder.manifest, *earlier_builds(data.path).values()
    built = (saved for each in manifests for subsets in each.sets.values() for saved in subsets.values())
    files = {file: None for saved in built for file in saved.get("templates", {}).items()}
    lexicons = []
    for name, text in filter(lambda file: file[0].endswith(".toml"), files):
        with suppress(InputError):  # a lexicon is checked only when it is used
            lexicons.append({token: each.name for token, each in Lexicon.parse(text, name).names.items()})
    return lexicons
