"""Column means and deviations, pooled over blocks of rows."""

from collections.abc import Iterable

import numpy as np

from attractory.core.arrays import Bools, Floats
from attractory.core.threads import blocks

BLOCK_CELLS = 2**18


def pooled_moments(parts: Iterable[Floats]) -> tuple[Floats, Floats]:
    """Each column's mean and standard deviation in float64, over its finite entries.

    A constant column gets the deviation 1, so that dividing by it leaves the column at zero.
    """
    count = mean = squares = np.zeros(1)
    for block in parts:
        finite = np.isfinite(block)
        added = finite.sum(axis=0)
        block_mean = block.sum(axis=0, where=finite, dtype=np.float64) / np.maximum(added, 1)
        block_squares = np.square(block - block_mean).sum(axis=0, where=finite)
        shift, weight = block_mean - mean, added / np.maximum(count + added, 1)
        squares = squares + block_squares + shift**2 * count * weight
        mean, count = mean + shift * weight, count + added
    deviation = np.sqrt(squares / np.maximum(count, 1))
    return mean, np.where(deviation > 1e-11 * np.abs(mean), deviation, 1.0)


def moments_of(rows: Floats, kept: Bools) -> tuple[Floats, Floats]:
    """`pooled_moments` of the kept rows, without a copy of them all."""
    parts = blocks(len(rows), max(BLOCK_CELLS // rows.shape[1], 1))
    return pooled_moments(rows[part][kept[part]] for part in parts)
