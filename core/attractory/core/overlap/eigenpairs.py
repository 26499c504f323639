"""The leading eigenpairs of a matrix of products, which has no negative eigenvalue."""

from collections.abc import Callable

import numpy as np
import scipy

from attractory.core.arrays import Floats
from attractory.core.threads import blocks, in_parallel

# Eigenvalues under this share of the first are rounding.
NEGLIGIBLE, NEGLIGIBLE_IF_UNEQUAL = 1e-14, 1e-24
VECTORS_AT_ONCE = 300
SPARE_VECTORS = 10
# A basis of this many blocks is cut back to a third.
MOST_BLOCKS = 15

type Eigenpairs = tuple[Floats, Floats]


def leading(matrix: Floats, rank: int | None) -> Eigenpairs:
    """Up to `rank` pairs above rounding, from the upper triangle. The matrix is overwritten.

    These are the steps of `eigh`, whose last is then spent only on wanted vectors, on all cores.
    """
    size, lapack = len(matrix), scipy.linalg.lapack
    if size <= VECTORS_AT_ONCE:
        return _resolved(*np.linalg.eigh(matrix, "U"), rank)
    room = 128 * size
    reflectors, main, side, scales, _ = lapack.dsytrd(matrix.T, 1, room, overwrite_a=True)
    values, vectors = _resolved(*scipy.linalg.eigh_tridiagonal(main, side), rank)
    reflectors = np.asfortranarray(reflectors[1:, :-1])

    def reflect(some: slice) -> None:
        vectors[1:, some] = lapack.dormqr("L", "N", reflectors, scales, vectors[1:, some], room)[0]

    in_parallel(reflect, blocks(len(values), VECTORS_AT_ONCE))
    return values, vectors


def leading_of_unequal(matrix: Floats, rank: int | None) -> Eigenpairs:
    """The same from a square root of the matrix, in which small columns keep twice the digits."""
    sizes = np.sqrt(matrix.diagonal().clip(0))
    inverse = np.divide(1, sizes, out=np.zeros_like(sizes), where=sizes > 0)
    values, vectors = leading(inverse[:, None] * matrix * inverse, None)
    directions, roots, _ = np.linalg.svd(sizes[:, None] * vectors * np.sqrt(values), False)
    values = roots[roots**2 > NEGLIGIBLE_IF_UNEQUAL * roots[0] ** 2][:rank] ** 2
    return values, directions[:, : len(values)]


def leading_by_iteration(
    times: Callable[[Floats], Floats], size: int, rank: int, tolerance: float, most_vectors: int
) -> Eigenpairs | None:
    """The same from products with blocks of vectors, or None if `most_vectors` are not enough.

    This is block Lanczos with thick restarts: the basis grows by the residuals that are too large.
    """
    width = rank + SPARE_VECTORS
    basis = images = np.empty((size, 0))
    block = np.random.default_rng(0).standard_normal((size, width))
    while (most_vectors := most_vectors - block.shape[1]) >= 0:
        for _ in range(2):
            block = np.linalg.qr(block - basis @ (basis.T @ block)).Q
        basis, images = np.hstack([basis, block]), np.hstack([images, times(block)])
        values, mixing = np.linalg.eigh(basis.T @ images)
        values, vectors = values[-width:], basis @ mixing[:, -width:]
        residuals = images @ mixing[:, -width:] - vectors * values
        allowed = tolerance * np.abs(values) + NEGLIGIBLE * values[-1]
        # Divided first, as the residuals' squares would be the data's fourth powers.
        too_large = np.linalg.norm(residuals / np.where(allowed > 0, allowed, 1), axis=0) > 1
        if not too_large[-rank:].any():
            return _resolved(values, vectors, rank)
        block = residuals[:, too_large]
        if len(mixing) >= MOST_BLOCKS * width:
            best = mixing[:, -len(mixing) // 3 :]
            basis, images = basis @ best, images @ best
    return None


def _resolved(values: Floats, vectors: Floats, rank: int | None) -> Eigenpairs:
    count = min(np.count_nonzero(values > NEGLIGIBLE * values[-1]), rank or len(values))
    return values[::-1][:count], np.asfortranarray(vectors[:, ::-1][:, :count])
