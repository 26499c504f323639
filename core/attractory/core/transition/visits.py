"""Visits to states: which rows belong to one, and how long each lasts."""

from dataclasses import dataclass

import numpy as np

from attractory.core.arrays import Bools, Ints
from attractory.core.timeline import MISSING, Timeline

BETWEEN = -2


@dataclass(frozen=True)
class Visits:
    """Runs of one state. A visit is `left` if another state follows it in its segment."""

    state: Ints
    start: Ints
    rows: Ints
    left: Bools

    @property
    def complete(self) -> Bools:
        """Whether both the beginning and the end of each visit were seen."""
        return np.asarray(self.left & np.append(False, self.left[:-1]))

    def exits(self, sets: int) -> Ints:
        return np.bincount(self.state[self.left], minlength=sets)


def visits(core: Ints, timeline: Timeline) -> Visits:
    """A visit runs from the first row in a state's core to the first row in another's.

    `core` holds each row's state, or `BETWEEN` for a row that is in no core. A row that
    the timeline misses must be `MISSING` there too.
    """
    changes = np.append(True, core[1:] != core[:-1])
    firsts, ends = timeline.spans().T
    changes[firsts] = True
    start = np.flatnonzero(changes)
    start = start[core[start] > MISSING]
    state, segment = core[start], timeline.segment[start]
    new = np.ones(len(start), bool)
    new[1:] = (state[1:] != state[:-1]) | (segment[1:] != segment[:-1])
    start, state, segment = start[new], state[new], segment[new]
    left = np.zeros(len(start), bool)
    left[:-1] = segment[1:] == segment[:-1]
    end = np.where(left, np.roll(start, -1), ends[np.searchsorted(ends, start, side="right")])
    return Visits(state, start, end - start, left)
