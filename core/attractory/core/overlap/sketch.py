"""Cheap bounds on the distances between snapshots, which rounding cannot break."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import scipy

from attractory.core.arrays import Floats, Ints
from attractory.core.indexing import scattered
from attractory.core.overlap.pool import Pool

SMALLEST_SAMPLE, LARGEST_SAMPLE = 48, 1000
LOWEST_RANK_LIMIT = 24
# A mode pays for its cost if it takes this share off the energy that the modes before it leave.
LEAST_GAIN = 0.02
# Far above float64's rounding in any of these sums, as a share of the squares that enter them.
ROUNDING = 1e-12


@dataclass(frozen=True)
class Bounds:
    """low_i + low_j − 2 p_ij − r_i r_j ≤ d_ij² ≤ high_i + high_j − 2 p_ij + r_i r_j.

    `products` is p. The three rows of `a` (over i) and of `b` (over j) are low, high and r.
    """

    products: Floats
    a: Floats
    b: Floats


@dataclass(frozen=True)
class Sketch:
    """Each snapshot as x = Σ_k c_k φ_k + e, on a few orthonormal fields, so x·x′ = c·c′ + e·e′.

    The fields are `mixing` times the `sample`, and are never held whole. They are the sample's
    leading modes; poor ones give loose bounds, never wrong ones. `rests` bounds each |e|² above.
    """

    sample: Pool
    mixing: Floats
    coordinates: Floats
    squares: Floats
    rests: Floats

    @classmethod
    def of(cls, pool: Pool) -> Self:
        members = scattered(len(pool), min(max(len(pool) // 14, SMALLEST_SAMPLE), LARGEST_SAMPLE))
        sample = pool.take(members)
        mixing = _leading_mixtures(sample)
        rank, count = len(mixing), len(pool)

        def products(panel: slice) -> Floats:
            points = pool.read(panel)
            fields = mixing @ points[members]
            found = np.zeros((rank + 1, count + rank))
            np.matmul(fields, points.T, out=found[:rank, :count])
            found[:rank, count:] = fields @ fields.T
            found[rank, :count] = np.vecdot(points, points)
            return found

        found = pool.summed(products)
        # So far the fields are orthonormal only to the accuracy of the sample's eigenvectors.
        whitening = np.linalg.inv(np.linalg.cholesky(found[:rank, count:]))
        coordinates, squares = found[:rank, :count].T @ whitening.T, found[rank, :count].copy()
        rests = np.maximum(squares - np.vecdot(coordinates, coordinates), 0) + ROUNDING * squares
        return cls(sample, whitening @ mixing, coordinates, squares, rests)

    def fields(self, panel: slice) -> Floats:
        return self.mixing @ self.sample.read(panel)

    def bounds(self, a: slice, b: slice, doubt: float = 1.0) -> Bounds:
        """With p = c·c′. By Cauchy and Schwarz, what that leaves out is at most |e| |e′|.

        A caller that adds an estimate of e·e′ to p gives its error, as a share of that, as `doubt`.
        """

        def terms(rows: slice) -> Floats:
            squares = self.squares[rows]
            # Never 0, so that no upper bound equals its lower bound.
            margin = ROUNDING * squares + np.finfo(float).tiny
            reach = np.sqrt(2 * doubt * self.rests[rows])
            return np.array([squares - margin, squares + margin, reach])

        return Bounds(self.coordinates[a] @ self.coordinates[b].T, terms(a), terms(b))

    @cached_property
    def neighbourly_places(self) -> Ints:
        """Each snapshot's place in an order in which those that follow each other lie close."""
        leading = np.column_stack([self.coordinates[:, :8], np.sqrt(self.rests)])
        return np.argsort(scipy.spatial.KDTree(leading, leafsize=2).indices)


def _leading_mixtures(sample: Pool) -> Floats:
    """Weights (modes × snapshots) that mix the sample into its leading modes, of unit length."""

    def products(panel: slice) -> Floats:
        points = sample.read(panel)
        return points @ points.T

    energies, vectors = np.linalg.eigh(sample.summed(products))
    worthwhile = (energies > LEAST_GAIN * energies.cumsum()) & (energies > 2 * np.median(energies))
    worthwhile &= energies > max(ROUNDING * energies[-1], 1e-200)
    most = min(len(sample) // 4, max(sample.width // 8, LOWEST_RANK_LIMIT))
    rank = min(np.flatnonzero(worthwhile[::-1]).max(initial=-1) + 1, most)
    return np.asarray((vectors[:, ::-1][:, :rank] / np.sqrt(energies[::-1][:rank])).T)
