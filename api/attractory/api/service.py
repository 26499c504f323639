"""What the routes work with. The command line wires it together."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any, Protocol

from anyio import CapacityLimiter, to_thread
from fastapi import Depends, Request
from sqlalchemy import Connection

from attractory.formats.options import ReadOptions
from attractory.store.store import Store
from attractory.store.users import User

READERS = 3
WRITERS = 2
DRAWERS = 2
SUBMITTERS = 2


class Errand(Protocol):
    def __call__(self, task: str, folder: Path, /, **arguments: Any) -> Any:
        """Do a task in a child process, with the folder to write in."""


@dataclass(frozen=True)
class Service:
    """`announce` tells the workers of a job. Each of `checks` raises when its part is down."""

    store: Store
    errand: Errand
    announce: Callable[[str], None]
    checks: Mapping[str, Callable[[], object]] = field(default_factory=dict)
    # Slow work waits for threads of its own, so that it cannot starve the quick requests.
    readers: CapacityLimiter = field(default_factory=lambda: CapacityLimiter(READERS))
    writers: CapacityLimiter = field(default_factory=lambda: CapacityLimiter(WRITERS))
    drawers: CapacityLimiter = field(default_factory=lambda: CapacityLimiter(DRAWERS))
    submitters: CapacityLimiter = field(default_factory=lambda: CapacityLimiter(SUBMITTERS))

    async def read[*A, R](self, query: Callable[[Connection, *A], R], *arguments: *A) -> R:
        def connected() -> R:
            with self.store.database.connection() as connection:
                return query(connection, *arguments)

        return await to_thread.run_sync(connected)

    def read_upload(self, path: Path, name: str, options: ReadOptions, folder: Path) -> Any:
        return self.errand("read", folder, path=str(path), name=name, options=options.model_dump())


async def _service(request: Request) -> Service:
    service: Service = request.app.state.service
    return service


async def _user(request: Request) -> User:
    user: User = request.state.user
    return user


Lab = Annotated[Service, Depends(_service)]
Caller = Annotated[User, Depends(_user)]
