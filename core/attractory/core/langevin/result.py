"""What the Langevin fit finds."""

from dataclasses import dataclass
from typing import Annotated, Literal

from attractory.core.arrays import Bools, Floats
from attractory.core.langevin.radius import Radius
from attractory.core.results import Array, Caveat, Estimate, Part, Value

type Method = Literal["full-curve", "two-slope"]
type AngleSource = Literal["column", "plane", "koopman"]

LAGS = ("angle_lag",)


@dataclass(frozen=True, kw_only=True)
class Langevin:
    """A diffusion of 0 could not be told from zero, and its interval's end is an upper bound."""

    drift: Annotated[Estimate | None, Value("ω₀, the mean angular speed.")] = None
    diffusion: Annotated[
        Estimate | None, Value("D, the final slope of Var[Δθ]; 0 with only an upper bound.")
    ] = None
    damping: Annotated[Estimate | None, Value("γ, the rate at which the speed forgets.")] = None
    forcing: Annotated[Estimate | None, Value("σ² = γ² D.")] = None
    ballistic: Annotated[Estimate | None, Value("a = γ D / 2; Var[Δθ] starts as a t².")] = None
    drift_sign_known: Annotated[bool, Value("If false, the drift is |ω₀|.")]
    diffusion_ungated: Annotated[
        float | None, Value("D from all rows, with the slips near the centre.", "rad²/{time}")
    ] = None
    share_dropped: Annotated[float, Value("The share of the rows that have no usable angle.")]
    method: Annotated[Method, Value("How the variance was fitted.")]
    angle_source: Annotated[
        AngleSource,
        Value("The given column, the angle in the plane, or the rotating eigenfunction's phase."),
    ]
    radius: Annotated[Radius | None, Part("How the radius in the plane moves.", "radius_")] = None
    angle: Annotated[Floats, Array("θ, unwrapped within each segment.", ("row",), "rad")]
    angle_valid: Annotated[Bools, Array("Whether the row's angle was used.", ("row",))]
    lag_time: Annotated[Floats | None, Array("The lags of the angle.", LAGS, "{time}")] = None
    mean_displacement: Annotated[Floats | None, Array("E[Δθ].", LAGS, "rad")] = None
    variance: Annotated[Floats | None, Array("Var[Δθ].", LAGS, "rad²")] = None
    fitted_variance: Annotated[
        Floats | None, Array("The fitted curve; NaN at the lags that it left out.", LAGS, "rad²")
    ] = None
    warnings: tuple[Caveat, ...]
