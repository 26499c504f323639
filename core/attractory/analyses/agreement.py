"""Whether a rerun gave the same numbers."""

from collections.abc import Iterator
from typing import Any, Literal

import numpy as np

from attractory.core.threads import blocks
from attractory.formats.saved import Saved

type Verdict = Literal["identical", "close", "different"]

TOLERANCE = 1e-6
# A lone number that is all round-off, such as the residual of an exact fit, is no scale for itself.
ROUND_OFF = 1e-12
BLOCK_CELLS = 2**22


def verdict(first: Saved, second: Saved) -> Verdict:
    """Compares every number of the first. A list or an array is measured by its largest entry."""
    gaps = list(_value_gaps(first.values, second.values))
    gaps += [_gap(array, second.arrays.get(name)) for name, array in first.arrays.items()]
    worst = max(gaps, default=0.0)
    return "identical" if worst == 0 else "close" if worst <= TOLERANCE else "different"


def _value_gaps(first: Any, second: Any, has_unit: bool = False) -> Iterator[float]:
    match first, second:
        case dict(), dict():
            for key in first:
                yield from _value_gaps(first[key], second.get(key), "unit" in first)
        case list(), list() if len(first) == len(second):
            if all(isinstance(item, int | float | None) for item in first + second):
                yield _gap(np.array(first, float), np.array(second, float))
            else:
                for pair in zip(first, second, strict=True):
                    yield from _value_gaps(*pair)
        case int() | float(), int() | float():
            gap = _gap(np.array(first), np.array(second))
            is_noise = not has_unit and max(abs(first), abs(second)) < ROUND_OFF
            yield min(gap, TOLERANCE) if is_noise else gap
        case (str(), str()) | (None, None):
            return
        case _:
            yield np.inf


def _gap(first: np.ndarray, second: np.ndarray | None) -> float:
    if second is None or first.shape != second.shape:
        return np.inf
    first, second = first.ravel(), second.ravel()
    difference = scale = 0.0
    for block in blocks(len(first), BLOCK_CELLS):
        old, new = first[block].astype(float), second[block].astype(float)
        finite = np.isfinite(old) & np.isfinite(new)
        if not np.array_equal(old[~finite], new[~finite], equal_nan=True):
            return np.inf
        difference = max(difference, np.abs(old[finite] - new[finite]).max(initial=0))
        scale = max(scale, np.abs(old[finite]).max(initial=0))
    return difference / scale if scale else np.inf if difference else 0.0
