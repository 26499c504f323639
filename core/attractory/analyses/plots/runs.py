"""One look for each run, in every figure that shows several."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from attractory.analyses.drawing import COLOURS, dots, some_of
from attractory.core.arrays import Bools, Floats
from attractory.formats.saved import Saved

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MARKERS = "osD^vP"
LONGEST_NAME = 30
MOST_IN_LEGEND = 48


def look(run: int) -> dict[str, Any]:
    """A colour, and a marker that changes when the colours run out."""
    turn, colour = divmod(run, len(COLOURS))
    return {"color": COLOURS[colour], "marker": MARKERS[turn % len(MARKERS)], "linewidths": 0}


def shortened(labels: Sequence[str]) -> list[str]:
    half = LONGEST_NAME // 2
    return [
        name if len(name) <= LONGEST_NAME else f"{name[:half]}…{name[-half:]}" for name in labels
    ]


def scatter_runs(axes: Axes, saved: Saved, points: Floats, wanted: Bools) -> None:
    """The wanted snapshots on their first two coordinates, with a legend of the runs."""
    rows, labels = some_of(wanted), saved.values["labels"]
    points, runs = points[rows, :2], saved.arrays["run"][rows]
    for run in range(len(labels)):
        x, y = points[runs == run].T
        axes.scatter(x, y, alpha=0.6, **dots(len(rows), 30_000) | look(run))
    axes.set_aspect("equal", adjustable="datalim")
    legend_of_runs(axes, shortened(labels))


def legend_of_runs(axes: Axes, names: Sequence[str]) -> None:
    if not 1 < len(names) <= MOST_IN_LEGEND:
        return
    handles = [axes.scatter([], [], 30, **look(run)) for run in range(len(names))]
    many = len(names) > 16
    axes.figure.legend(
        handles,
        names,
        loc="outside right upper",
        ncols=1 + (len(names) > 24),
        fontsize=6.5 if many else None,
        handletextpad=0.1,
        columnspacing=0.4,
    )
