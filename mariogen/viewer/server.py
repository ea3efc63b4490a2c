"""HTTP, and the guards that a local server needs, since any web page can reach loopback."""

import errno
import json
import os
import socket
import sys
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from ipaddress import ip_address
from pathlib import PurePosixPath
from socketserver import TCPServer
from typing import Annotated, Any
from urllib.parse import parse_qsl

from pydantic import Field, TypeAdapter, ValidationError

from mariogen.errors import InputError, describe
from mariogen.viewer.routes import Routes

DEFAULT_PORT = 8642
BODY = TypeAdapter(dict[str, str])
BODY_BYTES = TypeAdapter[int](Annotated[int, Field(ge=0, le=4096)])
PAGE = "/index.html"
JSON, TEXT = "application/json", "text/plain; charset=utf-8"
TYPES = {
    ".html": "text/html; charset=utf-8",
    ".css": "text/css; charset=utf-8",
    ".js": "text/javascript; charset=utf-8",
    ".svg": "image/svg+xml",
    ".png": "image/png",
    ".mp4": "video/mp4",
}
HEADERS = {
    # With trusted types and no policy, the browser itself refuses to turn any string into markup.
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
        "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
        "require-trusted-types-for 'script'; trusted-types 'none'"
    ),
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",  # the same address may serve another data folder tomorrow
}


class Server(ThreadingHTTPServer):
    allow_reuse_address = os.name != "nt"  # on Windows it would share a port that is in use
    request_queue_size = 64

    def __init__(self, routes: Routes, host: str, port: int) -> None:
        self.routes, self.host = routes, host
        self.address_family = socket.AF_INET6 if ":" in host else socket.AF_INET
        super().__init__((host, port), Handler)

    def server_bind(self) -> None:
        TCPServer.server_bind(self)  # HTTPServer's also looks its own name up, which can take seconds

    def handle_error(self, request: Any, client_address: Any) -> None:
        if not isinstance(sys.exception(), ConnectionError):  # a browser hangs up whenever it likes
            super().handle_error(request, client_address)

    @property
    def is_private(self) -> bool:
        return ip_address(self.socket.getsockname()[0]).is_loopback

    @property
    def url(self) -> str:
        host = f"[{self.host}]" if ":" in self.host else self.host
        return f"http://{host}:{self.server_address[1]}/"

    def answers_to(self, host: str) -> bool:
        """A site can point its own name at this machine, so only numbers and our own names will do."""
        name = host[1:].partition("]")[0] if host.startswith("[") else host.partition(":")[0]
        try:
            return ip_address(name).is_loopback or not self.is_private
        except ValueError:
            return name.lower() in ("localhost", self.host.lower())


def listen(routes: Routes, host: str, port: int | None) -> Server:
    """Without a port: on the usual one or, if that is in use, on any that is free."""
    try:
        return Server(routes, host, DEFAULT_PORT if port is None else port)
    except OSError as error:
        if error.errno != errno.EADDRINUSE:
            raise InputError(f"Can't listen on {host}: {error.strerror}.") from error
        if port is not None:
            raise InputError(f"Port {port} is in use. Leave --port out to get a free one.") from error
        return listen(routes, host, 0)


class RefusalError(Exception):
    def __init__(self, status: HTTPStatus, message: str) -> None:
        super().__init__(message)
        self.status = status


class Handler(BaseHTTPRequestHandler):
    server: Server
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True  # or each small reply waits 40 ms

    def do_GET(self) -> None:
        try:
            status, (kind, body) = HTTPStatus.OK, self._respond()
        except (RefusalError, InputError, ValidationError, OSError) as error:
            (status, message), kind = _fault(error), TEXT
            body = message.encode(errors="replace")
        self.send_response(status)
        headers = HEADERS | {"Content-Type": kind, "Content-Length": str(len(body))}
        if status != HTTPStatus.OK:  # a refused request's body is unread, and could pass for a request
            headers["Connection"] = "close"
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    do_POST = do_GET

    def log_message(self, format: str, *args: Any) -> None:
        """A line for each request would flood the terminal."""

    def _respond(self) -> tuple[str, bytes]:
        path, _, query = self.path.partition("?")
        path = PAGE if path == "/" else path
        self._check_sender(path)
        if not (route := self.server.routes.get((self.command, path))):
            raise RefusalError(HTTPStatus.NOT_FOUND, "There is nothing at this address.")
        result = route(**self._body() if self.command == "POST" else dict(parse_qsl(query)))
        if isinstance(result, bytes):
            return TYPES[PurePosixPath(path).suffix], result
        return JSON, json.dumps(result).encode()

    def _check_sender(self, path: str) -> None:
        host, origin = self.headers.get("Host", ""), self.headers.get("Origin")
        if not self.server.answers_to(host):
            raise RefusalError(HTTPStatus.FORBIDDEN, f"Unknown host name. Open {self.server.url}")
        from_elsewhere = self.headers.get("Sec-Fetch-Site") in ("cross-site", "same-site")
        if (from_elsewhere and path != PAGE) or (origin is not None and origin.partition("://")[2] != host):
            raise RefusalError(HTTPStatus.FORBIDDEN, "Other sites may not use this server.")

    def _body(self) -> dict[str, Any]:
        # A page can't send JSON to another origin without asking first, and we never say yes.
        if self.headers.get_content_type() != JSON:
            raise RefusalError(HTTPStatus.UNSUPPORTED_MEDIA_TYPE, f"Send {JSON}.")
        length = BODY_BYTES.validate_python(self.headers.get("Content-Length"))
        return BODY.validate_json(self.rfile.read(length))


def _fault(error: Exception) -> tuple[HTTPStatus, str]:
    if isinstance(error, RefusalError):
        return error.status, str(error)
    if isinstance(error, OSError):
        return HTTPStatus.INTERNAL_SERVER_ERROR, f"{error.strerror}: {error.filename}"
    return HTTPStatus.BAD_REQUEST, describe(error) if isinstance(error, ValidationError) else str(error)
