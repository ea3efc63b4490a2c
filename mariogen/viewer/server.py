"""Listening on an address with Uvicorn, and the requests that a local server must refuse.

Any web page can reach loopback, and anyone may reach the network.
"""

import errno
import secrets
import socket
from collections.abc import Callable, Collection
from http import HTTPStatus
from ipaddress import ip_address

import uvicorn
from starlette.datastructures import Headers, MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from mariogen.errors import InputError

DEFAULT_PORT = 8642

JSON = "application/json"
MAX_BODY_BYTES = 4096
TOKEN_BYTES = 16
HEADERS = {
    # With trusted types and no policy, the browser itself refuses to turn any string into markup.
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
        "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
        "require-trusted-types-for 'script'; trusted-types 'none'"
    ),
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",  # the address may hold the token
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",  # the same address may serve another data folder tomorrow
}


def new_token() -> str:
    return secrets.token_hex(TOKEN_BYTES)


class Server:
    """It listens as soon as it is made, so `url` may be opened before `run` is called."""

    def __init__(
        self, app: ASGIApp, host: str, port: int | None, make_token: Callable[[], str] = new_token
    ) -> None:
        self._socket = _listen(host, port)
        address, port = self._socket.getsockname()[:2]
        name = socket.gethostname() if ip_address(address).is_unspecified else host  # nobody can open 0.0.0.0
        self.token = None if ip_address(address).is_loopback else make_token()
        guard = Guard(app, [name], self.token)
        self.url = f"http://{f'[{name}]' if ':' in name else name}:{port}{guard.root}/"
        self._uvicorn = uvicorn.Server(
            uvicorn.Config(guard, lifespan="off", ws="none", proxy_headers=False, log_level="error")
        )

    def run(self) -> None:
        self._uvicorn.run([self._socket])

    def stop(self) -> None:
        self._uvicorn.should_exit = True


def _listen(host: str, port: int | None) -> socket.socket:
    """Without a port: on the usual one or, if that is in use, on any that is free."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, DEFAULT_PORT if port is None else port), family=family)
    except OSError as error:
        if error.errno != errno.EADDRINUSE:
            raise InputError(f"Can't listen on {host}: {error.strerror}.") from error
        if port is not None:
            raise InputError(f"Port {port} is in use. Leave --port out to get a free one.") from error
        return _listen(host, 0)
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)  # or each small reply waits 40 ms
    return listener


class Guard:
    """Middleware. Off loopback there is a token, and the whole site lies under it, as in /TOKEN/main.js."""

    def __init__(self, app: ASGIApp, names: Collection[str], token: str | None) -> None:
        self.app, self.names = app, {"localhost", *map(str.lower, names)}
        self.root = f"/{token}" if token else ""

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(HEADERS)
            await send(message)

        refusal = self._refusal(scope["path"], Headers(scope=scope))
        app = PlainTextResponse(refusal, HTTPStatus.FORBIDDEN) if refusal else self.app
        await app({**scope, "root_path": self.root}, receive, send_with_headers)

    def _refusal(self, path: str, headers: Headers) -> str | None:
        host, origin, page = headers.get("Host", ""), headers.get("Origin"), f"{self.root}/"
        if not self._answers_to(host):
            return "Unknown host name. Open the address that `mariogen browse` printed."
        if not secrets.compare_digest(f"{path}/"[: len(page)].encode(), page.encode()):
            return "This address lacks its token. Open the whole link that you were given."
        from_elsewhere = headers.get("Sec-Fetch-Site") in ("cross-site", "same-site")
        is_link = path in (self.root, page, f"{page}index.html")
        if (from_elsewhere and not is_link) or (origin is not None and origin.partition("://")[2] != host):
            return "Other sites may not use this server."
        return None

    def _answers_to(self, host: str) -> bool:
        """A site can point its own name at this machine, so only numbers and our own names will do."""
        name = host[1:].partition("]")[0] if host.startswith("[") else host.partition(":")[0]
        try:
            return ip_address(name).is_loopback or bool(self.root)
        except ValueError:
            return name.lower() in self.names


async def json_body(request: Request) -> bytes:
    # A page can't send JSON to another origin without asking first, and we never say yes.
    if request.headers.get("Content-Type", "").partition(";")[0].strip().lower() != JSON:
        raise HTTPException(HTTPStatus.UNSUPPORTED_MEDIA_TYPE, f"Send {JSON}.")
    body = b""
    async for chunk in request.stream():
        if len(body := body + chunk) > MAX_BODY_BYTES:
            raise HTTPException(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, f"Send up to {MAX_BODY_BYTES:,} bytes.")
    return body
