"""One restart of k-means, on a table of squared distances or on a few coordinates.

NumPy's functions are written out as loops, which compile several times faster.
"""

import numpy as np
from numba import njit

from attractory.core.arrays import Floats, Ints
from attractory.core.overlap.kernels import NO_NAN, REORDER


@njit(cache=True, fastmath=REORDER)
def _squares_to(point: Floats, across: Floats, squares: Floats) -> None:
    """The d² from the point to each column of `across`."""
    for k in range(len(squares)):
        squares[k] = 0
    for n in range(len(point)):
        x, line = point[n], across[n]
        for k in range(len(squares)):
            squares[k] += (line[k] - x) ** 2


@njit(cache=True, nogil=True, fastmath=REORDER)
def all_squares(points: Floats, centres: Floats) -> Floats:
    """The d² from each point to each centre, from the differences themselves."""
    (count, width), squares = points.shape, np.empty((len(points), len(centres)))
    if width <= len(centres) // 2:
        across = centres.T.copy()
        for i in range(count):
            _squares_to(points[i], across, squares[i])
        return squares
    # Four points share each load of a centre.
    for p in range(0, count, 4):
        q, r, s = min(p + 1, count - 1), min(p + 2, count - 1), min(p + 3, count - 1)
        for k in range(len(centres)):
            to_p = to_q = to_r = to_s = 0.0
            for n in range(width):
                to_p += (points[p, n] - centres[k, n]) ** 2
                to_q += (points[q, n] - centres[k, n]) ** 2
                to_r += (points[r, n] - centres[k, n]) ** 2
                to_s += (points[s, n] - centres[k, n]) ** 2
            squares[p, k], squares[q, k], squares[r, k], squares[s, k] = to_p, to_q, to_r, to_s
    return squares


@njit(cache=True, nogil=True, fastmath=NO_NAN)
def seeded(table: Floats, points: Floats, across: Floats, draws: Floats, labels: Ints) -> None:
    """Labels from greedy k-means++: each seed is the best of a few, drawn in proportion to d².

    The d² come from the `table`, or if it is empty from the `points`, whose transpose is `across`.
    """
    count = len(labels)
    nearest, cumulative = np.empty(count), np.empty(count)
    squares, chosen = np.empty(count), np.empty(count)
    for i in range(count):
        nearest[i], cumulative[i] = np.inf, i + 1
    for k in range(len(draws)):
        least = np.inf
        for trial in range(draws.shape[1] if k else 1):
            drawn, seed, high = draws[k, trial] * cumulative[-1], 0, count - 1
            while seed < high:
                middle = (seed + high) // 2
                seed, high = (seed, middle) if cumulative[middle] > drawn else (middle + 1, high)
            if len(table):
                for i in range(count):
                    squares[i] = table[seed, i]
            else:
                _squares_to(points[seed], across, squares)
            potential = 0.0
            for i in range(count):
                potential += np.fmin(nearest[i], squares[i])
            if potential < least:
                least, chosen, squares = potential, squares, chosen
        for i in range(count):
            labels[i] = k if chosen[i] < nearest[i] else labels[i]
            nearest[i] = np.fmin(nearest[i], chosen[i])
        running = 0.0
        for i in range(count):
            running += nearest[i]
            cumulative[i] = running


@njit(cache=True, nogil=True, fastmath=NO_NAN)
def settle_on_table(table: Floats, labels: Ints, sizes: Floats, sums: Floats, steps: int) -> float:
    """Lloyd's steps with no centroid formed. Gives the inertia. For a cluster C of m points,

    |x_i − c|² = Σ_{j∈C} d_ij² / m − Σ_{j,l∈C} d_jl² / 2m².

    The `sums` over j (clusters × points) start at 0, and change only when a point moves.
    """
    (clusters, count), best = sums.shape, np.empty(len(table), np.int64)
    for k in range(clusters):
        members, size = best, 0
        for j in range(count):
            if labels[j] == k:
                members[size] = j
                size += 1
        for m in range(size % 4):
            for i in range(count):
                sums[k, i] += table[members[m], i]
        # Four rows at a time keep more of the table on its way from memory.
        for m in range(size % 4, size, 4):
            p, q, r, s = members[m], members[m + 1], members[m + 2], members[m + 3]
            for i in range(count):
                sums[k, i] += np.float64(table[p, i]) + table[q, i] + table[r, i] + table[s, i]
    scatter, least, inertia = np.empty(clusters), np.empty(count), 0.0
    for _ in range(steps):
        for k in range(clusters):
            scatter[k] = 0
        for i in range(count):
            scatter[labels[i]] += sums[labels[i], i] / (2 * sizes[labels[i]])
        for i in range(count):
            k = labels[i]
            least[i], best[i] = (sums[k, i] - scatter[k]) / sizes[k] * (1 - 1e-9), k
        inertia = 0.0
        for k in range(clusters):
            if sizes[k]:
                inverse, offset = 1 / sizes[k], scatter[k]
                inertia += offset
                for i in range(count):
                    square = (sums[k, i] - offset) * inverse
                    best[i] = k if square < least[i] else best[i]
                    least[i] = np.fmin(square, least[i])
        moved = 0
        for j in range(count):
            old, new = labels[j], best[j]
            if new != old and sizes[old] > 1:
                for i in range(count):
                    sums[old, i] -= table[j, i]
                    sums[new, i] += table[j, i]
                sizes[old] -= 1
                sizes[new] += 1
                labels[j] = new
                moved += 1
        if not moved:
            break
    return inertia


@njit(cache=True, nogil=True, fastmath=NO_NAN)
def settle_on_points(
    points: Floats, labels: Ints, sizes: Floats, sums: Floats, steps: int
) -> float:
    """The same with `sums` of coordinates (columns × clusters). A point is looked at again only
    when centroids have moved by its `margin`, its own centroid's lead (Hamerly's bound).
    """
    count, (width, clusters) = len(points), sums.shape
    centres, shifts = np.zeros((width, clusters)), np.empty(clusters)
    margin, squares = np.empty(count), np.empty(clusters)
    for i in range(count):
        margin[i] = 0
        for n in range(width):
            sums[n, labels[i]] += points[i, n]
    for _ in range(steps):
        moved, largest = 0, 0.0
        for k in range(clusters):
            shift = 0.0
            for n in range(width):
                centre = sums[n, k] / np.fmax(sizes[k], 1.0)
                shift += (centre - centres[n, k]) ** 2
                centres[n, k] = centre
            shifts[k] = np.sqrt(shift)
            largest = np.fmax(largest, shifts[k])
        for i in range(count):
            own = labels[i]
            margin[i] -= shifts[own] + largest
            if margin[i] > 0:
                continue
            _squares_to(points[i], centres, squares)
            to_own, to_next, squares[own] = squares[own], np.inf, np.inf
            for k in range(clusters):
                to_next = np.fmin(to_next, squares[k])
            margin[i] = np.sqrt(to_next) - np.sqrt(to_own)
            if to_next < to_own * (1 - 1e-9) and sizes[own] > 1:
                new = 0
                while squares[new] != to_next:
                    new += 1
                labels[i] = new
                sizes[own] -= 1
                sizes[new] += 1
                for n in range(width):
                    sums[n, own] -= points[i, n]
                    sums[n, new] += points[i, n]
                moved += 1
        if not moved:
            break
    inertia = 0.0
    for i in range(count):
        for n in range(width):
            inertia += (points[i, n] - centres[n, labels[i]]) ** 2
    return inertia
