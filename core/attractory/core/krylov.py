"""A block Krylov solver for the largest eigenvalues of a symmetric operator.

A block finds repeated eigenvalues, which every ring has and a single Lanczos vector can miss.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from attractory.core.arrays import Floats

type Operator = Callable[[Floats], Floats]

MOST_BLOCKS = 6
KEPT_BLOCKS = 3
ONE_ROUND_SERVES = 1e-4


@dataclass(frozen=True)
class Ritz:
    """Approximate eigenpairs, largest first, with the residuals A v − λ v as columns."""

    values: Floats
    vectors: Floats
    residuals: Floats

    @property
    def errors(self) -> Floats:
        return np.asarray(np.sqrt(np.einsum("ij,ij->j", self.residuals, self.residuals)))


def refinements(
    operator: Operator, start: Floats, known: Floats, products: int = 1
) -> Iterator[Ritz]:
    """Better pairs after each 1 to 3 `products`, as many as `start` has columns; the caller stops.

    The vectors stay orthogonal to the `known` unit eigenvector.
    """
    size, width = start.shape
    basis = np.empty((size, 1 + MOST_BLOCKS * width), order="F")
    images = np.empty_like(basis)
    projected = np.zeros((basis.shape[1], basis.shape[1]))
    basis[:, 0], end, fresh = known, 1, start
    while True:
        before = end
        for _ in range(products):
            if not (fresh := orthonormal(fresh, basis[:, :end])).size:
                break
            added = slice(end, end := end + fresh.shape[1])
            basis[:, added], fresh = fresh, operator(fresh)
            images[:, added] = fresh - np.outer(known, known @ fresh)
            projected[added, 1:end] = images[:, added].T @ basis[:, 1:end]
        if end == before:
            return
        values, mixtures = np.linalg.eigh(projected[1:end, 1:end])
        values, mixtures = values[::-1], mixtures[:, ::-1].copy()
        vectors, mapped = (held[:, 1:end] @ mixtures[:, :width] for held in (basis, images))
        fresh = mapped - vectors * values[:width]
        yield Ritz(values[:width], vectors, fresh)
        if end + products * width > basis.shape[1]:
            kept = mixtures[:, : KEPT_BLOCKS * width]
            before, end = end, 1 + kept.shape[1]
            for held in (basis, images):
                held[:, 1:end] = held[:, 1:before] @ kept
            projected[1:end, 1:end] = np.diag(values[: end - 1])


def orthonormal(block: Floats, against: Floats) -> Floats:
    """An orthonormal basis of what the block adds to the orthonormal columns `against`."""
    lengths = np.sqrt(np.einsum("ij,ij->j", block, block))
    block = block / np.maximum(lengths, np.finfo(float).tiny)
    # What the second round still shrinks was only the rounding of the first.
    for least in (1e-13, 0.25):
        block = block - against @ (against.T @ block)
        sizes, turns = np.linalg.eigh(block.T @ block)
        block = block @ (turns[:, sizes > least] / np.sqrt(sizes[sizes > least]))
        if (sizes > ONE_ROUND_SERVES).all():
            break
    return np.asarray(block)
