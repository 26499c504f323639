"""Forecasts from a linear map's modes, and how good they are."""

import numpy as np

from attractory.core.arrays import Floats, Ints
from attractory.core.linear.eigenmodes import Eigenmodes
from attractory.core.linear.pairs import BLOCK_ROWS, Features, picked, sampled
from attractory.core.modes import rates
from attractory.core.threads import blocks
from attractory.core.timeline import Timeline

STARTS = 4096


def forecast(fit: Eigenmodes, features: Floats, lags: Floats) -> Floats:
    """The features, less their mean, that are expected each of the `lags` after one row."""
    return np.asarray(np.append(features - fit.mean, 1) @ _advancing(fit, lags))


def _advancing(fit: Eigenmodes, lags: Floats) -> Floats:
    """Re Σ λ^t φ v, as a matrix that acts on (x − mean, 1) for each of the `lags`.

    No |λ| counts as over 1, since the features are bounded.
    """
    growth = np.minimum(rates(fit.multipliers, 1.0).real, 0)
    onward = np.exp(np.outer(lags, growth + 1j * fit.phases))[:, :, None] * fit.vectors
    return np.hstack(
        [(fit.weights @ onward).real, (fit.offset[None] @ (onward - fit.vectors)).real]
    )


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
    ends = timeline.spans()[:, 1]
    room = ends[np.searchsorted(ends, starts, side="right")] - starts
    usable = [np.flatnonzero(room > lead) for lead in leads]
    is_needed = np.zeros(len(timeline), bool)
    for lead, own in zip(leads, usable, strict=True):
        is_needed[starts[own] + lead] = True
    needed, place = np.flatnonzero(is_needed), np.empty(len(timeline), np.intp)
    place[needed] = np.arange(len(needed))
    # |z − x B|² needs only |z|² and z Bᵀ, however wide z is.
    squares, projected = np.empty(len(needed)), np.empty((len(needed), len(loadings)))
    for block in blocks(len(needed), max(16 * BLOCK_ROWS // loadings.shape[1], 16)):
        rows = deviations(needed[block])
        squares[block], projected[block] = np.vecdot(rows, rows), rows @ loadings.T
    known = np.column_stack([features(starts) - fit.mean, np.ones(len(starts))])
    all_pairs = known.T @ known
    overlaps, skills = loadings @ loadings.T, np.full(len(leads), np.nan)
    for index, (own, step) in enumerate(zip(usable, _advancing(fit, leads / lag), strict=True)):
        at, x = place[starts[own] + leads[index]], picked(known, own)
        if total := squares[at].sum():
            cut_off = known[room <= leads[index]]
            pairs = all_pairs - cut_off.T @ cut_off
            gain = 2 * (x.T @ picked(projected, at)) - pairs @ step @ overlaps
            skills[index] = np.vdot(step, gain) / total
    return skills
