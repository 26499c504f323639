"""Tests of whether a column behaves as time or a counter does."""

import numpy as np

from attractory.core.arrays import Floats
from attractory.core.timeline import typical_step
from attractory.formats.reading.schedule import LARGEST_TIME, rounded_step

# Fewer rows than these show such a trend by chance.
LEAST_EVEN_ROWS = 4
LEAST_RISING_ROWS = 10


def known(column: Floats) -> Floats:
    column = column.astype(np.float64)
    return column[np.abs(column) < LARGEST_TIME]


def varies(values: Floats) -> bool:
    return bool(np.diff(values).any())


def is_whole(values: Floats) -> bool:
    return bool((values == np.round(values)).all())


def is_rising(values: Floats) -> bool:
    return len(values) >= LEAST_RISING_ROWS and bool((np.diff(values) > 0).all())


def runs_one_way(values: Floats) -> bool:
    """True with a few restarts, too."""
    steps = np.diff(values)
    fewer, more = sorted([int((steps > 0).sum()), int((steps < 0).sum())])
    return more >= max(4 * fewer, min(len(steps), 1))


def is_even(values: Floats) -> bool:
    """Rising in equal steps, but for rounding and a few gaps and restarts.

    What falls back to where it began is a wrapped angle or a cycle of labels.
    """
    if len(values) < LEAST_EVEN_ROWS:
        return False
    steps = np.diff(values)
    step = typical_step(steps)
    if (values[1:][steps < 0] < values.min() + step).any() or (steps <= 0).mean() > 0.1:
        return False
    return bool(even_share(values) >= 0.85 or rounded_step(values))


def even_share(values: Floats) -> float:
    """The share of the steps that are close to the typical one."""
    steps = np.diff(values)
    step = typical_step(steps)
    return float((np.abs(steps - step) < 0.05 * step).mean())


def counts_by_one(values: Floats) -> bool:
    return is_whole(values) and is_even(values) and typical_step(np.diff(values)) == 1


def counts(values: Floats) -> bool:
    """Whole numbers that mostly rise by one amount: enough, for a column named as a counter."""
    steps = np.diff(values)
    usual = (steps == typical_step(steps)).sum()
    return len(values) > 1 and is_whole(values) and bool(usual > 0.6 * len(steps))


def counting_columns(head: Floats) -> list[int]:
    """The columns of whole numbers that rise by one on every row, but for a few gaps."""
    if len(head) < LEAST_RISING_ROWS:
        return []
    likely = (np.diff(head[:LEAST_RISING_ROWS], axis=0) == 1).mean(axis=0) > 0.5
    found = np.flatnonzero(likely).tolist()
    # Where most columns count, they are the data.
    if len(found) > head.shape[1] / 2:
        return []
    return [n for n in found if counts_by_one(known(head[:, n]))]


def advances(values: Floats) -> bool:
    return is_even(values) or is_rising(values)


def wraps_evenly(values: Floats) -> bool:
    """Rising in equal steps that now and then start again, as the seconds of a day do."""
    return len(values) >= LEAST_RISING_ROWS and even_share(values) > 0.95


def are_labels(values: Floats) -> bool:
    """Whole numbers that all differ, as a data frame's index is after a filter or a sort."""
    return is_whole(values) and len(np.unique(values)) == len(values) >= LEAST_RISING_ROWS


def in_step(first: Floats, second: Floats) -> bool:
    """Whether two columns tell the same time, in the same unit or in another."""
    both = (np.abs(first) < LARGEST_TIME) & (np.abs(second) < LARGEST_TIME)
    a, b = first[both].astype(np.float64), second[both].astype(np.float64)
    if not (varies(a) and varies(b)):
        return len(a) < 2
    ratio = np.ptp(b) / np.ptp(a)
    factors = np.array([1, 24, 60, 1e3, 3600, 86400, 1e6, 1e9])
    is_unit = np.isclose(max(ratio, 1 / ratio), factors, rtol=1e-3).any()
    off = np.abs((b - b[0]) / ratio - (a - a[0])).max()
    return bool(is_unit and off <= typical_step(np.diff(a)) / 2)
