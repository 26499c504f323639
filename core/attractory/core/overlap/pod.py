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
from attractory.core.threads import blocks, in_parallel

CELLS_AT_ONCE = 2**18


@dataclass(frozen=True)
class Pod:
    labels: Annotated[tuple[str, ...], Value("The runs' names.")]
    rank: Annotated[int, Value("The number of modes.")]
    energy: Annotated[
        Floats, Value("Each mode's mean squared coefficient, largest first.", dims=("pod_mode",))
    ]
    share: Annotated[Floats, Value("Each mode's share of the total energy.", dims=("pod_mode",))]
    total_energy: Annotated[float, Value("The mean squared distance from the pooled mean.")]
    dropped_modes: Annotated[
        int, Value("The possible modes that were left out, by the rank or as rounding.")
    ]
    dropped_energy: Annotated[float, Value("Their energy, to within the total's rounding.")]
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
    if found < (rank or most):
        message = (
            f"Only {found:,} of {rank or most:,} modes stand above rounding. The others hold under "
            f"{axes.resolution * axes.energy[0]:.2g} each, {axes.resolution:.0e} of the first, and "
            "were dropped; if they matter, remove any wild values or set standardize."
        )
        warnings += (Caveat("fewer_modes", message),)
    with progress.portion(0.7, 1):
        mean, modes = _fields(pool, axes, allocate)
    return Pod(
        labels=labels,
        rank=found,
        energy=axes.energy,
        share=axes.energy / axes.total,
        total_energy=axes.total,
        dropped_modes=most - found,
        dropped_energy=max(axes.total - float(axes.energy.sum()), 0.0) if found < most else 0.0,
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
    if axes.fields is None or not weighted.all():
        mixing = np.ones((len(fields), len(pool)))
        np.subtract(axes.coefficients, axes.coefficients.mean(axis=0), out=mixing[1:].T)
        mixing /= len(pool) * np.append(1, axes.energy)[:, None]
        mix_fields(pool, mixing, fields, "Building the modes")
    if axes.fields is not None:
        fields[:, weighted] = axes.fields
    modes = fields[1:]

    def turn(some: slice) -> None:
        own = modes[some]
        for mode in np.flatnonzero(np.fmax.reduce(own, axis=1) < -np.fmin.reduce(own, axis=1)):
            own[mode] *= -1
            axes.coefficients[:, some.start + mode] *= -1

    in_parallel(turn, blocks(len(modes), CELLS_AT_ONCE // len(weighted) + 1))
    return fields[0] + pool.origin, modes
