"""The passes over every row."""

import numpy as np
from numba import njit

from attractory.core.arrays import Floats, Ints

TURN = 2 * np.pi


@njit(cache=True, nogil=True, fastmath={"contract"})
def unwrapped(angle: Floats, spans: Ints, usual_step: float, gain: float) -> Floats:
    """Add whole turns so that each row of a span is within π of where it is expected.

    That is one usual step past a guess, which moves this share of the way to each row.
    """
    result = np.full(len(angle), np.nan)
    for span in range(len(spans)):
        run, into = angle[spans[span, 0] : spans[span, 1]], result[spans[span, 0] :]
        into[0], guess, turns = run[0], run[0], 0.0
        if gain == 1:  # apart, as then no step waits for the one before it
            for j in range(len(run) - 1):
                turns += np.rint((run[j] + usual_step - run[j + 1]) * (1 / TURN))
                into[j + 1] = run[j + 1] + TURN * turns
        else:
            for j in range(1, len(run)):
                guess += usual_step
                into[j] = run[j] + TURN * np.rint((guess - run[j]) * (1 / TURN))
                guess += gain * (into[j] - guess)
    return result


@njit(cache=True, nogil=True, fastmath={"contract", "reassoc"})
def displacement_sums(x: Floats, spans: Ints, edges: Ints, lags: Ints, shift: float) -> Floats:
    """Σ 1, Σ d and Σ d² with d = x[j + s] − x[j] − s · shift, as (3, lags, blocks).

    Both rows lie in one span, and the middle of the pair decides its block. Pairs that overlap
    by over three quarters add next to nothing, so long lags take every (s / 4)-th, weighted.
    """
    sums = np.zeros((3, len(lags), len(edges) - 1))
    for block in range(len(edges) - 1):
        inside = spans[(spans[:, 1] > edges[block]) & (spans[:, 0] < edges[block + 1])]
        for k, lag in enumerate(lags):
            stride = lag // 4 if lag >= 16 else 1
            for span in range(len(inside)):
                first = max(inside[span, 0], edges[block] - lag // 2)
                end = min(inside[span, 1] - lag, edges[block + 1] - lag // 2)
                first += -first % stride
                if end <= first:
                    continue
                earlier, later = x[first:end], x[first + lag : end + lag]
                count, total, squares = (end - first - 1) // stride + 1, 0.0, 0.0
                if stride == 1:  # apart, so that it compiles to vector instructions
                    for j in range(count):
                        d = (later[j] - earlier[j]) - lag * shift
                        total, squares = total + d, squares + d * d
                else:
                    for j in range(count):
                        d = (later[j * stride] - earlier[j * stride]) - lag * shift
                        total, squares = total + d, squares + d * d
                sums[0, k, block] += stride * count
                sums[1, k, block] += stride * total
                sums[2, k, block] += stride * squares
    return sums


@njit(cache=True, nogil=True, fastmath={"contract", "reassoc"})
def variance_covariance(variance: Floats, pairs: Floats, lags: Ints) -> Floats:
    """How the measured variances at these lags covary, if displacements are Gaussian.

    `variance` and `pairs` hold V and the number of pairs at each lag from 0 to over twice the
    longest. Displacements over s and u that start h apart have the covariance
    C = (V(h+u) + V(h−s) − V(h) − V(h+u−s)) / 2, and add 2 C² wherever one span holds both.
    """
    result = np.empty((len(lags), len(lags)))
    reach = len(variance) - 2 * lags[-1] - 1
    for a, s in enumerate(lags):
        for b, u in enumerate(lags[: a + 1]):
            total = 0.0
            for h in range(-u - reach, s + reach + 1):
                twice = (
                    variance[abs(h + u)]
                    + variance[abs(h - s)]
                    - variance[abs(h)]
                    - variance[abs(h + u - s)]
                )
                extent = max(s, h + u) - min(h, 0)
                total += pairs[extent] * twice * twice / 2
            result[a, b] = result[b, a] = total / (pairs[s] * pairs[u])
    return result
