"""Dynamic mode decomposition: the data as a sum of patterns that each grow, decay or turn."""

from dataclasses import dataclass
from typing import Annotated, Literal

import numpy as np
from numpy.typing import ArrayLike

from attractory.core import progress
from attractory.core.arrays import Complexes, Floats, Ints, with_fixed_signs
from attractory.core.dmd import choices
from attractory.core.dmd.subspace import MOST_RANK, Subspace, subspace
from attractory.core.errors import InputError
from attractory.core.linear.eigenmodes import Eigenmodes, eigenmodes
from attractory.core.linear.pairs import (
    Features,
    moments,
    picked,
    require_at_least,
    require_pairs,
    rows_with,
)
from attractory.core.linear.rotation import aliased, fastest_turn, main_rotation
from attractory.core.modes import as_modes
from attractory.core.resampling import evenly_sampled
from attractory.core.results import Array, Caveat, Mode, Value
from attractory.core.timeline import Timeline, as_series

type Method = Literal["standard", "noise-robust"]

MOST_STACKED = 2000
MODE = ("dmd_mode",)


@dataclass(frozen=True)
class Dmd:
    """z(t) ≈ baseline + Σ initial · λ^(t/Δ) · shape, with t from the first row with a full past."""

    modes: Annotated[tuple[Mode, ...], Value("The modes, strongest first.")]
    shares: Annotated[
        Floats, Value("The share of the variance that each mode explains alone.", dims=MODE)
    ]
    rotation: Annotated[Mode | None, Value("The mode of the main rotation, if there is one.")]
    period: Annotated[float | None, Value("The period of the main rotation.", "{time}")]
    rank: Annotated[int, Value("The size of the linear map; 0 if nothing is above the noise.")]
    lag: Annotated[int, Value("The rows between the two ends of a pair, and between delays.")]
    delays: Annotated[int, Value("How many earlier rows stand beside each row.")]
    center: Annotated[bool, Value("Whether the mean was subtracted.")]
    method: Annotated[Method, Value("How the map was fitted.")]
    shapes: Annotated[Complexes, Array("Each mode's pattern, of length 1.", (*MODE, "column"))]
    amplitudes: Annotated[
        Floats, Array("The root mean square of each mode's term.", MODE, "{data}")
    ]
    initial: Annotated[Complexes, Array("Each mode's coefficient at the start.", MODE, "{data}")]
    baseline: Annotated[Floats, Array("The row about which the modes move.", ("column",), "{data}")]
    singular_values: Annotated[
        Floats, Array("The data's spread along each POD direction.", ("dmd_direction",), "{data}")
    ]
    warnings: tuple[Caveat, ...]


