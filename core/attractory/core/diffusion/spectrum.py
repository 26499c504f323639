"""The leading eigenpairs of the walk between landmarks."""

from dataclasses import dataclass
from itertools import islice

import numpy as np
import scipy

from attractory.core.arrays import Floats, with_fixed_signs
from attractory.core.diffusion.cloud import Cloud
from attractory.core.diffusion.markov import Walk
from attractory.core.diffusion.tiles import Precision
from attractory.core.krylov import Ritz, refinements

TOLERANCE = 1e-5
ROUNDING = {np.float32: 5e-7, np.float64: 1e-14}
SPARE_VECTORS = 4
ALWAYS_DENSE = 200
ALWAYS_FLOAT64 = 600
# Float32 rounds eigenvalues by about 1e-7, which must be small beside both Λ and 1 − Λ.
FLOAT32_MARGIN = 5e-4
LEAST_EIGENVALUE = 1e-16
SHIFT = 1 + 1e-7
MOST_STEPS = 200
INVERSE_COSTS = 10
BAND_PER_PRODUCT = 40
SMALL_KERNEL = 2**20


@dataclass(frozen=True)
class Spectrum:
    """Λ_k and Ξ_k from k = 2, the weights q^−α, and the largest |PΞ − ΛΞ|, on these points.

    `staying` is Σ π_i P_ii where the points are landmarks: the walk's chance not to move.
    """

    cloud: Cloud
    epsilon: float
    values: Floats
    vectors: Floats
    weights: Floats
    residual: float
    staying: float = 0.0

    @property
    def precision(self) -> Precision:
        """What sums over the kernel need, so that their rounding is small beside every Λ."""
        return np.float32 if self.values[-1] > FLOAT32_MARGIN else np.float64


def solve(
    walk: Walk, count: int, *, tolerance: float = TOLERANCE, start: Floats | None = None
) -> Spectrum:
    """P Ξ = Λ Ξ, with Σ π Ξ² = 1. `start` holds guesses at the first few Ξ."""
    size, width = walk.size, count + max(SPARE_VECTORS, count // 3)
    if size <= max(ALWAYS_DENSE, 10 * width):
        walk = walk.in_float64()
        return _checked(walk, _dense(walk, count))
    # Where the trace, Σ Λ, is under 2, the last Λ are likely to be too small for float32.
    rough = tolerance > TOLERANCE or (size > ALWAYS_FLOAT64 and walk.balance @ walk.balance > 2)
    walk = walk if rough else walk.in_float64()
    vectors: Floats = np.random.default_rng(0).uniform(-1, 1, (size, width))
    if start is not None:
        vectors[:, : start.shape[1]] = start * walk.root_stationary[:, None]
    # Products converge in about 2 / √(1 − Λ_2) steps.
    if walk.gap_at_most(walk.landmarks.position) * _affordable(walk) ** 2 > 4:
        ritz, done = _iterated(walk, vectors, count, tolerance)
        least, gap = ritz.values[count - 1], 1 - ritz.values[0] if done else 1.0
        if rough and min(least, gap) < FLOAT32_MARGIN:
            walk = walk.in_float64()
            ritz, done = _iterated(walk, ritz.vectors, count, tolerance)
        vectors = ritz.vectors
        if done:
            return _spectrum(walk, ritz.values[:count], vectors[:, :count], ritz.errors[:count])
    walk = walk.in_float64()
    return _checked(walk, _inverted(walk, vectors, count, tolerance))


def _affordable(walk: Walk) -> float:
    """How many products cost as much as going through the inverse."""
    return INVERSE_COSTS + walk.entries / walk.size / BAND_PER_PRODUCT


def _between_checks(walk: Walk) -> int:
    """A product with a small kernel costs less than asking whether it was needed."""
    return 3 if walk.entries < SMALL_KERNEL else 1


def _dense(walk: Walk, count: int) -> Floats:
    root = walk.root_stationary
    # Moved to −1, the constant cannot mix with the other eigenvalues of 1 that pieces have.
    matrix = walk.times(np.eye(walk.size)) - 2 * np.outer(root, root)
    return np.asarray(scipy.linalg.eigh(matrix, driver="evd")[1][:, : -count - 1 : -1])


def _iterated(walk: Walk, start: Floats, count: int, tolerance: float) -> tuple[Ritz, bool]:
    """Products with A, until they converge or promise to cost more than a factorisation."""
    products = _between_checks(walk)
    for done, ritz in enumerate(refinements(walk.times, start, walk.root_stationary, products), 1):
        step = done * products - 1
        values = np.clip(ritz.values, 1e-300, 1)
        wanted = tolerance * np.minimum(values[:count], 1 - values[count - 1])
        excess = np.max(ritz.errors[:count] / (wanted + ROUNDING[walk.precision]))
        if excess <= 1:
            return ritz, True
        gain_per_step = np.arccosh(2 * values[count - 1] / values[-1] - 1)
        slow = values[-1] > 0.5 and np.log(excess) > gain_per_step * (_affordable(walk) - step)
        if step >= MOST_STEPS or (step >= 2 and slow):
            break
    return ritz, False


def _inverted(walk: Walk, start: Floats, count: int, tolerance: float) -> Floats:
    """Eigenvalues that crowd under 1 lie far apart in (1 − A)⁻¹."""
    steps = refinements(walk.inverse(SHIFT), start, walk.root_stationary, _between_checks(walk))
    for ritz in islice(steps, MOST_STEPS):
        if (ritz.errors <= tolerance * ritz.values)[:count].all():
            break
    return ritz.vectors[:, :count]


def _checked(walk: Walk, vectors: Floats) -> Spectrum:
    images = walk.times(vectors)
    values = np.minimum.accumulate(np.einsum("ij,ij->j", vectors, images))
    return _spectrum(walk, values, vectors, np.linalg.norm(images - vectors * values, axis=0))


def _spectrum(walk: Walk, values: Floats, vectors: Floats, errors: Floats) -> Spectrum:
    right = with_fixed_signs(vectors / walk.root_stationary[:, None])
    values = np.clip(values, LEAST_EIGENVALUE, 1)
    cloud, residual = walk.landmarks.cloud, float(errors.max())
    return Spectrum(cloud, walk.epsilon, values, right, walk.weights, residual, walk.staying)
