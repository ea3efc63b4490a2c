"""Template files: sections in square brackets, and in each section one Jinja template a line."""

import re
from collections.abc import Mapping
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any, NamedTuple

from jinja2 import StrictUndefined, Template, TemplateSyntaxError
from jinja2.sandbox import ImmutableSandboxedEnvironment

from mariogen.errors import InputError, read_text
from mariogen.qa.lexicon import Lexicon

MAX_FILE_BYTES = 1_000_000
SHARED, EXPLANATION, STORYBOARD = "shared", "explanation", "storyboard"
ANSWERS = "answers"


class Line(NamedTuple):
    source: str  # its file and line number
    text: str

    def render(self, variables: Mapping[str, Any]) -> str:
        try:
            return " ".join(_compile(self.text).render(variables).split())
        except TemplateSyntaxError as error:
            raise InputError(f"{self.source}: {error.message}") from error
        except Exception as error:  # a template's expressions can fail in any way that Python's can
            raise InputError(f"{self.source}: {error}") from error


class Templates:
    """The bundled files, and a user's in the place of those with the same name."""

    def __init__(self, overrides: Mapping[str, str]) -> None:
        self._texts = bundled_files() | dict(overrides)
        self.sections = {
            (name.removesuffix(".jinja"), title): lines
            for name, text in self._texts.items()
            if name.endswith(".jinja")
            for title, lines in _parse(name, text).items()
        }

    def lines(self, file: str, title: str) -> list[Line]:
        lines = self.sections.get((file, title)) or self.sections.get((SHARED, title))
        if not lines:
            raise InputError(f"{file}.jinja needs a [{title}] section with at least one line.")
        return lines

    def lexicon(self, name: str) -> Lexicon:
        file = f"lexicons/{name}.toml"
        if file not in self._texts:
            known = sorted(Path(file).stem for file in self._texts if file.endswith(".toml"))
            raise InputError(f"Unknown lexicon {name!r}. Choose from {', '.join(known)}.")
        return Lexicon.parse(self._texts[file], file)


def bundled_files() -> dict[str, str]:
    return _read_folder(Path(str(files("mariogen.templates"))))


def read_overrides(folder: Path) -> dict[str, str]:
    overrides = _read_folder(folder)
    if not overrides:
        raise InputError(f"No templates (*.jinja) or lexicons (lexicons/*.toml) in {folder}.")
    known = [name for name in bundled_files() if name.endswith(".jinja")]
    for name in overrides:
        if name.endswith(".jinja") and name not in known:
            raise InputError(f"{folder / name} would never be used. Templates are named {', '.join(known)}.")
    return overrides


def _read_folder(folder: Path) -> dict[str, str]:
    paths = sorted([*folder.glob("[!.]*.jinja"), *folder.glob("lexicons/[!.]*.toml")])
    return {path.relative_to(folder).as_posix().lower(): read_text(path, MAX_FILE_BYTES) for path in paths}


def _parse(file: str, text: str) -> dict[str, list[Line]]:
    sections: dict[str, list[Line]] = {}
    lines = None
    without_comments = re.sub(r"(?s){#.*?#}", lambda comment: "\n" * comment[0].count("\n"), text)
    for number, line in enumerate(map(str.strip, without_comments.split("\n")), 1):
        if title := re.fullmatch(r"\[(.*)\]", line):
            lines = sections.setdefault(" ".join(title[1].lower().split()), [])
        elif line and lines is None:
            raise InputError(f"{file}, line {number}: a wording must come after a section, such as [count].")
        elif line and lines is not None:
            lines.append(Line(f"{file}, line {number}", line))
    return sections


@cache
def _compile(text: str) -> Template:
    return _sandbox().from_string(text)


@cache
def _sandbox() -> ImmutableSandboxedEnvironment:
    environment = ImmutableSandboxedEnvironment(undefined=StrictUndefined)
    environment.globals.clear()  # wordings need none, and each costs time in every rendering
    return environment
