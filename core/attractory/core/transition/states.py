"""Two states, found as a valley in the density along one slow coordinate."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from attractory.core.arrays import Bools, Floats, Ints, as_rows, incomplete_rows, quantiles
from attractory.core.blas import one_blas_thread
from attractory.core.errors import InputError
from attractory.core.timeline import MISSING, Timeline, as_series
from attractory.core.transition import candidates
from attractory.core.transition.boxes import Cover, as_axes, sample_rows
from attractory.core.transition.lags import default_lag, whitened
from attractory.core.transition.lifetimes import LifetimeRule, Lifetimes, lifetimes
from attractory.core.transition.persistence import objection
from attractory.core.transition.unmixing import unmixed
from attractory.core.transition.valley import two_levels, valley
from attractory.core.transition.visits import BETWEEN

# The shallowest valleys that count, as 95% upper bounds. A ring seen from the side has one of
# 0.76, and an unevenly visited ring has far deeper ones in some directions.
IN_RADIUS, IN_ONE_COLUMN, IN_A_DIRECTION, ACROSS_A_RING = 0.85, 0.7, 0.45, 0.12
BEYOND_DOUBT = 0.3
THIN_RING = 1.9
# A slow coordinate is not linear in a blend of the states, so its middle may be off their boundary.
MISPLACED = 0.25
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


@one_blas_thread()
def two_states(
    plane: ArrayLike, timeline: Timeline | None = None, *, further: ArrayLike | None = None
) -> States:
    """The two states of 1 to 3 coordinates, if there are clearly two.

    Where the radius tells them apart, state 0 is the inner one and state 1 the outer. An
    embedding's next coordinates, given as `further`, help where its first two mix the states.
    """
    rows, timeline = as_series(plane, timeline)
    axes = as_axes(rows, timeline)
    white = whitened(axes, timeline)
    if not len(white):
        return one_state(timeline, NO_VALLEY)
    more = further_rows(further, timeline)
    return split_in_two(axes, white, timeline, default_lag(white, timeline), more)


def further_rows(further: ArrayLike | None, timeline: Timeline) -> Floats | None:
    if further is None or not np.size(further):
        return None
    rows = as_rows(further)
    if len(rows) != len(timeline) or (incomplete_rows(rows) & timeline.present).any():
        raise InputError("bad_shape", "further must have numbers in every row that the plane has.")
    return rows


def split_in_two(
    axes: Floats, white: Floats, timeline: Timeline, lag: int, further: Floats | None
) -> States:
    """Split at the first valley whose sides have lifetimes, or else by a lone slow mode."""
    reason = ""
    for height, floor in _heights(axes, white, timeline, lag, further):
        if not (found := split_at_half(height, timeline, floor)).objection:
            return found
        reason = reason or found.objection
    return one_state(timeline, reason or NO_VALLEY)


def split_at_half(height: Floats, timeline: Timeline, floor: float = 0.0) -> States:
    """States on either side of h = ½, whose cores end at ¼ and ¾."""
    between = (height > 0.25) & (height < 0.75)
    return checked((height > 0.5).view(np.int8), between, timeline, 2, floor)


def checked(
    state: Ints, between: Bools, timeline: Timeline, count: int, floor: float = 0.0
) -> States:
    """These labels as states, or one state if they have no lifetimes."""
    state, core = state.astype(np.int8), state.astype(np.int8)
    core[between] = BETWEEN
    state[~timeline.present] = core[~timeline.present] = MISSING
    reason = objection(state, core, timeline, count, floor)
    return one_state(timeline, reason) if reason else States(state, core, count)


def one_state(timeline: Timeline, objection: str) -> States:
    state = np.where(timeline.present, np.int8(0), np.int8(MISSING))
    return States(state, state, 1, objection)


def longest_first(
    states: States, timeline: Timeline, rule: LifetimeRule
) -> tuple[States, Lifetimes]:
    """The states, numbered anew, and their lifetimes."""
    if states.objection:
        return states, Lifetimes((), None)
    labelled = timeline.without(states.state == MISSING)
    stays = lifetimes(states.state, states.core, labelled, states.count, rule, MISPLACED)
    if stays.objection:
        return one_state(timeline, stays.objection), stays
    order = np.argsort([-life.value for life in stays.estimates], kind="stable")
    # Negative labels index from the end, and so stay what they are.
    number = np.array([*np.argsort(order), BETWEEN, MISSING], np.int8)
    renumbered = States(number.take(states.state), number.take(states.core), states.count)
    return renumbered, replace(stays, estimates=tuple(stays.estimates[n] for n in order))


def rows_by_box_and_state(boxes: Cover, states: States) -> Ints:
    both = (boxes.box * states.count + states.state)[
        (boxes.box > MISSING) & (states.state > MISSING)
    ]
    return np.bincount(both, minlength=len(boxes) * states.count).reshape(-1, states.count)


def _heights(
    axes: Floats, white: Floats, timeline: Timeline, lag: int, further: Floats | None
) -> Iterator[tuple[Floats, float]]:
    """The candidates that have a valley, each with the upper bound on its floor.

    Any that is beyond doubt comes at once, and then the deepest.
    """
    sample = sample_rows(timeline)
    if (smooth := candidates.unrounded(axes, sample)) is not axes:
        white = whitened(smooth, timeline)

    def tried() -> Iterator[tuple[Floats | None, float]]:
        if len(white) > 1:
            yield candidates.radius(white, sample), IN_RADIUS
            near, far = quantiles(np.linalg.norm(white.take(sample, axis=1), axis=0), 0.05, 0.95)
            across = ACROSS_A_RING if far < THIN_RING * near else IN_A_DIRECTION
            slow = candidates.slow_directions(white, timeline, lag)
            yield from ((direction @ white, across) for direction in slow)
        else:
            yield white[0], IN_ONE_COLUMN
        if further is not None:
            yield from ((radius, IN_RADIUS) for radius in _radii(axes, further, timeline, sample))

    doubtful = []
    for candidate, shallowest in tried():
        if candidate is not None and (height := two_levels(candidate, sample)) is not None:
            depth, at_most = valley(height, timeline)
            if at_most < min(BEYOND_DOUBT, shallowest):
                yield height, at_most
            elif at_most < shallowest:
                doubtful.append((depth, (height, at_most)))
    yield from (found for _, found in sorted(doubtful, key=lambda entry: entry[0]))
    mode = candidates.lone_slow_mode(axes, timeline, lag)
    if mode is not None and (height := two_levels(mode, sample)) is not None:
        yield height, 1.0


def _radii(axes: Floats, further: Floats, timeline: Timeline, sample: Ints) -> Iterator[Floats]:
    """Radii among all the coordinates that part a ring from its core.

    Others do not count, as the harmonics of a line cut it into many pieces.
    """
    more = as_axes(further, timeline)
    # The ring may lie in either pair.
    for pair in (slice(2), slice(-2, None)):
        radius = candidates.radius(np.vstack([axes, more]), sample, pair)
        if radius is not None and (height := two_levels(radius, sample)) is not None:
            outer = (height > 0.5).view(np.int8)
            if unmixed(axes.T, more.T, outer, timeline) is not None:
                yield radius
