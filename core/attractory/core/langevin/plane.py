"""The angle and the radius of a ring in a plane."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from attractory.core.arrays import Bools, Floats, Ints, quantiles
from attractory.core.errors import InputError
from attractory.core.timeline import Timeline
from attractory.core.transition.boxes import sample_rows
from attractory.core.transition.states import two_states
from attractory.core.transition.unmixing import LEAST_RING, core_and_ring

# A ring thins out towards its centre. A halo lies round a dense core, with no gap between them.
type Shape = Literal["ring", "halo", "cloud"]

GATE = 0.5
SHELLS = np.array([0.4, 0.6, 0.85, 1.15])
HOLLOW, SMALL_CORE = 0.6, 0.25
FLAT = 1e-3
# The 90% quantile of the radius over its median; a Gaussian cloud has 1.8.
CROWDED = 2.3
BEYOND_CORE, CLEAR_OF_CORE = 0.4, 3.0
SECTORS, DIRECTIONS = 16, 256


@dataclass(frozen=True)
class Polar:
    """`valid` rows are far enough out for their angle to mean something.

    The ring is `nested` if it is one state round the core of another.
    """

    angle: Floats
    radius: Floats
    valid: Bools
    shape: Shape
    nested: bool


def polar(plane: Floats, timeline: Timeline, states: Ints | None) -> Polar:
    """A row is valid beyond half the median radius; of the outer state, if the inner is large."""
    some = sample_rows(timeline)
    sample = np.asfortranarray(plane[some], np.float64)
    centre, rounding = _frame(sample)
    radii = np.sort(_radii(sample, centre, rounding))
    usual = radii[len(radii) // 2]
    inner, _, rim = np.diff(radii.searchsorted(SHELLS * usual)) / np.diff(SHELLS**2)
    middle = quantiles(sample.T, 0.5)[0]
    half, most = quantiles(_radii(sample, middle, rounding), 0.5, 0.9)
    crowded = most > CROWDED * half
    hollow = inner < HOLLOW * rim and not crowded
    shape: Shape = "ring" if hollow else "cloud"
    nested = None if hollow or states is None else core_and_ring(sample @ rounding, states[some])
    if nested:
        shape = "ring"
    elif crowded:
        # A core that holds most rows need not be central, so the plain radius may not show it.
        angle, radius = _about(plane, middle, rounding)
        height = radius / _rim(angle, radius, some, 0.97)
        if nested := core_and_ring(sample @ rounding, (height[some] > BEYOND_CORE).view(np.int8)):
            shape = "ring" if two_states(height, timeline).count > 1 else "halo"
    elif not hollow or np.mean(radii < GATE * usual) > SMALL_CORE:
        states = two_states(plane, timeline).state if states is None else states
        if nested := core_and_ring(sample @ rounding, states[some]):
            shape = "ring"
    if nested:
        core, ring = nested
        angle, radius = _about(plane, np.median(sample[core], axis=0), _frame(sample[ring])[1])
        gate = GATE * _rim(angle, radius, some[ring], 0.5)
        gate = np.maximum(gate, crowded * CLEAR_OF_CORE * np.median(radius[some[core]]))
    else:
        angle, radius = _about(plane, centre, rounding)
        gate = np.asarray(GATE * usual)
    return Polar(angle, radius, (radius > gate) & timeline.present, shape, nested is not None)


def _radii(sample: Floats, centre: Floats, rounding: Floats) -> Floats:
    x, y = rounding @ (sample - centre).T
    return np.asarray(np.sqrt(x * x + y * y))


def _about(plane: Floats, centre: Floats, rounding: Floats) -> tuple[Floats, Floats]:
    """Every row's angle and radius."""
    from attractory.core.rings.kernels import to_polar

    with np.errstate(invalid="ignore"):
        turned = rounding @ plane.T
        turned -= (rounding @ centre)[:, None]
    radius, angle = turned
    to_polar(radius, angle)
    return angle, radius


def _rim(angle: Floats, radius: Floats, rows: Ints, quantile: float) -> Floats:
    """A quantile of these rows' radius in the direction of each row, smooth round the circle."""
    by_angle = rows[np.argsort(angle[rows])]
    sectors = max(min(SECTORS, len(rows) // LEAST_RING), 1)
    by_sector = by_angle[: len(rows) // sectors * sectors].reshape(sectors, -1)
    reach = np.quantile(radius[by_sector], quantile, axis=1)
    directions = np.linspace(-np.pi, np.pi, DIRECTIONS)
    table = np.interp(directions, angle[by_sector].mean(axis=1), reach, period=2 * np.pi)
    with np.errstate(invalid="ignore"):
        place = ((angle + np.pi) * (DIRECTIONS / (2 * np.pi))).astype(np.intp)
    return np.asarray(np.maximum(table, np.finfo(float).tiny).take(place, mode="clip"))


def _frame(ring: Floats) -> tuple[Floats, Floats]:
    """The centre, and the symmetric matrix of determinant 1 that makes the ring round.

    Points that already lie on a circle about the origin keep it, however unevenly they fill it.
    """
    centre = ring.mean(axis=0)
    covariance = (ring - centre).T @ (ring - centre) / len(ring)
    spreads, axes = np.linalg.eigh(covariance)
    narrow, wide = np.sqrt(np.maximum(spreads, 0))
    if _radii(ring, np.zeros(2), np.eye(2)).std() < narrow / 2:
        return np.zeros(2), np.eye(2)
    deviations = np.sqrt(covariance.diagonal())
    if narrow * wide <= FLAT * deviations.prod() or not deviations.all():
        raise InputError(
            "flat_plane",
            "The two columns lie along one line, so they have no angle; choose two that vary "
            "independently, or embed the record with delays first.",
        )
    stretch = np.sqrt(wide / narrow)
    return centre, axes @ np.diag([stretch, 1 / stretch]) @ axes.T
