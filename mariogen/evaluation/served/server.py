"""One question to a server. The official client retries, and obeys Retry-After."""

import time
from collections.abc import Mapping
from functools import partial
from typing import Any, NamedTuple

from mariogen.errors import InputError
from mariogen.evaluation.served.credentials import Credentials, is_loopback

try:
    import openai
except ImportError as error:
    raise InputError("evaluate needs the `evaluate` extra: pip install '.[evaluate]'.") from error

LONGEST_CAUSE = 300
FIRST_PAUSE, LONGEST_PAUSE = 0.5, 8  # seconds before an error inside a 200 is tried again
PASSING = (None, 408, 409, 429, *range(500, 600))  # the statuses that the client would try again
OUT_OF_TOKENS = ("length", "model_length")
BROKEN_OFF = ("error", "abort")


class Reply(NamedTuple):
    text: str
    cut_off: bool
    prompt_tokens: int | None  # as the server's `usage` has it


class NoReplyError(Exception):
    """The request failed. The message is one line, without the key."""

    def __init__(self, cause: str, status: int | None = None) -> None:
        super().__init__(cause)
        self.status = status


class Server:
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
    ) -> Reply:
        """`fields` are further ones of the request."""
        send = partial(self._send, model, content, fields, max_tokens)
        reply = send()
        for attempt in range(self._retries):
            if isinstance(reply, Reply) or reply.status not in PASSING:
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
    ) -> Reply | NoReplyError:
        """An error inside a 200 is returned, since the client hasn't tried it again."""
        limit = {self._limit_name: max_tokens} if max_tokens else {}
        body = {**fields, **limit, "model": model, "messages": [{"role": "user", "content": content}]}
        try:
            return self._reply_in(self._client.post("/chat/completions", body=body, cast_to=object))
        except openai.APIStatusError as error:
            if (
                error.status_code == 400
                and "max_tokens" in limit
                and "max_completion_tokens" in error.message
            ):
                self._limit_name = "max_completion_tokens"  # as some reasoning models call it
                return self._send(model, content, fields, max_tokens)
            raise self._failure(error.message, error.status_code) from None
        except openai.APIError as error:
            raise self._failure(f"{error.message} {error.__cause__ or ''}") from None
        except (ValueError, AttributeError, LookupError, TypeError):
            raise NoReplyError("The server's answer isn't a chat completion.") from None

    def _reply_in(self, completion: Any) -> Reply | NoReplyError:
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
        return Reply(text, ending in OUT_OF_TOKENS, int(tokens) if tokens else None)

    def _failure(self, cause: str, status: int | None = None) -> NoReplyError:
        hidden = cause.replace(self.credentials.key, "[key]") if self.credentials.key else cause
        return NoReplyError(
            "".join(filter(str.isprintable, " ".join(hidden.split())))[:LONGEST_CAUSE], status
        )
