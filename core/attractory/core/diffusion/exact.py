"""The diffusion map on all rows, without storing the kernel."""

from itertools import chain, islice, repeat

import numpy as np

from attractory.core import progress
from attractory.core.arrays import Floats, with_fixed_signs
from attractory.core.diffusion.cloud import Cloud
from attractory.core.diffusion.nystrom import LowRankKernel
from attractory.core.diffusion.spectrum import LEAST_EIGENVALUE, Spectrum
from attractory.core.diffusion.tiles import Line, Tiles
from attractory.core.krylov import Operator, Ritz, orthonormal, refinements
from attractory.core.threads import blocks, in_parallel, thread_count

RESIDUAL = 1e-4
LEAST_RESIDUAL = {np.float32: 2e-6, np.float64: 1e-12}
# With the degree and one probe, the usual 12 coordinates make a block of 16.
SPARE_COORDINATES = 2
MOST_PASSES = 300


def solve_exactly(cloud: Cloud, coarse: Spectrum, alpha: float, count: int) -> Spectrum:
    """P Ξ = Λ Ξ on every point, from a `coarse` solution on landmarks with a few more vectors.

    Where the kernel is smooth this takes two passes over all pairs: one for q, and one that gives
    d and the residual of the low-rank solution at once. Block Krylov passes follow until the
    residual is small, so the low-rank kernel can cost time but never accuracy.
    """
    direction = coarse.cloud.longest_direction()
    rows = Line.of(cloud, coarse.epsilon, direction)
    tiles = Tiles(rows, coarse.precision)
    with progress.portion(0.0, 0.3):
        density = _kernel_times(tiles, rows, np.ones((len(cloud), 1)), "Finding the density")
    weights = density**-alpha
    with progress.portion(0.3, 0.45):
        guesses = _guesses(LowRankKernel(rows, coarse, direction), coarse, density, weights, count)
    with progress.portion(0.45, 0.9):
        operand = weights * np.hstack([np.ones_like(weights), guesses])
        sums = weights * _kernel_times(tiles, rows, operand, "Solving on all rows")
    root = np.sqrt(sums[:, :1])
    balance: Floats = weights / root
    unit_root = root / np.linalg.norm(root)

    def times(vectors: Floats) -> Floats:
        with progress.portion(0.9, 0.9):
            return balance * _kernel_times(tiles, rows, balance * vectors, "Refining on all rows")

    def remembered(vectors: Floats) -> Floats:
        mixtures = np.linalg.lstsq(np.hstack([root, root * guesses]), vectors)[0]
        return np.asarray(sums / root @ mixtures)

    products = chain[Operator]([remembered], repeat(times))
    steps = refinements(lambda block: next(products)(block), root * guesses, unit_root[:, 0])
    for ritz in islice(steps, MOST_PASSES):
        if _settled(ritz, count, LEAST_RESIDUAL[coarse.precision]):
            break
    return Spectrum(
        cloud[rows.order],
        coarse.epsilon,
        np.clip(ritz.values[:count], LEAST_EIGENVALUE, 1),
        with_fixed_signs(ritz.vectors[:, :count] / unit_root),
        weights[:, 0],
        float(ritz.errors[:count].max()),
    )


def _guesses(
    kernel: LowRankKernel, coarse: Spectrum, density: Floats, weights: Floats, count: int
) -> Floats:
    """The low-rank Ξ, and a probe for eigenvectors on rows that the landmarks do not cover."""
    seen, pulled = np.hsplit(kernel.times(np.hstack([np.ones_like(weights), weights])), 2)
    unseen = np.abs(1 - seen / density)
    # Far from the landmarks the low-rank degree fails, and w² q, right for an even density, serves.
    root = np.sqrt(weights * np.where((unseen < 0.5) & (pulled > 0), pulled, weights * density))
    tolerance = float(_wanted(coarse.values[:count]).min()) / 4
    vectors = kernel.eigenvectors((weights / root)[:, 0], count, tolerance)
    probe = np.square(unseen) * np.random.default_rng(0).standard_normal(unseen.shape)
    root /= np.linalg.norm(root)
    return np.asarray(orthonormal(np.hstack([vectors, root * probe]), root) / root)


def _wanted(values: Floats) -> Floats:
    """A residual of 1e-4 says little where Λ or 1 − Λ is itself small."""
    return np.asarray(np.clip(0.01 * np.minimum(values, 1 - values[-1]), 0, RESIDUAL))


def _settled(ritz: Ritz, count: int, rounding: float) -> bool:
    """Whether the wanted pairs have converged, and no other could still rise above them."""
    if len(ritz.values) < count:
        return False
    wanted, errors = _wanted(ritz.values[:count]) + rounding, ritz.errors
    rivals = ritz.values[count:] + errors[count:] > ritz.values[count - 1] + wanted[-1]
    return bool((errors[:count] <= wanted).all() and not rivals.any())


def _kernel_times(tiles: Tiles, rows: Line, vectors: Floats, stage: str) -> Floats:
    """K times the vectors. K is symmetric, so each tile above the diagonal serves twice."""
    operand = tiles.operand(vectors)

    def strip(task: list[slice]) -> Floats:
        first = task[0].start
        totals = np.zeros((len(operand) - first, operand.shape[1]))
        for block in task:
            own = totals[block.start - first : block.stop - first]
            for columns, tile in tiles.along(rows, block, first=block.start):
                own += tile @ operand[columns]
                if columns.start > block.start:
                    totals[columns.start - first : columns.stop - first] += tile.T @ operand[block]
        return totals

    product, tasks = np.zeros(operand.shape), rows.tasks()
    for wave in blocks(len(tasks), 2 * thread_count()):
        for totals in in_parallel(strip, tasks[wave]):
            product[len(product) - len(totals) :] += totals
        progress.report(1 - (1 - wave.stop / len(tasks)) ** 2, stage)
    return product[:, : vectors.shape[1]]
