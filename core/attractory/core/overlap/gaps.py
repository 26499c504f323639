"""What happens to missing values.

A cell that is missing in over half of any run is left out of all runs, and so is a snapshot that
lacks over half of its cells. For the gaps that remain, the first of these that applies is taken:

1. leave out the snapshots with gaps, if that is at most a tenth of each run;
2. leave out the cells with gaps, if they hold at most a tenth of the weight;
3. leave out the snapshots with gaps, if that is at most half of each run, or rows are short;
4. fill the gaps from each run's own modes.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from attractory.core import progress
from attractory.core.arrays import Bools, Floats
from attractory.core.errors import InputError
from attractory.core.overlap.filling import filled
from attractory.core.overlap.pool import Allocate, Pool
from attractory.core.results import Caveat

SMALL_LOSS, LARGEST_LOSS = 0.1, 0.5
# In shorter rows, the other cells say too little about a missing one.
NARROWEST_TO_FILL = 16


def without_gaps(
    whole: Pool, labels: Sequence[str], allocate: Allocate
) -> tuple[Pool, tuple[Caveat, ...]]:
    """The pool with no missing value, and what was done to it."""
    pool, missing, gaps = _mostly_present(whole, labels, whole.gaps() < whole.width)
    weights, messages = pool.root_weights**2, {}
    lost = np.bincount(pool.run_numbers, gaps > 0) / np.diff(pool.starts)
    few_cells = weights[missing > 0].sum() <= SMALL_LOSS * weights.sum()
    affordable = LARGEST_LOSS if pool.width >= NARROWEST_TO_FILL else 1
    if lost.max() <= (SMALL_LOSS if few_cells else affordable):
        if lost.max() == 1:
            raise InputError(
                "no_whole_snapshot",
                f"Every row of {labels[int(lost.argmax())]} has a gap; select columns that were "
                "recorded at the same times.",
            )
        pool = pool.take(np.flatnonzero(gaps == 0))
    elif few_cells:
        pool = replace(pool, root_weights=np.where(missing > 0, 0.0, pool.root_weights))
    else:
        progress.report(0, "Filling gaps")
        runs = [
            filled(run, rows, pool.root_weights, allocate)
            for run, rows in zip(pool.runs, pool.rows, strict=True)
        ]
        pool = replace(pool, runs=runs)
        messages["filled_gaps"] = (
            f"{gaps.sum():,} missing values ({100 * gaps.mean() / pool.width:.2g}%) are too "
            "scattered to leave out, so they were estimated from each run's own modes."
        )
    if cells := whole.width - pool.width:
        messages["missing_cells"] = (
            f"Left out of all runs for missing values: {cells:,} of {whole.width:,} cells."
        )
    if snapshots := len(whole) - len(pool):
        messages["missing_snapshots"] = (
            f"Left out for missing values: {snapshots:,} of {len(whole):,} snapshots."
        )
    return pool, tuple(Caveat(*entry) for entry in messages.items())


def leftovers(pool: Pool) -> Pool:
    """The runs' other snapshots, as far as they can be measured in the same way."""
    unused = np.flatnonzero(~pool.aligned(np.ones(len(pool), bool), False))
    others = pool.whole().take(unused)
    return others.take(np.flatnonzero(others.gaps() == 0)) if len(others) else others


def require_snapshots(pool: Pool, labels: Sequence[str]) -> None:
    for name, rows in zip(labels, pool.rows, strict=True):
        if not len(rows):
            raise InputError("no_numbers", f"The selected part of {name} holds no number.")


def _mostly_present(pool: Pool, labels: Sequence[str], kept: Bools) -> tuple[Pool, Floats, Floats]:
    """What is left of the `kept` snapshots, each cell's worst share missing, and the gaps."""
    pool = pool.take(np.flatnonzero(kept))
    require_snapshots(pool, labels)
    missing = np.ones(len(pool.root_weights))
    for panel in pool.panels():
        shares = [(~np.isfinite(block)).mean(axis=0) for _, block in pool.raw(panel)]
        missing[panel][pool.kept(panel)] = np.max(shares, axis=0)
    if (missing > LARGEST_LOSS).all():
        raise InputError(
            "no_shared_cells",
            "Every column is missing in over half of some run; compare runs that share columns.",
        )
    pool = replace(pool, root_weights=np.where(missing > LARGEST_LOSS, 0.0, pool.root_weights))
    gaps = pool.gaps()
    kept = gaps <= LARGEST_LOSS * pool.width
    return (pool, missing, gaps) if kept.all() else _mostly_present(pool, labels, kept)
