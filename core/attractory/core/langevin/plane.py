"""The angle and the radius of a ring in a plane."""

from dataclasses import dataclass

import numpy as np

from attractory.core.arrays import Bools, Floats, Ints
from attractory.core.langevin.angle import sampled
from attractory.core.timeline import Timeline

GATE = 0.5


@dataclass(frozen=True)
class Polar:
    """`valid` rows are far enough out for their angle to mean something.

    `hollow` says whether the rows thin out towards the gate, as a ring's do and a cloud's do not.
    """

    angle: Floats
    radius: Floats
    valid: Bools
    hollow: bool


def polar(plane: Floats, timeline: Timeline, states: Ints | None) -> Polar:
    """A row is valid beyond half the median radius of the outermost of the `states`."""
    some = np.flatnonzero(timeline.present)
    some = some[sampled(len(some))]
    x, y = (plane - plane[some].mean(axis=0, dtype=float)).T
    radius = np.sqrt(x * x + y * y)
    labels = np.zeros(len(some), int) if states is None else states[some]
    medians = [np.median(radius[some][labels == label]) for label in np.unique(labels[labels >= 0])]
    ring = max(medians, default=np.median(radius[some]))
    shells = np.array([0.4, 0.6, 0.85, 1.15])
    inner, _, outer = np.histogram(radius[some], shells * ring)[0] / np.diff(shells**2)
    valid = (radius > GATE * ring) & timeline.present
    return Polar(np.arctan2(y, x), radius, valid, bool(inner < outer))
