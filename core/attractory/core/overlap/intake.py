"""Checks runs and weights at the door, and settles what happens to missing values.

Snapshots with no number are left out. So is a cell that is missing in over half of any run, from
all runs. For the gaps that remain, the first of these that applies is taken:

1. leave out the snapshots with gaps, if that is at most a tenth of each run;
2. leave out the cells with gaps, if they hold at most a tenth of the weight;
3. fill each gap with its cell's mean over its run.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from attractory.core.arrays import Bools, Floats, as_rows
from attractory.core.errors import InputError
from attractory.core.overlap.pool import Allocate, Pool, Snapshots
from attractory.core.results import Caveat
from attractory.core.threads import in_parallel

AFFORDABLE_LOSS = 0.1
MOST_RUNS = 1000
LARGEST_SQUARES = 1e280
SURVEY_PANEL = 4096


def as_runs(
    runs: Sequence[Snapshots | ArrayLike], labels: Sequence[str] | None
) -> tuple[list[Snapshots], tuple[str, ...]]:
    """The checked runs, and a name for each."""
    if isinstance(runs, np.ndarray) and runs.ndim < 3:
        raise InputError("bad_shape", "Give a list of runs, each with one row for each snapshot.")
    if not 0 < len(runs) <= MOST_RUNS:
        raise InputError("bad_run_count", f"Give 1 to {MOST_RUNS:,} runs, not {len(runs):,}.")
    labels = [f"run {number + 1}" for number in range(len(runs))] if labels is None else labels
    if len(labels) != len(runs):
        raise InputError("bad_parameter", f"Give one label for each of the {len(runs):,} runs.")
    checked = [_as_run(run) for run in runs]
    for name, run in zip(labels, checked, strict=True):
        if run.shape[1] != checked[0].shape[1]:
            raise InputError(
                "different_widths",
                f"{labels[0]} has {checked[0].shape[1]:,} columns and {name} has "
                f"{run.shape[1]:,}; runs must have the same columns.",
            )
    return checked, tuple(labels)


def pooled(
    runs: Sequence[Snapshots],
    weights: ArrayLike | None,
    labels: Sequence[str],
    allocate: Allocate,
    selected: Sequence[Bools] | None = None,
) -> tuple[Pool, tuple[Caveat, ...]]:
    """The usable snapshots of those `selected`, and what was done about missing values."""
    width = runs[0].shape[1]
    rows = [np.arange(run.shape[0]) for run in runs]
    if selected is not None:
        if [np.shape(flags) for flags in selected] != [numbers.shape for numbers in rows]:
            raise InputError("bad_parameter", "selected must hold a flag for each row of each run.")
        rows = [np.flatnonzero(flags) for flags in selected]
    pool = Pool(runs, rows, np.sqrt(_as_weights(weights, width)), np.zeros(width))
    _require_snapshots(pool, labels)
    warnings: list[Caveat] = []
    if not _is_tame(pool):
        pool = _without_gaps(pool, labels, allocate, warnings)
        if not _is_tame(pool):
            raise InputError(
                "values_too_large", "The values are too large to square; divide them by a scale."
            )
    return replace(pool, origin=_origin(pool)), tuple(warnings)


def leftovers(pool: Pool) -> Pool:
    """The runs' other snapshots, as far as they can be measured in the same way."""
    unused = np.flatnonzero(~pool.aligned(np.ones(len(pool), bool), False))
    others = pool.whole().take(unused)
    if not len(others):
        return others
    gaps = _gaps_in_snapshots(replace(others, fills=None))
    return others.take(np.flatnonzero(gaps < (1 if pool.fills is None else pool.width)))


def _gaps_in_snapshots(pool: Pool) -> Floats:
    """How many cells with weight each snapshot lacks."""

    def count(panel: slice) -> Floats:
        return np.concatenate([(~np.isfinite(block)).sum(axis=1) for _, block in pool.raw(panel)])

    return pool.summed(count)


