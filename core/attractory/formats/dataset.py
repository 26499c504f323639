"""A dataset: rows in time, whatever file they came from."""

from dataclasses import dataclass

from attractory.core.arrays import Floats
from attractory.core.results import Caveat
from attractory.core.timeline import Timeline


@dataclass(frozen=True)
class Grid:
    """Where a snapshot's values lie. A row holds every point of one field, then of the next.

    `points` has shape (points, axes). `shape` is their C-order layout, or empty if they have none.
    """

    points: Floats
    fields: tuple[str, ...]
    shape: tuple[int, ...] = ()
    unit: str = ""


@dataclass(frozen=True)
class Columns:
    """What the columns are. `names` and `units` are empty where the file gives none."""

    width: int
    names: tuple[str, ...] = ()
    units: tuple[str, ...] = ()
    grid: Grid | None = None

    def name(self, column: int) -> str:
        if self.names:
            return self.names[column]
        if self.grid:
            field, point = divmod(column, len(self.grid.points))
            return f"{self.grid.fields[field]}[{point}]"
        return f"column_{column + 1}"

    @property
    def unit(self) -> str:
        """The unit that all columns share, or nothing."""
        return self.units[0] if len(set(self.units)) == 1 else ""


@dataclass(frozen=True)
class Attribute:
    name: str
    value: str


@dataclass(frozen=True)
class Dataset:
    """`values` is rows × width, float32 or float64, maybe memory-mapped; NaN is a missing cell.

    The timeline breaks only where time does: which rows are missing depends on the columns that
    an analysis selects. `weights` holds a cell area or volume for each column.
    """

    name: str
    values: Floats
    timeline: Timeline
    columns: Columns
    weights: Floats | None = None
    attributes: tuple[Attribute, ...] = ()
    warnings: tuple[Caveat, ...] = ()
