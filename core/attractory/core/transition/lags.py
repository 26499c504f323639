"""The least-squares map x_j → x_{j+s} of the coordinates, and the default lag that it gives."""

import numpy as np
import scipy

from attractory.core.arrays import Complexes, Floats
from attractory.core.correlation import first_lag, longest_lag
from attractory.core.timeline import Timeline

DECAYED = 0.85
TURNED = np.pi / 4
COHERENT = 0.5


def whitened(axes: Floats, timeline: Timeline) -> Floats:
    """Uncorrelated combinations of the axes with mean 0 and variance 1, and 0 in missing rows."""
    present = timeline.present
    rows = np.count_nonzero(present)
    deviations = axes - (axes @ present / rows)[:, None]
    if rows < len(present):
        deviations[:, ~present] = 0
    covariance = products(deviations, deviations) / rows
    spread = np.where(np.ptp(axes, axis=1) > 0, np.sqrt(covariance.diagonal()), np.inf)
    variances, directions = scipy.linalg.eigh(covariance / np.outer(spread, spread))
    varying = variances > 1e-10
    return np.asarray(
        (directions[:, varying] / np.sqrt(variances[varying]) / spread[:, None]).T @ deviations
    )


def products(first: Floats, second: Floats) -> Floats:
    """first @ second.T, which for a few long rows is faster as dot products."""
    return np.asarray(np.vecdot(first[:, None], second[None]))


def linear_map(white: Floats, timeline: Timeline, lag: int) -> Floats:
    """A with x_{j+lag} ≈ A x_j, for `whitened` axes."""
    paired = timeline.paired(lag)
    earlier, later = white[:, : len(paired)], white[:, lag:]
    starts = earlier if paired.all() else earlier * paired
    return np.asarray(products(later, starts) @ np.linalg.pinv(products(starts, earlier)))


def linear_multipliers(white: Floats, timeline: Timeline, lag: int) -> Complexes:
    return np.linalg.eigvals(linear_map(white, timeline, lag)).astype(complex)


def turn(multipliers: Complexes) -> float:
    """The largest phase among the multipliers that stand well above noise."""
    return float(np.abs(np.angle(multipliers))[np.abs(multipliers) > COHERENT].max(initial=0))


def default_lag(white: Floats, timeline: Timeline) -> int:
    """The first lag at which the map has decayed to 0.85 or turned by π/4."""

    def moved(lag: int) -> bool:
        multipliers = linear_multipliers(white, timeline, lag)
        return bool(np.abs(multipliers).max() <= DECAYED or turn(multipliers) >= TURNED)

    rows = int(np.count_nonzero(timeline.present))
    most = max(min((rows - 1) // 10, longest_lag(timeline) // 3), 1)
    return first_lag(moved, most) or most
