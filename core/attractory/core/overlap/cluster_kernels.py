"""One restart of k-means, on a table of squared distances or on a few coordinates."""

import numpy as np
from numba import njit

from attractory.core.arrays import Floats, Ints
from attractory.core.overlap.kernels import NO_NAN, REORDER


@njit(cache=True, nogil=True, fastmath=REORDER)
def _squares_to(point: Floats, across: Floats, squares: Floats) -> None:
    """The d² from the point to each column of `across`."""
    squares[:] = 0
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
def _seeded(table: Floats, across: Floats, draws: Floats) -> Ints:
    """Labels from greedy k-means++: each seed is the best of a few, drawn in proportion to d².

    The d² come from the `table`, unless `across` holds the points as columns.
    """
    count = len(table)
    labels, cumulative = np.zeros(count, np.int64), np.arange(1.0, count + 1)
    nearest, computed = np.full(count, np.inf, table.dtype), np.empty(count, table.dtype)
    chosen = np.empty(count, table.dtype)
    for k in range(len(draws)):
        least = np.inf
        for draw in draws[k, : draws.shape[1] if k else 1]:
            candidate = min(np.searchsorted(cumulative, draw * cumulative[-1], "right"), count - 1)
            squares = table[candidate]
            if len(across):
                _squares_to(table[candidate], across, computed)
                squares = computed
            potential = 0.0
            for i in range(count):
                potential += np.fmin(nearest[i], squares[i])
            if potential < least:
                least = potential
                for i in range(count):
                    chosen[i] = squares[i]
        for i in range(count):
            labels[i] = k if chosen[i] < nearest[i] else labels[i]
            nearest[i] = np.fmin(nearest[i], chosen[i])
        running = 0.0
        for i in range(count):
            running += nearest[i]
            cumulative[i] = running
    return labels


@njit(cache=True, nogil=True, fastmath=NO_NAN)
def restart_on_table(table: Floats, draws: Floats, most_steps: int) -> tuple[float, Ints]:
    """The inertia and labels, with no centroid formed. For a cluster C of m points,

    |x_i − c|² = Σ_{j∈C} d_ij² / m − Σ_{j,l∈C} d_jl² / 2m².

    The sums over j change only when a point moves.
    """
    count, clusters = len(table), len(draws)
    labels = _seeded(table, table[:0], draws)
    sums, sizes = np.zeros((clusters, count)), np.zeros(clusters)
    for k in range(clusters):
        own, members = sums[k], np.flatnonzero(labels == k)
        sizes[k], odd = len(members), len(members) % 4
        # Four rows at a time keep more of the table on its way from memory.
        for m in range(odd, len(members), 4):
            p, q = table[members[m]], table[members[m + 1]]
            r, s = table[members[m + 2]], table[members[m + 3]]
            for i in range(count):
                own[i] += np.float64(p[i]) + q[i] + r[i] + s[i]
        for j in members[:odd]:
            row = table[j]
            for i in range(count):
                own[i] += row[i]
    scatter, least, best = np.empty(clusters), np.empty(count), labels.copy()
    for _ in range(most_steps):
        scatter[:] = 0
        for i in range(count):
            scatter[labels[i]] += sums[labels[i], i] / (2 * sizes[labels[i]])
        for i in range(count):
            k = labels[i]
            least[i], best[i] = (sums[k, i] - scatter[k]) / sizes[k] * (1 - 1e-9), k
        for k in range(clusters):
            if sizes[k]:
                own, inverse, offset = sums[k], 1 / sizes[k], scatter[k]
                for i in range(count):
                    square = (own[i] - offset) * inverse
                    best[i] = k if square < least[i] else best[i]
                    least[i] = np.fmin(square, least[i])
        moved = 0
        for j in range(count):
            if best[j] != labels[j] and sizes[labels[j]] > 1:
                old, new, row = sums[labels[j]], sums[best[j]], table[j]
                for i in range(count):
                    old[i] -= row[i]
                    new[i] += row[i]
                sizes[labels[j]] -= 1
                sizes[best[j]] += 1
                labels[j] = best[j]
                moved += 1
        if not moved:
            break
    return scatter.sum(), labels


@njit(cache=True, nogil=True, fastmath=NO_NAN)
def restart_on_points(points: Floats, draws: Floats, most_steps: int) -> tuple[float, Ints]:
    """The inertia and labels. A point is looked at again only when centroids have moved by as
    much as its `margin`, the lead of its own centroid over the next (Hamerly's bound).
    """
    (count, width), clusters = points.shape, len(draws)
    labels = _seeded(points, points.T.copy(), draws)
    sums, sizes = np.zeros((width, clusters)), np.zeros(clusters)
    for i in range(count):
        sizes[labels[i]] += 1
        for n in range(width):
            sums[n, labels[i]] += points[i, n]
    centres, shifts = np.zeros((width, clusters)), np.empty(clusters)
    margin, squares = np.zeros(count), np.empty(clusters)
    for _ in range(most_steps):
        for k in range(clusters):
            shift = 0.0
            for n in range(width):
                centre = sums[n, k] / max(sizes[k], 1)
                shift += (centre - centres[n, k]) ** 2
                centres[n, k] = centre
            shifts[k] = np.sqrt(shift)
        moved, largest = 0, shifts.max()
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
                labels[i] = new = squares.argmin()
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
    return inertia, labels
