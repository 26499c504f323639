"""Where requests go, and with which token."""

import os
import re
from dataclasses import dataclass, field
from typing import Self

import httpx2

from attractory.client.errors import InvalidInputError, NotAllowedError
from attractory.client.home import Home

LOOPBACK = ("127.0.0.1", "localhost", "::1")


@dataclass(frozen=True)
class Destination:
    """Without a `url`, it is wherever the `home`'s server listens at the time of asking."""

    url: str | None
    home: Home
    token: str = field(repr=False)

    @classmethod
    def of(cls, url: str | None, token: str | None) -> Self:
        url = url or os.environ.get("ATTRACTORY_URL")
        token = (token or os.environ.get("ATTRACTORY_TOKEN", "")).strip()
        url, home = _checked(url) if url else None, Home.default()
        if not token and url and url.replace("//localhost:", "//127.0.0.1:") == home.address():
            url = None
        if not re.fullmatch(r"[ -~]*", token):
            raise NotAllowedError("bad_token", "The token holds odd characters; copy it again.")
        return cls(url, home, token)

    def address(self) -> str | None:
        return self.url or self.home.address()

    def authorization(self) -> dict[str, str]:
        """The home's token goes to no fixed address: a stranger may take a dead server's port."""
        if token := self.token or (not self.url and self.home.token()):
            return {"Authorization": f"Bearer {token}"}
        raise NotAllowedError(
            "no_token", "This server needs a token; set ATTRACTORY_TOKEN to one from its admin."
        )

    @property
    def is_local(self) -> bool:
        return not self.url or httpx2.URL(self.url).host in LOOPBACK


def _checked(url: str) -> str:
    try:
        parsed = httpx2.URL(url.strip())
    except httpx2.InvalidURL:
        parsed = httpx2.URL()
    is_plain = parsed.host and not parsed.userinfo and (parsed.port or 0) < 2**16
    if parsed.scheme not in ("http", "https") or not is_plain:
        raise InvalidInputError(
            "bad_url", "The server's address must look like http://host:8000 or https://host."
        )
    root = re.sub(r"(/v1|/docs)?/*$", "", parsed.path, count=1)
    return str(parsed.copy_with(path=root, query=None, fragment=None)).rstrip("/")
