"""Why the store turns a request down."""

from attractory.core.errors import InputError


class NotFoundError(InputError):
    def __init__(
        self, what: str, id: str, hint: str = "check it, as it may have been deleted"
    ) -> None:
        super().__init__("not_found", f"There is no {what} {id[:80]}; {hint}.")


class UnauthorizedError(InputError):
    """The request names no known user."""


class ForbiddenError(InputError):
    """The user may not do this."""


class ConflictError(InputError):
    """The request does not fit the present state."""


class TooLargeError(InputError):
    """A size limit or a quota would be passed."""


class BusyError(InputError):
    """The same request can succeed later."""


class SetupError(Exception):
    """The database or the storage cannot be used as it is set up."""
