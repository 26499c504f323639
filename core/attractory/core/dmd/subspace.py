"""The directions in which the rows vary most, found on the small side of the matrix."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from attractory.core.arrays import Floats, Ints
from attractory.core.errors import InputError
from attractory.core.linear.pairs import about_typical, for_each, moments, picked, summed
from attractory.core.threads import blocks, in_parallel

MOST_RANK = 200
LARGEST_EXACT = 1500
POWER_STEPS = 3
BLOCK_CELLS = 2**20
ROUNDING = 1e-13
LARGEST_SQUARE = 1e200


@dataclass(frozen=True)
class Subspace:
    """z − mean = Σ a_k u_k, where a_k has the k-th of the `variances`.

    `size` directions are above rounding error. `coefficients(rows, r)` gives a for the first r,
    and `expanded` turns coefficients (n × r) back into rows (n × columns), without the mean.
    """

    mean: Floats
    variances: Floats
    size: int
    coefficients: Callable[[Ints, int], Floats]
    expanded: Callable[[Floats], Floats]


def subspace(values: Floats, present: Ints, center: bool) -> Subspace:
    """The POD of the rows that are present."""
    count, width = len(present), values.shape[1]
    short, long = sorted((count, width))
    # The eigenvectors cost short³, which is little beside the products if the other side is long.
    if short > LARGEST_EXACT * (2 if long > 4 * short else 1):
        return _by_iteration(values, present, center)
    if width > count:
        return _from_snapshots(values, present, center)
    deviations, typical = about_typical(values, present)
    shift, covariance = moments(present, deviations).about_mean()
    mean = typical + shift
    variances, directions = _descending(covariance if center else covariance + np.outer(mean, mean))
    return _spanned(values, center * mean, variances, directions)


def _spanned(values: Floats, mean: Floats, variances: Floats, directions: Floats) -> Subspace:
    def coefficients(rows: Ints, rank: int) -> Floats:
        basis, found = np.ascontiguousarray(directions[:, :rank]), np.empty((len(rows), rank))
        middle = mean @ basis

        def project(block: slice) -> None:
            # In float64 the mean can come off afterwards, which saves a pass over the rows.
            np.subtract(picked(values, rows[block]) @ basis, middle, out=found[block])

        for_each(project, blocks(len(rows), max(2**17 // len(mean), 64)))
        return found

    size = min(_above_rounding(variances), directions.shape[1])
    return Subspace(mean, variances, size, coefficients, lambda a: a @ directions.T[: a.shape[1]])


def _from_snapshots(values: Floats, present: Ints, center: bool) -> Subspace:
    count, mean = len(present), np.zeros(values.shape[1])

    strips = blocks(values.shape[1], max(BLOCK_CELLS // count, count))

    def products(columns: slice) -> Floats:
        strip = picked(values[:, columns], present)
        deviations = np.subtract(strip, center * strip[0], dtype=float)
        mean[columns] = center * (strip[0] + np.dot(np.full(count, 1 / count), deviations))
        return np.asarray(deviations @ deviations.T)

    gram = summed(products, strips) / count
    if center:
        gram -= gram.mean(axis=0)
        gram -= gram.mean(axis=1, keepdims=True)
    variances, histories = _descending(gram)
    size = _above_rounding(variances)
    lengths = np.sqrt(count * variances[:size])

    def coefficients(rows: Ints, rank: int) -> Floats:
        return histories[np.searchsorted(present, rows), :rank] * lengths[:rank]

    def expanded(a: Floats) -> Floats:
        mixes = (a / lengths[: a.shape[1]]) @ histories.T[: a.shape[1]]
        return np.hstack(
            in_parallel(
                lambda part: mixes @ (picked(values[:, part], present) - mean[part]), strips
            )
        )

    return Subspace(mean, variances[: count - center], size, coefficients, expanded)


def _by_iteration(values: Floats, present: Ints, center: bool) -> Subspace:
    """The leading directions by subspace iteration; the others share what variance is left."""
    count, width = len(present), values.shape[1]
    stretches = blocks(count, max(BLOCK_CELLS // width, 256))
    deviations, typical = about_typical(values, present)
    shift = summed(lambda rows: deviations(present[rows]).sum(axis=0), stretches) / count
    mean = center * (typical + shift)

    def products(rows: slice) -> Floats:
        """ZᵀZ times the basis, with each column's sum of squares beside it."""
        block = picked(values, present[rows]) - mean
        return np.column_stack([block.T @ (block @ basis), np.einsum("ij,ij->j", block, block)])

    image: Floats = np.random.default_rng(0).standard_normal((width, MOST_RANK + 20))
    for _ in range(POWER_STEPS):
        basis = np.linalg.qr(image).Q
        image, squares = np.hsplit(summed(products, stretches), [-1])
    leading, turns = _descending(basis.T @ image / count)
    rest = min(count, width) - len(leading)
    others = np.full(rest, max(float(squares.sum() / count - leading.sum()), 0.0) / rest)
    return _spanned(values, mean, np.concatenate([leading, others]), basis @ turns)


def _descending(symmetric: Floats) -> tuple[Floats, Floats]:
    if not np.abs(symmetric).max() < LARGEST_SQUARE:
        raise InputError(
            "extreme_values",
            "The values vary by over 1e100, which is too much to square; change their unit with "
            "scale, or remove the cells that mark missing readings.",
        )
    values, vectors = np.linalg.eigh(symmetric)
    return np.maximum(values[::-1], 0), vectors[:, ::-1]


def _above_rounding(variances: Floats) -> int:
    return int(np.sum(variances > ROUNDING * variances[0]))
