"""One reply to one question, for those who have only the question at hand."""

from collections.abc import Mapping
from functools import cache
from typing import TYPE_CHECKING, Any

from mariogen.exchange import replies

if TYPE_CHECKING:
    from mariogen.qa.question import Question


def score(
    reply: str, item: "Question | Mapping[str, Any]", names: Mapping[str, str] | None, open_ended: bool
) -> float:
    return replies.score(reply, fields_of(item), known_lexicons(names), open_ended=open_ended)


def fields_of(item: "Question | Mapping[str, Any]") -> replies.Item:
    return item if isinstance(item, Mapping) else {name: getattr(item, name) for name in replies.FIELDS}


def known_lexicons(names: Mapping[str, str] | None = None) -> list[Mapping[str, str]]:
    """These names, which win a clash, and then the bundled ones."""
    return [*([] if names is None else [names]), *_bundled_lexicons()]


@cache
def _bundled_lexicons() -> list[dict[str, str]]:
    import tomllib
    from importlib.resources import files

    paths = sorted(files("mariogen.templates").joinpath("lexicons").iterdir(), key=str)
    tables = (tomllib.loads(path.read_text("utf-8"))["names"] for path in paths)
    return [{token: it if isinstance(it, str) else it["name"] for token, it in t.items()} for t in tables]
