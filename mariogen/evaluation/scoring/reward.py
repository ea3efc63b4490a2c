"""One reply to one question, for those who have only the question at hand."""

from collections.abc import Iterable, Mapping
from functools import cache
from numbers import Real
from typing import TYPE_CHECKING, Any

from mariogen.errors import InputError
from mariogen.evaluation import replies

if TYPE_CHECKING:
    from mariogen.schema.question import Question

LARGEST_NUMBER = 10**15  # a larger one is no answer, and takes more than linear time to write out


def score(reply: object, item: object, names: object, open_ended: bool) -> float:
    """Its arguments come from users' code, so each is checked."""
    if names is not None and not (isinstance(names, Mapping) and _are_short_texts([*names, *names.values()])):
        raise InputError('`names` must give each token a short name, as in {"goomba": "brown blob"}.')
    return replies.score(_text_of(reply), _checked(item), known_lexicons(names), open_ended=open_ended)


def fields_of(item: "Question") -> replies.Item:
    return {name: getattr(item, name) for name in replies.FIELDS}


def known_lexicons(names: Mapping[str, str] | None = None) -> list[Mapping[str, str]]:
    """These names, which win a clash, and then the bundled ones."""
    return [*([] if names is None else [names]), *_bundled_lexicons()]


def _text_of(reply: object) -> str:
    """Of a chat, only the assistant's last message counts."""
    if isinstance(reply, Mapping):
        reply = [reply]
    if isinstance(reply, list | tuple):
        if all(isinstance(each, Mapping) and "role" in each for each in reply):
            return _content(next((each for each in reversed(reply) if each["role"] == "assistant"), {}))
        if all(isinstance(each, Real) for each in reply):  # a storyboard's order
            return " ".join(map(_text_of, reply))
    elif reply is None or isinstance(reply, str):
        return reply or ""
    elif isinstance(reply, bytes | bytearray):
        return reply.decode(errors="replace")
    elif isinstance(reply, Real):
        return str(reply) if 0 <= reply < LARGEST_NUMBER else "unknown"  # type: ignore[operator]
    raise InputError(f"A reply must be text, a number or chat messages, not this {type(reply).__name__}.")


def _content(message: Mapping[str, Any]) -> str:
    content = message.get("content") or ""
    if isinstance(content, list) and all(isinstance(part, Mapping) for part in content):
        texts = [part.get("text") for part in content if part.get("type") in ("text", "output_text")]
    else:
        texts = [content]
    if not all(isinstance(text, str) for text in texts):
        raise InputError("A message's `content` must be text, or a list of parts with their `text`.")
    return "\n".join(texts)


def _checked(item: object) -> replies.Item:
    fields = {name: _field(item, name) for name in (*replies.FIELDS, "open_ended")}
    for name in ("ask", "question", "value"):
        if not isinstance(fields[name], str) or (name == "value" and not _are_short_texts([fields[name]])):
            raise InputError(f"The item needs its `{name}`, as text.")
    for name in ("options", "option_values"):
        if not (isinstance(fields[name], list | tuple) and _are_short_texts(fields[name])):
            raise InputError(f"The item needs its `{name}`, as a list of short texts.")
    if fields["ask"] not in replies.ASKS:  # the registry is slow to import, and seldom needed
        from mariogen.platformer import PLATFORMER
        from mariogen.qa.asks import asks_of

        if fields["ask"] not in asks_of(PLATFORMER):
            raise InputError(f"The item's `ask` must be one of {', '.join(asks_of(PLATFORMER))}.")
    if not len(fields["options"]) == len(fields["option_values"]) <= len(replies.LETTERS):
        raise InputError(
            f"The item needs a value for each option, and at most {len(replies.LETTERS)} options."
        )
    if fields["open_ended"] not in (None, False, True):
        raise InputError("The item's `open_ended` must be true or false.")
    return fields


def _field(item: object, name: str) -> Any:
    value: Any = item.get(name) if isinstance(item, Mapping) else getattr(item, name, None)
    return value.tolist() if hasattr(value, "tolist") else value  # pandas gives NumPy's types


def _are_short_texts(values: Iterable[object]) -> bool:
    return all(isinstance(value, str) and len(value) <= replies.LONGEST_TEXT for value in values)


@cache
def _bundled_lexicons() -> list[dict[str, str]]:
    import tomllib
    from importlib.resources import files

    paths = sorted(files("mariogen.templates").joinpath("lexicons").iterdir(), key=str)
    tables = (tomllib.loads(path.read_text("utf-8"))["names"] for path in paths)
    return [{token: it if isinstance(it, str) else it["name"] for token, it in t.items()} for t in tables]
