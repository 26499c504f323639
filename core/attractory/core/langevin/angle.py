"""From a column of radians to an unwrapped angle that can be trusted."""

import cmath
import math

import numpy as np

from attractory.core.arrays import Bools, Floats, Ints
from attractory.core.errors import InputError
from attractory.core.results import Caveat
from attractory.core.timeline import Timeline
from attractory.core.transition.boxes import sample_rows

WIDEST_WRAPPED = 4 * np.pi + 1e-3
NEAR_PI = 0.8 * np.pi
# The variance of a step, in rad², from which noise can slip a turn.
NOISY = 0.3
LEAST_GAIN = 0.3
# The rows in a brief gap, and the least mean cosine of the leaps across such gaps.
BRIEF, SURVIVES = 3, 0.5


def sampled_pairs(x: Floats, timeline: Timeline, rows: Ints, lag: int) -> tuple[Floats, Floats]:
    """x in those of the rows that have another `lag` rows later in their segment, and x there."""
    rows = rows[rows < len(timeline) - lag]
    rows = rows[timeline.segment[rows] == timeline.segment[rows + lag]]
    return x[rows], x[rows + lag]


def unwrap(angle: Floats, timeline: Timeline, *, gated: bool) -> Floats:
    """Each step is taken within π of the mean step, so that a fast rotation does not slip.

    One very noisy row would slip a turn too, so such an angle is compared with a running mean. A
    `gated` one is not, as its invalid rows would lead that mean astray.
    """
    from attractory.core.langevin.kernels import unwrapped

    sample, gain = sample_rows(timeline), 1.0
    usual, variance = _circular_moments(*sampled_pairs(angle, timeline, sample, 1))
    if variance > NOISY and not gated:
        # Over two steps the variance doubles if it is the angle's own, and stays if it is noise.
        doubled = _circular_moments(*sampled_pairs(angle, timeline, sample, 2))[1]
        gain = float(np.sqrt(np.clip(doubled / variance - 1, LEAST_GAIN**2, 1)))
    return unwrapped(np.require(angle, float, ["C", "W"]), timeline.spans(), usual, gain)


def bridged(angle: Floats, valid: Bools, timeline: Timeline) -> tuple[Floats, Bools]:
    """Interpolate over the gate's brief gaps, if they are most of it and the angle survives them.

    They are then the work of noise, and each cut would add the noise at its ends to the drift.
    """
    edges = np.flatnonzero(valid[1:] != valid[:-1])[int(not valid[0]) :]
    before, after = edges[:-1:2], edges[1::2] + 1
    brief = (after - before <= BRIEF + 1) & (timeline.segment[before] == timeline.segment[after])
    before, after = before[brief], after[brief]
    leaps, gaps = np.angle(np.exp(1j * (angle[after] - angle[before]))), after - before - 1
    dropped = np.count_nonzero(timeline.present) - np.count_nonzero(valid)
    if 2 * gaps.sum() <= dropped or np.cos(leaps).mean() < SURVIVES:
        return angle, valid
    angle, valid = angle.copy(), valid.copy()
    for step in range(1, BRIEF + 1):
        some = step <= gaps
        angle[before[some] + step] = (angle[before] + leaps * step / (gaps + 1))[some]
        valid[before[some] + step] = True
    return angle, valid


def _circular_moments(start: Floats, end: Floats) -> tuple[float, float]:
    """The mean and the variance of the wrapped normal distribution of these moves."""
    moves = (end - start).astype(np.float32)
    mean = complex(np.cos(moves).sum(), np.sin(moves).sum()) / max(len(moves), 1)
    return cmath.phase(mean), -2 * math.log(abs(mean) or 1e-9)


def column_angle(column: Floats, timeline: Timeline, *, gated: bool) -> Floats:
    """A column that spans over two turns is taken as already unwrapped."""
    present = timeline.present
    extent = float(np.ptp(column if present.all() else column[present]))
    if extent <= WIDEST_WRAPPED:
        return unwrap(column, timeline, gated=gated)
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


def slow_sampling(steps: Floats) -> tuple[Caveat, ...]:
    share = np.mean(np.abs(steps) > NEAR_PI)
    if share <= 0.005:
        return ()
    message = (
        f"{share:.1%} of the angle's steps are near or over half a turn, so it is sampled too "
        "slowly (or is not in radians) and whole turns may be miscounted; sample faster."
    )
    return (Caveat("sampled_too_slowly", message),)
