"""Cheap bounds on the distances between two pieces of runs, which rounding cannot break."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from attractory.core.arrays import Floats
from attractory.core.indexing import scattered
from attractory.core.overlap.pool import Pool

PRODUCT_PANEL = 1024
CENTRE_ROWS = 16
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
    """Each snapshot's coordinates p on a few orthonormal fields, and the length of the rest, e.

    By Cauchy and Schwarz, x·x′ lies within |e| |e′| of p·p′.
    """

    coordinates: Floats
    terms: Floats

    @classmethod
    def of(cls, pool: Pool, sample_size: int) -> Self:
        """On the leading POD modes of a sample. Poor modes give loose bounds, never wrong ones."""
        members = scattered(len(pool), sample_size)
        mixing = _leading_mixtures(pool.take(members))
        rank = len(mixing)

        def products(panel: slice) -> Floats:
            points = pool.read(panel)
            fields = mixing @ points[members]
            found = np.zeros((rank + 1, len(pool) + rank))
            np.matmul(fields, points.T, out=found[:rank, : len(pool)])
            found[:rank, len(pool) :] = fields @ fields.T
            found[rank, : len(pool)] = np.vecdot(points, points)
            return found

        found = pool.summed(products)
        squares = found[rank, : len(pool)]
        # The fields are orthonormal only to the accuracy of the sample's eigenvectors.
        whitening = np.linalg.inv(np.linalg.cholesky(found[:rank, len(pool) :]))
        coordinates = found[:rank, : len(pool)].T @ whitening.T
        rest = np.maximum(squares - np.vecdot(coordinates, coordinates), 0) + ROUNDING * squares
        return cls(coordinates, _terms(squares, ROUNDING * squares, np.sqrt(2 * rest)))

    def bounds(self, a: slice, b: slice) -> Bounds:
        products = self.coordinates[a] @ self.coordinates[b].T
        return Bounds(products, self.terms[:, a].copy(), self.terms[:, b].copy())


def product_bounds(a: Pool, b: Pool) -> Bounds:
    """From the whole product in float32, with each piece about its own centre, m or n:

    |a − b|² = |a − n|² + |b − m|² − |m − n|² − 2 (a − m)·(b − n).

    Only the last term is rounded to float32, so neither a mean flow nor the gap between two runs
    loosens the bounds. If `b` is `a`, half of the product is spared.
    """
    from attractory.core.overlap.kernels import centre

    def centred(block: Floats, own: Floats, other: Floats, squares: Floats) -> Floats:
        points = np.empty(block.shape, np.float32)
        centre(block, own, other, roots, points, squares)
        return points

    products, gap = np.zeros((len(a), len(b))), 0.0
    squares_a, squares_b = np.zeros((2, len(a))), np.zeros((2, len(b)))
    for panel in a.panels(PRODUCT_PANEL):
        roots = a.root_weights[panel][a.kept(panel)].copy()
        [(_, block_a)], [(_, block_b)] = a.raw(panel), b.raw(panel)
        m, n = (
            block[:: -(-len(block) // CENTRE_ROWS)].mean(axis=0, dtype=float)
            for block in (block_a, block_b)
        )
        gap += np.square(roots * (m - n)).sum()
        left = centred(block_a, m, n, squares_a)
        right = left if b is a else centred(block_b, n, m, squares_b)
        with np.errstate(over="ignore", invalid="ignore"):
            products += left @ right.T
    error = (min(a.width, PRODUCT_PANEL) + 8) * float(np.finfo(np.float32).eps) / 2
    if not np.isfinite(products.sum()):
        products, error = np.zeros_like(products), 1.0
    underflow = a.width * float(np.finfo(np.float32).tiny)

    def terms(own: Floats, other: Floats) -> Floats:
        margin = ROUNDING * (own + other + gap) + underflow
        return _terms(other - gap / 2, margin, np.sqrt(2 * error * own))

    return Bounds(products, terms(*squares_a), terms(*(squares_a if b is a else squares_b)))


def _terms(squares: Floats, margin: Floats, reach: Floats) -> Floats:
    margin = margin + np.finfo(float).tiny  # so that no upper bound equals its lower bound
    return np.array([squares - margin, squares + margin, reach])


def _leading_mixtures(sample: Pool) -> Floats:
    """Weights (modes × snapshots) that mix the sample into unit modes above its noise."""

    def products(panel: slice) -> Floats:
        points = sample.read(panel)
        return points @ points.T

    energies, vectors = np.linalg.eigh(sample.summed(products))
    level = max(2 * np.median(energies), 1e-12 * energies[-1])
    kept = np.flatnonzero(energies > level)[-(len(sample) // 4) :]
    return np.asarray((vectors[:, kept] / np.sqrt(energies[kept])).T)
