"""What a diffusion map returns."""

from dataclasses import dataclass
from typing import Annotated

from attractory.core.arrays import Bools, Floats, Ints
from attractory.core.diffusion.shape import Shape
from attractory.core.diffusion.spectrum import Spectrum
from attractory.core.diffusion.states import States
from attractory.core.results import Array, Caveat, Value
from attractory.core.timeline import Timeline


@dataclass(frozen=True)
class Frame:
    """What places another record in an embedding: how states were made, and the eigenvectors."""

    states: States
    spectrum: Spectrum


@dataclass(frozen=True)
class DiffusionMap:
    """In `timeline`, outliers and rows without a past are missing.

    For a record placed on a basis, all that describes the spectrum is the basis's.
    """

    epsilon: Annotated[float, Value("The ε of the kernel exp(−|z − z′|² / ε).")]
    eigenvalues: Annotated[Floats, Value("Λ_k, from Λ_1 = 1.", dims=("diffusion_eigenvalue",))]
    dimension: Annotated[float, Value("Twice the largest slope of log Σ K against log ε.")]
    disc_ratios: Annotated[
        Floats | None,
        Value(
            "ln Λ_k / mean(ln Λ_2, ln Λ_3) for k = 2…8. A disc has 1, 1, 2.752, 2.752, 4.331, "
            "5.207, 5.207, and a circle 1, 1, 4, 4, 9, 9, 16.",
            dims=("disc_ratio",),
        ),
    ]
    resembles: Annotated[Shape, Value("The shape whose ratios these match within 20%.")]
    harmonics: Annotated[
        tuple[int, ...], Value("The k of each coordinate that the earlier ones already determine.")
    ]
    residual: Annotated[
        float, Value("The largest |PΞ − ΛΞ| on the landmarks, or on all rows with exact.")
    ]
    pieces: Annotated[tuple[int, ...], Value("The rows in each piece that the walk cannot leave.")]
    repeated_rows: Annotated[int, Value("The number of rows that equal an earlier one.")]
    delays: Annotated[int, Value("The number of delayed copies beside each row.")]
    delay_lag: Annotated[int | None, Value("The rows between delayed copies, if there are any.")]
    embedding: Annotated[
        Floats,
        Array(
            "The coordinates ξ_k = Λ_k Ξ_k from k = 2; NaN for a row that is missing, wild or "
            "without a past.",
            ("row", "diffusion_coordinate"),
        ),
    ]
    outlier: Annotated[
        Bools, Array("Whether the row is too far from the others to be placed.", ("row",))
    ]
    landmark_row: Annotated[
        Ints | None, Array("The rows that were solved on, counted from 0.", ("landmark",))
    ]
    landmark_weight: Annotated[Floats | None, Array("Each landmark's 1 / q^α.", ("landmark",))]
    trial_epsilon: Annotated[Floats, Array("The ε of the kernel sum's curve.", ("trial_epsilon",))]
    kernel_sum: Annotated[Floats, Array("S = Σ K_ij over the landmarks.", ("trial_epsilon",))]
    kernel_slope: Annotated[Floats, Array("d log S / d log ε.", ("trial_epsilon",))]
    timeline: Timeline
    frame: Frame
    warnings: tuple[Caveat, ...]
