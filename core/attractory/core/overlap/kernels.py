"""Compiled loops over pairs of snapshots."""

import numpy as np
from numba import njit

from attractory.core.arrays import Bools, Floats, Ints

# Sums may be reordered, so that they vectorise; infinities and NaN keep their meaning.
REORDER = {"reassoc", "contract"}
# Minima vectorise only where there is no NaN.
NO_NAN = REORDER | {"nnan", "nsz"}


@njit(cache=True, nogil=True, fastmath=NO_NAN)
def flag_hopeful(
    products: Floats, a: Floats, b: Floats, skip: int, top_a: Floats, top_b: Floats, flags: Bools
) -> None:
    """Flag the pairs, of those with j ≥ i + skip, that may be nearest in their row or column.

    First each row's and column's ceiling, its `top`, comes down to its least upper bound.
    """
    for i in range(len(products)):
        first = max(i + skip, 0)
        row, high, reach, top = products[i, first:], b[1, first:], b[2, first:], top_b[first:]
        own_high, own_reach, least = a[1, i], a[2, i], top_a[i]
        for j in range(len(row)):
            upper = own_high + high[j] - 2 * row[j] + own_reach * reach[j]
            least = np.fmin(least, upper)
            top[j] = np.fmin(top[j], upper)
        top_a[i] = least
    for i in range(len(products)):
        first = max(i + skip, 0)
        row, low, reach, top = products[i, first:], b[0, first:], b[2, first:], top_b[first:]
        own_low, own_reach, own_top, hopeful = a[0, i], a[2, i], top_a[i], flags[i, first:]
        for j in range(len(row)):
            lower = max(own_low + low[j] - 2 * row[j] - own_reach * reach[j], 0.0)
            hopeful[j] = (lower < own_top) | (lower < top[j])


@njit(cache=True, nogil=True, fastmath=REORDER)
def squared_distances(points: Floats, first: Ints, second: Ints) -> Floats:
    """|x_first − x_second|² for each pair, from the differences themselves.

    Four pairs in a row that share their first point are done together, which saves loads.
    """
    squares = np.empty(len(first))
    pair = 0
    while pair < len(first):
        last = pair
        while last < min(pair + 3, len(first) - 1) and first[last + 1] == first[pair]:
            last += 1
        second_pair, third_pair = min(pair + 1, last), min(pair + 2, last)
        x, p, q = points[first[pair]], points[second[pair]], points[second[second_pair]]
        r, s = points[second[third_pair]], points[second[last]]
        to_p = to_q = to_r = to_s = 0.0
        for n in range(len(x)):
            to_p += (x[n] - p[n]) ** 2
            to_q += (x[n] - q[n]) ** 2
            to_r += (x[n] - r[n]) ** 2
            to_s += (x[n] - s[n]) ** 2
        squares[last], squares[third_pair] = to_s, to_r
        squares[second_pair], squares[pair] = to_q, to_p
        pair = last + 1
    return squares
