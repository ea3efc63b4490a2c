"""One line of a template. It may choose and join words, but can't loop, call or multiply, so it soon ends."""

from collections.abc import Mapping
from functools import cache
from typing import Any, NamedTuple

from jinja2 import StrictUndefined, Template, TemplateSyntaxError, Undefined, meta, nodes
from jinja2.sandbox import ImmutableSandboxedEnvironment

from mariogen.errors import InputError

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
