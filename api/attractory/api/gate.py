"""What every request passes first: its token and size are checked before its body is read."""

import time
from asyncio import CancelledError
from urllib.parse import urlsplit

import structlog
from anyio import to_thread
from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from attractory.api.metrics import Metrics
from attractory.api.problems import as_problem, problem
from attractory.store.errors import ForbiddenError, TooLargeError, UnauthorizedError
from attractory.store.settings import GIGABYTE
from attractory.store.store import Store
from attractory.store.users import User, authenticate

COOKIE = "attractory"
GUARDED = ("/v1", "/metrics")
UPLOAD_PATH = "/v1/datasets"
BODY_BYTES = 1_000_000
SAFETY_HEADERS = {
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "private, no-cache",
    "Content-Security-Policy": "default-src 'self'; img-src 'self' data: blob:; "
    "style-src 'self' 'unsafe-inline'; frame-ancestors 'none'; base-uri 'none'",
}


class Gate:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        request, started, status = Request(scope), time.perf_counter(), 0

        async def reply(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                headers = MutableHeaders(scope=message)
                for name, value in SAFETY_HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        try:
            await self._admit(request, receive, reply)
        except Exception as error:
            if status:
                raise
            await as_problem(error)(scope, receive, reply)
        except CancelledError:
            # Uvicorn ends slow requests this way at shutdown, and would answer with a bare 500.
            if not status:
                detail = "The server is shutting down; send the request again once it is back."
                await problem(503, "shutting_down", detail)(scope, receive, reply)
        return _record(request, status, time.perf_counter() - started)

    async def _admit(self, request: Request, receive: Receive, send: Send) -> None:
        store: Store = request.app.state.service.store
        path = request.scope["path"]
        if path.startswith(GUARDED):
            request.state.user = await _identify(request, store)
        most = BODY_BYTES
        if path == UPLOAD_PATH:
            most = int(store.settings.upload_gb * GIGABYTE)
        else:
            # curl and LabVIEW label JSON as a form or as text unless they are told otherwise.
            MutableHeaders(scope=request.scope)["content-type"] = "application/json"
        await self._app(request.scope, _limited(request, receive, most), send)


def secret_of(request: Request) -> str:
    scheme, _, secret = request.headers.get("authorization", "").partition(" ")
    if scheme.lower() == "bearer":
        return secret.strip()
    if COOKIE in request.cookies:
        _check_origin(request)
    return request.cookies.get(COOKIE, "")


async def _identify(request: Request, store: Store) -> User:
    if not (secret := secret_of(request)):
        raise UnauthorizedError(
            "no_token", "Send a token in the header Authorization: Bearer TOKEN."
        )
    if user := await to_thread.run_sync(authenticate, store, secret):
        return user
    raise UnauthorizedError("bad_token", "The token is unknown or revoked; ask an admin for one.")


def _check_origin(request: Request) -> None:
    """A browser sends the cookie for other sites' pages too. Those may only link here."""
    headers = request.headers
    if request.method == "GET" and headers.get("sec-fetch-mode") == "navigate":
        return
    if site := headers.get("sec-fetch-site"):
        own = site in ("same-origin", "none")
    else:
        own = "origin" not in headers or urlsplit(headers["origin"]).netloc == headers.get("host")
    if not own:
        raise ForbiddenError("other_site", "The sign-in cookie works only on this server's pages.")


def _limited(request: Request, receive: Receive, most: int) -> Receive:
    size = f"{most / GIGABYTE:g} GB" if most >= GIGABYTE else f"{most / 1e6:g} MB"
    refusal = TooLargeError("too_large", f"The request's body is over the limit of {size}.")
    if int(request.headers.get("content-length", 0)) > most:
        raise refusal
    received = 0

    async def counted() -> Message:
        nonlocal received
        message = await receive()
        received += len(message.get("body", b""))
        if received > most:
            raise refusal
        return message

    return counted


def _record(request: Request, status: int, seconds: float) -> None:
    route = getattr(request.scope.get("route"), "name", "other")
    metrics: Metrics = request.app.state.metrics
    metrics.observe(route, status, seconds)
    if request.method != "GET" or status >= 500:
        user: User | None = getattr(request.state, "user", None)
        structlog.get_logger().info(
            "request",
            route=route,
            status=status,
            seconds=round(seconds, 3),
            user=user and user.name,
            **{key: id for key, id in request.scope["state"].items() if key in ("job", "dataset")},
        )
