"""What a user is told about a dataset, small enough for a database row."""

from typing import Self

import numpy as np
from pydantic import BaseModel, ConfigDict, Field

from attractory.core.arrays import Floats
from attractory.formats.dataset import Dataset, Grid

MOST_NAMES = 1000
SHORTENED_NAMES = 24
PREVIEW_ROWS = 5
TRACE_ROWS = 400
TRACE_COLUMNS = 6


class Plain(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False)


class ReadWarning(Plain):
    code: str
    message: str


class GridSummary(Plain):
    points: int = Field(description="The number of points in a snapshot.")
    axes: int = Field(description="The number of coordinates of a point.")
    shape: list[int] = Field(description="The points' layout; empty if they have none.")
    fields: list[str] = Field(description="A row holds every point of one field, then of the next.")
    unit: str = Field(description="The unit of the coordinates.")

    @classmethod
    def of(cls, grid: Grid) -> Self:
        points, axes = grid.points.shape
        shape, fields = list(grid.shape), list(grid.fields)
        return cls(points=points, axes=axes, shape=shape, fields=fields, unit=grid.unit)


class Trace(Plain):
    """A few columns at a few hundred times, for a preview plot."""

    time: list[float]
    columns: list[str]
    values: list[list[float | None]] = Field(description="One list for each of the columns.")


class DatasetSummary(Plain):
    format: str = Field(description="The kind of file that was recognised.")
    rows: int = Field(description="The number of times.")
    width: int = Field(description="The number of values at each time.")
    columns: list[str] = Field(description="Names, without time; only the first few of a field.")
    units: list[str] = Field(description="The unit of each of `columns`, or an empty string.")
    dt: float = Field(description="The time between rows.")
    time_unit: str
    start: float = Field(description="The earliest time.")
    stop: float = Field(description="The latest time.")
    clock_start: str = Field(description="The clock's reading at time 0, if the file has a clock.")
    segments: int = Field(description="Unbroken runs of rows; a gap or a missing row ends one.")
    has_weights: bool = Field(description="Whether each column has a cell area or volume.")
    grid: GridSummary | None = Field(description="Where a snapshot's values lie, if known.")
    preview: list[list[float | None]] = Field(
        description="The first rows of `columns`; a missing cell is null."
    )
    trace: Trace
    warnings: list[ReadWarning]


def summarize(
    dataset: Dataset, format: str, segments: int, clock_start: str, live: np.ndarray
) -> DatasetSummary:
    """`live` holds the numbers of the columns that vary, which are the ones worth plotting."""
    columns, timeline = dataset.columns, dataset.timeline
    in_full = columns.grid is None and columns.width <= MOST_NAMES
    shown = columns.width if in_full else min(columns.width, SHORTENED_NAMES)
    rows = _spread(len(timeline), TRACE_ROWS)
    live = live if live.size else np.arange(columns.width)
    traced = live[:TRACE_COLUMNS] if in_full else live[_spread(len(live), TRACE_COLUMNS)]
    return DatasetSummary(
        format=format,
        rows=len(timeline),
        width=columns.width,
        columns=[columns.name(n) for n in range(shown)],
        units=list(columns.units[:shown]) or [""] * shown,
        dt=timeline.dt,
        time_unit=timeline.unit,
        start=float(timeline.time.min()),
        stop=float(timeline.time.max()),
        clock_start=clock_start,
        segments=segments,
        has_weights=dataset.weights is not None,
        grid=columns.grid and GridSummary.of(columns.grid),
        preview=_with_nulls(dataset.values[:PREVIEW_ROWS, :shown]),
        trace=Trace(
            time=timeline.time[rows].tolist(),
            columns=[columns.name(n) for n in traced],
            values=_with_nulls(_cells(dataset.values, rows, traced).T),
        ),
        warnings=[ReadWarning(code=w.code, message=w.message) for w in dataset.warnings],
    )


def _spread(count: int, most: int) -> np.ndarray:
    return np.linspace(0, count - 1, min(count, most)).round().astype(int)


def _cells(values: Floats, rows: np.ndarray, columns: np.ndarray) -> Floats:
    """Read from the file, since touching a map at scattered places makes much of it resident."""
    assert isinstance(values, np.memmap) and values.filename
    places = values.offset + (rows[:, None] * values.shape[1] + columns) * values.itemsize
    with open(values.filename, "rb", buffering=0) as file:  # noqa: PTH123
        cells = []
        for place in places.ravel().tolist():
            file.seek(place)
            cells.append(file.read(values.itemsize))
    return np.frombuffer(b"".join(cells), values.dtype).reshape(places.shape)


def _with_nulls(block: Floats) -> list[list[float | None]]:
    # Through text, so that a float32 0.1 shows as 0.1.
    return [[float(str(cell)) if np.isfinite(cell) else None for cell in row] for row in block]
