"""What exploring a record returns."""

from dataclasses import dataclass
from typing import Annotated

from attractory.core.diffusion.result import DiffusionMap
from attractory.core.dmd.result import Dmd
from attractory.core.koopman import Koopman
from attractory.core.langevin.result import Langevin
from attractory.core.results import Caveat, Estimate, Part, Value
from attractory.core.rings.agreement import RingAgreement
from attractory.core.rings.fit import RingFit
from attractory.core.timeline import Timeline
from attractory.core.transition.result import TransitionMatrix


@dataclass(frozen=True)
class Periods:
    """A method that finds no rotation has None."""

    angle: Annotated[float | None, Value("2π over the angle's drift.", "{time}")]
    spectrum: Annotated[float | None, Value("From the power spectrum's peak.", "{time}")]
    koopman: Annotated[float | None, Value("From the rotating Koopman mode.", "{time}")]
    dmd: Annotated[float | None, Value("From the rotating DMD mode.", "{time}")]
    transition_matrix: Annotated[float | None, Value("From its rotating mode.", "{time}")]


@dataclass(frozen=True)
class RingCheck:
    drift: Annotated[Estimate | None, Value("The drift of the ring fit's own angle.")]
    diffusion: Annotated[Estimate | None, Value("The diffusion of the ring fit's own angle.")]
    agreement: Annotated[RingAgreement | None, Part("How well the embedding follows the ring fit.")]


@dataclass(frozen=True)
class Exploration:
    """A part that was not run, or not possible, is None, and the findings say why."""

    findings: Annotated[tuple[str, ...], Value("What the record shows, and what it does not.")]
    period: Annotated[float | None, Value("The period, if two methods agree on one.", "{time}")]
    frequency: Annotated[float | None, Value("1 / period.", "1/{time}")]
    periods: Annotated[Periods, Value("Each method's period.")]
    periods_agree: Annotated[
        bool | None, Value("Whether all those periods agree; null with fewer than two.")
    ]
    coordinates: Annotated[
        tuple[int, ...], Value("The k of the two coordinates ξ_k whose plane holds the angle.")
    ]
    box_coordinates: Annotated[
        tuple[int, ...], Value("The k of the coordinates that the transition matrix's boxes cover.")
    ]
    ring_check: Annotated[RingCheck | None, Part("The ring fit as a check on the embedding.")]
    diffusion_map: Annotated[DiffusionMap | None, Part("The embedding.")]
    transition_matrix: Annotated[TransitionMatrix | None, Part("States and cycles among boxes.")]
    langevin: Annotated[Langevin | None, Part("The drift and diffusion of the angle.")]
    dmd: Annotated[Dmd | None, Part("The linear modes of the rows.", "dmd_")]
    koopman: Annotated[Koopman | None, Part("The linear modes of the embedding.", "koopman_")]
    ring_fit: Annotated[RingFit | None, Part("The cosine on each ring of sensors.", "ring_fit_")]
    timeline: Timeline
    warnings: tuple[Caveat, ...]
