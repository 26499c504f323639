"""Coordinates for any row, from the eigenvectors on the landmarks."""

import numpy as np

from attractory.core.arrays import Bools, Floats
from attractory.core.diffusion.cloud import Cloud
from attractory.core.diffusion.spectrum import Spectrum
from attractory.core.diffusion.tiles import Line, Tiles, exponential
from attractory.core.threads import blocks, in_parallel

FAR = 10.0


def extend(points: Cloud, spectrum: Spectrum, embedding: Floats) -> Bools:
    """Write ξ(z) = Σ w_j Ξ_j / Σ w_j, w_j = exp(−|z − z_j|² / ε) / q_j^α, into the points' rows.

    Returns which rows of the embedding are over 10 ε from every landmark, in squared distance.
    """
    far = np.zeros(len(embedding), bool)
    if not len(points):
        return far
    direction = spectrum.cloud.longest_direction()
    sources = Line.of(spectrum.cloud, spectrum.epsilon, direction)
    line = Line.of(points, spectrum.epsilon, direction)
    tiles = Tiles(sources, spectrum.precision)
    weights = spectrum.weights[:, None] / spectrum.weights.max()
    operand = tiles.operand(np.hstack([weights, weights * spectrum.vectors])[sources.order])

    def place(task: list[slice]) -> None:
        for block in task:
            some = line.cloud[block]
            largest = np.zeros(len(some), tiles.precision)
            totals = tiles.sums(line, block, operand, largest)
            distant = np.flatnonzero(largest < np.exp(-FAR))
            totals[distant] = _rescaled_sums(some[distant], tiles.partners, operand)
            embedding[some.numbers] = totals[:, 1 : 1 + embedding.shape[1]] / totals[:, :1]
            far[some.numbers[distant]] = True

    in_parallel(place, line.tasks(), "Placing every row")
    return far


def _rescaled_sums(points: Cloud, partners: Floats, operand: Floats) -> Floats:
    """The sums with the nearest landmark's weight set to 1, so that they cannot underflow."""
    totals = np.empty((len(points), operand.shape[1]))
    for block in blocks(len(points), max(2**20 // len(partners), 1)):
        exponents = points[block].lifted() @ partners.T
        exponents -= exponents.max(axis=1, keepdims=True)
        totals[block] = exponential(exponents, exponents) @ operand
    return totals
