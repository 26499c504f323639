"""Long polls. One query serves every waiting request, and none holds a connection or a thread."""

import asyncio
import time
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime

from sqlalchemy.exc import SQLAlchemyError

from attractory.api.service import Service
from attractory.store.jobs import Job, get_job, unfinished_among
from attractory.store.tables import UNFINISHED

# A job is looked at after this share of its age, so waiting adds about that to its time.
SHARE_OF_AGE = 0.02
QUICKEST, SLOWEST = 0.004, 0.25


@dataclass(eq=False)
class Waiter:
    job: str
    since: float
    ended: asyncio.Event = field(default_factory=asyncio.Event)

    @property
    def pause(self) -> float:
        return min(max(SHARE_OF_AGE * abs(time.time() - self.since), QUICKEST), SLOWEST)


class Waiting:
    def __init__(self, service: Service) -> None:
        self._service = service
        self._waiters: set[Waiter] = set()
        self._hurry = asyncio.Event()
        self._watcher: asyncio.Task[None] | None = None

    async def until_ended(self, job: Job, seconds: float) -> Job:
        if not seconds or job.status not in UNFINISHED:
            return job
        waiter = Waiter(job.id, datetime.fromisoformat(job.created).timestamp())
        self._waiters.add(waiter)
        if waiter.pause < SLOWEST:
            self._hurry.set()
        if self._watcher is None or self._watcher.done():
            self._watcher = asyncio.create_task(self._watch())
        try:
            await _set_within(waiter.ended, seconds)
        finally:
            self._waiters.discard(waiter)
        return await self._service.read(get_job, job.id)

    def release_all(self) -> None:
        for waiter in self._waiters:
            waiter.ended.set()

    async def _watch(self) -> None:
        while self._waiters:
            self._hurry.clear()
            await _set_within(self._hurry, min(waiter.pause for waiter in self._waiters))
            waiters = list(self._waiters)
            try:
                unfinished = await self._service.read(unfinished_among, {w.job for w in waiters})
            except SQLAlchemyError:
                await asyncio.sleep(SLOWEST)
                continue
            for waiter in waiters:
                if waiter.job not in unfinished:
                    waiter.ended.set()


async def _set_within(event: asyncio.Event, seconds: float) -> None:
    with suppress(TimeoutError):
        await asyncio.wait_for(event.wait(), seconds)
