"""What dynamic mode decomposition returns."""

from dataclasses import dataclass
from typing import Annotated, Literal

from attractory.core.arrays import Complexes, Floats
from attractory.core.results import Array, Caveat, Mode, Value

type Method = Literal["standard", "noise-robust"]

MODE = ("dmd_mode",)


@dataclass(frozen=True)
class Dmd:
    """z(t) ≈ baseline + Σ initial · λ^(t/Δ) · shape, with t from the first row with a full past."""

    modes: Annotated[tuple[Mode, ...], Value("The modes, strongest first.")]
    shares: Annotated[
        Floats, Value("The share of the variance that each mode predicts one lag ahead.", dims=MODE)
    ]
    rotation: Annotated[Mode | None, Value("The mode of the main rotation, if there is one.")]
    period: Annotated[float | None, Value("The period of the main rotation.", "{time}")]
    rank: Annotated[int, Value("The size of the linear map; 0 if nothing is above the noise.")]
    lag: Annotated[int, Value("The rows between the two ends of a pair, and between delays.")]
    delays: Annotated[int, Value("How many earlier rows stand beside each row.")]
    center: Annotated[bool, Value("Whether the mean was subtracted.")]
    method: Annotated[Method, Value("How the map was fitted.")]
    shapes: Annotated[Complexes, Array("Each mode's pattern, of length 1.", (*MODE, "column"))]
    amplitudes: Annotated[
        Floats, Array("The root mean square of each mode's term.", MODE, "{data}")
    ]
    initial: Annotated[Complexes, Array("Each mode's coefficient at the start.", MODE, "{data}")]
    baseline: Annotated[Floats, Array("The row about which the modes move.", ("column",), "{data}")]
    singular_values: Annotated[
        Floats, Array("The data's spread along each POD direction.", ("dmd_direction",), "{data}")
    ]
    warnings: tuple[Caveat, ...]