@dataclass(frozen=True)
class _Fit:
    """The modes of the `features`, from which `loadings` gives back the POD coefficients."""

    modes: Eigenmodes
    explained: Floats
    loadings: Floats
    features: Features
    timeline: Timeline
    fastest: float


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
    timeline, present = even.timeline, rows_with(even.timeline)
    require_pairs(int(timeline.paired(lag or 1).sum()), 2, lag or 1)

    progress.report(0.0, "Finding the directions that hold the signal")
    pod = subspace(even.values, present, center)
    if not pod.size:
        raise InputError("constant_data", "All rows are equal, so there are no modes to find.")
    signal = choices.signal_rank(pod, timeline, center)
    if not signal and rank is None:
        return _without_modes(pod, lag or 1, delays or 0, center, method, even.warnings)

    progress.report(0.6, "Fitting the linear map")
    chooses_lag, asked_delays = lag is None, delays
    directions = min(signal, rank or signal) or 1
    coefficients = _coefficients(pod, timeline, directions)
    if None in (lag, delays) and choices.is_exact(coefficients, timeline, center):
        lag, asked_delays = lag or 1, delays or 0
    lag = lag or choices.default_lag(coefficients, timeline)
    while True:
        if (delays := asked_delays) is None:
            delays = choices.default_delays(coefficients, timeline, lag, center)
        needed = max(directions, _directions_for(rank, delays, pod))
        observed = coefficients if needed == directions else _coefficients(pod, timeline, needed)
        fit = _fit(observed, timeline, lag, rank, delays, center, method)
        # A weak, fast tone on a slow background passes unseen until its own mode is found.
        if not chooses_lag or lag == 1 or lag * fit.fastest < 0.75 * np.pi:
            break
        lag = max(int(np.pi / 2 / fit.fastest), 1)

    modes = as_modes(fit.modes.multipliers, lag * timeline.dt)
    if not modes:
        return _without_modes(pod, lag, delays, center, method, even.warnings)
    shares = fit.explained / pod.variances.sum()
    turning = main_rotation(fit.modes, shares, fit.features, observed, fit.timeline, lag)
    warnings = even.warnings + aliased(fit.modes, shares, fit.fastest, lag)
    if turning is None:
        message = "No DMD mode is a rotation that stands above the noise, so there is no period."
        warnings += (Caveat("no_dmd_rotation", message),)

    terms = fit.modes.vectors @ fit.loadings
    rest = (fit.modes.mean @ fit.loadings - fit.modes.offset @ terms).real
    listed = terms[:count]
    expanded = pod.expanded(np.vstack([rest, listed.real, listed.imag]))
    patterns = expanded[1 : len(listed) + 1] + 1j * expanded[len(listed) + 1 :]
    amplitudes = np.linalg.norm(patterns, axis=1)
    shapes = with_fixed_signs(patterns.T).T / np.where(amplitudes, amplitudes, 1)[:, None]
    first = fit.modes.at(fit.features(rows_with(fit.timeline)[:1]))[0]
    return Dmd(
        modes=modes[:count],
        shares=shares[:count],
        rotation=None if turning is None else modes[turning],
        period=None if turning is None else 2 * np.pi / modes[turning].angular_frequency,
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


def _coefficients(pod: Subspace, timeline: Timeline, directions: int) -> Features:
    present = rows_with(timeline)
    held = pod.coefficients(present, directions)
    if len(present) < len(timeline):
        held, compact = np.zeros((len(timeline), directions)), held
        held[present] = compact
    return lambda rows: picked(held, rows)


def _directions_for(rank: int | None, delays: int, pod: Subspace) -> int:
    """The fewest POD directions that, with their delays, make up the rank."""
    if rank and rank > (most := pod.size * (delays + 1)):
        raise InputError(
            "rank_too_high",
            f"With {delays} delay(s) the data has only {most:,} independent directions, so rank "
            f"cannot be {rank:,}; lower it or add delays.",
        )
    return -(-(rank or 1) // (delays + 1))


def _fit(
    coefficients: Features,
    timeline: Timeline,
    lag: int,
    rank: int | None,
    delays: int,
    center: bool,
    method: Method,
) -> _Fit:
    directions, reach = coefficients(np.arange(0)).shape[1], delays * lag
    size = directions * (delays + 1)
    if size > MOST_STACKED:
        raise InputError(
            "too_many_delays",
            f"{directions:,} directions with {delays:,} delays make {size:,} coordinates, and "
            f"the most is {MOST_STACKED:,}; use fewer delays or a lower rank.",
        )
    # The instrument must share no row with x, or it would share that row's noise.
    back = 0 if method == "standard" else 1 if lag > 1 else delays + 1
    starts = rows_with(timeline, past=reach + back, future=lag)
    require_pairs(len(starts), (rank or size) + center, lag)

    def stacked(rows: Ints) -> Floats:
        copies = [coefficients(rows - copy * lag) for copy in range(delays + 1)]
        return np.hstack(copies) if delays else copies[0]

    features, loadings = stacked, np.eye(size, directions)
    if rank and rank < size:
        basis = np.linalg.eigh(moments(stacked, starts, (0,)).about_mean(center)[1])[1][:, -rank:]
        features, loadings = (lambda rows: stacked(rows) @ basis), basis[:directions].T
    pairs = moments(features, starts, (0, lag, -back) if back else (0, lag))
    found = eigenmodes(pairs, center=center, instrumented=bool(back))
    with_past = timeline.without(np.concatenate([np.ones(reach, bool), ~timeline.paired(reach)]))
    fastest = fastest_turn(found, features, with_past)
    return _Fit(*found.strongest_first(loadings), loadings, features, with_past, fastest)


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
