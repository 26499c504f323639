"""Coordinates for any row, from the eigenvectors on the landmarks."""

from dataclasses import dataclass

import numpy as np

from attractory.core.arrays import Bools, Floats
from attractory.core.diffusion.cloud import Cloud, partners, window
from attractory.core.diffusion.markov import Precision
from attractory.core.diffusion.spectrum import FLOAT32_MARGIN, Spectrum
from attractory.core.threads import blocks, in_parallel

FAR = 10.0
TILE_ROWS = 256
TILE_COLUMNS = 256
TASK_ROWS = 4_096
# A float32 product errs by about 2e-7 |x|², and that error goes into the exponent.
FLOAT32_RADIUS = 100.0


@dataclass(frozen=True)
class Tiles:
    """The kernel from any points to sorted sources, made a tile at a time so it stays in cache.

    Lengths are in units of √ε. `precision` is that of the weights; exponents have the sources'.
    """

    partners: Floats
    position: Floats
    precision: Precision

    def sums(self, points: Cloud, position: Floats, values: Floats) -> tuple[Floats, Floats]:
        """Σ_j K_ij values_j and max_j K_ij for one block of sorted points."""
        lifted = points.lifted(self.partners.dtype)
        totals = np.zeros((len(points), values.shape[1]))
        largest = np.zeros(len(points), self.precision)
        near = window(self.position, position, 1.0)
        for first in range(near.start, near.stop, TILE_COLUMNS):
            columns = slice(first, min(first + TILE_COLUMNS, near.stop))
            totals += self.tile(lifted, columns, largest) @ values[columns]
        return totals, largest

    def tile(self, lifted: Floats, columns: slice, largest: Floats) -> Floats:
        from attractory.core.diffusion.kernels import exponentiate

        exponents = lifted @ self.partners[columns].T
        if self.precision is np.float64:
            np.maximum(largest, np.exp(exponents.max(axis=1)), out=largest)
            return np.exp(np.maximum(exponents, -60, out=exponents), out=exponents)
        weights = np.empty(exponents.shape, np.float32)
        exponentiate(exponents, 1.0, weights, largest.view(np.int32))
        return weights


def extend(
    points: Cloud, landmarks: Cloud, spectrum: Spectrum, epsilon: float, embedding: Floats
) -> Bools:
    """Write ξ(z) = Σ w_j Ξ_j / Σ w_j, w_j = exp(−|z − z_j|² / ε) / q_j^α, into the points' rows.

    Returns which rows of the embedding are over 10 ε from every landmark, in squared distance.
    """
    direction = landmarks.longest_direction()
    sources, source_position = landmarks.scaled(epsilon**-0.5).sorted_along(direction)
    points, position = points.scaled(epsilon**-0.5).sorted_along(direction)
    by_number = np.argsort(landmarks.numbers)
    order = by_number[np.searchsorted(landmarks.numbers, sources.numbers, sorter=by_number)]
    precision: Precision = np.float32 if spectrum.values[-1] > FLOAT32_MARGIN else np.float64
    compact = sources.squared_radii().max() < FLOAT32_RADIUS
    tiles = Tiles(
        partners(sources.lifted(precision if compact else np.float64)), source_position, precision
    )
    weights = spectrum.weights[order, None] / spectrum.weights.max()
    values = np.hstack([weights, weights * spectrum.vectors[order]]).astype(precision)
    far = np.zeros(len(embedding), bool)

    def place(task: slice) -> None:
        for block in blocks(task.stop - task.start, TILE_ROWS):
            some = points[task][block]
            totals, largest = tiles.sums(some, position[task][block], values)
            distant = np.flatnonzero(~(largest >= np.exp(-FAR)))
            if distant.size:
                totals[distant] = _rescaled_sums(some[distant], tiles.partners, values)
            embedding[some.numbers] = totals[:, 1:] / totals[:, :1]
            far[some.numbers[distant]] = True

    size = max(TASK_ROWS * 32 // max(points.width, 32), TILE_ROWS)
    in_parallel(place, blocks(len(points), size), "Placing every row")
    return far


def _rescaled_sums(points: Cloud, partners: Floats, values: Floats) -> Floats:
    """The sums with the nearest landmark's weight set to 1, so that they cannot underflow."""
    totals = np.empty((len(points), values.shape[1]))
    for block in blocks(len(points), max(2**20 // len(partners), 1)):
        exponents = points[block].lifted() @ partners.T
        exponents -= exponents.max(axis=1, keepdims=True)
        totals[block] = np.exp(np.maximum(exponents, -60)) @ values
    return totals
