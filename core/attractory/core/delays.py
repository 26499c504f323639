"""Delay coordinates: each row beside its own past."""

import numpy as np

from attractory.core.arrays import Floats
from attractory.core.correlation import centred, first_lag_below
from attractory.core.errors import InputError
from attractory.core.timeline import Timeline

DECORRELATED = 0.7


def default_delay_lag(rows: Floats, timeline: Timeline) -> int:
    """The first lag at which the pooled autocorrelation is under 0.7."""
    return first_lag_below(centred(rows, timeline), timeline, DECORRELATED) or 1


def delayed(rows: Floats, timeline: Timeline, delays: int, lag: int) -> tuple[Floats, Timeline]:
    """z_j, z_{j−s}, …, z_{j−ns} side by side. A row without that much past becomes missing."""
    if not delays:
        return rows, timeline
    reach = delays * lag
    has_past = timeline.paired(reach)
    if not has_past.any():
        raise InputError(
            "too_few_rows",
            f"{delays} delays of {lag:,} rows reach further back than the longest unbroken "
            "stretch of the record; use fewer delays or a shorter delay_lag.",
        )
    stacked = np.full((len(rows), delays + 1, rows.shape[1]), np.nan, rows.dtype)
    for copy in range(delays + 1):
        stacked[reach:, copy] = rows[reach - copy * lag : len(rows) - copy * lag]
    missing = np.concatenate([np.ones(reach, bool), ~has_past])
    stacked[missing] = np.nan
    return stacked.reshape(len(rows), -1), timeline.without(missing)
