"""The one error that users' input can cause."""


class InputError(ValueError):
    """The input cannot be analysed. The message gives the cause and what to do about it."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(message)
        self.code = code
