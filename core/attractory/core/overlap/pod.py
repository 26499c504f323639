"""Proper orthogonal decomposition of one run or many, weighted and about their pooled mean."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated

import numpy as np
from numpy.typing import ArrayLike

from attractory.core import progress
from attractory.core.arrays import Floats, Ints
from attractory.core.blas import one_blas_thread
from attractory.core.errors import InputError
from attractory.core.overlap.intake import as_runs, pooled
from attractory.core.overlap.mixtures import mix_fields
from attractory.core.overlap.pool import Allocate, Pool, Snapshots
from attractory.core.overlap.principal import PrincipalAxes, principal_axes
from attractory.core.results import Array, Caveat, Value


@dataclass(frozen=True)
class Pod:
    labels: Annotated[tuple[str, ...], Value("The runs' names.")]
    rank: Annotated[int, Value("The number of modes.")]
    energy: Annotated[
        Floats, Value("Each mode's mean squared coefficient, largest first.", dims=("pod_mode",))
    ]
    share: Annotated[Floats, Value("Each mode's share of the total energy.", dims=("pod_mode",))]
    total_energy: Annotated[float, Value("The mean squared distance from the pooled mean.")]
    mean: Annotated[Floats, Array("The mean of all snapshots.", ("column",), "{data}")]
    modes: Annotated[
        Floats, Array("The modes, orthonormal under the weights.", ("pod_mode", "column"))
    ]
    coefficients: Annotated[
        Floats, Array("Each snapshot on the modes; NaN if it was left out.", ("row", "pod_mode"))
    ]
    run: Annotated[Ints, Array("The run that each row belongs to, from 0.", ("row",))]
    warnings: tuple[Caveat, ...]


@one_blas_thread()
def pod(
    runs: Sequence[Snapshots | ArrayLike],
    *,
    weights: ArrayLike | None = None,
    rank: int | None = None,
    labels: Sequence[str] | None = None,
    allocate: Allocate = np.zeros,
) -> Pod:
    """u_j = ū + Σ_k a_jk φ_k, with Σ_n w_n φ_kn φ_ln = δ_kl and most energy in the first modes.

    Each run is snapshots × columns. Without a `rank` nothing is lost, so |a_i − a_j| = d(u_i, u_j).
    In cells of no weight, a mode is the regression of those cells on its coefficient.
    """
    snapshots, labels = as_runs(runs, labels)
    pool, warnings = pooled(snapshots, weights, labels, allocate)
    most = min(len(pool) - 1, pool.width)
    if rank is not None and not 1 <= rank <= most:
        raise InputError(
            "bad_rank",
            f"{len(pool):,} snapshots of {pool.width:,} columns have at most {most:,} modes, so "
            f"the rank cannot be {rank:,}.",
        )
    with progress.portion(0, 0.7):
        axes = principal_axes(pool, rank)
    found = len(axes.energy)
    if not found:
        raise InputError("no_variation", "All snapshots are equal, so there is no mode to find.")
    if rank and found < rank:
        message = f"The snapshots span only {found:,} modes, not the {rank:,} asked for."
        warnings += (Caveat("fewer_modes", message),)
    if not axes.converged:
        message = "The last modes have nearly equal energies, and are mixed with later ones."
        warnings += (Caveat("not_converged", message),)
    with progress.portion(0.7, 1):
        mean, modes = _fields(pool, axes, allocate)
    return Pod(
        labels=labels,
        rank=found,
        energy=axes.energy,
        share=axes.energy / axes.total,
        total_energy=axes.total,
        mean=mean,
        modes=modes,
        coefficients=pool.aligned(axes.coefficients, np.nan),
        run=pool.whole().run_numbers,
        warnings=warnings,
    )


def _fields(pool: Pool, axes: PrincipalAxes, allocate: Allocate) -> tuple[Floats, Floats]:
    """ū, and φ_k = mean_j a_jk u_j / λ_k. Signs φ and a so that φ's largest entry is positive."""
    fields = allocate((1 + len(axes.energy), len(pool.origin)))
    weighted = pool.root_weights > 0
    if axes.directions is None or not weighted.all():
        mixing = np.vstack([np.ones(len(pool)), axes.coefficients.T])
        mixing[1:] -= mixing[1:].mean(axis=1, keepdims=True)
        mixing /= len(pool) * np.append(1, axes.energy)[:, None]
        mix_fields(pool, mixing, fields, "Building the modes")
    if axes.directions is not None and axes.mean is not None:
        fields[:, weighted] = (
            np.vstack([axes.mean, axes.directions.T]) / pool.root_weights[weighted]
        )
    modes = fields[1:]
    signs = np.array([np.sign(mode[np.nanargmax(np.abs(mode))]) for mode in modes])
    if (signs < 0).any():
        modes *= signs[:, None]
        np.multiply(axes.coefficients, signs, out=axes.coefficients)
    return fields[0] + pool.origin, modes
