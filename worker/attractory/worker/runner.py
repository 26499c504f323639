"""Takes jobs from the database one after another. Local workers and Celery's both are this."""

import os
import socket
import threading
from contextlib import suppress
from typing import Self

import structlog
from sqlalchemy.exc import SQLAlchemyError

from attractory.store import lifecycle, presence
from attractory.store.store import Store
from attractory.worker.attempt import Attempt
from attractory.worker.repeating import Repeating
from attractory.worker.supervisor import Child

# On a server that stays up, requests come before computation when both want a core.
JOB_NICENESS = 15


class Runner:
    """A message only wakes it. It also looks by itself, so a lost message strands no job."""

    def __init__(self, store: Store, slot: int = 0, warm: bool = True) -> None:
        self._store = store
        self.name = f"{socket.gethostname()}:{os.getpid()}:{slot}"
        threads = store.settings.job_threads
        self._child = Child(threads, "jobs", JOB_NICENESS) if warm else Child(threads, "nothing")
        self._busy = threading.Lock()
        self._closing = False
        self._attempt: Attempt | None = None
        self._looking = Repeating(self.drain, store.settings.poll_seconds)
        self._present = Repeating(self._check_in, store.settings.lease_seconds / 4)

    def __enter__(self) -> Self:
        self._present.start()
        self._looking.start()
        return self

    def __exit__(self, *_: object) -> None:
        """Hand back the running job, if there is one."""
        self._closing = True
        while not self._busy.acquire(timeout=0.02):
            if attempt := self._attempt:
                attempt.stop.set()
        self._busy.release()
        self._looking.stop()
        self._present.stop()
        self._child.close()
        with suppress(SQLAlchemyError):
            presence.check_out(self._store, self.name)

    def wake(self) -> None:
        self._looking.wake()

    def drain(self) -> None:
        """Run jobs until none is ready."""
        with self._busy:
            while not self._closing and (job := lifecycle.claim(self._store, self.name)):
                with structlog.contextvars.bound_contextvars(worker=self.name):
                    self._attempt = Attempt(self._store, self._child, job)
                    self._attempt.run()

    def _check_in(self) -> None:
        presence.check_in(self._store, self.name)
