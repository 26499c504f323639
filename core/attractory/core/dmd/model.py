"""Dynamic mode decomposition: the data as a sum of patterns that each grow, decay or turn."""

import numpy as np
from numpy.typing import ArrayLike

from attractory.core import progress
from attractory.core.arrays import Complexes, with_fixed_signs
from attractory.core.blas import one_blas_thread
from attractory.core.dmd import choices
from attractory.core.dmd.fit import fit_map
from attractory.core.dmd.result import Dmd, Method
from attractory.core.dmd.signal import coefficients_of, signal_of
from attractory.core.dmd.subspace import MOST_RANK, Subspace
from attractory.core.errors import InputError
from attractory.core.linear.pairs import require_at_least, require_pairs, rows_with
from attractory.core.linear.rotation import aliased, main_rotation, no_rotation, unaliased
from attractory.core.modes import as_modes, whole_pairs
from attractory.core.resampling import evenly_sampled
from attractory.core.results import Caveat
from attractory.core.timeline import Timeline, as_series


@one_blas_thread()
def dmd(
    values: ArrayLike,
    timeline: Timeline | None = None,
    *,
    lag: int | None = None,
    rank: int | None = None,
    delays: int | None = None,
    center: bool = True,
    method: Method = "standard",
    count: int | None = None,
) -> Dmd:
    """A = Y X⁺ on the leading POD coefficients of the rows (rows × columns) and their delays.

    White sensor noise shrinks that |λ|. The noise-robust A = (Y Wᵀ)(X Wᵀ)⁺, with W earlier than X,
    does not.
    """
    require_at_least(1, lag=lag, rank=rank, count=count)
    require_at_least(0, delays=delays)
    if method not in ("standard", "noise-robust"):
        raise InputError("bad_parameter", f"method must be standard or noise-robust, not {method}.")
    even = evenly_sampled(*as_series(values, timeline, least=3))

    progress.report(0.0, "Finding the directions that hold the signal")
    signal = signal_of(even.values, even.timeline, center, rank)
    pod, timeline, warnings = signal.pod, signal.timeline, even.warnings + signal.warnings
    require_pairs(int(np.count_nonzero(timeline.paired(lag or 1))), 2, lag or 1)
    if not signal.rank and rank is None:
        return _without_modes(pod, lag or 1, delays or 0, center, method, warnings)

    progress.report(0.6, "Fitting the linear map")
    chooses_lag, asked_delays = lag is None, delays
    directions, coefficients = signal.rank or 1, signal.coefficients
    if None in (lag, delays) and choices.is_exact(coefficients, timeline, center):
        lag, asked_delays = lag or 1, delays or 0
    lag = lag or choices.default_lag(coefficients, timeline)
    while True:
        if (delays := asked_delays) is None:
            delays = choices.default_delays(coefficients, timeline, lag, center)
        needed = max(directions, _directions_for(rank, delays, pod))
        observed = coefficients if needed == directions else coefficients_of(pod, timeline, needed)
        fit = fit_map(
            observed, float(pod.variances.sum()), timeline, lag, rank, delays, center, method
        )
        # A weak, fast tone on a slow background passes unseen until its own mode is found.
        if not chooses_lag or lag == 1 or lag * fit.fastest < 0.75 * np.pi:
            break
        lag = max(int(np.pi / 2 / fit.fastest), 1)

    modes = as_modes(fit.modes.multipliers, lag * timeline.dt)
    if not modes:
        return _without_modes(pod, lag, delays, center, method, warnings)
    turning = main_rotation(fit.modes, fit.shares, fit.features, observed, fit.timeline, lag)
    rotation = None if turning is None else unaliased(fit.modes, turning, lag * timeline.dt)
    warnings += aliased(fit.modes, fit.shares, fit.fastest, lag)
    if turning is None:
        warnings += (no_rotation("DMD"),)

    count = whole_pairs(fit.modes.multipliers, count or len(modes))
    terms = fit.modes.vectors @ fit.loadings
    rest = (fit.modes.mean @ fit.loadings - fit.modes.offset @ terms).real
    listed = terms[:count]
    expanded = pod.expanded(np.vstack([rest, listed.real, listed.imag]))
    patterns: Complexes = expanded[1 : len(listed) + 1] + 1j * expanded[len(listed) + 1 :]
    amplitudes = np.linalg.norm(patterns, axis=1)
    shapes: Complexes = with_fixed_signs(patterns.T / np.where(amplitudes, amplitudes, 1)).T
    first = fit.modes.at(fit.features(rows_with(fit.timeline)[:1]))[0]
    return Dmd(
        modes=modes[:count],
        shares=fit.shares[:count],
        rotation=rotation,
        period=2 * np.pi / rotation.angular_frequency if rotation else None,
        rank=len(fit.loadings),
        lag=lag,
        delays=delays,
        center=center,
        method=method,
        shapes=shapes,
        amplitudes=amplitudes,
        initial=first[:count] * np.vecdot(shapes, patterns),
        baseline=pod.mean + expanded[0],
        singular_values=np.sqrt(pod.variances[:MOST_RANK]),
        warnings=warnings,
    )


def _directions_for(rank: int | None, delays: int, pod: Subspace) -> int:
    """The fewest POD directions that, with their delays, make up the rank."""
    if rank and rank > (most := pod.size * (delays + 1)):
        raise InputError(
            "rank_too_high",
            f"With {delays} delay(s) the data has only {most:,} independent directions, so rank "
            f"cannot be {rank:,}; lower it or add delays.",
        )
    return -(-(rank or 1) // (delays + 1))


def _without_modes(
    pod: Subspace, lag: int, delays: int, center: bool, method: Method, warnings: tuple[Caveat, ...]
) -> Dmd:
    message = (
        "No pattern in the data can be predicted from its past better than by chance, so DMD "
        "finds no modes above the noise; give a rank to fit some all the same."
    )
    return Dmd(
        modes=(),
        shares=np.empty(0),
        rotation=None,
        period=None,
        rank=0,
        lag=lag,
        delays=delays,
        center=center,
        method=method,
        shapes=np.empty((0, len(pod.mean)), complex),
        amplitudes=np.empty(0),
        initial=np.empty(0, complex),
        baseline=pod.mean,
        singular_values=np.sqrt(pod.variances[:MOST_RANK]),
        warnings=(*warnings, Caveat("no_modes", message)),
    )
