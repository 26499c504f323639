"""Fits the variance of an angle's displacement. Lags, times and rates are in rows."""

from dataclasses import dataclass

import numpy as np

from attractory.core.arrays import Floats
from attractory.core.jackknife import half_width
from attractory.core.langevin.displacement import Displacements
from attractory.core.results import Caveat

WINDOW = 12
REACH = 10.0
SCAN = 48
BEND = 1.5
ROUNDING = 1e-18
WIDEST = np.log(10.0)


@dataclass(frozen=True)
class Fit:
    """log D and log γ, each for the whole record and then without each block in turn.

    Where D cannot be told from zero there is only a `bound` on it. `curve` is the fitted variance
    at each lag, NaN at the lags that were not used. `memory` is how long the speed persists.
    """

    curve: Floats
    log_diffusion: Floats | None = None
    log_damping: Floats | None = None
    bound: float | None = None
    memory: float = 0.0
    warnings: tuple[Caveat, ...] = ()


def langevin_variance(time: Floats, diffusion: float, damping: float) -> Floats:
    """V(t) = D (t − (1 − e^(−γt)) / γ)."""
    return np.asarray(diffusion * (time + np.expm1(-damping * time) / damping))


def fit_variance(moved: Displacements) -> Fit:
    """Fit D t − B (1 − e^(−γt)) + c on about twelve lags up to 10 / γ.

    B is free and c is there because sensor noise, with or without a memory, adds to V.
    """
    if moved.variance.min() <= ROUNDING * moved.variance.max() + ROUNDING:
        return _bounded(moved)
    if len(moved.lags) < 5:
        return _too_short(moved)
    damping = 1 / crossover(moved)
    for _ in range(3):
        window = _window(moved, damping)
        near = moved.at(window)
        damping, inside = _best_damping(near)
        if _window(moved, damping) == window:
            break
    t = near.lags
    shape = np.column_stack([t, np.expm1(-damping * t), np.ones(len(t))])
    linear = _solve(shape, near)
    diffusion, bend, _ = linear.T
    curve = np.full(len(moved.lags), np.nan)
    curve[window] = shape @ linear[0]
    if abs(bend[0]) <= BEND * half_width(bend[1:]) or (not inside and damping * t[0] > 1):
        return _straight(moved, slice(window.start + (not inside), window.stop))
    if not inside:
        return _too_short(moved) if bend[0] > 0 else _straight(moved, slice(-4, None))
    # One Gauss-Newton step from the whole record's fit gives each replica's D and log γ.
    by_log_damping = -bend[0] * damping * t * np.exp(-damping * t)
    shifts = _solve(np.column_stack([shape, by_log_damping]), near)
    shifts -= shifts[0]
    diffusions = diffusion[0] + shifts[:, 0]
    if diffusion[0] <= 0 or _levels_off(moved, window, diffusions, curve):
        return _straight(moved, slice(-4, None))
    if bend[0] < 0:
        return _diffusion_alone(moved, diffusions, curve)
    log_diffusion = np.log(diffusion[0]) + shifts[:, 0] / diffusion[0]
    log_damping = np.log(damping) + shifts[:, 3]
    if max(half_width(log_diffusion[1:]), half_width(log_damping[1:])) > WIDEST:
        return _too_short(moved)
    return Fit(curve, log_diffusion, log_damping, memory=1 / damping)


def crossover(moved: Displacements) -> float:
    """A first guess at 1 / γ: V / t is at half its final level when γ t = 1.6."""
    slope = moved.variance / moved.lags
    surely = slope * (1 - 2 / np.sqrt(moved.stretches))
    top = int(surely.argmax())
    under = np.flatnonzero(slope[:top] < surely[top] / 2)
    return float(moved.lags[under[-1] + 1] / 1.6) if under.size else 1.0


def _window(moved: Displacements, damping: float) -> slice:
    end = max(int(np.searchsorted(moved.lags, REACH / damping * 1.2)), 7)
    end = min(end, len(moved.lags))
    return slice(max(end - WINDOW, 0), end)


