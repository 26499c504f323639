"""When each row was taken, and which rows follow each other without a break."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from attractory.core.arrays import Bools, Floats, Ints, as_rows, incomplete_rows, require_rows
from attractory.core.errors import InputError

MISSING = -1
GAP_IN_STEPS = 1.5


@dataclass(frozen=True)
class Timeline:
    """Times, their step, and each row's segment.

    Segments are unbroken runs of rows, numbered from 0 in order; a missing row has `MISSING`.
    """

    time: Floats
    dt: float
    segment: Ints
    unit: str = "sample"

    @classmethod
    def regular(cls, rows: int, dt: float = 1.0, unit: str = "sample") -> Self:
        if not 0 < dt < np.inf:
            raise InputError("bad_step", f"The step dt must be a positive number, not {dt}.")
        return cls(np.arange(rows) * float(dt), float(dt), np.zeros(rows, np.int32), unit)

    @classmethod
    def from_times(cls, time: ArrayLike, unit: str = "s") -> Self:
        """A segment ends at a step over 1.5 dt, or where time does not advance."""
        time = np.asarray(time, np.float64)
        steps = np.diff(time)
        if not (steps > 0).any():
            return cls(time, 1.0, np.arange(len(time), dtype=np.int32), unit)
        joined = joined_steps(steps, typical_step(steps))
        # Rounded times jitter, and their mean step is far closer to the truth than the median.
        dt = float(f"{steps[joined].mean():.12g}")
        return cls(time, dt, _numbered(joined, np.isfinite(time)), unit)

    def __len__(self) -> int:
        return len(self.time)

    @property
    def present(self) -> Bools:
        return self.segment > MISSING

    @property
    def unbroken(self) -> bool:
        """Whether all rows lie in one segment."""
        return bool(len(self.segment) and self.segment[0] == self.segment[-1] != MISSING)

    @property
    def segment_count(self) -> int:
        return int(self.segment.max(initial=MISSING)) + 1

    def paired(self, lag: int) -> Bools:
        """For each j < rows − lag, whether rows j and j + lag lie in one segment."""
        earlier = self.segment[: max(len(self) - lag, 0)]
        if self.unbroken:
            return np.ones(len(earlier), bool)
        return np.asarray((earlier == self.segment[lag:]) & (earlier != MISSING))

    def spans(self) -> Ints:
        """The first row and the end of each segment, with shape (segments, 2)."""
        if self.unbroken:
            return np.array([[0, len(self)]])
        edges = np.flatnonzero(np.diff(self.segment, prepend=MISSING - 1, append=MISSING - 1) != 0)
        spans = np.column_stack([edges[:-1], edges[1:]])
        return np.asarray(spans[self.segment[edges[:-1]] != MISSING])

    def without(self, missing: Bools) -> Self:
        """The same rows, with these marked missing; each one ends its segment."""
        if not missing.any():
            return self
        return replace(self, segment=_numbered(self.paired(1), self.present & ~missing))

    def take(self, rows: Ints, stride: int = 1) -> Self:
        """The timeline of these rows, which are `stride` apart where they are unbroken."""
        segment = self.segment[rows]
        joined = (np.diff(segment) == 0) & (np.diff(rows) == stride)
        numbered = _numbered(joined, segment != MISSING)
        return replace(self, time=self.time[rows], dt=self.dt * stride, segment=numbered)


def typical_step(steps: Floats) -> float:
    """The median step forward, or 1 if time never advances."""
    forward = steps[steps > 0]
    return float(np.quantile(forward, 0.5, method="lower")) if forward.size else 1.0


def joined_steps(steps: Floats, typical: float) -> Bools:
    return (steps > 0) & (steps <= GAP_IN_STEPS * typical)


def as_series(
    values: ArrayLike, timeline: Timeline | None, *, least: int = 1
) -> tuple[Floats, Timeline]:
    """Checked rows and their timeline, in which incomplete rows are missing."""
    rows = as_rows(values, least=least)
    if timeline is None:
        timeline = Timeline.regular(len(rows))
    if len(timeline) != len(rows):
        raise InputError(
            "bad_shape", f"There are {len(rows):,} rows but {len(timeline):,} times; match them."
        )
    timeline = timeline.without(incomplete_rows(rows))
    require_rows(int(np.count_nonzero(timeline.present)), least)
    return rows, timeline


def _numbered(joined: Bools, present: Bools) -> Ints:
    starts = present.copy()
    starts[1:] &= ~(joined & present[:-1])
    return np.where(present, np.cumsum(starts, dtype=np.int32) - 1, np.int32(MISSING))
