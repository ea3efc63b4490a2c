"""One reply to one question, for those who have only the question at hand."""

from collections.abc import Mapping
from functools import cache
from typing import TYPE_CHECKING, Any

from mariogen.exchange import replies

if TYPE_CHECKING:
    from mariogen.qa.question import Question


def score(reply: str, item: "Question | Mapping[str, Any]", names: Mapping[str, str] | None = None) -> float:
    fields = fields_of(item)
    return replies.score(reply, fields, _bundled_names(fields) if names is None else names)


def fields_of(item: "Question | Mapping[str, Any]") -> replies.Item:
    return item if isinstance(item, Mapping) else {name: getattr(item, name) for name in replies.FIELDS}


def _bundled_names(item: replies.Item) -> Mapping[str, str]:
    """The lexicon that the item's options and question are most likely from."""
    text = " ".join([item["question"], *item["options"]]).casefold()
    return max(_lexicons(), key=lambda names: sum(len(name) for name in names.values() if name in text))


@cache
def _lexicons() -> list[dict[str, str]]:
    import tomllib
    from importlib.resources import files

    paths = sorted(files("mariogen.templates").joinpath("lexicons").iterdir(), key=str)
    tables = (tomllib.loads(path.read_text("utf-8"))["names"] for path in paths)
    return [{token: it if isinstance(it, str) else it["name"] for token, it in t.items()} for t in tables]
