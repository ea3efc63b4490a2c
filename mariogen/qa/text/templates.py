"""Template files: sections in square brackets, and in each section one Jinja template a line."""

import re
from collections.abc import Mapping, Set
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any, NamedTuple

from jinja2 import StrictUndefined, Template, TemplateSyntaxError, Undefined, meta, nodes
from jinja2.sandbox import ImmutableSandboxedEnvironment

from mariogen.errors import InputError, read_text
from mariogen.qa.text.lexicon import Lexicon

MAX_LINE = 2000  # characters, as written and as rendered
FILTERS = ("capitalize", "default", "first", "last", "length", "lower", "title", "trim", "upper")
_ALLOWED = (
    *(
        nodes.Output,
        nodes.If,
        nodes.Literal,
        nodes.Pair,
        nodes.Name,
        nodes.Getattr,
        nodes.Getitem,
        nodes.Slice,
    ),
    *(nodes.CondExpr, nodes.And, nodes.Or, nodes.Not, nodes.Compare, nodes.Operand),
    *(nodes.Concat, nodes.Add, nodes.Sub, nodes.Neg, nodes.Filter),
)


class Line(NamedTuple):
    source: str  # its file and line number
    text: str

    def render(self, variables: Mapping[str, Any]) -> str:
        try:
            text = " ".join(_compile(self.text).render(variables).split())
        except TemplateSyntaxError as error:
            raise InputError(f"{self.source}: {error.message}") from error
        except Exception as error:  # a template's expressions can fail in any way that Python's can
            raise InputError(f"{self.source}: {error}") from error
        if len(text) > MAX_LINE:
            raise InputError(f"{self.source}: it gives more than the limit of {MAX_LINE:,} characters.")
        return text

    def prove(self, variables: Mapping[str, Any]) -> str:
        """Render it, and also refuse an empty text, or an unknown name in a branch that wasn't taken."""
        text = self.render(variables)
        if unknown := sorted(_names_in(self.text) - set(variables)):
            raise InputError(f"{self.source}: {unknown[0]!r} is undefined")
        if not text:
            raise InputError(f"{self.source}: it gives no text.")
        return text


@cache
def _compile(text: str) -> Template:
    if len(text) > MAX_LINE:
        raise ValueError(f"it is longer than the limit of {MAX_LINE:,} characters.")
    tree = _sandbox().parse(text)
    for node in tree.find_all(nodes.Node):
        if not isinstance(node, _ALLOWED):
            raise ValueError(
                f"Jinja's {type(node).__name__} isn't allowed. A line may use variables, `if`, `or`, `~` "
                "and some filters."
            )
        if isinstance(node, nodes.Filter) and node.name not in FILTERS:
            raise ValueError(f"the filter {node.name!r} isn't allowed. Choose from {', '.join(FILTERS)}.")
    return _sandbox().from_string(tree)


@cache
def _names_in(text: str) -> set[str]:
    return meta.find_undeclared_variables(_sandbox().parse(text))


def _words_only(value: Any) -> Any:
    """Python's own text for nothing, or for a method such as `hero.upper`, is never what was meant."""
    if value is None or (callable(value) and not isinstance(value, Undefined)):
        raise ValueError("something between {{ and }} has no words here.")
    return value


@cache
def _sandbox() -> ImmutableSandboxedEnvironment:
    environment = ImmutableSandboxedEnvironment(undefined=StrictUndefined, finalize=_words_only)
    environment.globals.clear()  # wordings need none, and each costs time in every rendering
    return environment


MAX_FILE_BYTES = 1_000_000
MAX_LINES = 100  # in a section
SHARED, CHAINS, EXPLANATION, ANSWERS, PROMPT = "shared", "chains", "explanation", "answers", "prompt"


class Templates:
    """The bundled files, and a user's in the place of those with the same name."""

    def __init__(self, overrides: Mapping[str, str], sources: Mapping[str, str] | None = None) -> None:
        self._texts = bundled_files() | dict(overrides)
        self._sources = {name: (sources or {}).get(name, name) for name in self._texts}
        self.sections = {
            (name.removesuffix(".jinja"), title): lines
            for name, text in self._texts.items()
            if name.endswith(".jinja")
            for title, lines in _parse(self._sources[name], text).items()
        }

    def lines(self, file: str, title: str) -> list[Line]:
        lines = self.sections.get((file, title)) or self.sections.get((SHARED, title))
        if not lines:
            source = self._sources.get(f"{file}.jinja", f"{file}.jinja")
            raise InputError(f"{source} needs a [{title}] section with at least one line.")
        if len(lines) > MAX_LINES:
            raise InputError(f"{lines[MAX_LINES].source}: a section has at most {MAX_LINES} lines.")
        return lines

    def lexicon(self, name: str, tokens: Set[str]) -> Lexicon:
        file = f"lexicons/{name}.toml"
        if file not in self._texts:
            known = sorted(Path(file).stem for file in self._texts if file.endswith(".toml"))
            raise InputError(f"Unknown lexicon {name!r}. Choose from {', '.join(known)}.")
        lexicon = Lexicon.parse(self._texts[file], self._sources[file])
        lexicon.check_tokens(tokens, self._sources[file])
        return lexicon


def bundled_files() -> dict[str, str]:
    paths = _paths_in(Path(str(files("mariogen.templates"))))
    return {name: read_text(path, MAX_FILE_BYTES) for name, path in paths.items()}


def read_overrides(folder: Path) -> tuple[dict[str, str], dict[str, str]]:
    """By name, the text of each file that differs from the bundled one, and the path of every file."""
    paths, bundled = _paths_in(folder), bundled_files()
    if not paths:
        raise InputError(f"No templates (*.jinja) or lexicons (lexicons/*.toml) in {folder}.")
    for name, path in paths.items():
        if name.endswith(".jinja") and name not in bundled:
            known = ", ".join(name for name in bundled if name.endswith(".jinja"))
            raise InputError(f"{path} would never be used. Templates are named {known}.")
    texts = {name: read_text(path, MAX_FILE_BYTES) for name, path in paths.items()}
    changed = {name: text for name, text in texts.items() if text != bundled.get(name)}
    return changed, {name: str(path) for name, path in paths.items()}


def _paths_in(folder: Path) -> dict[str, Path]:
    paths = sorted([*folder.glob("[!.]*"), *folder.glob("[lL]exicons/[!.]*")])
    named = {path.relative_to(folder).as_posix().lower(): path for path in paths}
    return {name: path for name, path in named.items() if name.endswith(".toml" if "/" in name else ".jinja")}


def _parse(file: str, text: str) -> dict[str, list[Line]]:
    sections: dict[str, list[Line]] = {}
    lines = None
    # A comment that is never closed stays, for Jinja to tell of.
    without_comments = re.sub(r"(?s){#.*?(#}|\Z)", lambda m: "\n" * m[0].count("\n") if m[1] else m[0], text)
    for number, line in enumerate(map(str.strip, without_comments.split("\n")), 1):
        if title := re.fullmatch(r"\[(.*)\]", line):
            lines = sections.setdefault(" ".join(title[1].lower().split()), [])
        elif line and lines is None:
            raise InputError(f"{file}, line {number}: a wording must come after a section, such as [count].")
        elif line and lines is not None:
            lines.append(Line(f"{file}, line {number}", line))
    return sections
