"""Coordinates along which two states may lie apart."""

from dataclasses import dataclass
from itertools import accumulate
from operator import mul

import numpy as np
import scipy

from attractory.core.arrays import Bools, Complexes, Floats, Ints, quantiles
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
CLEARLY_RADIAL = 0.05
MOST_LOPSIDED, CROWDED = 0.5, 0.7


@dataclass(frozen=True)
class InnerState:
    """q = |plane (x − centre)|². `angular` is how much of the split the angle alone explains."""

    centre: Floats
    plane: Floats
    floor: float
    angular: float


def radius(axes: Floats, sample: Ints, pair: slice = slice(2)) -> Floats | None:
    """ln(q + q₀), with q the squared distance from the inner state's centre, in its own spread.

    The inner state need not be round or central, and the logarithm gathers a scattered outer state
    into a peak. Of more than two axes, the plane is taken in which the outer state stands out most.
    The search starts in this `pair` of axes. None if the distance only cuts a ring into arcs: it
    then mostly follows the angle, or leaves the outer state on one side in the first two axes.
    """
    points = axes.take(sample, axis=1)
    # A crowded inner state holds the median; an unevenly visited ring is centred on the midrange.
    low, median, high = quantiles(points[pair], 0.02, 0.5, 0.98)
    starts = np.array([median, (low + high) / 2])
    away = np.square(points[pair] - starts[:, :, None]).sum(axis=1)
    fits = []
    for squared in away:
        if fit := _inner_state(points, squared):
            fits.append(fit)
            if fit.angular < CLEARLY_RADIAL:
                break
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


def _inner_state(points: Floats, squared: Floats) -> InnerState | None:
    """Split the points by their distance, measure it anew from the inner ones, and repeat."""
    # A first split by 2-means would part a ring's near side from its far side.
    inner = squared <= quantiles(squared, 0.5) / 4
    if inner.all() or not inner.any():
        return None
    for _ in range(REFITS):
        centre = points @ inner / np.count_nonzero(inner)
        offsets = points - centre[:, None]
        within, beyond = (products(offsets * side, offsets) for side in (inner, ~inner))
        ridge = 1e-9 * np.eye(len(points)) * np.trace(within + beyond)
        plane = scipy.linalg.eigh(beyond, within + ridge)[1][:, -2:].T
        across, up = plane @ offsets
        squared = across**2 + up**2
        floor = FLOOR * quantiles(squared[inner], 0.5)[0] or squared.mean()
        height = two_levels(np.log(squared + floor)) if floor else None
        if height is None:
            return None
        inner = height < 0.5
    # Round a crowded core, the first two axes may show a ring from its side.
    lopsided = abs(_phasors(*offsets[:2].compress(~inner, axis=1)).mean()) > MOST_LOPSIDED
    if lopsided and inner.mean() < CROWDED:
        return None
    return InnerState(centre, plane, float(floor), _by_angle(inner, _phasors(across, up)))


def _phasors(x: Floats, y: Floats) -> Complexes:
    points = x + 1j * y
    return np.asarray(points * (1 / np.maximum(np.abs(points), np.finfo(float).tiny)))


def _by_angle(inner: Bools, phasors: Complexes) -> float:
    """The share of the label's variance that harmonics of the angle explain."""
    waves = list(accumulate([phasors] * HARMONICS, mul))
    basis = np.vstack([np.ones(len(inner)), *(w.real for w in waves), *(w.imag for w in waves)])
    label = inner - inner.mean()
    moments = basis @ label
    return float(moments @ np.linalg.lstsq(basis @ basis.T, moments)[0] / (label @ label))
