"""Listening on an address, with Uvicorn."""

import errno
import socket
from collections.abc import Callable
from ipaddress import ip_address

import uvicorn
from starlette.types import ASGIApp

from mariogen.errors import InputError
from mariogen.viewer.guards import Guard, new_token

DEFAULT_PORT = 8642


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
