"""The one set of weights under which several runs are compared."""

from collections.abc import Sequence

import numpy as np

from attractory.analyses.selection import Selected
from attractory.core.arrays import Bools, Floats
from attractory.core.errors import InputError
from attractory.core.results import Caveat
from attractory.formats.dataset import Dataset


def best_described(runs: Sequence[Selected]) -> Selected:
    """The first of the matched runs with a grid, else with names, else the very first."""
    return min(runs, key=lambda run: (not run.dataset.columns.grid, not run.dataset.columns.names))


def shared_weights(
    runs: Sequence[Selected], given: Dataset | None, region: Sequence[float] | None
) -> tuple[Floats | None, tuple[Caveat, ...]]:
    """A weight for each selected column: the `given` or the runs' own, and 0 outside the region."""
    weights, warnings = (_given(given, best_described(runs)), ()) if given else _own(runs)
    if region:
        weights = np.where(_inside(region, runs), 1.0 if weights is None else weights, 0.0)
    return weights, warnings


def _given(given: Dataset, run: Selected) -> Floats:
    columns = run.dataset.columns
    if 1 not in given.values.shape:
        raise InputError(
            "bad_weights",
            f"{given.name} has {given.values.shape[0]:,} rows and {given.values.shape[1]:,} "
            "columns; weights are one row or one column.",
        )
    weights = np.asarray(given.values, float).ravel()
    named = dict(zip(given.columns.names, weights, strict=False))
    if len(named) == len(weights) and not named.keys().isdisjoint(run.columns.names):
        if lacking := [name for name in run.columns.names if name not in named]:
            raise InputError(
                "bad_weights",
                f"{given.name} gives weights by name and has none for {lacking[0]}; name its "
                f"columns as {run.dataset.name} does.",
            )
        return np.array([named[name] for name in run.columns.names])
    if len(weights) == columns.width:
        return weights[run.column_numbers]
    if columns.grid and len(weights) == len(columns.grid.points):
        return weights[run.column_numbers % len(weights)]
    if len(weights) in (1, run.shape[1]):
        return weights
    raise InputError(
        "bad_weights",
        f"{given.name} holds {len(weights):,} weights and {run.dataset.name} has "
        f"{columns.width:,} columns; give one for each column, or for each point of the grid.",
    )


def _own(runs: Sequence[Selected]) -> tuple[Floats | None, tuple[Caveat, ...]]:
    weights, owner = None, ""
    for run in runs:
        if run.dataset.weights is None:
            continue
        own = run.dataset.weights[run.column_numbers]
        if weights is None:
            weights, owner = own, run.dataset.name
        elif not np.allclose(own, weights, rtol=1e-3, atol=0, equal_nan=True):
            raise InputError(
                "different_weights",
                f"{owner} and {run.dataset.name} have different cell weights; set weights to the "
                "ones to use.",
            )
    if weights is None or all(run.dataset.weights is not None for run in runs):
        return weights, ()
    message = f"Some runs have no cell weights, so those of {owner} were used for all."
    return weights, (Caveat("borrowed_weights", message),)


def _inside(region: Sequence[float], runs: Sequence[Selected]) -> Bools:
    run = best_described(runs)
    if not (grid := run.dataset.columns.grid):
        raise InputError(
            "no_grid", "A region needs a grid, and no input has one; use columns or zero weights."
        )
    low, high = np.reshape(region, (-1, 2)).T
    points = grid.points[:, : len(low)]
    if len(low) == points.shape[1]:
        slack = 1e-7 * np.abs(points).max(axis=0)  # coordinates may have been float32
        inside = ((points >= low - slack) & (points <= high + slack)).all(axis=1)
        if (chosen := inside[run.column_numbers % len(points)]).any():
            return np.asarray(chosen)
    extent = ", ".join(f"{line.min():.6g} to {line.max():.6g}" for line in grid.points.T)
    raise InputError(
        "empty_region", f"The region holds no point of the grid, whose axes run from {extent}."
    )
