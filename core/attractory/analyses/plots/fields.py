"""Draws snapshots, modes and centroids: on their grid if they have one, else as bars or lines."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from attractory.analyses.drawing import dots
from attractory.core.arrays import Floats
from attractory.core.indexing import spread_out
from attractory.core.wording import label
from attractory.formats.dataset import Columns, Grid

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.cm import ScalarMappable
    from matplotlib.figure import Figure

MOST_BARS = 32
MOST_FIELDS = 3
MOST_CELLS = 100_000
SQUARISH = 0.7
AXIS_NAMES = "xyz"


def draw_fields(
    figure: Figure,
    rows: Floats | Sequence[Floats],
    titles: Sequence[str],
    columns: Columns | None,
    *,
    signed: bool = True,
    unit: str = "",
) -> None:
    """Fill the figure with a titled panel for each row, and for each of its grid's first fields.

    `signed` rows, such as modes, each get colours that are symmetric about zero and span their own
    largest value. Other rows, such as centroids, share one scale for each field.
    """
    columns = columns or Columns(len(rows[0]))
    grid = columns.grid
    fields = grid.fields[:MOST_FIELDS] if grid else ("",)
    plane = _plane(grid) if grid else ()
    aspect = 0.0
    if grid and len(plane) == 2:
        extent = np.ptp(grid.points[:, plane], axis=0)
        aspect = float(np.clip(extent[1] / extent[0], 0.25, 1.0))
    across, width = min(len(rows), 2 if len(rows) <= 8 else 3), 7.0
    if len(fields) > 1:
        across = len(fields)
    elif aspect > SQUARISH and len(rows) > 4:  # two across would not fit on a page
        across = min(-(-len(rows) // 2), 4)
        width = 2.5 * across
    down = -(-len(rows) * len(fields) // across)
    heading = 0.3 + 0.15 * max(title.count("\n") for title in titles)
    height = heading + (0.8 * width / across * aspect if aspect else 1.4)
    figure.set_size_inches(width, 0.9 + down * height)
    panels = figure.subplots(down, across, squeeze=False).ravel()
    used = len(rows) * len(fields)
    upper = list(panels[: max(used - across, 0)])
    for number, field in enumerate(fields):
        own = panels[number :: len(fields)][: len(rows)]
        values = np.array(
            [np.split(row, len(grid.fields))[number] if grid else row for row in rows]
        )
        name = label(field or "Value", unit)
        if grid and len(plane) == 2:
            _draw_planes(figure, own, values, grid, name, signed)
        else:
            _draw_profiles(own, values, columns, name, upper)
            if not signed:
                limits = np.array([axes.get_ylim() for axes in own])
                for axes in own:
                    axes.set_ylim(limits.min(), limits.max())
        for axes, title in zip(own, titles, strict=True):
            axes.set_title(title if len(fields) == 1 else f"{title}: {field}")
    for number, axes in enumerate(panels):
        axes.set_visible(number < used)
        if axes in upper:
            axes.set_xlabel("")
            axes.tick_params(labelbottom=False)
        if number % across and (len(fields) == 1 or len(plane) == 2):
            axes.set_ylabel("")


def _plane(grid: Grid) -> list[int]:
    """The axes to draw along: the two on which the points spread most, or one, or none."""
    extent = np.ptp(grid.points, axis=0)
    widest = np.argsort(-extent, kind="stable")[:2]
    return sorted(int(axis) for axis in widest if extent[axis] > 1e-9 * extent.max())


def _draw_planes(
    figure: Figure, panels: Any, values: Floats, grid: Grid, name: str, signed: bool
) -> None:
    finite = np.isfinite(values)
    if signed:
        largest = np.abs(values).max(axis=1, where=finite, initial=0, keepdims=True)
        values = values / np.where(largest > 0, largest, 1)
        colours = {"cmap": "RdBu_r", "vmin": -1, "vmax": 1}
        name = "Share of the largest value"
    else:
        low, high = (values[finite].min(), values[finite].max()) if finite.any() else (0, 1)
        colours = {"cmap": "viridis", "vmin": low, "vmax": high}
    for axes, row in zip(panels, values, strict=True):
        image = _draw_plane(axes, row, grid, colours)
    figure.colorbar(image, ax=list(panels), label=name, location="bottom", shrink=0.6, aspect=35)


def _draw_plane(axes: Axes, values: Floats, grid: Grid, colours: dict[str, Any]) -> ScalarMappable:
    """A structured grid as cells, and any other as dots; of a volume, the middle slice."""
    plane = _plane(grid)
    shown = _middle_slice(grid, plane)
    x, y = (grid.points[shown, axis] for axis in plane)
    image: ScalarMappable
    if shown.ndim == 2:
        # Gouraud shading takes the points as they are, so that curved grids need no cell edges.
        shading: Any = "nearest" if _is_rectilinear(x, y) else "gouraud"
        image = axes.pcolormesh(x, y, values[shown], shading=shading, rasterized=True, **colours)
    else:
        image = axes.scatter(x, y, c=values[shown], **dots(len(shown), 25_000), **colours)
    if 0.2 < np.ptp(y) / (np.ptp(x) or 1) < 5:
        axes.set_aspect("equal")
    axes.set_xlabel(label(AXIS_NAMES[plane[0]], grid.unit))
    axes.set_ylabel(label(AXIS_NAMES[plane[1]], grid.unit))
    return image


def _middle_slice(grid: Grid, plane: list[int]) -> np.ndarray:
    """The numbers of the points to draw, as a table if the grid is structured."""
    numbers = np.arange(len(grid.points))
    depth = np.delete(grid.points, plane, axis=1).sum(axis=1)
    table = numbers.reshape(grid.shape or -1).squeeze()
    if table.ndim == 3:
        slices = [table.take(length // 2, axis) for axis, length in enumerate(table.shape)]
        return np.asarray(min(slices, key=lambda points: np.ptp(depth[points])))
    if table.ndim == 2:
        return table
    distance = np.abs(depth - np.quantile(depth, 0.5, method="lower"))
    count = min(len(numbers), max(int(2 * len(numbers) ** (2 / 3)), 2_000))
    numbers = numbers[distance <= np.partition(distance, count - 1)[count - 1]]
    return np.asarray(numbers[spread_out(len(numbers), MOST_CELLS)])


def _is_rectilinear(x: Floats, y: Floats) -> bool:
    return any(
        not np.ptp(x, axis=axis).any() and not np.ptp(y, axis=1 - axis).any() for axis in (0, 1)
    )


def _draw_profiles(
    panels: Any, values: Floats, columns: Columns, name: str, upper: list[Axes]
) -> None:
    """The `upper` panels have another below them, which names the bars."""
    grid, count = columns.grid, values.shape[1]
    for axes, row in zip(panels, values, strict=True):
        if grid and (plane := _plane(grid)):
            order = np.argsort(grid.points[:, plane[0]])
            axes.plot(grid.points[order, plane[0]], row[order])
            axes.set_xlabel(label(AXIS_NAMES[plane[0]], grid.unit))
        elif count <= MOST_BARS:
            axes.bar(np.arange(count), row, width=min(0.8, 0.15 * count))
            axes.set_xlim(-0.7, count - 0.3)
            named = range(0 if axes in upper else count)
            crowded = {"rotation": 90, "size": 7} if count > 4 else {}
            axes.set_xticks(named, [columns.name(number) for number in named], **crowded)
        else:
            axes.plot(np.arange(1, count + 1), row, linewidth=0.9, rasterized=count > 5_000)
            axes.set_xlabel("Column")
        axes.set_ylabel(name)
