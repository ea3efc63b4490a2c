"""The client of a chat server: which key it sends to which host, and one request.

The official client, which it wraps, retries and obeys Retry-After.
"""

import os
import time
from collections.abc import Mapping
from contextlib import suppress
from functools import partial
from ipaddress import ip_address
from typing import Any, NamedTuple
from urllib.parse import SplitResult, urlsplit

from mariogen.errors import InputError

try:
    import openai
except ImportError as error:
    raise InputError("evaluate needs the `evaluate` extra: pip install '.[evaluate]'.") from error

OPENAI_KEY = "OPENAI_API_KEY"
# The client adds ids and headers of its own from OPENAI_* variables. Another host gets these alone.
PLAIN_HEADERS = ("host", "accept", "accept-encoding", "content-type", "content-length", "user-agent")

LONGEST_CAUSE = 300
FIRST_PAUSE, LONGEST_PAUSE = 0.5, 8  # seconds before an error inside a 200 is tried again
PASSING = (None, 408, 409, 429, *range(500, 600))  # the statuses that the client would try again
OUT_OF_TOKENS = ("length", "model_length")
BROKEN_OFF = ("error", "abort")


class Credentials:
    """OpenAI's key and ids go to OpenAI and to this machine. Any other host gets the key of `variable`."""

    def __init__(self, url: str, variable: str | None) -> None:
        self.address = _address(url)
        self._trusted = is_loopback(self.address) or _is_openai(self.address)
        self.variable = variable or (OPENAI_KEY if self._trusted else None)
        self.key = os.environ.get(self.variable or "", "").strip()
        if variable and not self.key:  # not echoed, since it may be the key itself
            raise InputError("--api-key-env takes the name of an environment variable that is set.")
        if not (self.key.isascii() and self.key.isprintable()):
            raise InputError(f"{self.variable} has characters that no key has.")

    def sign(self, request: Any) -> None:
        """Set the headers of each request as it leaves, which a redirect may have aimed elsewhere."""
        goal = urlsplit(str(request.url))
        is_ours = (goal.scheme, goal.hostname) == (self.address.scheme, self.address.hostname)
        for name in list(request.headers):
            if name == "authorization" or not (name in PLAIN_HEADERS or (is_ours and self._trusted)):
                del request.headers[name]
        if is_ours and self.key:
            request.headers["Authorization"] = f"Bearer {self.key}"


def is_loopback(address: SplitResult) -> bool:
    with suppress(ValueError):
        return ip_address(address.hostname or "").is_loopback
    return address.hostname == "localhost"


def _is_openai(address: SplitResult) -> bool:
    return address.scheme == "https" and f".{address.hostname}".endswith(".api.openai.com")


def _address(url: str) -> SplitResult:
    with suppress(ValueError):
        address = urlsplit(url)
        is_http = address.scheme in ("http", "https")
        if is_http and address.hostname and address.port != 0 and url.isprintable():
            return address
    raise InputError("--base-url must be an http or https address, such as http://localhost:8000/v1.")


class Completion(NamedTuple):
    text: str
    cut_off: bool
    prompt_tokens: int | None  # as the server's `usage` has it


class NoReplyError(Exception):
    """The request failed. The message is one line, without the key."""

    def __init__(self, cause: str, status: int | None = None) -> None:
        super().__init__(cause)
        self.status = status


class ChatClient:
    def __init__(self, url: str, key_variable: str | None, timeout: float, retries: int) -> None:
        self.credentials, self._retries = Credentials(url, key_variable), retries
        address = self.credentials.address
        http = openai.DefaultHttpxClient(
            event_hooks={"request": [self.credentials.sign]},
            trust_env=address.scheme == "https" or not is_loopback(address),  # or a proxy would read the key
        )
        # The client insists on a key, so it gets a stand-in that `sign` removes.
        self._client = openai.OpenAI(
            base_url=url, api_key="unset", timeout=timeout, max_retries=retries, http_client=http
        )
        self._limit_name = "max_tokens"

    def ask(
        self, model: str, content: list[dict[str, Any]], fields: Mapping[str, Any], max_tokens: int | None
    ) -> Completion:
        """`fields` are further ones of the request."""
        send = partial(self._send, model, content, fields, max_tokens)
        reply = send()
        for attempt in range(self._retries):
            if isinstance(reply, Completion) or reply.status not in PASSING:
                break
            time.sleep(min(FIRST_PAUSE * 2**attempt, LONGEST_PAUSE))
            reply = send()
        if isinstance(reply, NoReplyError):
            raise reply
        return reply

    def close(self) -> None:
        self._client.close()

    def _send(
        self, model: str, content: list[dict[str, Any]], fields: Mapping[str, Any], max_tokens: int | None
    ) -> Completion | NoReplyError:
        """An error inside a 200 is returned, since the client hasn't tried it again."""
        limit = {self._limit_name: max_tokens} if max_tokens else {}
        body = {**fields, **limit, "model": model, "messages": [{"role": "user", "content": content}]}
        try:
            return self._reply_in(self._client.post("/chat/completions", body=body, cast_to=object))
        except openai.APIStatusError as error:
            wants_other_name = error.status_code == 400 and "max_completion_tokens" in error.message
            if wants_other_name and "max_tokens" in limit:
                self._limit_name = "max_completion_tokens"  # as some reasoning models call it
                return self._send(model, content, fields, max_tokens)
            raise self._failure(error.message, error.status_code) from None
        except openai.APIError as error:
            raise self._failure(f"{error.message} {error.__cause__ or ''}") from None
        except (ValueError, AttributeError, LookupError, TypeError):
            raise NoReplyError("The server's answer isn't a chat completion.") from None

    def _reply_in(self, completion: Any) -> Completion | NoReplyError:
        choice = (completion.get("choices") or [{}])[0]
        ending, error = choice.get("finish_reason"), completion.get("error") or choice.get("error")
        if error or ending in BROKEN_OFF:
            code = str(error.get("code")) if isinstance(error, dict) else ""
            status = int(code) if code.isdecimal() else None
            return self._failure(f"The server reported an error: {error or ending}", status)
        text = choice["message"].get("content") or ""
        if not isinstance(text, str):  # some servers send reasoning and text as a list of parts
            text = "".join(part["text"] for part in text if part["type"] == "text")
        tokens = (completion.get("usage") or {}).get("prompt_tokens")
        return Completion(text, ending in OUT_OF_TOKENS, int(tokens) if tokens else None)

    def _failure(self, cause: str, status: int | None = None) -> NoReplyError:
        hidden = cause.replace(self.credentials.key, "[key]") if self.credentials.key else cause
        line = "".join(filter(str.isprintable, " ".join(hidden.split())))
        return NoReplyError(line[:LONGEST_CAUSE], status)
