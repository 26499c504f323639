"""The diffusion map of a record."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from attractory.core import progress
from attractory.core.arrays import Floats, Ints
from attractory.core.blas import one_blas_thread
from attractory.core.diffusion import doubts, shape
from attractory.core.diffusion.bandwidth import connected_epsilon
from attractory.core.diffusion.exact import RESIDUAL, SPARE_COORDINATES, solve_exactly
from attractory.core.diffusion.extension import extend
from attractory.core.diffusion.kernel_sum import kernel_sum
from attractory.core.diffusion.landmarks import Landmarks
from attractory.core.diffusion.markov import Walk
from attractory.core.diffusion.result import DiffusionMap, Frame
from attractory.core.diffusion.sensors import sensor_faults
from attractory.core.diffusion.settings import (
    EPSILON_RANGE,
    LANDMARKS,
    EpsilonRule,
    check_epsilon,
    check_settings,
    count_for,
    refuse_changes,
)
from attractory.core.diffusion.spectrum import solve
from attractory.core.diffusion.states import States, states_like, states_of
from attractory.core.errors import InputError
from attractory.core.indexing import spread_out
from attractory.core.timeline import Timeline, as_series


def numbered_column(column: int) -> str:
    return f"column_{column + 1}"


@one_blas_thread()
def diffusion_map(
    values: ArrayLike,
    timeline: Timeline | None = None,
    *,
    epsilon: float | None = None,
    epsilon_rule: EpsilonRule = "connected",
    alpha: float = 1.0,
    count: int | None = None,
    landmarks: int = LANDMARKS,
    exact: bool = False,
    delays: int = 0,
    delay_lag: int | None = None,
    standardize: bool = False,
    basis: DiffusionMap | None = None,
    seed: int = 0,
    column_name: Callable[[int], str] = numbered_column,
) -> DiffusionMap:
    """The coordinates ξ_k = Λ_k Ξ_k, rows × count, of the values z, rows × columns.

        K_ij = exp(−|z_i − z_j|² / ε)    q = K 1    K̂_ij = K_ij / (q_i q_j)^α
        P = K̂ with its rows summing to 1    P Ξ_k = Λ_k Ξ_k    Σ π Ξ_k² = 1

    The problem is solved on `landmarks` rows and extended to the rest, or with `exact` on all of
    them. With a `basis` nothing is solved: the rows are placed in that embedding.
    """
    check_settings(epsilon, epsilon_rule, alpha, count, landmarks, delays, delay_lag, seed)
    rows, timeline = as_series(values, timeline, least=1 if basis else 2)
    if basis:
        states = states_like(basis.frame.states, rows, timeline, basis.epsilon)
        refuse_changes(
            epsilon=(epsilon, basis.epsilon),
            count=(count, basis.embedding.shape[1]),
            delays=(delays or None, basis.delays),
            delay_lag=(delay_lag, states.delay_lag),
        )
        placed = _placed(states, basis.frame, solved=np.arange(0))
        return replace(basis, **placed, landmark_row=None, landmark_weight=None)

    progress.report(0.0, "Choosing landmarks")
    states = states_of(rows, timeline, standardize=standardize, delays=delays, delay_lag=delay_lag)
    chosen = Landmarks.of(states.cloud[spread_out(len(states.cloud), landmarks, seed)])
    distinct = chosen.distinct()
    count = count_for(count, len(distinct), len(states.cloud))
    sampled = len(chosen) < len(states.cloud)
    curve = kernel_sum(chosen)
    if epsilon is None:
        progress.report(0.03, "Choosing ε")
        epsilon = curve.steepest
        if epsilon_rule == "connected":
            epsilon = connected_epsilon(chosen, distinct, alpha, sampled)
        epsilon = max(epsilon, curve.largest_squared / EPSILON_RANGE)
    check_epsilon(epsilon, curve.largest_squared)

    progress.report(0.1, "Solving on the landmarks")
    refined = exact and sampled
    wanted = min(count + SPARE_COORDINATES, len(distinct) - 1) if refined else count
    spectrum = solve(Walk(chosen, epsilon, alpha), wanted)
    if refined:
        with progress.portion(0.1, 1.0):
            spectrum = solve_exactly(states.cloud, spectrum, alpha, count)
    if spectrum.residual > RESIDUAL:
        raise InputError(
            "not_converged",
            f"At ε = {epsilon:.3g} the solver stopped at a residual of {spectrum.residual:.1e}, "
            "too far off to report; a larger ε or a smaller count converges sooner.",
        )

    with progress.portion(0.2 if len(spectrum.cloud) < len(states.cloud) else 1.0, 1.0):
        placed = _placed(states, Frame(states, spectrum), solved=spectrum.cloud.numbers)
    ratios = shape.disc_ratios(spectrum.values)
    pieces = doubts.pieces_of(chosen, spectrum, len(states.cloud))
    usable = np.flatnonzero(timeline.present & ~states.wild)
    placed["warnings"] += (
        *doubts.of_spectrum(spectrum, len(states.cloud), pieces, ratios),
        *sensor_faults(rows, usable, column_name),
    )
    by_time = np.argsort(spectrum.cloud.numbers)
    return DiffusionMap(
        epsilon=float(epsilon),
        eigenvalues=np.concatenate([[1.0], spectrum.values]),
        dimension=curve.dimension,
        disc_ratios=ratios,
        resembles=shape.likeness(ratios),
        harmonics=shape.harmonics(spectrum.vectors, spectrum.weights),
        residual=spectrum.residual,
        pieces=pieces.sizes,
        landmark_row=spectrum.cloud.numbers[by_time],
        landmark_weight=spectrum.weights[by_time],
        trial_epsilon=curve.epsilon,
        kernel_sum=curve.total,
        kernel_slope=curve.slope,
        **placed,
    )


def _placed(states: States, frame: Frame, solved: Ints) -> dict[str, Any]:
    """The fields of the result that describe rows. The `solved` ones are the frame's own."""
    cloud, spectrum = states.cloud, frame.spectrum
    embedding: Floats = np.full((len(states.wild), len(spectrum.values)), np.nan)
    if len(solved):
        embedding[solved] = spectrum.vectors * spectrum.values
    pending = states.timeline.present
    pending[solved] = False
    far = extend(replace(cloud, numbers=np.flatnonzero(pending)), spectrum, embedding)
    originals = cloud.numbers[cloud.originals()]
    repeats = np.flatnonzero(originals != cloud.numbers)
    embedding[cloud.numbers[repeats]] = embedding[originals[repeats]]
    return {
        "embedding": embedding,
        "outlier": states.wild | far,
        "timeline": states.timeline.without(far),
        "repeated_rows": len(repeats),
        "delays": states.delays,
        "delay_lag": states.delay_lag,
        "frame": frame,
        "warnings": (
            *states.warnings,
            *doubts.of_rows(states.timeline, states.wild, far, len(repeats)),
        ),
    }
