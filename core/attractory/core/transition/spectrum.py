"""The leading eigenvalues and eigenvectors of a chain."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import scipy

from attractory.core.arrays import Complexes, Floats, Ints, with_fixed_signs
from attractory.core.errors import InputError
from attractory.core.modes import whole_pairs
from attractory.core.transition.chain import Chain, Matrix

ALWAYS_DENSE = 80
MOST_DENSE = 2_000
SPARE = 3
MOST_POWERED, POWER = 300, 6


@dataclass(frozen=True)
class Spectrum:
    """T r = λ r and l T = λ l, as columns, by falling |λ| and without the constant mode.

    Σ π |r|² = 1 with r's largest entry positive, and l · r = 1.
    """

    stationary: Floats
    multipliers: Complexes
    right: Complexes
    left: Complexes


def spectrum(chain: Chain, count: int) -> Spectrum:
    """`count` modes, or one more where that keeps a conjugate pair together."""
    values, right, left = _both_sides(chain, count + 1 + SPARE)
    stationary = np.abs(left[:, 0]) / np.abs(left[:, 0]).sum()
    modes = slice(1, 1 + whole_pairs(values[1:], count))
    right = with_fixed_signs(right[:, modes] / np.sqrt(stationary @ np.abs(right[:, modes]) ** 2))
    overlap = (left[:, modes] * right).sum(axis=0)
    # A defective eigenvalue's left and right vectors are orthogonal, so they cannot be scaled.
    overlap[np.abs(overlap) < 1e-12] = 1
    return Spectrum(stationary, values[modes], right, left[:, modes] / overlap)


def reversible_modes(chain: Chain, count: int) -> tuple[Floats, Floats]:
    """The largest eigenvalues after 1, and right eigenvectors, of the row-normalised C + Cᵀ."""
    both_ways = chain.counts + chain.counts.T
    root = np.sqrt(both_ways.sum(axis=1))
    scaling = scipy.sparse.diags_array(1 / root)
    symmetric = scaling @ both_ways @ scaling
    if len(chain) <= max(ALWAYS_DENSE, 2 * count + 2):
        values, vectors = scipy.linalg.eigh(symmetric.toarray())
    else:
        start = _start(len(chain))
        values, vectors = scipy.sparse.linalg.eigsh(
            symmetric, count + 1, which="LA", v0=start, tol=1e-6, rng=0
        )
    order = np.argsort(-values)[1 : count + 1]
    scaled = vectors[:, order] * (np.linalg.norm(root) / root)[:, None]
    return values[order], with_fixed_signs(scaled)


def _both_sides(chain: Chain, count: int) -> tuple[Complexes, Complexes, Complexes]:
    length, place = chain.cycle
    if length >= count:
        # Only the roots of unity have |λ| = 1, and iteration cannot tell them apart.
        turns = np.array([0, *(sign * k for k in range(1, count) for sign in (1, -1))][:count])
        right = np.exp(2j * np.pi * np.outer(place, turns) / length)
        values = np.exp(2j * np.pi * turns / length)
        values[2 * np.abs(turns) == length] = -1
        return values, right, np.asarray(_stationary(chain.matrix)[:, None] * right.conj(), complex)
    if len(chain) > max(ALWAYS_DENSE, 4 * count):
        for operator, kept in _operators(chain.matrix, count):
            if found := _iterated(chain.matrix, operator, count, kept):
                return found
    if len(chain) > MOST_DENSE:
        raise InputError(
            "too_many_boxes",
            f"The modes of these {len(chain):,} boxes decay too much alike to be told apart; "
            "use fewer boxes.",
        )
    values, left, right = scipy.linalg.eig(chain.matrix.toarray(), left=True)
    order = _ordered(values)[:count]
    return values[order], right[:, order].astype(complex), left[:, order].conj().astype(complex)


def _operators(matrix: Matrix, count: int) -> Iterator[tuple[Matrix | Floats, int]]:
    """Matrices with T's eigenvectors, in the same order of |λ|, and the vectors to iterate on.

    A power parts the slow modes from the noise in far fewer steps, but may merge those of a cycle.
    """
    if matrix.shape[0] <= MOST_POWERED:
        yield np.linalg.matrix_power(matrix.toarray(), POWER), 2 * count + 4
    yield matrix, 3 * count


def _iterated(
    matrix: Matrix, operator: Matrix | Floats, count: int, kept: int
) -> tuple[Complexes, Complexes, Complexes] | None:
    """Arnoldi iteration from both sides; None unless both reach the same eigenvalues of T."""
    start, sides = _start(matrix.shape[0]), []
    for side, iterated in ((matrix, operator), (matrix.T, operator.T)):
        try:
            _, vectors = scipy.sparse.linalg.eigs(
                iterated, count, v0=start, ncv=kept, tol=1e-10, maxiter=150, rng=0
            )
        except scipy.sparse.linalg.ArpackError:
            return None
        images = (side @ np.ascontiguousarray(vectors).view(float)).view(complex)
        values = (vectors.conj() * images).sum(axis=0)
        if not np.abs(images - vectors * values).max() < 1e-9:
            return None
        order = _ordered(values)
        sides.append((values[order], vectors[:, order]))
    (values, right), (backward, left) = sides
    gaps = np.abs(values[:, None] - backward)
    if (gaps.min(axis=1)[: count - SPARE + 1] > 1e-6).any():
        return None
    return values, right, left[:, gaps.argmin(axis=1)]


def _stationary(matrix: Matrix) -> Floats:
    """π T = π, solved directly with π_0 = 1."""
    system = (scipy.sparse.eye_array(matrix.shape[0]) - matrix).T.tocsc()
    rest = scipy.sparse.linalg.spsolve(system[1:, 1:], -system[1:, [0]].toarray().ravel())
    return np.append(1.0, rest)


def _start(size: int) -> Floats:
    return np.random.default_rng(0).standard_normal(size)


def _ordered(values: Complexes) -> Ints:
    """By falling modulus, then by rising frequency; of a pair, the one that turns forward first."""
    return np.lexsort((-values.imag, np.abs(np.angle(values)), -np.abs(values).round(9)))
