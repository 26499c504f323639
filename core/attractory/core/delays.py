"""Delay coordinates: each row beside its own past."""

import numpy as np

from attractory.core.arrays import Bools, Floats
from attractory.core.correlation import autocovariance, centred, first_lag_below
from attractory.core.errors import InputError
from attractory.core.timeline import Timeline

DECORRELATED = 0.7
LEAST_SIGNAL = 0.1


def default_delay_lag(rows: Floats, timeline: Timeline) -> int:
    """The first lag at which the pooled autocorrelation is under 0.7 of where it starts.

    White noise adds to lag 0 alone, so the start is found by going back from lags 1 and 2.
    """
    deviations = centred(rows, timeline)
    variance, first, second = (autocovariance(deviations, timeline, lag) for lag in range(3))
    start = 2 * first - second
    signal = (
        start / variance
        if LEAST_SIGNAL * variance < min(first, start) and start < variance
        else 1.0
    )
    return first_lag_below(deviations, timeline, DECORRELATED * signal) or 1


def delayed(rows: Floats, timeline: Timeline, delays: int, lag: int) -> tuple[Floats, Timeline]:
    """z_j, z_{j−s}, …, z_{j−ns} side by side. A row without that much past becomes missing."""
    if not delays:
        return rows, timeline
    reach = delays * lag
    has_past = timeline.paired(reach)
    _require_past(has_past, delays, lag)
    stacked = np.full((len(rows), delays + 1, rows.shape[1]), np.nan, rows.dtype)
    for copy in range(delays + 1):
        stacked[reach:, copy] = rows[reach - copy * lag : len(rows) - copy * lag]
    missing = np.concatenate([np.ones(reach, bool), ~has_past])
    stacked[missing] = np.nan
    return stacked.reshape(len(rows), -1), timeline.without(missing)


def delayed_in_time(
    rows: Floats, timeline: Timeline, delays: int, lag: int
) -> tuple[Floats, Timeline]:
    """Like `delayed`, for uneven steps: z(t_j − k s dt) is interpolated, and z_j stays as it is."""
    back = lag * timeline.dt * np.arange(delays + 1)
    position = np.full((len(rows), delays + 1), np.nan)
    for first, end in timeline.spans():
        time = timeline.time[first:end]
        position[first:end] = np.interp(time[:, None] - back, time, np.arange(first, end), np.nan)
    has_past = np.isfinite(position[:, -1])
    _require_past(has_past, delays, lag)
    position = position[has_past]
    before, after = rows[np.floor(position).astype(int)], rows[np.ceil(position).astype(int)]
    stacked = np.full((len(rows), delays + 1, rows.shape[1]), np.nan)
    stacked[has_past] = before + (position % 1)[..., None] * (after - before)
    return stacked.reshape(len(rows), -1), timeline.without(~has_past)


def _require_past(has_past: Bools, delays: int, lag: int) -> None:
    if not has_past.any():
        raise InputError(
            "too_few_rows",
            f"{delays} delays of {lag:,} rows reach further back than the longest unbroken "
            "stretch of the record; use fewer delays or a shorter delay_lag.",
        )
