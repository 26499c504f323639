"""Even steps for the analyses that count lags in rows."""

from dataclasses import dataclass

import numpy as np

from attractory.core.arrays import Floats, Ints
from attractory.core.results import Caveat
from attractory.core.timeline import MISSING, Timeline

STEP_TOLERANCE = 0.02
UNEVEN_SHARE = 0.05


@dataclass(frozen=True)
class Even:
    """Rows at even steps. `nearest` is None where the input already had them."""

    values: Floats
    timeline: Timeline
    nearest: Ints | None = None
    warnings: tuple[Caveat, ...] = ()

    def aligned[A: np.ndarray](self, per_row: A, fill: float = np.nan) -> A:
        """An array over the even rows, put back on the input's rows."""
        if self.nearest is None:
            return per_row
        back: A = per_row[self.nearest]  # type: ignore[assignment]
        back[self.nearest == MISSING] = fill
        return back


def evenly_sampled(rows: Floats, timeline: Timeline) -> Even:
    """Interpolate each segment linearly when over 5% of the steps are off by over 2%."""
    dt = timeline.dt
    steps, joined = np.diff(timeline.time), timeline.paired(1)
    off = (steps < (1 - STEP_TOLERANCE) * dt) | (steps > (1 + STEP_TOLERANCE) * dt)
    share = np.count_nonzero(off & joined) / (np.count_nonzero(joined) or 1)
    if share <= UNEVEN_SHARE:
        return Even(rows, timeline)
    times, positions = [], []
    nearest = np.full(len(rows), MISSING)
    done = 0
    for first, end in timeline.spans():
        given = timeline.time[first:end]
        even = given[0] + dt * np.arange(int((given[-1] - given[0]) / dt + 1e-6) + 1)
        times.append(even)
        positions.append(np.interp(even, given, np.arange(first, end)))
        nearest[first:end] = done + np.minimum(np.rint((given - given[0]) / dt), len(even) - 1)
        done += len(even)
    position = np.concatenate(positions)
    before, after = rows[np.floor(position).astype(int)], rows[np.ceil(position).astype(int)]
    segment = np.repeat(np.arange(len(times), dtype=np.int32), [len(even) for even in times])
    message = (
        f"{share:.0%} of the time steps are off by over 2%, so the rows were interpolated to an "
        f"even step of {dt:.6g} {timeline.unit}."
    )
    return Even(
        before + (position % 1)[:, None] * (after - before),
        Timeline(np.concatenate(times), dt, segment, timeline.unit),
        nearest,
        (Caveat("resampled", message),),
    )
