"""The first azimuthal harmonic of one ring of sensors, row by row."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from attractory.core.arrays import Bools, Complexes, Floats, Ints
from attractory.core.threads import blocks

BLOCK_ROWS = 8192
# det(XᵀX / n) is ¼ for even spacing. Under this, the sensors are too bunched to fix a cosine.
LEAST_DETERMINANT = 1e-4


@dataclass(frozen=True)
class Harmonic:
    """z ≈ mean + Re(conj(wave) e^(iφ)), so wave = δ e^(iθ). NaN where too few sensors are left.

    `fitted` and `total` are sums of squares about each row's mean. `by_chance` is the share of
    the total that a cosine would explain in white noise. `left_out` counts unusable cells.
    """

    mean: Floats
    wave: Complexes
    fitted: float
    total: float
    by_chance: float
    left_out: int


def design(azimuths: Floats) -> Floats:
    """X, with the columns 1, cos φ and sin φ."""
    return np.column_stack([np.ones(len(azimuths)), np.cos(azimuths), np.sin(azimuths)])


def is_determined(normal: Floats) -> Bools:
    """Whether XᵀX, or each of a stack of them, fixes the three coefficients."""
    return np.asarray(np.linalg.det(normal) > LEAST_DETERMINANT * normal[..., 0, 0] ** 3)


def first_harmonic(
    rows: Floats, sensors: Ints, azimuths: Floats, tame: tuple[float, float]
) -> Harmonic:
    """Fit the columns `sensors` by least squares, without the cells outside the `tame` range."""
    basis = design(azimuths)
    solver = np.linalg.pinv(basis).T
    outer = (basis[:, :, None] * basis[:, None, :]).reshape(len(basis), -1)
    spread = np.cov(basis[:, 1:].T, bias=True) * len(basis)
    coefficients = np.empty((len(rows), 3))
    fitted = total = 0.0
    left_out = 0
    for block in blocks(len(rows), BLOCK_ROWS):
        readings = rows[block].take(sensors, axis=1).astype(np.float64, copy=False)
        usable = (readings > tame[0]) & (readings < tame[1])
        if usable.all():
            coefficients[block] = whole = readings @ solver
        else:
            left_out += int(np.count_nonzero(~usable))
            readings[~usable] = 0
            found, complete = readings @ solver, usable.all(axis=1)
            normal = (usable[~complete] @ outer).reshape(-1, 3, 3)
            normal[~is_determined(normal)] = np.nan
            targets = (readings[~complete] @ basis)[:, :, None]
            found[~complete] = np.linalg.solve(normal, targets)[:, :, 0]
            coefficients[block] = found
            readings, whole = readings[complete], found[complete]
        readings -= (readings @ np.full(len(basis), 1 / len(basis)))[:, None]
        fitted += float(np.vdot(whole[:, 1:] @ spread, whole[:, 1:]))
        total += float(np.vdot(readings, readings))
    wave = coefficients[:, 1] + 1j * coefficients[:, 2]
    return Harmonic(coefficients[:, 0], wave, fitted, total, 2 / (len(basis) - 1), left_out)


def explained_by(fits: Sequence[Harmonic]) -> tuple[float, float]:
    """The share of the variance around the rings that is fitted, and that share in white noise."""
    total = sum(fit.total for fit in fits)
    explained = sum(fit.fitted for fit in fits) / total if total else np.nan
    return explained, float(np.mean([fit.by_chance for fit in fits]))


def above_chance(fits: Sequence[Harmonic]) -> float:
    """0 for white noise and 1 for exact cosines; NaN for three sensors, which any cosine fits."""
    explained, chance = explained_by(fits)
    return (explained - chance) / (1 - chance) if chance < 1 else np.nan
