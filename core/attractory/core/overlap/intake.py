"""Checks runs and weights at the door."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from attractory.core.arrays import Bools, Floats, as_rows
from attractory.core.errors import InputError
from attractory.core.overlap.gaps import require_snapshots, without_gaps
from attractory.core.overlap.pool import Allocate, Pool, Snapshots, all_rows
from attractory.core.results import Caveat
from attractory.core.threads import blocks, in_parallel

MOST_RUNS = 1000
LARGEST_VALUE = 1e135
SURVEY_PANEL, SURVEY_ROWS = 4096, 2**18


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
    rows = all_rows(runs)
    if selected is not None:
        if [np.shape(flags) for flags in selected] != [numbers.shape for numbers in rows]:
            raise InputError("bad_parameter", "selected must hold a flag for each row of each run.")
        rows = [np.flatnonzero(flags) for flags in selected]
    pool = Pool(runs, rows, np.sqrt(_as_weights(weights, width)), np.zeros(width))
    require_snapshots(pool, labels)
    warnings: tuple[Caveat, ...] = ()
    if not _is_tame(pool):
        pool, warnings = without_gaps(pool, labels, allocate)
        if not _is_tame(pool):
            raise InputError(
                "values_too_large", "The values are too large to square; divide them by a scale."
            )
    return replace(pool, origin=_origin(pool)), warnings


def _origin(pool: Pool) -> Floats:
    """Each cell's value nearest 0 in a few snapshots of every run.

    Like a mean, it takes out a large mean flow. Unlike one, it cannot be dragged off by a diverged
    snapshot, to where the others would all round to the same point.
    """
    origin = np.full(len(pool.origin), np.inf)
    for run, rows in zip(pool.runs, pool.rows, strict=True):
        for values in np.asarray(run[rows[[0, len(rows) // 2, -1]], :]):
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


def _is_tame(pool: Pool) -> bool:
    """Whether every value is there, and small enough to be squared."""

    def is_small(block: Floats) -> bool:
        whole = block.flags.c_contiguous
        squares = np.vdot(block, block) if whole else np.einsum("ij,ij->", block, block)
        # Squares are the quickest to find, but in float32 they can overflow.
        return float(squares) < limit**2 or float(np.abs(block).max()) < limit

    limit = LARGEST_VALUE / max(float(pool.root_weights.max()), 1.0)
    parts = map(pool.span, blocks(len(pool), SURVEY_ROWS))
    readings = [part.raw(panel) for part in parts for panel in part.panels(SURVEY_PANEL)]
    return all(in_parallel(lambda reading: all(is_small(u) for _, u in reading), readings))
