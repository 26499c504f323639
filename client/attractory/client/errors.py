"""Everything that the client raises."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from attractory.client.job import Job


class AttractoryError(Exception):
    """`detail` gives the cause and what to do; `code` is a fixed name for its kind.

    `status` is the HTTP status, or 0 where no reply caused the error.
    """

    def __init__(self, code: str, detail: str, status: int = 0) -> None:
        super().__init__(code, detail, status)
        self.code, self.detail, self.status = code, detail, status

    def __str__(self) -> str:
        return self.detail


class InvalidInputError(AttractoryError):
    """A parameter, an option or the data cannot be used as it is."""


class NotFoundError(AttractoryError):
    """There is no such file, dataset, job, analysis, array or figure."""


class NotAllowedError(AttractoryError):
    """The token is missing or revoked, or its user may not do this."""


class ConflictError(AttractoryError):
    """The job has no result, or other results rest on what was to be deleted."""


class UnavailableError(AttractoryError):
    """The server cannot be reached, or cannot do the work now."""


class JobError(AttractoryError):
    """The `job` ended without a result: it failed, or was cancelled."""

    job: Job


class WaitTimeoutError(AttractoryError):
    """The time to wait is up. The `job` goes on."""

    job: Job


ERROR_OF_STATUS: dict[int, type[AttractoryError]] = {
    401: NotAllowedError,
    403: NotAllowedError,
    404: NotFoundError,
    409: ConflictError,
    413: InvalidInputError,
    422: InvalidInputError,
}
