"""The pass over every row that each lag of an autocorrelation takes."""

import numpy as np
from numba import njit

from attractory.core.arrays import Floats, Ints


@njit(cache=True, nogil=True)
def pair_tallies(inside: Ints, spans: Ints, lag: int, blocks: int) -> Floats:
    """The pairs of rows in one span, and those that start, end and do both where `inside` is 1.

    The shape is (4, blocks), and a pair's first row decides its block.
    """
    tallies = np.zeros((4, blocks))
    rows, block = len(inside), 0
    for span in range(len(spans)):
        first, end = spans[span, 0], spans[span, 1] - lag
        while first < end:
            while (block + 1) * rows // blocks <= first:
                block += 1
            stop = min(end, (block + 1) * rows // blocks)
            earlier, later = inside[first:stop], inside[first + lag : stop + lag]
            # Narrow sums fit more to a vector instruction.
            starts = ends = both = np.int32(0)
            for j in range(stop - first):
                starts, ends = np.int32(starts + earlier[j]), np.int32(ends + later[j])
                both = np.int32(both + (earlier[j] & later[j]))
            tallies[0, block] += stop - first
            tallies[1, block] += starts
            tallies[2, block] += ends
            tallies[3, block] += both
            first = stop
    return tallies
