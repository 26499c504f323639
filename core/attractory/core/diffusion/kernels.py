"""The compiled loops of the diffusion map."""

import math

import numpy as np
from numba import njit

from attractory.core.arrays import Bools, Floats, Ints

VECTORISED = {"contract", "reassoc", "nsz"}
LOG2_E = np.float32(math.log2(math.e))
# 2^f on [−½, ½], highest power first, with a relative error of 2e-7.
POWER_OF_TWO = tuple(
    np.float32(coefficient)
    for coefficient in np.polynomial.Chebyshev.interpolate(np.exp2, 5, (-0.5, 0.5))
    .convert(kind=np.polynomial.Polynomial)
    .coef[::-1]
)
FINE_POWER_OF_TWO = tuple(math.log(2) ** n / math.factorial(n) for n in range(13, -1, -1))
# Smaller weights count for nothing, and their products would be subnormal, which is slow.
LEAST_POWER, FINE_LEAST_POWER = np.float32(-60), -90.0


@njit(cache=True, nogil=True, fastmath=True)
def exponentiate(exponents: Floats, weights: Floats, largest: Ints) -> None:
    """Set float32 `weights` to exp(exponents), for exponents up to about zero.

    `largest` keeps each row's largest weight so far as its bits, which sort as the floats do.
    """
    for i in range(weights.shape[0]):
        given, out, best = exponents[i], weights[i], np.int32(largest[i])
        for j in range(weights.shape[1]):
            power = np.float32(given[j]) * LOG2_E
            power = power if power > LEAST_POWER else LEAST_POWER
            whole = np.rint(power)
            fraction = power - whole
            value = POWER_OF_TWO[0]
            for n in range(1, len(POWER_OF_TWO)):
                value = value * fraction + POWER_OF_TWO[n]
            bits = np.int32(np.float32(value).view(np.int32) + (np.int32(whole) << 23))
            out[j] = np.int32(bits).view(np.float32)
            best = max(best, bits)
        largest[i] = best


@njit(cache=True, nogil=True, fastmath={"contract"})
def exponentiate_finely(exponents: Floats, weights: Floats) -> None:
    """The same for flat float64 arrays, where NumPy needs AVX-512 to be as fast."""
    for j in range(len(weights)):
        power = exponents[j] * (1 / math.log(2))
        power = power if power > FINE_LEAST_POWER else FINE_LEAST_POWER
        whole, value = np.rint(power), 0.0
        for n in range(len(FINE_POWER_OF_TWO)):
            value = value * (power - whole) + FINE_POWER_OF_TWO[n]
        weights[j] = value * np.int64((np.int64(np.int32(whole)) + 1023) << 52).view(np.float64)


@njit(cache=True, nogil=True, fastmath=VECTORISED)
def gather(rows: Floats, numbers: Ints, centre: Floats, factor: Floats, out: Floats) -> None:
    """out_i = (x, |x|², 1) for x = (rows[numbers_i] − centre) × factor, worked in float64."""
    width = rows.shape[1]
    for i in range(len(numbers)):
        row, target, norm = rows[numbers[i]], out[i], 0.0
        for k in range(width):
            value = (row[k] - centre[k]) * factor[k]
            target[k] = value
            norm += value * value
        target[width], target[width + 1] = norm, 1.0


@njit(cache=True, nogil=True, fastmath=VECTORISED)
def project(rows: Floats, numbers: Ints, centre: Floats, direction: Floats) -> Floats:
    """(rows[numbers] − centre) · direction, without a copy of the rows."""
    along = np.empty(len(numbers))
    for i in range(len(numbers)):
        row, total = rows[numbers[i]], 0.0
        for k in range(len(row)):
            total += (row[k] - centre[k]) * direction[k]
        along[i] = total
    return along


@njit(cache=True, nogil=True, fastmath=VECTORISED)
def squared_distance(a: Floats, b: Floats, factor: Floats) -> float:
    total = 0.0
    for k in range(len(a)):
        total += ((np.float64(a[k]) - b[k]) * factor[k]) ** 2
    return total


@njit(cache=True, nogil=True)
def lonely(
    rows: Floats, numbers: Ints, others: Ints, factor: Floats, within: float, neighbours: int
) -> Bools:
    """Which of these rows have too few `others` at a squared distance in (0, within]."""
    alone = np.ones(len(numbers), np.bool_)
    for i in range(len(numbers)):
        found = 0
        for other in others:
            found += 0 < squared_distance(rows[numbers[i]], rows[other], factor) <= within
            if found == neighbours:
                alone[i] = False
                break
    return alone


@njit(cache=True, nogil=True)
def distances_from(rows: Floats, numbers: Ints, origin: Floats, factor: Floats) -> Floats:
    squared = np.empty(len(numbers))
    for i in range(len(numbers)):
        squared[i] = squared_distance(rows[numbers[i]], origin, factor)
    return squared


@njit(cache=True, nogil=True)
def pair_distances(rows: Floats, first: Ints, second: Ints, factor: Floats) -> Floats:
    squared = np.empty(len(first))
    for i in range(len(first)):
        squared[i] = squared_distance(rows[first[i]], rows[second[i]], factor)
    return squared


@njit(cache=True, nogil=True)
def fingerprints(rows: Floats, numbers: Ints, salts: Ints, step: int) -> Ints:
    """A 64-bit hash of each row's values in every `step`th column."""
    hashes = np.empty(len(numbers), np.uint64)
    for i in range(len(numbers)):
        row, total = rows[numbers[i]], np.uint64(0)
        for k in range(0, len(row), step):
            bits = np.float64(row[k] + 0.0).view(np.uint64)
            mixed = (bits ^ (bits >> np.uint64(32))) * salts[k]
            total += mixed ^ (mixed >> np.uint64(29))
        hashes[i] = total
    return hashes


@njit(cache=True, nogil=True)
def tally(squared: Floats, first: int, end: int, bound: float) -> Floats:
    """The count and the sum of these rows' entries above the diagonal, in 32 bins an octave.

    The bins fall from `bound`, and the last takes all that lies 64 octaves under it.
    """
    # Neighbours often share a bin, and with four tallies need not wait for each other.
    bins = np.zeros((4, 2048, 2))
    top = np.float64(bound).view(np.int64) >> 47
    for i in range(first, end):
        for j, value in enumerate(squared[i, i + 1 :]):
            place = min(np.uint64(top - (np.float64(value).view(np.int64) >> 47)), np.uint64(2047))
            bins[j & 3, place, 0] += 1.0
            bins[j & 3, place, 1] += value
    return bins


@njit(cache=True, nogil=True)
def spanning_tree(squared: Floats) -> tuple[Ints, Floats]:
    """Prim's shortest tree on the upper triangle: each point's parent, and that edge's entry."""
    count = len(squared)
    parent, edge = np.zeros(count, np.int64), np.full(count, np.inf)
    joined = np.zeros(count, np.bool_)
    newest, edge[0] = 0, 0.0
    for _ in range(count - 1):
        joined[newest] = True
        nearest = -1
        for j in range(count):
            if not joined[j]:
                entry = squared[min(j, newest), max(j, newest)]
                if entry < edge[j]:
                    parent[j], edge[j] = newest, entry
                if nearest < 0 or edge[j] < edge[nearest]:
                    nearest = j
        newest = nearest
    return parent, edge
