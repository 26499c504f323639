"""Forecasts from a linear map's modes, and how good they are."""

import numpy as np

from attractory.core.arrays import Floats, Ints
from attractory.core.linear.eigenmodes import Eigenmodes
from attractory.core.linear.pairs import BLOCK_ROWS, Features, sampled
from attractory.core.modes import rates
from attractory.core.threads import blocks
from attractory.core.timeline import Timeline

STARTS = 512


def advanced(fit: Eigenmodes, features: Floats, lags: Floats) -> Floats:
    """The expected features, less their mean, each of the `lags` later: Re Σ λ^t φ v.

    The shape is (lags, rows, features). No |λ| counts as over 1, since the features are bounded.
    """
    growth = np.minimum(rates(fit.multipliers, 1.0).real, 0)
    onward = np.exp(np.outer(lags, growth + 1j * fit.phases))[:, :, None] * fit.vectors
    expected = (features - fit.mean) @ np.ascontiguousarray((fit.weights @ onward).real)
    expected += (fit.offset @ (onward - fit.vectors)).real[:, None]
    return np.asarray(expected)


def skill(
    fit: Eigenmodes,
    loadings: Floats,
    features: Features,
    deviations: Features,
    timeline: Timeline,
    starts: Ints,
    leads: Ints,
    lag: int,
) -> Floats:
    """1 − (squared error of the forecast) / (that of the mean), for each lead in rows.

    `deviations` gives the observed rows less their mean. NaN where no start reaches that far.
    """
    starts = sampled(starts, STARTS)
    ends = np.minimum(starts + leads[:, None], len(timeline) - 1)
    reached = (ends - starts == leads[:, None]) & (
        timeline.segment[ends] == timeline.segment[starts]
    )
    is_needed = np.zeros(len(timeline), bool)
    is_needed[ends[reached]] = True
    needed = np.flatnonzero(is_needed)
    # |z − x B|² needs only |z|² and z Bᵀ, however wide z is.
    squares, projected = np.empty(len(needed)), np.empty((len(needed), len(loadings)))
    for block in blocks(len(needed), max(64 * BLOCK_ROWS // loadings.shape[1], 1)):
        rows = deviations(needed[block])
        squares[block], projected[block] = np.vecdot(rows, rows), rows @ loadings.T
    overlaps, forecasts = loadings @ loadings.T, advanced(fit, features(starts), leads / lag)
    skills = np.full(len(leads), np.nan)
    for index, usable in enumerate(reached):
        at, expected = np.searchsorted(needed, ends[index, usable]), forecasts[index, usable]
        if total := squares[at].sum():
            skills[index] = np.vdot(expected, 2 * projected[at] - expected @ overlaps) / total
    return skills
