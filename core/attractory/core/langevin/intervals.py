"""The fit's numbers with their 95% intervals, in the timeline's units."""

from typing import Any

import numpy as np

from attractory.core.arrays import Floats
from attractory.core.jackknife import BLOCKS, half_width
from attractory.core.langevin.displacement import Displacements, displacements
from attractory.core.langevin.fit import Fit
from attractory.core.langevin.track import Track
from attractory.core.results import Estimate

LEAST_BLOCKS = 3
MEMORIES_IN_A_BLOCK = 8
# Each is a factor times these powers of D and γ.
PRODUCTS = {
    "diffusion": (1.0, 1, 0, "rad²/{}"),
    "damping": (1.0, 0, 1, "1/{}"),
    "forcing": (1.0, 1, 2, "rad²/{}³"),
    "ballistic": (0.5, 1, 1, "rad²/{}²"),
}


def drift_of(
    track: Track, angle: Floats, moved: Displacements, memory: float, sign: int
) -> Estimate:
    """ω₀ of the track's `angle`, whose displacements are `moved`."""
    drifts, steps = moved.drifts, track.step_count
    # The jackknife needs blocks that are much longer than the speed's memory.
    if (blocks := int(steps / (MEMORIES_IN_A_BLOCK * max(memory, 0.1)))) < BLOCKS:
        drifts = displacements(angle, track.spans, max(blocks, LEAST_BLOCKS)).drifts
    half = half_width(drifts[1:])
    # A plane may stretch or shrink an arc that holds no row, and nothing would show it.
    if track.even_radius is not None and half < (step := abs(drifts[0])) / steps:
        half = max(half, min(step, track.widest_gap) / steps)
    value, low, high = (sign * drifts[0] + np.array([0, -half, half])) / track.whole.dt
    return Estimate(float(value), float(low), float(high), f"rad/{track.whole.unit}")


def spreading(fit: Fit, dt: float, unit: str) -> dict[str, Any]:
    """D, γ, σ² = γ² D and a = γ D / 2, as far as the fit has them."""
    if fit.bound is not None:
        return {"diffusion": Estimate(0.0, 0.0, fit.bound / dt, f"rad²/{unit}")}
    logs = [log - np.log(dt) for log in (fit.log_diffusion, fit.log_damping) if log is not None]
    found = {}
    for name, (factor, of_diffusion, of_damping, its) in PRODUCTS.items():
        if len(logs) > bool(of_damping):
            log = of_diffusion * logs[0] + of_damping * logs[-1]
            shifts = np.array([of_diffusion, of_damping]) @ fit.shifts
            below, above = _sides(half_width(log[1:]), of_damping - of_diffusion)
            reach = [0, -np.hypot(below, shifts.min()), np.hypot(above, shifts.max())]
            value, low, high = (factor * np.exp(log[0] + np.array(reach))).tolist()
            found[name] = Estimate(value, low, high, its.format(unit))
    return found


def _sides(half: float, power: int) -> tuple[float, float]:
    """How far the logarithm may lie below and above, for something that goes as γ to this power.

    Short lags fix a = γ D / 2, and what is left to measure has an error that is even in γ, and so
    in 1 / D. The far side, −log(1 − h), is taken as h (1 + h), which stays finite.
    """
    near, far = float(np.log1p(half)), half * (1 + half)
    return {-1: (near, far), 0: (half, half), 1: (far, near)}[power]
