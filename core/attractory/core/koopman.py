"""Koopman analysis: the dynamics as a linear map on functions of the state."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np
from numpy.typing import ArrayLike

from attractory.core import progress
from attractory.core.arrays import Complexes, Floats, Ints
from attractory.core.blas import one_blas_thread
from attractory.core.correlation import longest_lag
from attractory.core.errors import InputError
from attractory.core.linear.eigenmodes import Eigenmodes, eigenmodes
from attractory.core.linear.forecast import forecast, skill
from attractory.core.linear.pairs import (
    BLOCK_ROWS,
    Features,
    about_typical,
    for_each,
    moments,
    require_at_least,
    require_pairs,
    rows_with,
    sampled,
    shifted,
    summed,
    width_of,
)
from attractory.core.linear.rotation import (
    LASTING,
    aliased,
    main_rotation,
    no_rotation,
    unaliased,
    with_whole_turns,
)
from attractory.core.modes import as_modes, whole_pairs
from attractory.core.resampling import evenly_sampled
from attractory.core.results import Array, Caveat, Mode, Value
from attractory.core.threads import blocks
from attractory.core.timeline import Timeline, as_series

HELD_BACK = 0.2
MOST_LEADS = 48
DECAYED = 0.85
TURNED = np.pi / 2


@dataclass(frozen=True)
class Koopman:
    """`rotating_eigenfunction` belongs to `rotation`; its phase grows with time."""

    modes: Annotated[tuple[Mode, ...], Value("The modes, strongest first.")]
    shares: Annotated[
        Floats,
        Value(
            "The share of the variance that each mode predicts one lag ahead.",
            dims=("koopman_mode",),
        ),
    ]
    rotation: Annotated[Mode | None, Value("The mode of the main rotation, if there is one.")]
    period: Annotated[float | None, Value("The period of the main rotation.", "{time}")]
    lag: Annotated[int, Value("The rows between the two ends of a pair.")]
    horizon: Annotated[int, Value("How many rows ahead the forecast reaches.")]
    residual: Annotated[
        float, Value("The map's error over one lag, from 0 (exact) to 1 (no better than the mean).")
    ]
    skill: Annotated[
        float | None,
        Value("The share of the held-back rows' variance that is forecast at the horizon."),
    ]
    eigenfunctions: Annotated[
        Complexes,
        Array("The first modes' eigenfunctions, of unit variance.", ("row", "koopman_function")),
    ]
    shapes: Annotated[
        Complexes, Array("Each mode's pattern in the data.", ("koopman_mode", "column"), "{data}")
    ]
    lead_time: Annotated[Floats, Array("How far ahead each forecast is.", ("lead",), "{time}")]
    forecast: Annotated[
        Floats, Array("The expected rows after the last usable one.", ("lead", "column"), "{data}")
    ]
    skill_by_lead: Annotated[Floats, Array("The skill at each lead time.", ("lead",))]
    rotating_eigenfunction: Complexes | None
    warnings: tuple[Caveat, ...]


@one_blas_thread()
def koopman(
    coordinates: ArrayLike,
    timeline: Timeline | None = None,
    *,
    observed: ArrayLike | None = None,
    lag: int | None = None,
    horizon: int | None = None,
    count: int | None = None,
    functions: int | None = None,
) -> Koopman:
    """Solve F_{j+s} ≈ F_j K for F = (1, coordinates), and regress the rows on its eigenfunctions.

    `coordinates` is rows × n, and `observed` (the coordinates if left out) is rows × columns.
    The observed rows rank the modes, and show whether a complex mode is a true rotation.
    `count` modes are listed, and the first `functions` of them are evaluated on every row.
    """
    coordinates, timeline = as_series(coordinates, timeline, least=4)
    observed, timeline = as_series(coordinates if observed is None else observed, timeline, least=4)
    require_at_least(1, lag=lag, horizon=horizon, count=count, functions=functions)
    even = evenly_sampled(coordinates, timeline)
    observed, timeline = evenly_sampled(observed, timeline).values, even.timeline
    present, dt = rows_with(timeline), timeline.dt
    features, _ = about_typical(even.values, present)
    seen, typical = about_typical(observed, present)

    progress.report(0.0, "Fitting the Koopman operator")
    lag = lag or _default_lag(features, timeline)
    starts = rows_with(timeline, future=lag)
    require_pairs(len(starts), coordinates.shape[1] + 2, lag)
    early, late = np.split(starts, [round((1 - HELD_BACK) * len(starts))])
    early_pairs = moments(early, features, shifted(features, lag))
    fit = eigenmodes(early_pairs + moments(late, features, shifted(features, lag)))
    if not fit.multipliers.size:
        raise InputError("constant_data", "The coordinates never change, so they have no modes.")
    early_sums = _sums(features, seen, early)
    all_sums = early_sums + _sums(features, seen, late)
    loadings, mean, variance = _regression(fit, all_sums)
    fit, explained = fit.strongest_first(loadings)
    shares = explained / (variance or 1.0)
    fit, fastest = with_whole_turns(fit, shares, features, timeline, lag)
    turning = main_rotation(fit, shares, features, seen, timeline, lag)
    modes, leading = as_modes(fit.multipliers, lag * dt), unaliased(fit, turning or 0, lag * dt)
    rotation = None if turning is None else leading

    progress.report(0.6, "Forecasting")
    testable = min(len(late), longest_lag(timeline))
    horizon = horizon or _default_horizon(leading, dt, lag, testable)
    spaced = np.linspace(horizon, 0, MOST_LEADS, endpoint=False)
    leads = np.unique(spaced.round().clip(1)).astype(int)
    early_fit = eigenmodes(early_pairs)
    if np.abs(fit.phases).max() > np.pi:
        every = np.ones(len(early_fit.phases))
        early_fit, _ = with_whole_turns(early_fit, every, features, timeline, lag)
    early_loadings, early_mean, _ = _regression(early_fit, early_sums)
    skills = skill(
        early_fit,
        early_loadings,
        features,
        lambda rows: seen(rows) - early_mean,
        timeline,
        late[late >= early[-1] + lag],
        leads,
        lag,
    )
    listed = np.arange(len(modes))[: whole_pairs(fit.multipliers, count or len(modes))]

    stored = whole_pairs(fit.multipliers, min(functions or len(listed), len(listed)))
    evaluated = listed[:stored]
    if turning is not None and turning >= stored:
        evaluated = np.append(evaluated, turning)
    on_rows = even.aligned(_on_rows(fit.take(evaluated), features, timeline))

    warnings = even.warnings + aliased(fit, shares, fastest, lag)
    if np.isnan(skills[-1]):
        message = (
            f"The held-back end of the record has no unbroken stretch of {horizon:,} rows to test "
            "the forecast on; use a shorter horizon."
        )
        warnings += (Caveat("no_skill", message),)
    if turning is None:
        warnings += (no_rotation("Koopman"),)
    return Koopman(
        modes=modes[: len(listed)],
        shares=shares[listed],
        rotation=rotation,
        period=2 * np.pi / rotation.angular_frequency if rotation else None,
        lag=lag,
        horizon=horizon,
        residual=fit.residual,
        skill=None if np.isnan(skills[-1]) else float(skills[-1]),
        eigenfunctions=on_rows[:, :stored],
        shapes=fit.vectors[listed] @ loadings,
        lead_time=leads * dt,
        forecast=typical + mean + forecast(fit, features(present[-1:]), leads / lag) @ loadings,
        skill_by_lead=skills,
        rotating_eigenfunction=None if turning is None else on_rows[:, min(turning, stored)],
        warnings=warnings,
    )


def _on_rows(fit: Eigenmodes, features: Features, timeline: Timeline) -> Complexes:
    functions = np.empty((len(timeline), len(fit.multipliers)), np.complex64)

    def evaluate(block: slice) -> None:
        with np.errstate(invalid="ignore", over="ignore"):
            functions[block] = fit.at(features(np.arange(block.start, block.stop)))

    for_each(evaluate, blocks(len(timeline), BLOCK_ROWS))
    functions[~timeline.present] = complex(np.nan, np.nan)
    return functions


def _sums(features: Features, observed: Features, rows: Ints) -> Floats:
    """Σ (x, 1)ᵀ (z, |z|²) over the rows."""
    size, width = width_of(features), width_of(observed)

    def of_block(block: slice) -> Floats:
        z, sums = observed(rows[block]), np.zeros((size + 1, width + 1))
        sums[:-1, :-1] = np.dot(features(rows[block]).T, z)
        sums[-1, :-1], sums[-1, -1] = np.dot(np.ones(len(z)), z), np.vdot(z, z)
        return sums

    return summed(of_block, blocks(len(rows), max(32 * BLOCK_ROWS // width, 32)))


def _regression(fit: Eigenmodes, sums: Floats) -> tuple[Floats, Floats, float]:
    """B, z̄ and the total variance of z, for z − z̄ ≈ (x − x̄) B."""
    means = sums / fit.pairs
    mean, white = means[-1, :-1], fit.white
    loadings = white @ (white.T @ (means[:-1, :-1] - np.outer(fit.mean, mean)))
    return loadings, mean, float(means[-1, -1] - mean @ mean)


def _default_lag(features: Features, timeline: Timeline) -> int:
    """It grows until every mode has decayed a little, or a lasting one makes a quarter turn."""
    lag, longest, decayed = 1, np.count_nonzero(timeline.paired(1)) // 50, 0.0
    present = np.count_nonzero(timeline.present)
    while lag < longest:
        rows = sampled(rows_with(timeline, future=lag))
        fit = eigenmodes(moments(rows, features, shifted(features, lag)))
        moduli, further = np.abs(fit.multipliers), lag + max(lag // 2, 1)
        turn = np.abs(np.angle(fit.multipliers[moduli > LASTING])).max(initial=0)
        too_few = 2 * np.count_nonzero(timeline.paired(further)) < present
        # Sensor noise takes a share off every |λ| at once, and that is no decay.
        decayed = decayed or max(DECAYED * moduli.max(initial=0), LASTING)
        if moduli.max(initial=0) <= decayed or turn * further / lag > TURNED or too_few:
            break
        lag = further
    return lag


def _default_horizon(leading: Mode, dt: float, lag: int, testable: int) -> int:
    """Half the leading mode's decay time or its period, whichever is shorter, in whole lags."""
    rate = max(2 * leading.decay_rate, abs(leading.angular_frequency) / (2 * np.pi))
    rows = 1 / max(rate * dt, 2 / (testable + 1))
    return lag * max(round(rows / lag), 1)
