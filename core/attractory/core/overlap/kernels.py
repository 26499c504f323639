"""Compiled loops over blocks of snapshots."""

from typing import Any

import numpy as np
from numba import float32, float64, int32, int64, njit, types, void

from attractory.core.arrays import Floats, Ints

# Sums may be reordered, so that they vectorise; infinities and NaN keep their meaning.
REORDER = {"reassoc", "contract"}
# Minima vectorise only where there is no NaN.
NO_NAN = REORDER | {"nnan", "nsz"}

# Shorter rows cost more to set up for vector instructions than those save.
SHORTEST_VECTOR = 16

# One signature for each precision serves every layout, writable or not.
_BLOCKS: list[Any] = [types.Array(kind, 2, "A", readonly=True) for kind in (float32, float64)]
_ROW, _TABLE = float64[::1], float64[:, ::1]


@njit([void(block, _ROW, _ROW, _TABLE) for block in _BLOCKS], cache=True, nogil=True)
def weigh(block: Floats, origin: Floats, roots: Floats, points: Floats) -> None:
    """points = √w (block − origin)."""
    if block.shape[1] < SHORTEST_VECTOR:
        for i in range(len(block)):
            for n in range(block.shape[1]):
                points[i, n] = (block[i, n] - origin[n]) * roots[n]
        return
    for i in range(len(block)):
        row, point = np.ascontiguousarray(block[i]), points[i]
        for n in range(len(row)):
            point[n] = (row[n] - origin[n]) * roots[n]


@njit(void(_TABLE, _ROW), cache=True, nogil=True)
def subtract(points: Floats, mean: Floats) -> None:
    """points −= mean, which NumPy does slowly on short rows."""
    for i in range(len(points)):
        for n in range(len(mean)):
            points[i, n] -= mean[n]


@njit([float64(block) for block in _BLOCKS], cache=True, nogil=True, fastmath=REORDER)
def sum_of_squares(block: Floats) -> float:
    total = 0.0
    if block.shape[1] < SHORTEST_VECTOR:
        for i in range(len(block)):
            for n in range(block.shape[1]):
                total += np.float64(block[i, n]) ** 2
        return total
    for i in range(len(block)):
        row = np.ascontiguousarray(block[i])
        for n in range(len(row)):
            total += np.float64(row[n]) ** 2
    return total


@njit(float64(_TABLE), cache=True, nogil=True, fastmath={"contract"})
def scatter(points: Floats) -> float:
    """Σ |x − x̄|², which is exactly 0 for equal points."""
    first, sums, squares = points[0], np.zeros(points.shape[1]), np.zeros(points.shape[1])
    for point in points:
        for n in range(len(point)):
            sums[n] += point[n] - first[n]
            squares[n] += (point[n] - first[n]) ** 2
    total = 0.0
    for n in range(len(sums)):
        total += squares[n] - sums[n] * (sums[n] / len(points))
    return total


@njit(void(_TABLE, _TABLE, _TABLE, int64, _ROW, _ROW), cache=True, nogil=True, fastmath=NO_NAN)
def lower_ceilings(
    products: Floats, a: Floats, b: Floats, skip: int, ceiling_a: Floats, ceiling_b: Floats
) -> None:
    """Bring each row's and column's ceiling down to its least upper bound, over j ≥ i + skip."""
    for i in range(len(products)):
        first = max(i + skip, 0)
        row, high, reach, ceiling = (
            products[i, first:],
            b[1, first:],
            b[2, first:],
            ceiling_b[first:],
        )
        own_high, own_reach, least = a[1, i], a[2, i], ceiling_a[i]
        for j in range(len(row)):
            upper = own_high + high[j] - 2 * row[j] + own_reach * reach[j]
            least = np.fmin(least, upper)
            ceiling[j] = np.fmin(ceiling[j], upper)
        ceiling_a[i] = least


@njit(cache=True, nogil=True)
def under_ceilings(
    products: Floats, a: Floats, b: Floats, skip: int, ceiling_a: Floats, ceiling_b: Floats
) -> np.ndarray:
    """Which pairs, of those with j ≥ i + skip, may be the nearest of their row or column."""
    possible = np.zeros(products.shape, np.bool_)
    for i in range(len(products)):
        first = max(i + skip, 0)
        row, low, reach, ceiling = (
            products[i, first:],
            b[0, first:],
            b[2, first:],
            ceiling_b[first:],
        )
        own_low, own_reach, own_ceiling, flags = a[0, i], a[2, i], ceiling_a[i], possible[i, first:]
        for j in range(len(row)):
            lower = max(own_low + low[j] - 2 * row[j] - own_reach * reach[j], 0.0)
            flags[j] = (lower < own_ceiling) | (lower < ceiling[j])
    return possible


@njit(_ROW(_TABLE, int32[::1], int32[::1]), cache=True, nogil=True, fastmath=REORDER)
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
