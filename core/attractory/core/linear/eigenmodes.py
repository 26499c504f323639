"""The least-squares map from features to their later values, in its eigenbasis."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from attractory.core.arrays import Complexes, Floats, Ints, with_fixed_signs
from attractory.core.linear.pairs import Moments, whitening
from attractory.core.modes import rates


@dataclass(frozen=True)
class Eigenmodes:
    """φ = (x − mean) W + offset obeys φ_{j+s} ≈ λ φ_j, and x − mean = (φ − offset) V.

    Each φ has unit variance. `phases` are how far each turns in the lag, whole turns included.
    `white` whitens x, and `lagged` is the covariance of x_j with x_{j+s}.
    `residual` is the root of the share of the whitened x_{j+s} that the map leaves unexplained.
    """

    multipliers: Complexes
    phases: Floats
    weights: Complexes
    vectors: Complexes
    mean: Floats
    offset: Complexes
    white: Floats
    lagged: Floats
    residual: float
    pairs: int

    def at(self, features: Floats) -> Complexes:
        """The eigenfunctions, with shape (rows, modes)."""
        functions = features @ np.ascontiguousarray(self.weights).view(float)
        functions += (self.offset - self.mean @ self.weights).view(float)
        return np.asarray(functions.view(complex))

    def take(self, modes: Ints) -> Self:
        return replace(
            self,
            multipliers=self.multipliers[modes],
            phases=self.phases[modes],
            weights=self.weights[:, modes],
            vectors=self.vectors[modes],
            offset=self.offset[modes],
        )

    def strongest_first(self, loadings: Floats) -> tuple[Self, Floats]:
        """The modes in order of the variance of z ≈ x · loadings that each predicts alone.

        The size of a mode's term would not do: nearly parallel modes have huge terms that cancel.
        A conjugate pair stays together, the positive frequency first.
        """
        with_features = self.weights.T @ self.lagged
        explained = np.square(np.abs(with_features @ loadings)).sum(axis=1)
        upper = np.flatnonzero(self.multipliers.imag > 0)
        explained[upper + 1] = explained[upper]
        order = np.argsort(-explained, kind="stable")
        return self.take(order), explained[order]


def eigenmodes(pairs: Moments, *, center: bool = True, instrumented: bool = False) -> Eigenmodes:
    """Solve y ≈ x A from the moments of (x, y), or as (wᵀx)⁺ (wᵀy) from those of (x, y, w)."""
    means, covariance = pairs.about_mean(center)
    size = len(means) // (3 if instrumented else 2)
    x, y, w = slice(size), slice(size, 2 * size), slice(2 * size, None)
    white = whitening(covariance[x, x])

    def between(a: slice, b: slice) -> Floats:
        return np.asarray(white.T @ covariance[a, b] @ white)

    onward: Floats
    if instrumented:
        # What the instrument cannot predict is white noise, and gets no mode.
        instrument = whitening(covariance[w, w]).T @ covariance[w]
        left, correlations, right = np.linalg.svd(instrument[:, x] @ white, full_matrices=False)
        kept = correlations > min(3 * np.sqrt(size / pairs.count), 0.9)
        span = right[kept].T
        onward = (left[:, kept] / correlations[kept]).T @ instrument[:, y] @ white
    else:
        span, onward = np.eye(white.shape[1]), between(x, y)
    step = span @ onward
    error = np.trace(between(y, y) - 2 * step.T @ between(x, y) + step.T @ step)
    # LAPACK lists each conjugate pair together, the positive imaginary part first.
    multipliers, directions = (part.astype(complex) for part in np.linalg.eig(onward @ span))
    weights = white @ span @ directions
    weights = with_fixed_signs(weights) if weights.size else weights
    unwhitened = white.T @ covariance[x, x]
    moves = np.abs(multipliers - 1) > 1e-9
    return Eigenmodes(
        multipliers=multipliers,
        phases=rates(multipliers, 1.0).imag,
        weights=weights,
        vectors=np.linalg.lstsq(unwhitened @ weights, unwhitened)[0],
        mean=means[x],
        offset=moves * ((means[y] - means[x]) @ weights) / np.where(moves, multipliers - 1, 1),
        white=white,
        lagged=covariance[x, y],
        residual=float(np.sqrt(max(error, 0) / (np.trace(between(y, y)) or 1.0))),
        pairs=pairs.count,
    )
