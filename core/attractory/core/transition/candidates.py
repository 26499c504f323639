"""Coordinates along which two states may lie apart."""

from dataclasses import dataclass

import numpy as np
import scipy

from attractory.core.arrays import Bools, Floats, Ints
from attractory.core.timeline import Timeline
from attractory.core.transition.boxes import cover, default_boxes, golden_fractions
from attractory.core.transition.chain import connected_chain, count_moves
from attractory.core.transition.lags import linear_map, products
from attractory.core.transition.spectrum import reversible_modes
from attractory.core.transition.valley import two_levels

HARMONICS = 6
FLOOR = 5.0
REFITS = 3
GAP = 6.0
FEW_LEVELS = 100


@dataclass(frozen=True)
class InnerState:
    """q = |plane (x − centre)|². `angular` is how much of the split the angle alone explains."""

    centre: Floats
    plane: Floats
    floor: float
    angular: float


def radius(axes: Floats, sample: Ints) -> Floats | None:
    """ln(q + q₀), with q the squared distance from the inner state's centre, in its own spread.

    The inner state need not be round or central, and the logarithm gathers a scattered outer state
    into a peak. Of more than two axes, the plane is taken in which the outer state stands out most.
    None if the distance mostly follows the angle, as it does on one ring that is not quite round.
    """
    points = axes[:, sample]
    # A crowded inner state holds the median; an unevenly visited ring is centred on the midrange.
    low, median, high = np.quantile(points[:2], [0.02, 0.5, 0.98], axis=1)
    fits = [fit for start in (median, (low + high) / 2) if (fit := _inner_state(points, start))]
    best = min(fits, key=lambda fit: fit.angular, default=None)
    if best is None or best.angular > 0.5:
        return None
    distance = np.full(axes.shape[1], best.floor, np.float32)
    for direction in best.plane:
        along = direction @ axes
        along -= direction @ best.centre
        distance += np.square(along, out=along)
    return np.log(distance, out=distance)


def slow_directions(white: Floats, timeline: Timeline, lag: int) -> Floats:
    """The combinations of `whitened` axes whose autocorrelations are extreme, slowest first."""
    forward = linear_map(white, timeline, lag)
    return np.asarray(scipy.linalg.eigh(forward + forward.T)[1].T[::-1])


def lone_slow_mode(axes: Floats, timeline: Timeline, lag: int) -> Floats | None:
    """The slowest mode of C + Cᵀ at each row, if it is far slower than the next.

    It finds states of any shape, but has one value a box, so a valley in it would prove nothing.
    """
    boxes = cover(axes, timeline, default_boxes(axes, int(np.count_nonzero(timeline.present))))
    chain = connected_chain(count_moves(boxes, timeline, lag))
    if chain is None or len(chain) < 3:
        return None
    (slowest, following), modes = reversible_modes(chain, 2)
    if slowest <= 0.5 or slowest**GAP < following:
        return None
    return chain.narrowed(boxes).per_row(modes[:, 0], float(modes[:, 0].mean()))


def unrounded(axes: Floats, sample: Ints) -> Floats:
    """Values with few levels, spread over their rounding step, lest its gaps pass for valleys."""
    smooth = axes
    for number, axis in enumerate(axes):
        if 2 < len(np.unique(axis[sample])) < min(len(sample) / 4, FEW_LEVELS):
            smooth = axes.copy() if smooth is axes else smooth
            steps = np.abs(np.diff(axis))
            dither = golden_fractions(len(axis) * (number + 1))[:: number + 1]
            smooth[number] += np.quantile(steps[steps > 0], 0.9) * dither
    return smooth


def _inner_state(points: Floats, start: Floats) -> InnerState | None:
    """Split the points by their distance, measure it anew from the inner ones, and repeat."""
    squared = np.square(points[:2] - start[:, None]).sum(axis=0)
    floor = np.median(squared) or squared.mean()
    for _ in range(REFITS):
        height = two_levels(np.log(squared + floor)) if floor else None
        if height is None:
            return None
        inner = height < 0.5
        centre = points @ inner / np.count_nonzero(inner)
        offsets = points - centre[:, None]
        within, beyond = (products(offsets * side, offsets) for side in (inner, ~inner))
        ridge = 1e-9 * np.eye(len(points)) * np.trace(within + beyond)
        plane = scipy.linalg.eigh(beyond, within + ridge)[1][:, -2:].T
        across, up = plane @ offsets
        squared = across**2 + up**2
        floor = FLOOR * np.median(squared[inner]) or squared.mean()
    return InnerState(centre, plane, float(floor), _by_angle(inner, np.arctan2(up, across)))


def _by_angle(inner: Bools, angle: Floats) -> float:
    """The share of the label's variance that harmonics of the angle explain."""
    waves = np.vander(np.exp(1j * angle), HARMONICS + 1, increasing=True)
    basis = np.hstack([waves.real, waves.imag[:, 1:]])
    label = inner - inner.mean()
    moments = basis.T @ label
    return float(moments @ np.linalg.lstsq(basis.T @ basis, moments)[0] / (label @ label))
