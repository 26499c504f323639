"""The random walk between landmarks, in its symmetric form."""

from collections.abc import Callable

import numpy as np
import scipy

from attractory.core.arrays import Floats
from attractory.core.diffusion.cloud import window
from attractory.core.diffusion.krylov import Operator
from attractory.core.diffusion.landmarks import PANEL, Landmarks
from attractory.core.threads import blocks, in_parallel

type Precision = type[np.float32] | type[np.float64]

WORTH_THREADS = 2**21


class Walk:
    """A = K̂_ij / √(d_i d_j), with K = exp(−|z_i − z_j|² / ε) and K̂ = K_ij / (q_i q_j)^α.

    K is kept as panels of rows, each from the diagonal to as far as the kernel reaches.
    """

    def __init__(
        self, landmarks: Landmarks, epsilon: float, alpha: float, precision: Precision
    ) -> None:
        self.size, self.precision = len(landmarks), precision
        position = landmarks.position
        self.spans = [
            (rows, slice(rows.start, window(position, position[rows], epsilon).stop))
            for rows in blocks(self.size, PANEL)
        ]
        self.entries = sum((r.stop - r.start) * (c.stop - c.start) for r, c in self.spans)
        self.bandwidth = max(columns.stop - columns.start for _, columns in self.spans)
        self.panels = self._each(
            lambda n: _gaussian(landmarks.squared[self.spans[n]], epsilon, precision)
        )
        self.weights = self._kernel_times(np.ones((self.size, 1)))[:, 0] ** -alpha
        degree = self.weights * self._kernel_times(self.weights[:, None])[:, 0]
        self.balance = self.weights / np.sqrt(degree)
        self.root_stationary = np.sqrt(degree / degree.sum())

    def times(self, vectors: Floats) -> Floats:
        return self.balance[:, None] * self._kernel_times(self.balance[:, None] * vectors)

    def inverse(self, shift: float) -> Operator:
        """Multiplies by (shift − A)⁻¹, through a banded Cholesky factor."""
        # Row i of `skewed` starts on the diagonal, which is LAPACK's lower band, transposed.
        skewed = np.zeros((self.size, self.bandwidth))
        for (rows, columns), panel in zip(self.spans, self.panels, strict=True):
            height, width = panel.shape
            padded = np.zeros((height, width + height))
            np.multiply(panel, -self.balance[columns], out=padded[:, :width])
            diagonals = np.lib.stride_tricks.sliding_window_view(padded.ravel(), width)
            diagonals = diagonals[:: width + height + 1]
            np.multiply(diagonals, self.balance[rows, None], out=skewed[rows, :width])
        skewed[:, 0] += shift
        factor = scipy.linalg.cholesky_banded(skewed.T, True, lower=True, check_finite=False)
        return lambda vectors: scipy.linalg.cho_solve_banded(
            (factor, True), vectors, check_finite=False
        )

    def _kernel_times(self, vectors: Floats) -> Floats:
        vectors = np.ascontiguousarray(vectors, self.precision)

        def both_ways(n: int) -> tuple[Floats, Floats]:
            (rows, columns), panel = self.spans[n], self.panels[n]
            return panel @ vectors[columns], panel[:, len(panel) :].T @ vectors[rows]

        product = np.zeros(vectors.shape)
        for (rows, columns), (across, down) in zip(self.spans, self._each(both_ways), strict=True):
            product[rows] += across
            product[rows.stop : columns.stop] += down
        return product

    def _each[R](self, work: Callable[[int], R]) -> list[R]:
        numbers = range(len(self.spans))
        return in_parallel(work, numbers) if self.entries > WORTH_THREADS else [*map(work, numbers)]


def _gaussian(squared: Floats, epsilon: float, precision: Precision) -> Floats:
    from attractory.core.diffusion.kernels import exponentiate

    exponents = np.multiply(squared, -1 / epsilon, dtype=precision)
    if precision is np.float64:
        return np.exp(np.maximum(exponents, -60, out=exponents), out=exponents)
    weights = np.empty_like(exponents)
    exponentiate(exponents, 1.0, weights, np.zeros(len(weights), np.int32))
    return weights
