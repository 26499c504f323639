"""What a diffusion map returns."""

from dataclasses import dataclass
from typing import Annotated

from attractory.core.arrays import Bools, Floats
from attractory.core.results import Array, Caveat, Value
from attractory.core.timeline import Timeline


@dataclass(frozen=True)
class DiffusionMap:
    """In `timeline`, outliers and rows without a past are missing."""

    epsilon: Annotated[float, Value("The ε of the kernel exp(−|z − z′|² / ε).")]
    eigenvalues: Annotated[Floats, Value("Λ_k, from Λ_1 = 1.", dims=("diffusion_eigenvalue",))]
    dimension: Annotated[float, Value("Twice the largest slope of log Σ K against log ε.")]
    residual: Annotated[float, Value("The largest |PΞ − ΛΞ| on the rows that were solved on.")]
    delays: Annotated[int, Value("The number of delayed copies beside each row.")]
    delay_lag: Annotated[int | None, Value("The rows between delayed copies, if there are any.")]
    embedding: Annotated[
        Floats,
        Array(
            "The coordinates ξ_k = Λ_k Ξ_k from k = 2; NaN for a missing or wild row.",
            ("row", "diffusion_coordinate"),
        ),
    ]
    outlier: Annotated[
        Bools, Array("Whether the row is too far from the others to be placed.", ("row",))
    ]
    timeline: Timeline
    warnings: tuple[Caveat, ...]
