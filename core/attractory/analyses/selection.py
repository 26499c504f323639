"""The parameters that pick and prepare a dataset's rows, and the lazy view that they give."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from pydantic import model_validator

from attractory.analyses.parameters import MOST_ROWS, Many, Parameters, Text, option
from attractory.core.arrays import Floats, Ints
from attractory.core.errors import InputError
from attractory.core.indexing import as_slice
from attractory.core.moments import pooled_moments
from attractory.core.threads import blocks
from attractory.core.timeline import Timeline
from attractory.core.wording import listed
from attractory.formats.dataset import Columns, Dataset

BLOCK_CELLS = 2**21


class Selection(Parameters):
    columns: Many[Text] | None = option("The columns, or a snapshot's fields, to use; else all.")
    start: float | None = option("The first time to use.")
    stop: float | None = option("The last time to use.")
    stride: int = option("Use every n-th row.", 1, advanced=True, ge=1, le=MOST_ROWS)
    offset: Many[float] | None = option(
        "Subtracted from the values: one number, or one for each column.", advanced=True
    )
    scale: Many[float] | None = option(
        "Divides the values, after the offset: one number, or one for each column.", advanced=True
    )
    standardize: bool = option("Give each column mean 0 and standard deviation 1.", False)

    @model_validator(mode="after")
    def _check_selection(self) -> Self:
        if self.start is not None and self.stop is not None and self.start > self.stop:
            raise ValueError(f"start ({self.start:g}) must not be after stop ({self.stop:g})")
        if self.scale and 0 in self.scale:
            raise ValueError("scale must not be 0")
        if self.columns and len(set(self.columns)) < len(self.columns):
            raise ValueError("columns must not name a column twice")
        return self

    def refuse_selection(self) -> None:
        """For an input that is a job, whose rows were selected when it ran."""
        given = [
            name
            for name, field in Selection.model_fields.items()
            if name not in Parameters.model_fields and getattr(self, name) != field.default
        ]
        if given:
            raise InputError(
                "selection_on_job",
                f"{', '.join(given)} can select only from a dataset, and the input is a job; "
                "set that in the job which reads the dataset.",
            )


@dataclass(frozen=True)
class Selected:
    """(z − offset) / scale of some rows and columns of a dataset, read only when sliced."""

    dataset: Dataset
    row_numbers: Ints
    column_numbers: Ints
    timeline: Timeline
    columns: Columns
    offset: Floats | None = None
    scale: Floats | None = None

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.row_numbers), len(self.column_numbers)

    def __getitem__(self, window: tuple[slice | Ints, slice]) -> Floats:
        rows, columns = window
        block = self._view[rows, columns] if self._view is not None else self._cells(rows, columns)
        if self.offset is not None:
            block = block - self.offset[columns]
        return block if self.scale is None else block / self.scale[columns]

    @cached_property
    def _view(self) -> Floats | None:
        """The chosen cells, if they are evenly spaced and so need no copy."""
        down, across = as_slice(self.row_numbers), as_slice(self.column_numbers)
        even = isinstance(down, slice) and isinstance(across, slice)
        return np.asarray(self.dataset.values)[down, across] if even else None

    def _cells(self, rows: slice | Ints, columns: slice) -> Floats:
        down, across = as_slice(self.row_numbers[rows]), as_slice(self.column_numbers[columns])
        if not isinstance(down, slice) and not isinstance(across, slice):
            down = down[:, None]
        return np.asarray(self.dataset.values)[down, across]

    def load(self) -> Floats:
        """All values. Without an offset or a scale this may be a read-only view of the file."""
        return self[:, :]

    def row_blocks(self) -> Iterator[Floats]:
        rows, width = self.shape
        return (self[block, :] for block in blocks(rows, max(BLOCK_CELLS // width, 1)))

    def rescaled(self, offset: Floats, scale: Floats) -> Self:
        """(these values − offset) / scale."""
        old_scale = 1.0 if self.scale is None else self.scale
        old_offset = 0.0 if self.offset is None else self.offset
        return replace(
            self,
            offset=old_offset + offset * old_scale,
            scale=old_scale * scale,
            columns=replace(self.columns, units=()),
        )

    def extended(self, stride: int) -> Self:
        """With the rows before `start` and after `stop` too, at the same stride."""
        rows = np.arange(self.row_numbers[0] % stride, len(self.dataset.values), stride)
        # Where time restarts, the selected rows come in stretches, and not all are among these.
        time, own = self.dataset.timeline.time[rows], self.timeline.time
        rows = np.union1d(self.row_numbers, rows[~((time >= own.min()) & (time <= own.max()))])
        return replace(self, row_numbers=rows, timeline=self.dataset.timeline.take(rows, stride))

    def narrowed(self, kept: Ints) -> Self:
        """Only these of the columns, in this order."""
        return replace(
            self,
            column_numbers=self.column_numbers[kept],
            columns=_describe(self.dataset.columns, self.column_numbers[kept], self.scale is None),
            offset=None if self.offset is None else self.offset[kept],
            scale=None if self.scale is None else self.scale[kept],
        )


def select(dataset: Dataset, selection: Selection) -> Selected:
    """Apply all of the selection but `standardize`, which may need other runs or a basis."""
    rows = _rows_between(dataset, selection.start, selection.stop)[:: selection.stride]
    columns = _columns_named(dataset, selection.columns)
    whole = len(rows) == len(dataset.timeline) and selection.stride == 1
    return Selected(
        dataset,
        rows,
        columns,
        dataset.timeline if whole else dataset.timeline.take(rows, selection.stride),
        _describe(dataset.columns, columns, keep_units=selection.scale is None),
        _for_each_column("offset", selection.offset, len(columns)),
        _for_each_column("scale", selection.scale, len(columns)),
    )


def standardized(runs: Sequence[Selected]) -> list[Selected]:
    """The runs, with one pooled mean and scale."""
    mean, deviation = pooled_moments(block for run in runs for block in run.row_blocks())
    return [run.rescaled(mean, deviation) for run in runs]


def _rows_between(dataset: Dataset, start: float | None, stop: float | None) -> Ints:
    time = dataset.timeline.time
    # A bound typed as 0.3 must include the row that was computed as 0.30000000000000004.
    slack = 1e-3 * dataset.timeline.dt
    inside = np.ones(len(time), bool)
    if start is not None:
        inside &= time >= start - slack
    if stop is not None:
        inside &= time <= stop + slack
    if not inside.any():
        raise InputError(
            "empty_selection",
            f"No row of {dataset.name} lies between start and stop; its times run from "
            f"{np.nanmin(time):.12g} to {np.nanmax(time):.12g}.",
        )
    return np.flatnonzero(inside)


def _columns_named(dataset: Dataset, wanted: Sequence[str] | None) -> Ints:
    columns = dataset.columns
    if wanted is None:
        return np.arange(columns.width)
    fields = columns.grid.fields if columns.grid else ()
    known = dict(zip(fields, np.arange(columns.width).reshape(len(fields) or 1, -1), strict=False))
    if not set(wanted) <= set(known):
        known |= {columns.name(n): np.array([n]) for n in range(columns.width)}
    for name in wanted:
        if name not in known:
            shown = listed(list(known), most=30)
            raise InputError(
                "unknown_column", f"{dataset.name} has no column {name}; it has {shown}."
            )
    return np.concatenate([known[name] for name in wanted])


def _describe(columns: Columns, chosen: Ints, keep_units: bool) -> Columns:
    units = tuple(columns.units[n] for n in chosen) if columns.units and keep_units else ()
    if np.array_equal(chosen, np.arange(columns.width)):
        return replace(columns, units=units)
    if grid := columns.grid:
        points = len(grid.points)
        fields = chosen[::points] // points
        if np.array_equal(chosen, (fields[:, None] * points + np.arange(points)).ravel()):
            kept = replace(grid, fields=tuple(grid.fields[n] for n in fields))
            return Columns(len(chosen), units=units, grid=kept)
    return Columns(len(chosen), tuple(columns.name(n) for n in chosen), units)


def _for_each_column(name: str, given: Sequence[float] | None, width: int) -> Floats | None:
    if given is None:
        return None
    if len(given) not in (1, width):
        raise InputError(
            "bad_parameter",
            f"{name} has {len(given)} numbers; give one, or one for each of the {width} columns.",
        )
    return np.broadcast_to(np.array(given, float), width)
