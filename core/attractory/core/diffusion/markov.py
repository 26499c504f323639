"""The random walk between landmarks, in its symmetric form."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
import scipy

from attractory.core.arrays import Floats
from attractory.core.diffusion.cloud import window
from attractory.core.diffusion.landmarks import PANEL, Landmarks
from attractory.core.diffusion.tiles import Precision, exponential
from attractory.core.krylov import Operator
from attractory.core.threads import blocks, in_parallel

WORTH_THREADS = 2**21


class Walk:
    """A = K̂_ij / √(d_i d_j), with K = exp(−|z_i − z_j|² / ε) and K̂ = K_ij / (q_i q_j)^α.

    K is kept as panels of rows, each from the diagonal to as far as the kernel reaches.
    """

    def __init__(
        self, landmarks: Landmarks, epsilon: float, alpha: float, precision: Precision = np.float32
    ) -> None:
        self.landmarks, self.epsilon, self.alpha = landmarks, epsilon, alpha
        self.size, self.precision = len(landmarks), precision
        position = landmarks.position
        self.spans = [
            (rows, slice(rows.start, window(position, position[rows], epsilon).stop))
            for rows in blocks(self.size, PANEL)
        ]
        self.entries = sum((r.stop - r.start) * (c.stop - c.start) for r, c in self.spans)

        def panel(span: tuple[slice, slice]) -> Floats:
            squared = landmarks.squared[span]
            exponents = np.multiply(squared, -1 / epsilon, out=np.empty(squared.shape, precision))
            return exponential(exponents, np.empty_like(exponents))

        self.panels = self._each(panel, self.spans)
        self.weights = self._kernel_times(np.ones((self.size, 1)))[:, 0] ** -self.alpha
        degree = self.weights * self._kernel_times(self.weights[:, None])[:, 0]
        self.balance = self.weights / np.sqrt(degree)
        self.root_stationary = np.sqrt(degree / degree.sum())
        self.staying = float(self.weights @ self.weights / degree.sum())

    def in_float64(self) -> Walk:
        if self.precision is np.float64:
            return self
        return Walk(self.landmarks, self.epsilon, self.alpha, np.float64)

    def times(self, vectors: Floats) -> Floats:
        balance: Floats = self.balance[:, None]
        return balance * self._kernel_times(balance * vectors)

    def gap_at_most(self, function: Floats) -> float:
        """A bound on 1 − Λ_2, from the Rayleigh quotient of any function on the landmarks."""
        root = self.root_stationary
        vector = root * (function - function @ root**2)
        length = vector @ vector
        return float(1 - vector @ self.times(vector[:, None])[:, 0] / length) if length else 1.0

    def inverse(self, shift: float) -> Operator:
        """Multiplies by (shift − A)⁻¹ = (UᵀU)⁻¹. The factor U fits in panels like the kernel's."""
        factor = [
            -self.balance[rows, None] * panel * self.balance[columns]
            for (rows, columns), panel in zip(self.spans, self.panels, strict=True)
        ]
        steps = []
        for n, ((rows, columns), panel) in enumerate(zip(self.spans, factor, strict=True)):
            height = len(panel)
            corner = scipy.linalg.cholesky(
                panel[:, :height] + shift * np.eye(height), check_finite=False
            )
            undo = scipy.linalg.lapack.dtrtri(corner)[0]
            beyond = panel[:, height:] = undo.T @ panel[:, height:]
            updates = zip(factor[n + 1 :], blocks(beyond.shape[1], PANEL), strict=False)
            self._each(partial(_eliminate, beyond), list(updates))
            steps.append((rows, slice(rows.stop, columns.stop), undo, panel[:, height:]))

        def solve(vectors: Floats) -> Floats:
            solution = vectors.copy()
            for rows, later, undo, beyond in steps:
                solution[rows] = undo.T @ solution[rows]
                solution[later] -= beyond.T @ solution[rows]
            for rows, later, undo, beyond in reversed(steps):
                solution[rows] = undo @ (solution[rows] - beyond @ solution[later])
            return solution

        return solve

    def _kernel_times(self, vectors: Floats) -> Floats:
        vectors = np.ascontiguousarray(vectors, self.precision)

        def both_ways(n: int) -> tuple[Floats, Floats]:
            (rows, columns), panel = self.spans[n], self.panels[n]
            return panel @ vectors[columns], panel[:, len(panel) :].T @ vectors[rows]

        product = np.zeros(vectors.shape)
        parts = self._each(both_ways, range(len(self.spans)))
        for (rows, columns), (across, down) in zip(self.spans, parts, strict=True):
            product[rows] += across
            product[rows.stop : columns.stop] += down
        return product

    def _each[T, R](self, work: Callable[[T], R], items: Sequence[T]) -> list[R]:
        worth_it = self.entries > WORTH_THREADS and items
        return in_parallel(work, items) if worth_it else [work(item) for item in items]


def _eliminate(beyond: Floats, update: tuple[Floats, slice]) -> None:
    panel, rows = update
    reached = beyond[:, rows.start :]
    panel[: rows.stop - rows.start, : reached.shape[1]] -= beyond[:, rows].T @ reached
