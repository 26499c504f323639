"""From a column of radians to an unwrapped angle that can be trusted."""

import numpy as np

from attractory.core.arrays import Floats, Ints
from attractory.core.errors import InputError
from attractory.core.results import Caveat
from attractory.core.timeline import Timeline
from attractory.core.transition.boxes import sample_rows

WIDEST_WRAPPED = 4 * np.pi + 1e-3
NEAR_PI = 0.8 * np.pi
MOST_SCATTERED = 0.1


def sampled_starts(timeline: Timeline, lag: int = 1) -> Ints:
    """A few thousand rows that have another `lag` rows later in their segment."""
    starts = sample_rows(timeline)
    starts = starts[starts < len(timeline) - lag]
    return np.asarray(starts[timeline.segment[starts] == timeline.segment[starts + lag]])


def sampled_steps(angle: Floats, timeline: Timeline) -> Floats:
    starts = sampled_starts(timeline)
    return np.asarray(angle[starts + 1] - angle[starts])


def unwrap(angle: Floats, timeline: Timeline) -> Floats:
    """Each step is taken within π of the mean step, so that a fast rotation does not slip."""
    from attractory.core.langevin.kernels import unwrapped

    usual = np.angle(np.exp(1j * sampled_steps(angle, timeline)).sum())
    return unwrapped(np.require(angle, float, ["C", "W"]), timeline.spans(), float(usual))


def column_angle(column: Floats, timeline: Timeline) -> Floats:
    """A column that spans over two turns is taken as already unwrapped."""
    present = timeline.present
    extent = float(np.ptp(column if present.all() else column[present]))
    if extent <= WIDEST_WRAPPED:
        return unwrap(column, timeline)
    angle = np.where(present, column, np.float64(np.nan))
    jumps = np.abs(np.diff(angle))
    jumps[~timeline.paired(1)] = 0
    if (jump := jumps.max()) <= extent / 2:
        return angle
    if extent <= 361:
        raise InputError(
            "angle_in_degrees",
            f"The angle spans {extent:.4g} and jumps by {jump:.4g} in one step, so it looks like "
            "degrees; give radians, for example with scale = 57.29578.",
        )
    raise InputError(
        "angle_jumps",
        f"The angle jumps by {jump:.4g} at time {timeline.time[jumps.argmax()]:.12g}, which is no "
        "turn in radians; mark bad readings as missing, or convert the column to radians.",
    )


def untraceable(steps: Floats) -> Caveat | None:
    """Steps that scatter round the circle leave the count of turns to chance."""
    if np.mean(np.abs(steps - np.median(steps)) > np.pi / 2) <= MOST_SCATTERED:
        return None
    return Caveat(
        "angle_untraceable",
        "The angle's steps scatter too widely to count its turns, so nothing is estimated: it is "
        "noise, is sampled too slowly, or is not in radians.",
    )


def slow_sampling(steps: Floats) -> tuple[Caveat, ...]:
    share = np.mean(np.abs(steps) > NEAR_PI)
    if share <= 0.005:
        return ()
    message = (
        f"{share:.1%} of the angle's steps are near or over half a turn, so it is sampled too "
        "slowly (or is not in radians) and whole turns may be miscounted; sample faster."
    )
    return (Caveat("sampled_too_slowly", message),)
