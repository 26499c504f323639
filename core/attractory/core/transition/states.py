"""Two states, found as a valley in the density along one slow coordinate."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import scipy
from numpy.typing import ArrayLike

from attractory.core.arrays import Floats, Ints
from attractory.core.jackknife import BLOCKS, half_width, without_each
from attractory.core.timeline import MISSING, Timeline, as_series
from attractory.core.transition.boxes import (
    as_axes,
    cover,
    default_boxes,
    golden_fractions,
    sample_rows,
)
from attractory.core.transition.chain import connected_chain, count_moves
from attractory.core.transition.lags import default_lag, linear_map, whitened
from attractory.core.transition.lifetimes import objection
from attractory.core.transition.spectrum import reversible_modes
from attractory.core.transition.visits import BETWEEN, visits

DEEPEST_PLAIN = 0.6
LEAST_ROWS = 20
GAP = 6.0
NO_VALLEY = "the density has no valley between two peaks"


@dataclass(frozen=True)
class States:
    """Each row's `state`, −1 if it is missing. `core` is the same, but `BETWEEN` near a boundary.

    Without clear states, `count` is 1, every row is in state 0, and `objection` says why.
    """

    state: Ints
    core: Ints
    count: int
    objection: str = ""


def one_state(timeline: Timeline, objection: str) -> States:
    state = np.where(timeline.present, np.int8(0), np.int8(MISSING))
    return States(state, state, 1, objection)


def checked(state: Ints, between: np.ndarray, timeline: Timeline, count: int) -> States:
    """These labels as states, or one state if they have no lifetimes."""
    state = np.where(timeline.present, state, MISSING).astype(np.int8)
    core = np.where(between & (state > MISSING), np.int8(BETWEEN), state)
    reason = objection(state, visits(core, timeline), timeline, count)
    return one_state(timeline, reason) if reason else States(state, core, count)


def two_states(plane: ArrayLike, timeline: Timeline | None = None) -> States:
    """The two states of 1 to 3 coordinates, if there are clearly two.

    Where the radius tells them apart, state 0 is the inner one and state 1 the outer.
    """
    rows, timeline = as_series(plane, timeline)
    axes = as_axes(rows, timeline)
    white = whitened(axes, timeline)
    if not len(white):
        return one_state(timeline, NO_VALLEY)
    return split_in_two(axes, white, timeline, default_lag(white, timeline))


def split_in_two(axes: Floats, white: Floats, timeline: Timeline, lag: int) -> States:
    """Try the radius and the slow directions, deepest valley first, and then the slowest mode."""
    sample = sample_rows(timeline)
    if (smooth := _unrounded(axes, sample)) is not axes:
        white = whitened(smooth, timeline)
    scored = []
    for candidate, plain in _candidates(white, timeline, lag, sample):
        if (height := _scaled(candidate, sample)) is not None:
            depth, at_most = valley(height, timeline)
            if depth < DEEPEST_PLAIN and at_most < plain:
                scored.append((depth, height.astype(np.float32)))
    reasons = []
    for _, height in sorted(scored, key=lambda entry: entry[0]):
        if not (found := split_at_half(height, timeline)).objection:
            return found
        reasons.append(found.objection)
    mode = _lone_slow_mode(axes, timeline, lag)
    if mode is not None and (height := _scaled(mode, sample)) is not None:
        return split_at_half(height, timeline)
    return one_state(timeline, reasons[0] if reasons else NO_VALLEY)


def split_at_half(height: Floats, timeline: Timeline) -> States:
    """States on either side of h = ½, whose cores end at ¼ and ¾."""
    return checked((height > 0.5).view(np.int8), (height > 0.25) & (height < 0.75), timeline, 2)


def valley(height: Floats, timeline: Timeline) -> tuple[float, float]:
    """N(½) / min(N(0), N(1)), with N(x) the rows within ⅛ of x, and its 95% upper bound."""
    edges = np.linspace(0, len(height), BLOCKS + 1).astype(int)
    present = timeline.present
    windows = [(height > x - 1 / 8) & (height < x + 1 / 8) & present for x in (0, 0.5, 1)]
    tallies = [[np.count_nonzero(part) for part in np.split(near, edges[1:-1])] for near in windows]
    low, middle, high = without_each(np.array(tallies, float))
    peak = np.minimum(low, high)
    if peak[0] < LEAST_ROWS:
        return np.inf, np.inf
    depth = middle / np.maximum(peak, 1)
    return float(depth[0]), float(depth[0] + half_width(depth[1:]))


def _candidates(
    white: Floats, timeline: Timeline, lag: int, sample: Ints
) -> Iterator[tuple[Floats, float]]:
    """Coordinates that may tell states apart, each with the valley that one state could show."""
    forward = linear_map(white, timeline, lag)
    directions = scipy.linalg.eigh(forward + forward.T)[1]
    slow = directions[:, ::-1].T @ white
    if len(slow) > 1:
        yield np.sqrt(np.square(slow[0]) + np.square(slow[1])), 1.0
    # A ring, seen from the side, has a valley of 0.76.
    for coordinate in slow:
        yield coordinate, 0.76 if len(slow) == 1 else 0.5


def _scaled(candidate: Floats, sample: Ints) -> Floats | None:
    """The candidate with the centres of its two clusters (by 2-means) moved to 0 and 1."""
    ordered = np.sort(candidate[sample])
    sums = np.cumsum(ordered)
    low, high = np.quantile(ordered, [0.02, 0.98])
    if low == high:
        low, high = ordered[0], ordered[-1]
    cut = 0
    while cut != (cut := int(np.searchsorted(ordered, (low + high) / 2, side="right"))):
        if not 0 < cut < len(ordered):
            return None
        low, high = sums[cut - 1] / cut, (sums[-1] - sums[cut - 1]) / (len(ordered) - cut)
    return (candidate - low) / (high - low) if high > low else None


def _unrounded(axes: Floats, sample: Ints) -> Floats:
    """Values with few levels, spread over their rounding step, lest its gaps pass for valleys."""
    smooth = axes
    for number, axis in enumerate(axes):
        levels = np.unique(axis[sample])
        if 2 < len(levels) < min(len(sample) / 4, 100):
            smooth = axes.copy() if smooth is axes else smooth
            dither = golden_fractions(len(axis) * (number + 1))[:: number + 1]
            smooth[number] += np.diff(levels).min() * dither
    return smooth


def _lone_slow_mode(axes: Floats, timeline: Timeline, lag: int) -> Floats | None:
    """The slowest mode of C + Cᵀ at each row, if it is far slower than the next."""
    boxes = cover(axes, timeline, default_boxes(axes, np.count_nonzero(timeline.present)))
    chain = connected_chain(count_moves(boxes, timeline, lag))
    if chain is None or len(chain) < 3:
        return None
    (slowest, following), modes = reversible_modes(chain, 2)
    if slowest <= 0.5 or slowest**GAP < following:
        return None
    return chain.narrowed(boxes).per_row(modes[:, 0], modes[:, 0].mean())
