"""The most that a file may hold. Each limit is far above real use."""

from attractory.core.errors import InputError

MOST_ROWS = 1_000_000_000
MOST_WIDTH = 100_000_000
MOST_TABLE_COLUMNS = 200_000
MOST_LINE_BYTES = 2**24
MOST_MEMBERS = 200_000
MOST_VARIABLES = 50_000
MOST_PACKINGS = 6

MOST_UNPACKED_BYTES = 256 * 2**30
ALWAYS_ALLOWED_BYTES = 2**30
MOST_EXPANSION = 200


def allowance(upload_bytes: int) -> int:
    """How many bytes an upload of this size may unpack to."""
    return min(max(ALWAYS_ALLOWED_BYTES, MOST_EXPANSION * upload_bytes), MOST_UNPACKED_BYTES)


def require_at_most(count: int, most: int, what: str) -> None:
    if count > most:
        raise InputError(
            "too_large", f"The file holds more than the limit of {most:,} {what}; split it up."
        )
