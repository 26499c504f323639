"""Column means and deviations, pooled over blocks of rows."""

from collections.abc import Iterable

import numpy as np

from attractory.core.arrays import Floats


def pooled_moments(blocks: Iterable[Floats]) -> tuple[Floats, Floats]:
    """Each column's mean and standard deviation in float64, over its finite entries.

    A constant column gets the deviation 1, so that dividing by it leaves the column at zero.
    """
    count = mean = squares = np.zeros(1)
    for block in blocks:
        finite = np.isfinite(block)
        added = finite.sum(axis=0)
        block_mean = block.sum(axis=0, where=finite, dtype=np.float64) / np.maximum(added, 1)
        block_squares = np.square(block - block_mean).sum(axis=0, where=finite)
        shift, weight = block_mean - mean, added / np.maximum(count + added, 1)
        squares = squares + block_squares + shift**2 * count * weight
        mean, count = mean + shift * weight, count + added
    deviation = np.sqrt(squares / np.maximum(count, 1))
    return mean, np.where(deviation > 1e-11 * np.abs(mean), deviation, 1.0)
