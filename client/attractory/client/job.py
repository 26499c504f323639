"""A job: following it, stopping it and repeating it."""

import math
import time
from typing import Literal, Self

from attractory.client.connection import route
from attractory.client.display import Section
from attractory.client.errors import JobError, WaitTimeoutError
from attractory.client.outlines import job_outline
from attractory.client.progress import Progress, reporting
from attractory.client.record import Record
from attractory.client.result import Result

# How long the server holds each reply, with and without a progress line to keep fresh.
WATCHED_SECONDS, UNWATCHED_SECONDS = 0.4, 25


class Job(Record):
    """The job as it was last seen; `refresh` and `wait` bring it up to date."""

    analysis: str
    name: str
    status: Literal["queued", "running", "succeeded", "failed", "cancelled"]
    progress: float
    stage: str
    attempts: int
    error: str
    error_code: str
    user: str
    created: str
    started: str
    finished: str
    sweep: str
    reused_from: str
    rerun_of: str
    reproduced: Literal["", "identical", "close", "different"]

    @property
    def has_ended(self) -> bool:
        return self.status not in ("queued", "running")

    def refresh(self) -> Self:
        self._take(self._connection.get(route("jobs", self.id)))
        return self

    def wait(self, timeout: float | None = None, *, progress: Progress = None) -> Self:
        """Return once the job has ended, whichever way. An interrupt leaves it running."""
        deadline = math.inf if timeout is None else time.monotonic() + timeout
        with reporting(progress) as report:
            while not self.has_ended:
                if report:
                    report(self.progress, f"{self.analysis}: {self.stage}")
                left = max(deadline - time.monotonic(), 0)
                hold = min(WATCHED_SECONDS if report else UNWATCHED_SECONDS, left)
                self._take(self._connection.get(route("jobs", self.id), {"wait": hold}, left))
                if not self.has_ended and time.monotonic() >= deadline:
                    detail = f"Job {self.id} is still {self.status}; wait again, or cancel it."
                    raise self._blamed(WaitTimeoutError("still_running", detail))
        return self

    def result(self, timeout: float | None = None, *, progress: Progress = None) -> Result:
        """Wait, and give the result; or raise `JobError` with the reason why there is none."""
        if self.wait(timeout, progress=progress).status != "succeeded":
            code, cause = self.error_code or self.status, self.error or "It was cancelled."
            raise self._blamed(JobError(code, f"{self.analysis} ({self.id}): {cause}"))
        return Result.fetch(self._connection, self.id)

    def cancel(self) -> Self:
        """A job that has ended stays as it is."""
        self._take(self._connection.post(route("jobs", self.id, "cancel")))
        return self

    def rerun(self) -> Job:
        """A new job from this one's record. Once it ends, `reproduced` says if they agree."""
        return Job(self._connection, self._connection.post(route("jobs", self.id, "rerun")))

    def delete(self, *, force: bool = False) -> None:
        """Refused while results rest on it, unless forced: they then stay, but cannot be rerun."""
        self._connection.delete(route("jobs", self.id), {"force": force})

    def _blamed[E: JobError | WaitTimeoutError](self, error: E) -> E:
        error.job = self
        return error

    def _outline(self) -> list[Section]:
        return job_outline(self.json)