def _weights(moved: Displacements) -> Floats:
    return np.asarray(np.sqrt(moved.stretches) / moved.variance)


def _solve(shape: Floats, moved: Displacements) -> Floats:
    """The weighted least-squares coefficients of the shape's columns, for each replica."""
    weights = _weights(moved)[:, None]
    scale = np.linalg.norm(shape * weights, axis=0)
    return np.asarray(
        np.linalg.lstsq(shape * weights / scale, moved.variances.T * weights)[0].T / scale
    )


def _best_damping(moved: Displacements) -> tuple[float, bool]:
    """The γ with the least misfit, and whether it lies inside the range that the lags resolve."""
    t, weights = moved.lags, _weights(moved)
    line = np.linalg.qr(np.column_stack([t * weights, weights]))[0]

    def explained(log_damping: Floats) -> Floats:
        bends = np.expm1(-np.exp(log_damping)[:, None] * t) * weights
        bends -= bends @ line @ line.T
        return np.asarray((bends @ (moved.variance * weights)) ** 2 / (bends**2).sum(axis=1))

    scan = np.linspace(np.log(0.5 / t[-1]), np.log(3 / t[0]), SCAN)
    best = int(explained(scan).argmax())
    if best in (0, SCAN - 1):
        return float(np.exp(scan[best])), False
    finer = np.linspace(scan[best - 1], scan[best + 1], 4 * SCAN)
    return float(np.exp(finer[explained(finer).argmax()])), True


def _levels_off(moved: Displacements, window: slice, diffusions: Floats, curve: Floats) -> bool:
    """Whether the variance at longer lags falls clearly short of the fit, as a wobble's does."""
    last, beyond = window.stop - 1, moved.at(slice(window.stop, None))
    least = max(diffusions[0] - half_width(diffusions[1:]), 0)
    expected = curve[last] + least * (beyond.lags - moved.lags[last])
    return bool((beyond.variance < expected * np.exp(-0.3 - 5 / np.sqrt(beyond.stretches))).any())


def _straight(moved: Displacements, window: slice) -> Fit:
    """V = D t + c."""
    near = moved.at(window)
    shape = np.column_stack([near.lags, np.ones(len(near.lags))])
    line = _solve(shape, near)
    curve = np.full(len(moved.lags), np.nan)
    curve[window] = shape @ line[0]
    return _diffusion_alone(moved, line[:, 0], curve)


def _diffusion_alone(moved: Displacements, diffusions: Floats, curve: Floats) -> Fit:
    if diffusions[0] <= half_width(diffusions[1:]):
        return _bounded(moved)
    message = (
        "The variance does not start as t² at the lags that the record resolves, so there is no "
        "damping, forcing or ballistic coefficient; faster sampling or less noise may show them."
    )
    log_diffusion = np.log(diffusions[0]) + diffusions / diffusions[0] - 1
    return Fit(curve, log_diffusion, warnings=(Caveat("no_damping", message),))


def _bounded(moved: Displacements) -> Fit:
    """All of the variance at the longest lag is counted as diffusion."""
    slopes = moved.variances[:, -1] / moved.lags[-1]
    message = (
        "The variance of the angle does not grow steadily with the lag, as on a clean limit cycle "
        "or for an angle held in place, so the diffusion has only an upper bound and there is no "
        "damping, forcing or ballistic coefficient."
    )
    return Fit(
        np.full(len(moved.lags), np.nan),
        bound=float(slopes[0] + half_width(slopes[1:])),
        warnings=(Caveat("no_diffusion", message),),
    )


def _too_short(moved: Displacements) -> Fit:
    message = (
        "The unbroken stretches of the record are too short to see the variance of the angle turn "
        "into steady diffusion, so only the drift is given; record for longer."
    )
    return Fit(
        np.full(len(moved.lags), np.nan),
        memory=float(moved.lags[-1]),
        warnings=(Caveat("record_too_short", message),),
    )
