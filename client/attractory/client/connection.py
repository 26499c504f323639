"""Requests to one server, repeated where that is safe while it restarts."""

import json
import logging
import time
import uuid
from collections.abc import Callable, Iterable, Mapping
from typing import IO, Any
from urllib.parse import quote

import httpx2

from attractory.client.destination import Destination
from attractory.client.errors import ERROR_OF_STATUS, AttractoryError, UnavailableError

type Json = dict[str, Any]
type Query = Mapping[str, Any]

CONNECT_SECONDS = 5
REPLY_SECONDS = 60
FILE_SECONDS = 3700  # the server may take an hour to read or write one
FIRST_CONTACT_SECONDS = 0.5
TURNED_AWAY = (0, 503)  # before any work was done; 0 is for no server at all
LOST_BEHIND_PROXY = (502, 504)
NOT_SENT = (httpx2.ConnectError, httpx2.ConnectTimeout)

log = logging.getLogger("attractory.client")


def route(*steps: str) -> str:
    return "/v1/" + "/".join(quote(step, safe="", errors="replace") for step in steps)


class Connection:
    """Once the server has answered, an outage of up to `patience` seconds is waited out."""

    def __init__(self, destination: Destination, patience: float) -> None:
        self.destination, self.patience = destination, patience
        self._has_answered = False
        # No proxy sees a local token. Plain HTTP needs no certificates, which are slow to load.
        self._http = httpx2.Client(
            trust_env=not destination.is_local,
            verify=not (destination.is_local and (destination.url or "http:").startswith("http:")),
        )

    def close(self) -> None:
        self._http.close()

    def get(self, path: str, query: Query | None = None, patience: float | None = None) -> Json:
        return self._send("GET", path, query, _json, patience=patience)

    def post(self, path: str, body: Json | None = None, query: Query | None = None) -> Json:
        """The key lets the server tell a retry from a second request."""
        content = json.dumps(body or {}).encode()
        headers = {"Idempotency-Key": uuid.uuid4().hex, "Content-Type": "application/json"}
        return self._send("POST", path, query, _json, headers, lambda: content)

    def delete(self, path: str, query: Query) -> Json:
        return self._send("DELETE", path, query, _json, is_repeatable=False)

    def upload(
        self, path: str, query: Query, chunks: Callable[[], Iterable[bytes]], size: int
    ) -> Json:
        headers = {"Content-Type": "application/octet-stream", "Content-Length": str(size)}
        return self._send(
            "POST", path, query, _json, headers, chunks, FILE_SECONDS, is_repeatable=False
        )

    def download(self, path: str, file: IO[bytes], query: Query | None = None) -> None:
        def write(reply: httpx2.Response) -> None:
            file.seek(0)
            file.truncate()
            file.writelines(reply.iter_bytes())
            file.seek(0)

        self._send("GET", path, query, write, seconds=FILE_SECONDS)

    def _send[T](
        self,
        method: str,
        path: str,
        query: Query | None,
        read: Callable[[httpx2.Response], T],
        headers: Mapping[str, str] | None = None,
        content: Callable[[], bytes | Iterable[bytes] | None] = lambda: None,
        seconds: float = REPLY_SECONDS,
        *,
        is_repeatable: bool = True,
        patience: float | None = None,
    ) -> T:
        outage = _Outage()
        while True:
            address = self.destination.address()
            try:
                if not address:
                    raise UnavailableError(
                        "unreachable",
                        f"No server runs in {self.destination.home.folder}; start one with "
                        "`attractory serve`, or set ATTRACTORY_URL.",
                    )
                with self._http.stream(
                    method,
                    address + path,
                    params={k: v for k, v in (query or {}).items() if v is not None},
                    headers={**self.destination.authorization(), **(headers or {})},
                    content=content(),
                    timeout=httpx2.Timeout(seconds, connect=CONNECT_SECONDS),
                ) as reply:
                    self._has_answered |= reply.is_success or _is_problem(reply)
                    if not reply.is_success:
                        raise _refusal(reply, address)
                    return read(reply)
            except httpx2.RequestError as error:
                failure, may_retry = _lost(error, address), isinstance(error, NOT_SENT)
            except UnavailableError as error:
                if error.status not in TURNED_AWAY + LOST_BEHIND_PROXY:
                    raise
                failure, may_retry = error, error.status in TURNED_AWAY
            allowed = self.patience if self._has_answered else FIRST_CONTACT_SECONDS
            allowed = allowed if patience is None else min(allowed, patience)
            if not (may_retry or is_repeatable) or not outage.pause(failure, allowed):
                raise failure


class _Outage:
    def __init__(self) -> None:
        self._since: float | None = None
        self._is_told = False

    def pause(self, failure: AttractoryError, allowed: float) -> bool:
        """Sleep before the next try, unless the outage has lasted as long as is `allowed`."""
        self._since = self._since or time.monotonic()
        lasted = time.monotonic() - self._since
        if lasted >= allowed:
            return False
        if lasted > 2 and not self._is_told:
            log.warning("%s Trying again for up to %.0f s.", failure, allowed - lasted)
            self._is_told = True
        time.sleep(min(0.1 + lasted / 10, 2, allowed - lasted))
        return True


def _json(reply: httpx2.Response) -> Json:
    try:
        body = json.loads(reply.read())
    except ValueError:
        body = None
    if not isinstance(body, dict):
        raise _stranger(reply, reply.url.netloc.decode())
    return body


def _is_problem(reply: httpx2.Response) -> bool:
    return bool(reply.headers.get("content-type") == "application/problem+json")


def _refusal(reply: httpx2.Response, address: str) -> AttractoryError:
    if not _is_problem(reply):
        return _stranger(reply, address)
    problem, status = _json(reply), reply.status_code
    kind = ERROR_OF_STATUS.get(status, UnavailableError)
    return kind(problem.get("code", "refused"), problem.get("detail", reply.reason_phrase), status)


def _stranger(reply: httpx2.Response, address: str) -> UnavailableError:
    return UnavailableError(
        "not_attractory",
        f"{address} answered with status {reply.status_code}, but not as attractory does; check "
        "the address, and any proxy in front of the server.",
        reply.status_code,
    )


def _lost(error: httpx2.RequestError, address: str | None) -> UnavailableError:
    cause = str(error).rstrip(".") or type(error).__name__
    return UnavailableError(
        "unreachable",
        f"{address} does not answer ({cause}); check the address, and that the server runs.",
    )
