"""The angle and the radius of a ring in a plane."""

from dataclasses import dataclass

import numpy as np

from attractory.core.arrays import Bools, Floats, Ints
from attractory.core.errors import InputError
from attractory.core.timeline import Timeline
from attractory.core.transition.boxes import sample_rows

GATE = 0.5
SHELLS = np.array([0.4, 0.6, 0.85, 1.15])
HOLLOW = 0.6
FLAT = 1e-6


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
    some = sample_rows(timeline)
    sample = plane[some].astype(np.float64)
    groups = [sample] if states is None else _by_state(sample, states[some])
    middle = sample.mean(axis=0)
    outer = max(groups, key=lambda group: np.median(np.hypot(*(group - middle).T)))
    # Two states that are not a ring and its centre lie side by side, and share one frame.
    nested = len(groups) > 1 and np.hypot(*(outer.mean(axis=0) - middle)) < outer.std(axis=0).max()
    centre, rounding = _frame(outer if nested else sample)
    radii = [np.hypot(*((group - centre) @ rounding).T) for group in groups]
    medians = [np.median(group) for group in radii]
    ring = max(medians)
    inner, _, rim = np.histogram(np.concatenate(radii), SHELLS * ring)[0] / np.diff(SHELLS**2)
    with np.errstate(invalid="ignore"):
        x, y = rounding @ (plane - centre).T
    radius = np.sqrt(x * x + y * y)
    hollow = inner < HOLLOW * rim or (nested and min(medians) < GATE * ring)
    return Polar(np.arctan2(y, x), radius, (radius > GATE * ring) & timeline.present, bool(hollow))


def _by_state(sample: Floats, states: Ints) -> list[Floats]:
    return [sample[states == state] for state in np.unique(states[states >= 0])] or [sample]


def _frame(ring: Floats) -> tuple[Floats, Floats]:
    """The centre, and the symmetric matrix of determinant 1 that makes the ring round.

    Points that already lie on a circle about the origin keep it, however unevenly they fill it.
    """
    spreads, axes = np.linalg.eigh(np.cov(ring.T))
    narrow, wide = np.sqrt(np.maximum(spreads, 0))
    if np.hypot(*ring.T).std() < narrow / 2:
        return np.zeros(2), np.eye(2)
    scales = ring.std(axis=0)
    if not scales.all() or 1 - abs(np.corrcoef(ring.T)[0, 1]) < FLAT or not narrow:
        raise InputError(
            "flat_plane",
            "The two columns lie along one line, so they have no angle; choose two that vary "
            "independently, or embed the record with delays first.",
        )
    stretch = np.sqrt(wide / narrow)
    return ring.mean(axis=0), axes @ np.diag([stretch, 1 / stretch]) @ axes.T
