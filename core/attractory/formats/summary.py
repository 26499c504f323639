"""What a user is told about a dataset, small enough for a database row."""

from typing import Self

from pydantic import BaseModel, ConfigDict, Field

from attractory.formats.dataset import Grid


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
