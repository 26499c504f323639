"""Autocorrelation that never pairs rows across a segment's end."""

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
    """The first lag at which the autocorrelation, pooled over columns, is under the level.

    Lags grow by a quarter until one is under it, and bisection then finds the crossing.
    """
    threshold = level * autocovariance(deviations, timeline, 0)
    above, below = 0, 1
    while not (covariance := autocovariance(deviations, timeline, below)) < threshold:
        if np.isnan(covariance):
            return None
        above, below = below, below + max(below // 4, 1)
    while below - above > 1:
        middle = (above + below) // 2
        if autocovariance(deviations, timeline, middle) < threshold:
            below = middle
        else:
            above = middle
    return below
