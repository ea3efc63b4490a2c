"""One question to a server. The official client retries, and obeys Retry-After."""

import os
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from mariogen.errors import InputError

try:
    import openai
except ImportError as error:
    raise InputError("evaluate needs the `evaluate` extra: pip install '.[evaluate]'.") from error

KEY_VARIABLE = "OPENAI_API_KEY"
LONGEST_CAUSE = 300


class Reply(NamedTuple):
    text: str
    cut_off: bool


class NoReplyError(Exception):
    """The request failed. The message is one line, without the key."""

    def __init__(self, cause: str, status: int | None = None) -> None:
        super().__init__(cause)
        self.status = status


class Server:
    def __init__(self, url: str, max_tokens: int, timeout: float, retries: int) -> None:
        _check_url(url)
        self.max_tokens = max_tokens
        self._key = os.environ.get(KEY_VARIABLE, "").strip()
        if not (self._key.isascii() and self._key.isprintable()):
            raise InputError(f"{KEY_VARIABLE} has characters that no key has.")
        # The client insists on a key, so without one it gets a stand-in that is never sent.
        self._client = openai.OpenAI(
            base_url=url, api_key=self._key or "unset", timeout=timeout, max_retries=retries
        )
        self._headers = {} if self._key else {"Authorization": openai.omit}
        self._parameters: dict[str, Any] = {"max_tokens": max_tokens, "temperature": 0}

    def ask(self, model: str, content: list[dict[str, Any]]) -> Reply:
        parameters, message = self._parameters, {"role": "user", "content": content}
        request: dict[str, Any] = {"model": model, "messages": [message], **parameters}
        try:
            return _reply_in(self._client.chat.completions.create(**request, extra_headers=self._headers))
        except openai.APIStatusError as error:
            if error.status_code == 400 and (mended := _mended(parameters, error.message)) != parameters:
                self._parameters = mended
                return self.ask(model, content)
            raise NoReplyError(self._one_line(error.message), error.status_code) from None
        except openai.APIError as error:
            raise NoReplyError(self._one_line(f"{error.message} {error.__cause__ or ''}")) from None
        except (ValueError, AttributeError, LookupError, TypeError):
            raise NoReplyError("The server's answer isn't a chat completion.") from None

    def close(self) -> None:
        self._client.close()

    def _one_line(self, cause: str) -> str:
        hidden = cause.replace(self._key, "[key]") if self._key else cause
        return "".join(filter(str.isprintable, " ".join(hidden.split())))[:LONGEST_CAUSE]


def _reply_in(completion: Any) -> Reply:
    choice = completion.choices[0]
    text = choice.message.content or ""
    if not isinstance(text, str):
        raise TypeError(text)
    return Reply(text, choice.finish_reason == "length")


def _mended(parameters: dict[str, Any], complaint: str) -> dict[str, Any]:
    """Reasoning models take no temperature, and have another name for the limit."""
    mended = dict(parameters)
    if "max_completion_tokens" in complaint and "max_tokens" in mended:
        mended["max_completion_tokens"] = mended.pop("max_tokens")
    elif "temperature" in complaint:
        mended.pop("temperature", None)
    return mended


def _check_url(url: str) -> None:
    try:
        parts = urlsplit(url)
        usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        usable = False
    if not usable or not url.isprintable():
        raise InputError("--base-url must be an http or https address, such as http://localhost:8000/v1.")
