"""The default ε."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from attractory.core.arrays import Floats, Ints
from attractory.core.diffusion.landmarks import Landmarks
from attractory.core.diffusion.markov import Walk
from attractory.core.diffusion.shape import harmonics
from attractory.core.diffusion.spectrum import Spectrum, solve
from attractory.core.diffusion.wild import NEIGHBOUR
from attractory.core.indexing import spread_out

LEAST_GAP = 1e-3
MOST_KURTOSIS = 10.0
# Landmarks raise the later eigenvalues by about the chance that the walk stays where it is.
MOST_STAYING = 0.05
STILL_SLOW = 1.2
GROWTH = np.sqrt(2)
CLOSING_GROWTHS = 4, 16
# The share of cos(θ / 2) on a cut circle that cos θ and sin θ explain is 0.72.
KEPT_ORDER = 0.6
SEARCH_POINTS = 1_000
SEARCH_TOLERANCE = 1e-2
PROBES = 250
LONG_STRIDE = 0.99
# In a finely sampled record the nearest rows are the next in time, and an ε of their size sees
# only the thread of the trajectory. Rows within this share of the record are no neighbours.
SAME_PASSAGE = 0.01


def connected_epsilon(landmarks: Landmarks, distinct: Ints, alpha: float, sampled: bool) -> float:
    """The first ε, in steps of √2, at which the walk is in one piece and no few points lead it.

    That is: 1 − Λ_2 ≥ 1e-3, and Ξ_2 and Ξ_3 have a kurtosis under 10. It is then widened if it cuts
    a ring, or if the landmarks are `sampled` from more rows and too sparse to stand for them.
    A subset of the `distinct` landmarks, given in order of time, takes most of the steps.
    """
    epsilon, ceiling = _bounds(landmarks, distinct)
    if len(distinct) > 2 * SEARCH_POINTS:
        few = landmarks.subset(np.sort(distinct[spread_out(len(distinct), SEARCH_POINTS)]))
        found = _Search(few, alpha, ceiling).connected(epsilon)
        epsilon = found.epsilon if found else ceiling
    search = _Search(landmarks.subset(np.sort(distinct)), alpha, ceiling)
    if not (found := search.connected(epsilon)):
        return ceiling
    return search.closed(search.filled(found) if sampled else found).epsilon


def _bounds(landmarks: Landmarks, distinct: Ints) -> tuple[float, float]:
    """The median squared distance to the 4th neighbour, and 4 times that between any two.

    Where a record mostly rests, the second says nothing of its motion, and its long strides do.
    """
    probes = spread_out(len(distinct), PROBES)
    squared = landmarks.rows_of(distinct[probes])[:, distinct]
    apart = np.abs(probes[:, None] - np.arange(len(distinct)))
    strides = landmarks.squared[*np.sort([distinct[:-1], distinct[1:]], axis=0)]
    long_stride = np.quantile(strides, LONG_STRIDE, method="lower")
    ceiling = 4 * float(max(np.median(squared[apart > 0]), long_stride))
    squared[apart <= round(SAME_PASSAGE * len(distinct))] = np.inf
    place = min(NEIGHBOUR, len(distinct) - 1) - 1
    neighbour = float(np.median(np.partition(squared, place, axis=1)[:, place]))
    return max(neighbour, 1e-8 * ceiling), ceiling


def kurtosis(columns: Floats) -> Floats:
    squares = np.square(columns - columns.mean(axis=0))
    return np.asarray(np.square(squares).mean(axis=0) / squares.mean(axis=0) ** 2)


@dataclass(frozen=True)
class _Search:
    landmarks: Landmarks
    alpha: float
    ceiling: float

    def connected(self, epsilon: float) -> Spectrum | None:
        guess = self.landmarks.position[:, None]
        for walk in self._walks(epsilon):
            # The bound rules most ε out without a solve.
            if walk.gap_at_most(guess[:, 0]) >= LEAST_GAP:
                found = _solved(walk, guess)
                guess = found.vectors
                if 1 - found.values[0] >= LEAST_GAP and kurtosis(guess).max() < MOST_KURTOSIS:
                    return found
        return None

    def filled(self, found: Spectrum) -> Spectrum:
        """Widened until the walk seldom stays put, unless that bridges the folds of a surface."""
        if found.staying > MOST_STAYING:
            for walk in self._walks(found.epsilon * GROWTH):
                if walk.staying <= MOST_STAYING:
                    wider = _solved(walk, found.vectors)
                    # Among equally slow directions, Ξ_2 may turn into any other.
                    gap = walk.gap_at_most(found.vectors[:, 0])
                    slow = gap < STILL_SLOW * (1 - wider.values[0])
                    return wider if slow or _keeps_order(found, wider) else found
        return found

    def closed(self, found: Spectrum) -> Spectrum:
        """Widened if Ξ_2 and Ξ_3 draw an arc that is a ring, cut where its rows are few."""
        for growth in CLOSING_GROWTHS if harmonics(found.vectors, found.weights) else ():
            epsilon = min(found.epsilon * growth, self.ceiling)
            wider = _solved(Walk(self.landmarks, epsilon, self.alpha), found.vectors)
            if not _keeps_order(found, wider):
                break
            if not harmonics(wider.vectors, wider.weights):
                return wider
        return found

    def _walks(self, epsilon: float) -> Iterator[Walk]:
        while epsilon < self.ceiling:
            yield Walk(self.landmarks, epsilon, self.alpha)
            epsilon *= GROWTH


def _solved(walk: Walk, guess: Floats) -> Spectrum:
    return solve(walk, min(2, walk.size - 1), tolerance=SEARCH_TOLERANCE, start=guess)


def _keeps_order(found: Spectrum, wider: Spectrum) -> bool:
    """Whether Ξ_2 lives on in the wider kernel's plane, as it does not once folds are joined."""
    likeness = np.corrcoef(found.vectors[:, 0], wider.vectors.T)[0, 1:]
    return bool(likeness @ likeness > KEPT_ORDER)
