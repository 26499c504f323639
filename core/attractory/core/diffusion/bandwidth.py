"""Choosing ε, and the kernel sum that shows the data's dimension."""

from dataclasses import dataclass

import numpy as np

from attractory.core.arrays import Floats, Ints
from attractory.core.diffusion.cloud import spread_out
from attractory.core.diffusion.landmarks import Landmarks
from attractory.core.diffusion.markov import Walk
from attractory.core.diffusion.spectrum import solve
from attractory.core.diffusion.tiles import exponential
from attractory.core.diffusion.wild import NEIGHBOUR

LEAST_GAP = 1e-3
MOST_KURTOSIS = 10.0
GROWTH = np.sqrt(2)
SEARCH_POINTS = 1_000
SEARCH_TOLERANCE = 1e-2
PROBES = 250
LONG_STRIDE = 0.99
# In a finely sampled record the nearest rows are the next in time, and an ε of their size sees
# only the thread of the trajectory. Rows within this share of the record are no neighbours.
SAME_PASSAGE = 0.01
STEPS_PER_OCTAVE = 8


def connected_epsilon(landmarks: Landmarks, distinct: Ints, alpha: float) -> float:
    """The first ε, in steps of √2, at which the walk is in one piece and no few points lead it.

    That is: 1 − Λ_2 ≥ 1e-3, and Ξ_2 and Ξ_3 have a kurtosis under 10. The steps run from the
    median squared distance to the 4th neighbour up to 4 times the median squared distance. Where
    a record mostly rests, that says nothing of its motion, so they may also go on to the size of
    its long strides. A subset of the `distinct` landmarks, given in order of time, takes most.
    """
    everyone = landmarks.subset(np.sort(distinct))
    probes = spread_out(len(distinct), PROBES)
    squared = landmarks.rows_of(distinct[probes])[:, distinct]
    apart = np.abs(probes[:, None] - np.arange(len(distinct)))
    strides = landmarks.squared[*np.sort([distinct[:-1], distinct[1:]], axis=0)]
    long_stride = np.quantile(strides, LONG_STRIDE, method="lower")
    ceiling = 4 * float(max(np.median(squared[apart > 0]), long_stride))
    squared[apart <= round(SAME_PASSAGE * len(distinct))] = np.inf
    place = min(NEIGHBOUR, len(distinct) - 1) - 1
    neighbour = float(np.median(np.partition(squared, place, axis=1)[:, place]))
    epsilon = max(neighbour, 1e-8 * ceiling)
    if len(distinct) > 2 * SEARCH_POINTS:
        few = distinct[spread_out(len(distinct), SEARCH_POINTS)]
        epsilon = _widened(landmarks.subset(np.sort(few)), epsilon, ceiling, alpha)
    return _widened(everyone, epsilon, ceiling, alpha)


def kurtosis(columns: Floats) -> Floats:
    squares = np.square(columns - columns.mean(axis=0))
    return np.asarray(np.square(squares).mean(axis=0) / squares.mean(axis=0) ** 2)


def _widened(landmarks: Landmarks, epsilon: float, ceiling: float, alpha: float) -> float:
    count = min(2, len(landmarks) - 1)
    guess = landmarks.position[:, None]
    while epsilon < ceiling:
        # The bound rules most ε out without a solve.
        if Walk(landmarks, epsilon, alpha, np.float32).gap_at_most(guess[:, 0]) >= LEAST_GAP:
            found = solve(landmarks, epsilon, alpha, count, tolerance=SEARCH_TOLERANCE, start=guess)
            guess = found.vectors
            if 1 - found.values[0] >= LEAST_GAP and kurtosis(guess).max() < MOST_KURTOSIS:
                return epsilon
        epsilon *= GROWTH
    return ceiling


@dataclass(frozen=True)
class KernelSum:
    """S(ε) = Σ K_ij over the landmarks, and its slope d log S / d log ε."""

    epsilon: Floats
    total: Floats
    slope: Floats
    largest_squared: float

    @property
    def steepest(self) -> float:
        return float(self.epsilon[self.slope.argmax()])

    @property
    def dimension(self) -> float:
        return 2 * float(self.slope.max())


def kernel_sum(landmarks: Landmarks) -> KernelSum:
    """From a histogram of the squared distances with 32 bins an octave, good to about 1e-4."""
    from attractory.core.diffusion.kernels import tally

    bins = tally(landmarks.squared)
    pairs, sums = bins[np.flatnonzero(bins[:, 0])].T
    squared = sums / pairs
    largest = squared[-1]
    apart = squared > 1e-12 * largest
    # Under the distance within which each landmark has a tenth of a neighbour, S is flat.
    smallest = squared[apart][np.searchsorted(np.cumsum(pairs[apart]), len(landmarks) / 20)]
    octaves = np.arange(4, np.log2(smallest / largest) - 4, -1 / STEPS_PER_OCTAVE)[::-1]
    epsilon = largest * 2**octaves
    exponent = np.minimum(squared / epsilon[:, None], 60)
    kernel = exponential(-exponent, np.empty(exponent.shape, np.float32))
    total = len(landmarks) + 2 * kernel @ pairs
    return KernelSum(epsilon, total, 2 * (kernel * exponent) @ pairs / total, float(largest))
