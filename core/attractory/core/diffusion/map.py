"""The diffusion map of a record."""

from dataclasses import replace
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from attractory.core.arrays import with_fixed_signs
from attractory.core.diffusion.bandwidth import connected_epsilon, kernel_sum
from attractory.core.diffusion.cloud import spread_out
from attractory.core.diffusion.extension import extend
from attractory.core.diffusion.landmarks import Landmarks
from attractory.core.diffusion.result import DiffusionMap
from attractory.core.diffusion.spectrum import solve
from attractory.core.diffusion.states import states_of
from attractory.core.errors import InputError
from attractory.core.timeline import Timeline, as_series

type EpsilonRule = Literal["connected", "max-slope"]


def diffusion_map(
    values: ArrayLike,
    timeline: Timeline | None = None,
    *,
    epsilon: float | None = None,
    epsilon_rule: EpsilonRule = "connected",
    alpha: float = 1.0,
    count: int | None = None,
    landmarks: int = 5_000,
    delays: int = 0,
    delay_lag: int | None = None,
    standardize: bool = False,
    seed: int = 0,
) -> DiffusionMap:
    """Coordinates ξ_k = Λ_k Ξ_k, where P Ξ_k = Λ_k Ξ_k for the walk P between rows."""
    rows, timeline = as_series(values, timeline, least=2)
    states = states_of(rows, timeline, standardize=standardize, delays=delays, delay_lag=delay_lag)
    cloud = states.cloud
    chosen = Landmarks.of(cloud[spread_out(len(cloud), landmarks, np.random.default_rng(seed))])
    by_time = np.argsort(chosen.cloud.numbers)
    distinct = by_time[np.unique(chosen.cloud[by_time].originals())]
    if len(distinct) < 2:
        raise InputError("constant_data", "All rows are equal; select columns that vary.")
    count = count or min(12, len(distinct) - 1)
    curve = kernel_sum(chosen)
    if epsilon is None:
        connected = epsilon_rule == "connected"
        epsilon = connected_epsilon(chosen, distinct, alpha) if connected else curve.steepest
    spectrum = solve(chosen, epsilon, alpha, count)
    spectrum = replace(spectrum, vectors=with_fixed_signs(spectrum.vectors))
    embedding = np.full((len(rows), count), np.nan)
    outlier = states.wild.copy()
    if len(chosen) < len(cloud):
        outlier |= extend(cloud, chosen.cloud, spectrum, epsilon, embedding)
    embedding[chosen.cloud.numbers] = spectrum.vectors * spectrum.values
    return DiffusionMap(
        epsilon=float(epsilon),
        eigenvalues=np.concatenate([[1.0], spectrum.values]),
        dimension=curve.dimension,
        residual=spectrum.residual,
        delays=delays,
        delay_lag=states.delay_lag,
        embedding=embedding,
        outlier=outlier,
        timeline=states.timeline.without(outlier),
        warnings=states.warnings,
    )
