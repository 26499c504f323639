"""The kernel's sum against ε, whose slope shows the data's dimension."""

from dataclasses import dataclass

import numpy as np

from attractory.core.arrays import Floats
from attractory.core.diffusion.landmarks import Landmarks
from attractory.core.diffusion.tiles import exponential
from attractory.core.threads import blocks, in_parallel

STEPS_PER_OCTAVE = 8
TALLIED_ROWS = 300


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

    bound = 8 * float(landmarks.squared[0].max())
    parts = blocks(len(landmarks), TALLIED_ROWS)
    tallies = in_parallel(lambda p: tally(landmarks.squared, p.start, p.stop, bound).sum(0), parts)
    bins = np.sum(tallies, axis=0)[::-1]
    pairs, sums = bins[np.flatnonzero(bins[:, 0])].T
    squared = sums / pairs
    largest = squared[-1]
    apart = squared > 1e-12 * largest
    # Under the distance within which each landmark has a tenth of a neighbour, S is flat.
    smallest = squared[apart][np.searchsorted(np.cumsum(pairs[apart]), len(landmarks) / 20)]
    octaves = np.arange(4, np.log2(smallest / largest) - 4, -1 / STEPS_PER_OCTAVE)[::-1]
    epsilon = largest * 2**octaves
    exponent = np.outer((-(2**-octaves)).astype(np.float32), (squared / largest).astype(np.float32))
    kernel = exponential(np.maximum(exponent, -60, out=exponent), np.empty_like(exponent))
    total = len(landmarks) + kernel @ (2 * pairs)
    return KernelSum(epsilon, total, (kernel * exponent) @ (-2 * pairs) / total, float(largest))
