"""Autocorrelation that never pairs rows across a segment's end."""

from bisect import bisect_left
from collections.abc import Callable

import numpy as np

from attractory.core.arrays import Floats
from attractory.core.timeline import Timeline


def centred(rows: Floats, timeline: Timeline) -> Floats:
    """The rows in float64 less their mean, with zeros in the missing rows."""
    present = timeline.present
    if present.all():
        return np.asarray(rows - rows.mean(axis=0, dtype=np.float64))
    deviations = np.asarray(rows - rows[present].mean(axis=0, dtype=np.float64))
    deviations[~present] = 0.0
    return deviations


def autocovariance(deviations: Floats, timeline: Timeline, lag: int) -> float:
    """Mean of x_j · x_{j+lag} over the pairs of `centred` rows; NaN where there is no pair."""
    paired = timeline.paired(lag)
    if not paired.any():
        return np.nan
    earlier, later = deviations[: len(paired)], deviations[lag:]
    if not paired.all():
        earlier, later = earlier[paired], later[paired]
    return float(np.vdot(earlier, later) / len(earlier))


def first_lag_below(deviations: Floats, timeline: Timeline, level: float) -> int | None:
    """The first lag at which the autocorrelation, pooled over columns, is under the level."""
    threshold = level * autocovariance(deviations, timeline, 0)
    return first_lag(
        lambda lag: autocovariance(deviations, timeline, lag) < threshold, longest_lag(timeline)
    )


def longest_lag(timeline: Timeline) -> int:
    """The largest lag that still pairs two rows."""
    if timeline.unbroken:
        return len(timeline) - 1
    return int(np.diff(timeline.spans()).max(initial=1)) - 1


def first_lag(reached: Callable[[int], bool], most: int) -> int | None:
    """The first lag up to `most` at which a condition is `reached`.

    Lags grow by a quarter until it is, and bisection then finds the crossing.
    """
    before, after = 0, 1
    while after > most or not reached(after):
        if after >= most:
            return None
        before, after = after, min(after + max(after // 4, 1), most)
    return bisect_left(range(after), True, lo=before + 1, key=reached)
