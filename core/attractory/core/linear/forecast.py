"""Forecasts from a linear map's modes, and how good they are."""

import numpy as np

from attractory.core.arrays import Floats, Ints
from attractory.core.linear.eigenmodes import Eigenmodes
from attractory.core.linear.pairs import BLOCK_ROWS, Features, sampled
from attractory.core.modes import rates
from attractory.core.threads import blocks
from attractory.core.timeline import Timeline

STARTS = 1024


def advanced(fit: Eigenmodes, features: Floats, lags: Floats | float) -> Floats:
    """The expected features this many lags later, less their mean: Re Σ λ^t φ v.

    No |λ| counts as over 1, since the features are bounded.
    """
    rate = rates(fit.multipliers, 1.0)
    factors = np.exp(np.multiply.outer(lags, np.minimum(rate.real, 0) + 1j * rate.imag))
    return np.asarray(((fit.at(features) * factors - fit.offset) @ fit.vectors).real)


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
    needed = np.unique(ends[reached])
    # |z − x B|² needs only |z|² and z Bᵀ, however wide z is.
    squares, projected = np.empty(len(needed)), np.empty((len(needed), len(loadings)))
    for block in blocks(len(needed), max(64 * BLOCK_ROWS // loadings.shape[1], 1)):
        rows = deviations(needed[block])
        squares[block], projected[block] = np.vecdot(rows, rows), rows @ loadings.T
    overlaps, begun = loadings @ loadings.T, features(starts)
    skills = np.full(len(leads), np.nan)
    for index, (lead, usable) in enumerate(zip(leads, reached, strict=True)):
        at = np.searchsorted(needed, ends[index, usable])
        if total := squares[at].sum():
            expected = advanced(fit, begun[usable], lead / lag)
            skills[index] = np.vdot(expected, 2 * projected[at] - expected @ overlaps) / total
    return skills
