"""A k-d tree that is searched for a whole leaf of queries at once, so that the loops vectorise.

Unlike SciPy's, it can pass over a query's neighbours in time, as the noise floor must. Node k has
the children 2k and 2k + 1, the root is 1, and the leaves are the second half of the nodes. The
last axis of every point and box holds the row's number.
"""

import numpy as np
from numba import njit

from attractory.core.arrays import Floats
from attractory.core.overlap.kernels import NO_NAN

LEAF = 64


@njit(cache=True)
def _split(points: Floats, axis: int, middle: int) -> None:
    """Reorder the rows so that those before `middle` are the lowest on the axis."""
    low, high, draw = 0, len(points) - 1, len(points)
    while low < high:
        # Scattered pivots keep periodic rows quick, and fixed ones keep the order of every sum.
        draw = draw * 48271 % (2**31 - 1)
        pivot = points[low + draw % (high - low + 1), axis]
        i, j = low, high
        while i <= j:
            while points[i, axis] < pivot:
                i += 1
            while points[j, axis] > pivot:
                j -= 1
            if i <= j:
                for n in range(points.shape[1]):
                    points[i, n], points[j, n] = points[j, n], points[i, n]
                i, j = i + 1, j - 1
        if j < middle:
            low = i
        if middle < i:
            high = j


@njit(cache=True, nogil=True, fastmath=NO_NAN)
def build(points: Floats) -> tuple[Floats, Floats]:
    """The leaves (leaves × axes × places) and boxes (nodes × 2 × axes). Reorders the points."""
    rows, axes = points.shape
    count = (rows + LEAF - 1) // LEAF
    leaves, boxes = np.empty((count, axes, LEAF)), np.empty((2 * count, 2, axes))
    sizes, starts = np.empty(2 * count, np.int64), np.empty(2 * count, np.int64)
    for node in range(2 * count - 1, 0, -1):
        sizes[node] = sizes[2 * node] + sizes[2 * node + 1] if node < count else LEAF
    starts[1] = 0
    for node in range(1, 2 * count):
        start, end = starts[node], min(starts[node] + sizes[node], rows)
        low, high = boxes[node, 0], boxes[node, 1]
        for n in range(axes):
            low[n] = high[n] = points[start, n]
        for i in range(start, end):
            for n in range(axes):
                low[n], high[n] = np.fmin(low[n], points[i, n]), np.fmax(high[n], points[i, n])
        if node < count:
            widest = axes - 2
            for n in range(axes - 2):
                if high[n] - low[n] > high[widest] - low[widest]:
                    widest = n
            starts[2 * node], starts[2 * node + 1] = start, start + sizes[2 * node]
            _split(points[start:end], widest, sizes[2 * node])
        else:
            # Spare places repeat the last point.
            for place in range(LEAF):
                for n in range(axes):
                    leaves[node - count, n, place] = points[min(start + place, end - 1), n]
    return leaves, boxes


@njit(cache=True, nogil=True, fastmath=NO_NAN)
def search(queries: Floats, leaves: Floats, boxes: Floats, window: int) -> tuple[float, int]:
    """The sum of each query's least d among rows over `window` away, and the pairs looked at."""
    width = queries.shape[1] - 1
    best, gaps, squares = np.empty(LEAF), np.empty(LEAF), np.empty(LEAF)
    stack, total, pairs = np.empty(128, np.int64), 0.0, 0
    for number in range(len(queries)):
        # Iterating over the array itself would hide the rows' layout, and nothing would vectorise.
        packet = queries[number]
        for q in range(LEAF):
            best[q] = np.inf
        stack[0], depth = 1, 1
        while depth:
            depth -= 1
            node = stack[depth]
            first, last = boxes[node, 0, width], boxes[node, 1, width]
            for q in range(LEAF):
                row = packet[width, q]
                gaps[q] = 0.0 if (row - first > window) | (last - row > window) else np.inf
            for n in range(width):
                low, high = boxes[node, 0, n], boxes[node, 1, n]
                for q in range(LEAF):
                    gaps[q] += (packet[n, q] - min(max(packet[n, q], low), high)) ** 2
            hopeful, pairs = 0, pairs + LEAF
            for q in range(LEAF):
                hopeful += gaps[q] < best[q]
            if not hopeful:
                continue
            if node < len(leaves):
                lean = 0.0
                for n in range(width):
                    x = packet[n, LEAF // 2]
                    lean += (x - min(max(x, boxes[2 * node, 0, n]), boxes[2 * node, 1, n])) ** 2
                    lean -= (
                        x - min(max(x, boxes[2 * node + 1, 0, n]), boxes[2 * node + 1, 1, n])
                    ) ** 2
                nearer = 2 * node + (lean > 0)
                stack[depth], stack[depth + 1] = nearer ^ 1, nearer
                depth += 2
                continue
            leaf, pairs = leaves[node - len(leaves)], pairs + hopeful * LEAF
            for q in range(LEAF):
                if gaps[q] >= best[q]:
                    continue
                row, least = packet[width, q], best[q]
                for p in range(LEAF):
                    squares[p] = 0.0 if abs(leaf[width, p] - row) > window else np.inf
                for n in range(width % 3):
                    x = packet[n, q]
                    for p in range(LEAF):
                        squares[p] += (leaf[n, p] - x) ** 2
                for n in range(width % 3, width, 3):
                    x, y, z = packet[n, q], packet[n + 1, q], packet[n + 2, q]
                    for p in range(LEAF):
                        dx, dy, dz = leaf[n, p] - x, leaf[n + 1, p] - y, leaf[n + 2, p] - z
                        squares[p] += dx * dx + dy * dy + dz * dz
                for p in range(LEAF):
                    least = np.fmin(least, squares[p])
                best[q] = least
        for q in range(LEAF):
            if q == 0 or packet[width, q] != packet[width, q - 1]:
                total += np.sqrt(best[q])
    return total, pairs
