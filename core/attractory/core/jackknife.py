"""95% intervals from leaving out one stretch of the record at a time."""

import math
from functools import cache

import numpy as np
import scipy

from attractory.core.arrays import Floats
from attractory.core.results import Estimate

BLOCKS = 20


def half_width(left_out: Floats) -> float:
    """Half the 95% interval, from the statistic computed without each block in turn."""
    blocks = len(left_out)
    off = left_out - left_out.sum() / blocks
    return _student(blocks - 1) * math.sqrt((blocks - 1) / blocks * (off @ off))


@cache
def _student(freedom: int) -> float:
    return float(scipy.special.stdtrit(freedom, 0.975))


def positive_estimate(value: float, left_out: Floats, unit: str, doubt: float = 0.0) -> Estimate:
    """The interval is even in the logarithm, so it never reaches zero.

    `doubt` is a relative error that no length of record removes.
    """
    factor = np.exp(math.hypot(half_width(np.log(left_out)), doubt))
    return Estimate(float(value), float(value / factor), float(value * factor), unit)


def without_each(tallies: Floats) -> Floats:
    """The totals over all blocks (the last axis), then the totals without each block in turn."""
    total = tallies.sum(axis=-1, keepdims=True)
    return np.concatenate([total, total - tallies], axis=-1)
