"""Which key goes to which host."""

import os
from contextlib import suppress
from ipaddress import ip_address
from typing import Any
from urllib.parse import SplitResult, urlsplit

from mariogen.errors import InputError

OPENAI_KEY = "OPENAI_API_KEY"
# The client adds ids and headers of its own from OPENAI_* variables. Another host gets these alone.
PLAIN_HEADERS = ("host", "accept", "accept-encoding", "content-type", "content-length", "user-agent")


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
        if (
            address.scheme in ("http", "https")
            and address.hostname
            and address.port != 0
            and url.isprintable()
        ):
            return address
    raise InputError("--base-url must be an http or https address, such as http://localhost:8000/v1.")
