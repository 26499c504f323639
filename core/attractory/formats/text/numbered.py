"""The line 0, 1, 2 that heads a data frame with no names, and that could as well be data."""

import itertools
import re
from collections.abc import Sequence

import numpy as np

from attractory.formats.reading.source import Source
from attractory.formats.text.cells import kind_of, rough_numbers

ROWS_BELOW = 12
# A first step this many times the largest of the next ones is no step of the same signal.
LEAP = 5


def is_numbered_header(cells: list[str], below: Sequence[list[str]], source: Source) -> bool:
    """Whether a first row of numbers names the columns. Either reading of 0, 1, 2 is reported."""
    if source.options.header is not None:
        return source.options.header
    numbers = list(itertools.dropwhile(lambda cell: kind_of(cell) != "number", cells))
    if not numbers or any(cell != str(n) for n, cell in enumerate(numbers)):
        return False
    rows = [row[-len(numbers) :] for row in below if len(row) == len(cells)]
    has_index = len(numbers) < len(cells) and not any(cells[: -len(numbers)])
    if has_index or (rows and _stands_apart(numbers, rows)):
        source.warn(
            "numbered_header",
            "The first line numbers the columns, so it was read as their names; set header=false "
            "if it is data.",
        )
        return True
    source.warn(
        "numbered_row",
        f"The first line, {', '.join(numbers[:3])}, fits the rest and was read as data; set "
        "header=true if it numbers the columns.",
    )
    return False


def _stands_apart(numbers: list[str], rows: list[list[str]]) -> bool:
    """By its value, or by having no decimals, unless it starts a column that rises from 0."""
    first, last = (rough_numbers(row[n] for row in [numbers, *rows]) for n in (0, -1))
    leap, *steps = np.abs(np.diff(last))
    if len(steps) > 2 and leap > LEAP * max(steps) > 0:
        return True
    has_decimals = all(re.search(r"(?i)[.,e]|nan|^$", row[-1]) for row in rows)
    # Python writes so many digits, and would have written a zero as 0.0.
    is_python = any(re.search(r"[1-9](?:\.?\d){16}", row[-1]) for row in rows)
    return has_decimals and (is_python or len(numbers) > 2 or not (np.diff(first) > 0).all())
