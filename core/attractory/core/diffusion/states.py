"""From a record to the states that are embedded: wild rows out, then scales, then delays."""

from dataclasses import dataclass, replace

import numpy as np

from attractory.core.arrays import Bools, Floats
from attractory.core.delays import default_delay_lag, delayed, delayed_in_time
from attractory.core.diffusion.cloud import Cloud
from attractory.core.diffusion.wild import wild_rows
from attractory.core.errors import InputError
from attractory.core.indexing import spread_out
from attractory.core.moments import moments_of
from attractory.core.resampling import evenly_sampled
from attractory.core.results import Caveat
from attractory.core.timeline import Timeline

CENTRE_SAMPLE = 128
# An automatic lag may cost a typical segment this share of its rows.
MOST_REACH = 0.25
LAG_TOLERANCE = 0.02
# Squared distances this many times a basis's own would overflow float32 on the way.
OFF_THE_MAP = 1e6

INTERPOLATED = Caveat(
    "resampled", "The time steps are uneven, so each row's delayed copies were interpolated."
)


@dataclass(frozen=True)
class States:
    """The usable rows as a cloud, whose numbers are the rows' own.

    The `timeline` lacks the wild rows and those without a past.
    """

    cloud: Cloud
    timeline: Timeline
    wild: Bools
    delays: int
    delay_lag: int | None
    warnings: tuple[Caveat, ...]


def states_of(
    rows: Floats, timeline: Timeline, *, standardize: bool, delays: int, delay_lag: int | None
) -> States:
    rows = _for_kernels(rows)
    wild = wild_rows(rows, np.flatnonzero(timeline.present), standardize)
    timeline = timeline.without(wild)
    factor = 1 / moments_of(rows, timeline.present)[1] if standardize else np.ones(rows.shape[1])
    delay_lag = (delay_lag or _default_lag(rows * factor, timeline, delays)) if delays else None
    rows, timeline, warnings = _with_past(rows, timeline, delays, delay_lag)
    numbers = np.flatnonzero(timeline.present)
    sample = rows[numbers[spread_out(len(numbers), CENTRE_SAMPLE)]]
    centre = sample.mean(axis=0, dtype=np.float64)
    cloud = Cloud(rows, numbers, centre, np.tile(factor, delays + 1))
    return States(cloud, timeline, wild, delays, delay_lag, warnings)


def states_like(basis: States, rows: Floats, timeline: Timeline, epsilon: float) -> States:
    """Another record's states, with the basis's centre, scales and delays."""
    width = basis.cloud.width // (basis.delays + 1)
    if rows.shape[1] != width:
        raise InputError(
            "basis_mismatch",
            f"The basis has {width:,} columns and this record has {rows.shape[1]:,}; "
            "select the same columns.",
        )
    lag = basis.delay_lag and _same_lag(basis.delay_lag, basis.timeline, timeline)
    rows, timeline, warnings = _with_past(_for_kernels(rows), timeline, basis.delays, lag)
    cloud = replace(basis.cloud, rows=rows, numbers=np.flatnonzero(timeline.present))
    wild = np.zeros(len(rows), bool)
    limit = OFF_THE_MAP * (basis.cloud.squared_radii().max() + epsilon)
    wild[cloud.numbers] = cloud.squared_radii() > limit
    cloud = replace(cloud, numbers=np.flatnonzero(timeline.present & ~wild))
    return States(cloud, timeline.without(wild), wild, basis.delays, lag, warnings)


def _with_past(
    rows: Floats, timeline: Timeline, delays: int, lag: int | None
) -> tuple[Floats, Timeline, tuple[Caveat, ...]]:
    if lag is None:
        return rows, timeline, ()
    if evenly_sampled(rows[:, :1], timeline).nearest is None:
        stacked, timeline = delayed(rows, timeline, delays, lag)
        return _for_kernels(stacked), timeline, ()
    stacked, timeline = delayed_in_time(rows, timeline, delays, lag)
    return _for_kernels(stacked), timeline, (INTERPOLATED,)


def _default_lag(rows: Floats, timeline: Timeline, delays: int) -> int:
    even = evenly_sampled(rows, timeline)
    lengths = np.diff(timeline.spans())[:, 0]
    typical = np.quantile(lengths, 0.5, weights=lengths, method="inverted_cdf")
    longest = max(int(MOST_REACH * typical / delays), 1)
    return min(default_delay_lag(even.values, even.timeline), longest)


def _same_lag(lag: int, basis: Timeline, timeline: Timeline) -> int:
    """The basis's delay, counted in this record's rows."""
    rows = lag * basis.dt / timeline.dt
    if abs(rows - round(rows)) > LAG_TOLERANCE * rows:
        raise InputError(
            "basis_mismatch",
            f"The basis's delay of {lag * basis.dt:.6g} {basis.unit} is not a whole number of this "
            f"record's steps of {timeline.dt:.6g} {timeline.unit}; match the steps with stride or "
            "dt, or make the basis with another delay_lag.",
        )
    return round(rows)


def _for_kernels(rows: Floats) -> Floats:
    """One memory layout, so that each loop is compiled once for each type of float."""
    view = np.ascontiguousarray(rows).view()
    view.flags.writeable = False
    return view
