"""The leading eigenpairs of a matrix of products, which has no negative eigenvalue."""

from typing import Any

import numpy as np
import scipy

from attractory.core.arrays import Floats
from attractory.core.threads import blocks, in_parallel

# Eigenvalues under this share of the first are rounding.
NEGLIGIBLE, NEGLIGIBLE_IF_UNEQUAL = 1e-14, 1e-24
VECTORS_AT_ONCE = 300

type Eigenpairs = tuple[Floats, Floats]


def leading(matrix: Floats, rank: int | None) -> Eigenpairs:
    """Up to `rank` pairs above rounding, from the upper triangle. The matrix is overwritten.

    These are the steps of `eigh`, whose last is then spent only on wanted vectors, on all cores.
    """
    size = len(matrix)
    if size <= VECTORS_AT_ONCE:
        return _resolved(np.linalg.eigh(matrix, "U"), rank)
    lapack: Any = scipy.linalg.lapack
    room = 128 * size
    reflectors, main, side, scales, _ = lapack.dsytrd(matrix.T, lower=1, lwork=room, overwrite_a=1)
    values, vectors = _resolved(scipy.linalg.eigh_tridiagonal(main, side), rank)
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


def _resolved(rising: Eigenpairs, rank: int | None) -> Eigenpairs:
    values, vectors = rising
    count = min(np.count_nonzero(values > NEGLIGIBLE * values[-1]), rank or len(values))
    return values[::-1][:count], np.asfortranarray(vectors[:, ::-1][:, :count])
