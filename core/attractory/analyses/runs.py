"""Several datasets as runs of one experiment: the same columns, one set of weights, one scale."""

import tempfile
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import reduce
from typing import Self

import numpy as np
from pydantic import model_validator

from attractory.analyses.parameters import Many, Text, option, source
from attractory.analyses.seam import Context
from attractory.analyses.selection import Selected, Selection, select, standardized
from attractory.analyses.weights import best_described, shared_weights
from attractory.core.arrays import Bools, Floats, Ints
from attractory.core.errors import InputError
from attractory.core.overlap.pool import Allocate
from attractory.core.results import Caveat
from attractory.core.timeline import MISSING, Timeline
from attractory.formats.dataset import Columns, Dataset, Grid

LARGEST_IN_MEMORY = 2**22
# Files round their coordinates, so points may differ by this share of the grid's extent.
SAME_POINT = 1e-5


class RunSelection(Selection):
    weights: Text | None = source(
        "A dataset with one row or column of cell areas or volumes; else the inputs' own.",
        "dataset",
        default=None,
    )
    region: Many[float] | None = option(
        "Use only this box of the grid: the least and greatest x, then y, then z.", advanced=True
    )

    @model_validator(mode="after")
    def _check_region(self) -> Self:
        low, high = (self.region or ())[::2], (self.region or ())[1::2]
        if len(low) != len(high) or any(a > b for a, b in zip(low, high, strict=True)):
            raise ValueError("region must hold a least and then a greatest value for each axis")
        return self


@dataclass(frozen=True)
class Runs:
    selected: Sequence[Selected]
    labels: tuple[str, ...]
    weights: Floats | None
    warnings: tuple[Caveat, ...]

    @property
    def columns(self) -> Columns:
        return best_described(self.selected).columns


def open_runs(ids: Sequence[str], selection: RunSelection, context: Context) -> Runs:
    datasets = [context.dataset(id) for id in ids]
    runs = _all_matched([select(dataset, selection) for dataset in datasets])
    given = context.dataset(selection.weights) if selection.weights else None
    weights, warnings = shared_weights(runs, given, selection.region)
    if selection.standardize:
        runs = standardized(runs)
    return Runs(runs, _distinct([dataset.name for dataset in datasets]), weights, warnings)


def numeric_attributes(datasets: Sequence[Dataset]) -> dict[str, Floats]:
    """Each attribute's number in each run, and NaN where a run has none."""
    found: dict[str, Floats] = {}
    for run, dataset in enumerate(datasets):
        for attribute in dataset.attributes:
            try:
                number = float(attribute.value)
            except ValueError:
                continue
            found.setdefault(attribute.name, np.full(len(datasets), np.nan))[run] = number
    return found


def joined_timeline(runs: Sequence[Selected], present: Bools) -> Timeline:
    """The runs' rows one after another, with each run in segments of its own."""
    timelines = [run.timeline for run in runs]
    firsts = np.cumsum([0, *(timeline.segment_count for timeline in timelines[:-1])])
    segments = [
        np.where(timeline.present, timeline.segment + first, MISSING)
        for timeline, first in zip(timelines, firsts, strict=True)
    ]
    return Timeline(
        np.concatenate([timeline.time for timeline in timelines]),
        timelines[0].dt,
        np.concatenate(segments, dtype=np.int32),
        timelines[0].unit if len({timeline.unit for timeline in timelines}) == 1 else "",
    ).without(~present)


def scratch_allocator(context: Context) -> Allocate:
    """Large arrays live in nameless files, whose pages the system can take back."""

    def allocate(shape: tuple[int, int]) -> Floats:
        if shape[0] * shape[1] <= LARGEST_IN_MEMORY:
            return np.zeros(shape)
        with tempfile.TemporaryFile(dir=context.scratch) as file:
            return np.memmap(file, np.float64, "w+", shape=shape)

    return allocate


def matched(run: Selected, first: Selected) -> Selected:
    """The run with its columns in the first run's order, or a refusal that names both."""
    names = first.dataset.name, run.dataset.name
    if run.shape[1] != first.shape[1]:
        raise InputError(
            "different_widths",
            f"{names[0]} has {first.shape[1]:,} columns and {names[1]} has {run.shape[1]:,}; "
            "select columns that all runs have.",
        )
    ours, theirs = first.columns, run.columns
    order: Ints | None = None
    if (grid := first.dataset.columns.grid) and (other := run.dataset.columns.grid):
        _require_same_points(grid, other, names)
    if ours.grid and theirs.grid:
        points = len(ours.grid.points)
        fields = _order(ours.grid.fields, theirs.grid.fields, names, "field")
        order = (fields[:, None] * points + np.arange(points)).ravel()
    elif first.dataset.columns.names and run.dataset.columns.names:
        order = _order(ours.names, theirs.names, names, "column")
    if order is not None:
        # Offsets and scales are given in the first run's order, so they stay where they are.
        run = replace(run.narrowed(order), offset=run.offset, scale=run.scale)
    _require_same_units(first, run)
    return run


def _all_matched(runs: Sequence[Selected]) -> list[Selected]:
    """Each run matched to the first of every kind, as the very first may be a bare array."""
    firsts: dict[tuple[bool, bool, bool], Selected] = {}
    found = []
    for run in runs:
        found.append(reduce(matched, firsts.values(), run))
        columns = run.dataset.columns
        firsts.setdefault((bool(columns.names), bool(columns.grid), any(columns.units)), found[-1])
    return found


def _order(ours: Sequence[str], theirs: Sequence[str], names: tuple[str, str], kind: str) -> Ints:
    if ours == theirs:
        return np.arange(len(ours))
    place = {name: number for number, name in enumerate(theirs)}
    lacking = [name for name in ours if name not in place]
    if lacking or len(set(ours)) < len(ours):
        problem = f"has no {kind} {lacking[0]}" if lacking else "repeats other names"
        raise InputError(
            "different_columns",
            f"Unlike {names[0]}, {names[1]} {problem}; select {kind}s that all runs have.",
        )
    return np.array([place[name] for name in ours])


def _require_same_points(ours: Grid, theirs: Grid, names: tuple[str, str]) -> None:
    slack = SAME_POINT * np.ptp(ours.points, axis=0).max()
    if (
        ours.points.shape != theirs.points.shape
        or np.abs(ours.points - theirs.points).max() > slack
    ):
        raise InputError(
            "different_grids",
            f"{names[0]} and {names[1]} lie on different grids; interpolate them onto one.",
        )


def _require_same_units(first: Selected, run: Selected) -> None:
    ours, theirs = first.dataset.columns, run.dataset.columns
    if not (ours.units and theirs.units):
        return
    for a, b in zip(first.column_numbers, run.column_numbers, strict=True):
        if ours.units[a] and theirs.units[b] and ours.units[a] != theirs.units[b]:
            raise InputError(
                "different_units",
                f"{ours.name(a)} is in {ours.units[a]} in {first.dataset.name} and in "
                f"{theirs.units[b]} in {run.dataset.name}; convert one of them.",
            )


def _distinct(names: Sequence[str]) -> tuple[str, ...]:
    """Solvers give every run's file the same name."""
    return tuple(
        f"{name} ({number + 1})" if names.count(name) > 1 else name
        for number, name in enumerate(names)
    )
