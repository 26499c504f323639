"""Uvicorn, set up for this API."""

import socket

import uvicorn
from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

from attractory.api.app import create_app
from attractory.api.problems import problem
from attractory.api.service import Service
from attractory.store.errors import SetupError

LOOPBACK_OF_WILDCARD = {"0.0.0.0": "127.0.0.1", "::": "::1"}


class Protocol(HttpToolsProtocol):
    def send_400_response(self, msg: str) -> None:
        """Uvicorn's own reply is plain text, which lab software cannot read."""
        reply = problem(400, "bad_http", "The request is not valid HTTP, or its URL is over 64 kB.")
        headers = b"".join(b"%s: %s\r\n" % header for header in reply.raw_headers)
        head = b"HTTP/1.1 400 Bad Request\r\nconnection: close\r\n" + headers + b"\r\n"
        self.transport.write(head + reply.body)
        # Closing while the client still sends would reset the connection, and lose the reply.
        self.transport.write_eof()
        self.parser = None  # type: ignore[assignment]
        self.loop.call_later(1, self.transport.close)


class Server(uvicorn.Server):
    """Listens from the moment it is made, so its `address` can be used at once."""

    def __init__(self, service: Service, host: str, port: int) -> None:
        self._app = create_app(service)
        config = uvicorn.Config(
            self._app,
            http=Protocol,
            ws="none",
            lifespan="off",
            log_config=None,
            access_log=False,
            timeout_graceful_shutdown=5,
            timeout_keep_alive=75,
        )
        super().__init__(config)
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        try:
            self._socket = socket.create_server((host, port), family=family, backlog=2048)
        except OSError as error:
            raise SetupError(f"Cannot listen on {host}:{port}: {error.strerror}.") from None
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        # Else an upload from a machine that was switched off would hold its space for ever.
        self._socket.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)
        near = LOOPBACK_OF_WILDCARD.get(host, host)
        self.address = (
            f"http://{f'[{near}]' if ':' in near else near}:{self._socket.getsockname()[1]}"
        )

    def listen(self) -> None:
        self.run([self._socket])

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        self._app.state.waiting.release_all()
        await super().shutdown(sockets)
