"""What the transition matrix analysis returns."""

from dataclasses import dataclass
from typing import Annotated

from attractory.core.arrays import Complexes, Floats, Ints
from attractory.core.results import Array, Caveat, Estimate, Mode, Value
from attractory.core.transition.lifetimes import LifetimeMethod

ENTRY = ("transition",)
BY_MODE = ("box", "transition_mode")
BY_SET = ("markov_lag", "markov_set")


@dataclass(frozen=True)
class TransitionMatrix:
    """Boxes are numbered within the connected class that was kept."""

    lag: Annotated[int, Value("The lag, in rows.")]
    boxes: Annotated[int, Value("The number of boxes along each axis.")]
    axes: Annotated[tuple[str, ...], Value("The names of the coordinates.")]
    boxes_occupied: Annotated[int, Value("How many boxes hold a row.")]
    boxes_kept: Annotated[int, Value("How many boxes the matrix has.")]
    classes: Annotated[int, Value("Strongly connected classes; the largest is kept.")]
    share_kept: Annotated[float, Value("The share of the rows that lie in the kept boxes.")]
    modes: Annotated[tuple[Mode, ...], Value("The slowest modes, without the constant one.")]
    noise_level: Annotated[float, Value("The |λ| that sampling noise can reach.")]
    period: Annotated[float | None, Value("The period of the least damped rotation.", "{time}")]
    rotation_mode: Annotated[int | None, Value("That rotation's place among the modes, from 1.")]
    drift: Annotated[float | None, Value("That rotation's speed, without sign.", "rad/{time}")]
    diffusion: Annotated[float | None, Value("The diffusion of its phase.", "rad²/{time}")]
    lifetimes: Annotated[tuple[Estimate, ...], Value("Each state's mean stay, longest first.")]
    lifetime_method: Annotated[LifetimeMethod | None, Value("How the lifetimes were found.")]
    shares: Annotated[tuple[float, ...], Value("Each state's share of the rows.")]
    split_mode: Annotated[int | None, Value("The mode, from 1, whose sign gave the states.")]
    markov_error: Annotated[
        float | None, Value("The Chapman-Kolmogorov test's largest gap beyond its 95% interval.")
    ]

    state: Annotated[Ints, Array("0 is the longest lived state; −1 is missing.", ("row",))]
    box: Annotated[Ints, Array("Each row's box; −1 if it is missing or not kept.", ("row",))]
    box_centre: Annotated[Floats, Array("The centre of each box.", ("box", "box_axis"))]
    box_width: Annotated[Floats, Array("The width of the boxes.", ("box_axis",))]
    box_state: Annotated[Ints, Array("The state of most rows in each box.", ("box",))]
    stationary: Annotated[Floats, Array("The stationary probability of each box.", ("box",))]
    matrix_from: Annotated[Ints, Array("The box that each entry of T leads from.", ENTRY)]
    matrix_to: Annotated[Ints, Array("The box that each entry of T leads to.", ENTRY)]
    matrix_probability: Annotated[Floats, Array("The entries of T that are not zero.", ENTRY)]
    matrix_count: Annotated[Ints, Array("The pairs of rows behind each entry of T.", ENTRY)]
    right_eigenvectors: Annotated[Complexes, Array("The modes' eigenfunctions.", BY_MODE)]
    left_eigenvectors: Annotated[Complexes, Array("The modes' densities.", BY_MODE)]
    visit_length: Annotated[Floats | None, Array("Each complete visit.", ("visit",), "{time}")]
    visit_state: Annotated[Ints | None, Array("The state of each complete visit.", ("visit",))]
    time_scale_lag: Annotated[Floats, Array("The lags tried.", ("trial_lag",), "{time}")]
    time_scales: Annotated[
        Floats, Array("−Δ / ln |λ| of the slowest modes.", ("trial_lag", "slow_mode"), "{time}")
    ]
    markov_lag_time: Annotated[
        Floats | None, Array("The lags of the Chapman-Kolmogorov test.", BY_SET[:1], "{time}")
    ]
    markov_predicted: Annotated[Floats | None, Array("T's chance of being in a set again.", BY_SET)]
    markov_observed: Annotated[Floats | None, Array("The share of rows in it again.", BY_SET)]
    markov_half_width: Annotated[Floats | None, Array("Half that share's 95% interval.", BY_SET)]

    warnings: tuple[Caveat, ...]
