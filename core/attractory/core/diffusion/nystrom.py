"""Nearly exact eigenvectors on all rows, from a kernel of low rank.

K ≈ C W⁻¹ Cᵀ, with C the kernel from rows to landmarks and W that between landmarks. Unlike the
landmark solution this sums over every row, so it has no sampling error, and a product costs rows
× landmarks where the true kernel costs rows².
"""

from itertools import islice
from typing import Literal

import numpy as np
import scipy

from attractory.core import progress
from attractory.core.arrays import Floats
from attractory.core.diffusion.spectrum import Spectrum
from attractory.core.diffusion.tiles import Line, Tiles, exponential
from attractory.core.krylov import refinements
from attractory.core.threads import in_parallel

# Keeps W⁻¹ from magnifying the rounding in C.
RIDGE = {np.float32: 1e-7, np.float64: 1e-12}
MOST_STEPS = 60


class LowRankKernel:
    """K ≈ F Fᵀ with F = C L⁻ᵀ and W = L Lᵀ, for the rows of a `Line`."""

    def __init__(self, rows: Line, coarse: Spectrum, direction: Floats) -> None:
        sources = Line.of(coarse.cloud, coarse.epsilon, direction)
        self.rows, self.tiles = rows, Tiles(sources, coarse.precision)
        weights = coarse.weights[:, None]
        self.coefficients = np.hstack([weights, weights * coarse.vectors])[sources.order]
        exact = Tiles(sources, np.float64).partners
        between: Floats = sources.cloud.lifted() @ exact.T
        between = exponential(between, between)
        between[np.diag_indices_from(between)] += RIDGE[coarse.precision] * between.sum(1).max()
        self.lower = scipy.linalg.cholesky(between.T, True, overwrite_a=True, check_finite=False)

    def times(self, vectors: Floats) -> Floats:
        operand = self.tiles.operand(vectors)

        def collect(task: list[slice]) -> Floats:
            totals = np.zeros((len(self.lower), operand.shape[1]))
            for block in task:
                for columns, tile in self.tiles.along(self.rows, block):
                    totals[columns] += tile.T @ operand[block]
            return totals

        totals = np.sum(in_parallel(collect, self.rows.tasks()), axis=0)
        return self._spread(self._solve(totals[:, : vectors.shape[1]], "N"))

    def eigenvectors(self, balance: Floats, count: int, tolerance: float) -> Floats:
        """The leading eigenvectors of S K S, S = diag(balance), less the first, from Fᵀ S² F."""
        squares: Floats = np.asarray((balance[:, None] / balance.max()) ** 2, self.tiles.precision)

        def gram_times(vectors: Floats) -> Floats:
            operand = self.tiles.operand(self._solve(vectors, "T"))

            def there_and_back(task: list[slice]) -> Floats:
                totals = np.zeros(operand.shape)
                for block in task:
                    tiles = [(near, t.copy()) for near, t in self.tiles.along(self.rows, block)]
                    weighted = squares[block] * sum(tile @ operand[near] for near, tile in tiles)
                    for near, tile in tiles:
                        totals[near] += tile.T @ weighted
                return totals

            totals = np.sum(in_parallel(there_and_back, self.rows.tasks()), axis=0)
            return balance.max() ** 2 * self._solve(totals[:, : vectors.shape[1]], "N")

        steps = refinements(gram_times, self.lower.T @ self.coefficients, np.zeros(len(self.lower)))
        for step, ritz in enumerate(islice(steps, MOST_STEPS)):
            progress.report(1 - 0.8**step, "Refining the landmarks' solution")
            if ritz.errors[: count + 1].max() < tolerance:
                break
        return balance[:, None] * self._spread(ritz.vectors[:, 1:])

    def _spread(self, vectors: Floats) -> Floats:
        """F times the vectors."""
        operand = self.tiles.operand(self._solve(vectors, "T"))

        def sums(task: list[slice]) -> Floats:
            return np.vstack([self.tiles.sums(self.rows, block, operand) for block in task])

        return np.vstack(in_parallel(sums, self.rows.tasks()))[:, : vectors.shape[1]]

    def _solve(self, vectors: Floats, transposed: Literal["N", "T"]) -> Floats:
        return scipy.linalg.solve_triangular(
            self.lower, vectors, transposed, lower=True, check_finite=False
        )