def _origin(pool: Pool) -> Floats:
    """Each cell's value nearest 0 in a few snapshots of every run.

    Like a mean, it takes out a large mean flow. Unlike one, it cannot be dragged off by a diverged
    snapshot, to where the others would all round to the same point.
    """
    origin = np.full(len(pool.origin), np.inf)
    for run, rows in zip(pool.runs, pool.rows, strict=True):
        for row in rows[[0, len(rows) // 2, -1]].tolist():
            values = np.asarray(run[row : row + 1, :])[0]
            np.copyto(origin, values, where=np.abs(values) < np.abs(origin))
    return np.where(np.isfinite(origin), origin, 0.0)


def _as_run(run: Snapshots | ArrayLike) -> Snapshots:
    """Arrays and their like are checked; what has a shape and is no array stays unread."""
    is_lazy = hasattr(run, "shape") and not hasattr(run, "__array_priority__")
    return run if is_lazy else as_rows(run)  # type: ignore[return-value, arg-type]


def _as_weights(weights: ArrayLike | None, width: int) -> Floats:
    checked = np.ones(width) if weights is None else as_rows(np.ravel(weights))[:, 0].astype(float)
    if len(checked) not in (1, width):
        raise InputError(
            "bad_weights",
            f"There are {len(checked):,} weights for {width:,} columns; give one for each column.",
        )
    if not (np.isfinite(checked) & (checked >= 0)).all() or not checked.any():
        raise InputError(
            "bad_weights", "Weights must be numbers of at least 0, and some must be above 0."
        )
    return np.broadcast_to(checked, width)


def _require_snapshots(pool: Pool, labels: Sequence[str]) -> None:
    for name, rows in zip(labels, pool.rows, strict=True):
        if not len(rows):
            raise InputError("no_numbers", f"The selected part of {name} holds no number.")


def _is_tame(pool: Pool) -> bool:
    """Whether every value is there, and small enough to be squared."""
    from attractory.core.overlap.kernels import sum_of_squares

    def squares(panel: slice) -> float:
        return sum(sum_of_squares(block) for _, block in pool.raw(panel))

    total = sum(in_parallel(squares, pool.panels(SURVEY_PANEL)))
    return total * float(pool.root_weights.max()) ** 2 < LARGEST_SQUARES


def _without_gaps(
    pool: Pool, labels: Sequence[str], allocate: Allocate, warnings: list[Caveat]
) -> Pool:
    whole = pool
    pool = pool.take(np.flatnonzero(_gaps_in_snapshots(pool) < pool.width))
    _require_snapshots(pool, labels)
    missing = _worst_share_missing(pool)
    if (missing[pool.root_weights > 0] > 0.5).all():
        raise InputError(
            "no_shared_cells",
            "Every column is missing in over half of some run; compare runs that share columns.",
        )
    pool = replace(pool, root_weights=np.where(missing > 0.5, 0.0, pool.root_weights))
    gaps, weights = _gaps_in_snapshots(pool), pool.root_weights**2
    lost = np.bincount(pool.run_numbers, gaps > 0) / np.diff(pool.starts)
    if lost.max() <= AFFORDABLE_LOSS:
        pool = pool.take(np.flatnonzero(gaps == 0))
    elif weights[missing > 0].sum() <= AFFORDABLE_LOSS * weights.sum():
        pool = replace(pool, root_weights=np.where(missing > 0, 0.0, pool.root_weights))
    else:
        pool = replace(pool, fills=_cell_means(pool, allocate))
        share = gaps.sum() / (len(pool) * pool.width)
        message = (
            f"{gaps.sum():,} missing values ({100 * share:.2g}%) are too scattered to leave out, "
            "so each was replaced by its cell's mean over its run."
        )
        warnings.append(Caveat("filled_gaps", message))
    if cells := whole.width - pool.width:
        message = f"Left out of all runs for missing values: {cells:,} of {whole.width:,} cells."
        warnings.append(Caveat("missing_cells", message))
    if snapshots := len(whole) - len(pool):
        message = f"Left out for missing values: {snapshots:,} of {len(whole):,} snapshots."
        warnings.append(Caveat("missing_snapshots", message))
    return pool


def _worst_share_missing(pool: Pool) -> Floats:
    """For each cell, the largest share of any one run's snapshots that lack it."""
    worst = np.zeros(len(pool.root_weights))
    for panel in pool.panels():
        shares = [(~np.isfinite(block)).mean(axis=0) for _, block in pool.raw(panel)]
        worst[panel][pool.kept(panel)] = np.max(shares, axis=0)
    return worst


def _cell_means(pool: Pool, allocate: Allocate) -> Floats:
    """Each run's mean in the cells with weight, and NaN in the others."""
    means = allocate((len(pool.runs), len(pool.root_weights)))
    means[:] = np.nan
    for panel in pool.panels():
        for mean, (_, block) in zip(means, pool.raw(panel), strict=True):
            mean[panel][pool.kept(panel)] = block.mean(0, float, where=np.isfinite(block))
    return means
