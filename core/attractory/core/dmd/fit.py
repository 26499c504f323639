"""The linear map on POD coefficients and their delays."""

from dataclasses import dataclass

import numpy as np

from attractory.core.arrays import Floats
from attractory.core.dmd.result import Method
from attractory.core.errors import InputError
from attractory.core.linear.eigenmodes import Eigenmodes, eigenmodes
from attractory.core.linear.pairs import (
    Features,
    moments,
    require_pairs,
    rows_with,
    shifted,
    width_of,
)
from attractory.core.linear.rotation import with_whole_turns
from attractory.core.timeline import Timeline

MOST_STACKED = 2000


@dataclass(frozen=True)
class Fit:
    """The modes of the `features`, from which `loadings` gives back the POD coefficients."""

    modes: Eigenmodes
    shares: Floats
    loadings: Floats
    features: Features
    timeline: Timeline
    fastest: float


def fit_map(
    coefficients: Features,
    variance: float,
    timeline: Timeline,
    lag: int,
    rank: int | None,
    delays: int,
    center: bool,
    method: Method,
) -> Fit:
    """`variance` is that of the whole rows, of which the modes get their shares."""
    directions, reach = width_of(coefficients), delays * lag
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
    stacked = shifted(coefficients, *range(0, -reach - 1, -lag))
    loadings: Floats = np.eye(size, directions)
    features: Features = stacked
    if rank and rank < size:
        basis = np.linalg.eigh(moments(starts, stacked).about_mean(center)[1])[1][:, -rank:]
        features, loadings = (lambda rows: stacked(rows) @ basis), basis[:directions].T
    shifts = (lag, -back) if back else (lag,)
    pairs = moments(starts, features, *(shifted(features, shift) for shift in shifts))
    found = eigenmodes(pairs, center=center, instrumented=bool(back))
    with_past = timeline.without(np.concatenate([np.ones(reach, bool), ~timeline.paired(reach)]))
    found, predicted = found.strongest_first(loadings)
    shares = predicted / variance
    found, fastest = with_whole_turns(found, shares, features, with_past, lag)
    return Fit(found, shares, loadings, features, with_past, fastest)
