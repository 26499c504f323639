"""θ′ = ω with dω = −γ (ω − ω₀) dt + σ dW, fitted to an angle or to the angle in a plane."""

from dataclasses import dataclass
from typing import Annotated, Literal

import numpy as np
from numpy.typing import ArrayLike

from attractory.core.arrays import Bools, Floats, Ints
from attractory.core.errors import InputError
from attractory.core.jackknife import estimate, half_width
from attractory.core.langevin.angle import column_angle, unwrap
from attractory.core.langevin.displacement import displacements
from attractory.core.langevin.fit import fit_variance
from attractory.core.langevin.plane import polar
from attractory.core.results import Array, Caveat, Estimate, Value
from attractory.core.timeline import Timeline, as_series

type Method = Literal["full-curve", "two-slope"]

LEAST_ROWS = 20


@dataclass(frozen=True)
class Langevin:
    drift: Annotated[Estimate | None, Value("The mean angular speed ω₀.")]
    diffusion: Annotated[Estimate | None, Value("D, the final slope of the variance.")]
    damping: Annotated[Estimate | None, Value("γ, the rate at which the speed forgets.")]
    forcing: Annotated[Estimate | None, Value("σ² = γ² D.")]
    ballistic: Annotated[Estimate | None, Value("a = γ D / 2; the variance starts as a t².")]
    drift_sign_known: Annotated[bool, Value("If not, the drift is |ω₀|.")]
    diffusion_ungated: Annotated[float | None, Value("D from every row.", "rad²/{time}")]
    share_dropped: Annotated[float, Value("The share of rows too near the centre to use.")]
    angle: Annotated[Floats, Array("The angle, unwrapped in each segment.", ("row",), "rad")]
    angle_valid: Annotated[Bools, Array("Whether the fit used the row.", ("row",))]
    lag_time: Annotated[Floats, Array("The lags.", ("angle_lag",), "{time}")]
    mean_displacement: Annotated[Floats, Array("E[Δθ].", ("angle_lag",), "rad")]
    variance: Annotated[Floats, Array("Var[Δθ].", ("angle_lag",), "rad²")]
    warnings: tuple[Caveat, ...] = ()

    @property
    def rotates(self) -> bool:
        """Whether the drift's interval leaves out zero."""
        return self.drift is not None and (self.drift.low > 0 or self.drift.high < 0)


def langevin(
    values: ArrayLike,
    timeline: Timeline | None = None,
    *,
    method: Method = "full-curve",
    handedness: Literal[1, -1] | None = 1,
    states: Ints | None = None,
) -> Langevin:
    """Drift, diffusion and damping of one column of radians, or of the angle in two columns."""
    rows, timeline = as_series(values, timeline, least=LEAST_ROWS)
    if rows.shape[1] > 2:
        raise InputError("bad_width", "Give one column of radians or the two of a plane.")
    gated = timeline
    if rows.shape[1] == 1:
        angle = column_angle(rows[:, 0], timeline)
    else:
        ring = polar(rows, timeline, states)
        angle, gated = unwrap(ring.angle, timeline), timeline.without(~ring.valid)
    moved = displacements(angle, gated.spans())
    fit = fit_variance(moved)
    every = fit_variance(displacements(angle, timeline.spans())).log_diffusion
    dt, unit = timeline.dt, timeline.unit
    sign = handedness or np.sign(moved.drifts[0]) or 1
    drifts = sign * moved.drifts / dt

    def positive(logs: Floats, unit: str) -> Estimate:
        half = half_width(logs[1:])
        return Estimate(*np.exp(logs[0] + np.array([0, -half, half])).tolist(), unit)

    diffusion = damping = forcing = ballistic = None
    if fit.bound is not None:
        diffusion = Estimate(0.0, 0.0, fit.bound / dt, f"rad²/{unit}")
    if fit.log_diffusion is not None:
        d = fit.log_diffusion - np.log(dt)
        diffusion = positive(d, f"rad²/{unit}")
        if fit.log_damping is not None:
            g = fit.log_damping - np.log(dt)
            damping = positive(g, f"1/{unit}")
            forcing = positive(d + 2 * g, f"rad²/{unit}³")
            ballistic = positive(d + g - np.log(2), f"rad²/{unit}²")
    return Langevin(
        estimate(drifts[0], drifts[1:], f"rad/{unit}"),
        diffusion,
        damping,
        forcing,
        ballistic,
        handedness is not None,
        None if every is None else float(np.exp(every[0]) / dt),
        float(1 - gated.present.sum() / timeline.present.sum()),
        sign * angle,
        gated.present,
        moved.lags * dt,
        sign * moved.mean,
        moved.variance,
        fit.warnings,
    )
