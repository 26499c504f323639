"""Least squares for V(t) = D t − B (1 − e^(−γt)) + c. Lags, times and rates are in rows.

The Langevin model has B = D / γ and c = 0. Sensor noise changes both, so they are left free.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from attractory.core.arrays import Floats, Ints
from attractory.core.langevin.displacement import Displacements

SCAN = np.linspace(0, 1, 48)
# Real curves follow the model only so far: no contrast of lags is trusted beyond this variance.
MODEL_ERROR = 0.03


@dataclass(frozen=True)
class Curve:
    diffusion: float
    bend: float
    damping: float
    offset: float

    def __call__(self, time: Floats | Ints) -> Floats:
        return np.asarray(
            self.diffusion * time + self.bend * np.expm1(-self.damping * time) + self.offset
        )


@dataclass(frozen=True)
class Weighted:
    """Variances, and the matrix that makes their errors independent and of unit size."""

    moved: Displacements
    whiten: Floats

    @cached_property
    def _projection(self) -> tuple[Floats, Floats]:
        """What turns variances into their best line's D and c, and into its whitened errors."""
        design = np.array([self.whiten @ self.moved.lags, self.whiten.sum(axis=1)])
        on_line = np.linalg.solve(design @ design.T, design @ self.whiten)
        return on_line, self.whiten - design.T @ on_line

    def line(self) -> tuple[Curve, Floats]:
        """The best D t + c, and each replica's D."""
        diffusions, offsets = self._projection[0] @ self.moved.variances.T
        return Curve(diffusions[0], 0.0, 1.0, offsets[0]), diffusions

    def misfit(self, curve: Curve) -> float:
        """χ²."""
        errors = self.whiten @ (self.moved.variance - curve(self.moved.lags))
        return float(errors @ errors)

    def best(self) -> tuple[Curve, bool]:
        """The best curve, and whether its γ lies inside the range that the lags resolve."""
        t, variance = self.moved.lags, self.moved.variance
        on_line, off_line = self._projection
        left = off_line @ variance

        def scanned(low: float, high: float) -> tuple[Floats, int, float]:
            dampings = low * (high / low) ** SCAN
            shapes = off_line @ np.expm1(-t[:, None] * dampings)
            along = left @ shapes
            bends = along / (shapes * shapes).sum(axis=0)
            best = int((along * bends).argmax())
            return dampings, best, bends[best]

        dampings, best, bend = scanned(0.5 / t[-1], 3 / t[0])
        if inside := 0 < best < len(SCAN) - 1:
            dampings, best, bend = scanned(dampings[best - 1], dampings[best + 1])
        diffusion, offset = on_line @ (variance - bend * np.expm1(-dampings[best] * t))
        return Curve(diffusion, bend, dampings[best], offset), inside


def weighted(moved: Displacements, guess: Curve | None = None) -> Weighted:
    """Neighbouring lags share most of their error, and a guess at the curve says how much.

    Without one, each variance is taken as independent, with the error V √(2 s / pairs).
    """
    from attractory.core.langevin.kernels import variance_covariance

    if guess is None or guess.diffusion <= 0:
        return Weighted(moved, np.diag(np.sqrt(moved.stretches / 2) / moved.variance))
    # Only a curve within these limits is the variance of some process.
    bend = min(guess.bend, guess.diffusion / guess.damping)
    possible = Curve(guess.diffusion, bend, guess.damping, max(guess.offset, 0))
    unit = max(moved.lags[0] // 3, 1)
    lags = np.rint(moved.lags / unit).astype(np.int64)
    grid = unit * np.arange(5 * lags[-1] // 2 + 1)
    variance = possible(grid)
    variance[0] = 0
    covariance = variance_covariance(variance, moved.pairs_at(grid) / unit, lags)
    errors = np.sqrt(covariance.diagonal())
    sizes, directions = np.linalg.eigh(covariance / errors / errors[:, None])
    return Weighted(moved, (directions / np.sqrt(np.maximum(sizes, 0) + MODEL_ERROR)).T / errors)
