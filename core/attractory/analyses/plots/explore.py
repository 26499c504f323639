"""The one figure that sums up an exploration."""

from typing import TYPE_CHECKING

import numpy as np

from attractory.analyses.drawing import COLOURS, dots
from attractory.analyses.embedded import FIRST_COORDINATE
from attractory.analyses.plots.diffusion_map import placed_rows
from attractory.analyses.seam import Plot
from attractory.core.arrays import Floats, Ints
from attractory.core.explore.phrases import as_period, quantity
from attractory.core.results import Estimate
from attractory.core.transition.unmixing import RING_AXES, further_than, unmixed
from attractory.core.wording import label
from attractory.formats.saved import Saved

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.collections import PathCollection
    from matplotlib.figure import Figure

METHODS = {
    "angle": "Angle",
    "spectrum": "Spectrum",
    "koopman": "Koopman",
    "dmd": "DMD",
    "transition_matrix": "Transition\nmatrix",
}


def draw_overview(figure: Figure, saved: Saved) -> None:
    planes = {"State space": saved.values["box_coordinates"][:2]}
    angle, turning = saved.values["langevin"], saved.values["coordinates"]
    if angle and angle["angle_source"] == "plane" and set(turning) != set(planes["State space"]):
        planes["Plane of the angle"] = turning
    widths = [4.3] * len(planes) + [3.1] * any(saved.values["periods"].values())
    figure.set_size_inches((sum(widths), 3.6) if len(widths) > 1 else (5.0, 4.0))
    panels = figure.subplots(
        1, len(widths), squeeze=False, width_ratios=widths, gridspec_kw={"wspace": 0.08}
    )[0]
    rows = placed_rows(saved)
    for axes, (title, numbers) in zip(panels, planes.items(), strict=False):
        cloud = _draw_plane(axes, saved, numbers, rows)
        axes.set_title(title)
    if cloud is None:
        scale = 6 / np.sqrt(dots(len(rows))["s"])
        legend = axes.get_legend_handles_labels()
        figure.legend(*legend, loc="outside lower left", ncols=2, markerscale=scale)
    elif len(numbers) > 1:
        figure.colorbar(cloud, ax=axes, label=label("Time", saved.time_unit))
    if len(panels) > len(planes):
        _draw_periods(panels[-1], saved)


def _draw_plane(axes: Axes, saved: Saved, numbers: list[int], rows: Ints) -> PathCollection | None:
    """Dots in the colours of their states; or else of time, and then they are returned."""
    (across, x), (up, y) = _coordinates(saved, numbers, rows).items()
    axes.set(xlabel=across, ylabel=up)
    if len(numbers) > 1:
        axes.set_aspect("equal", adjustable="datalim")
    chain, style = saved.values["transition_matrix"], dots(len(rows))
    if not (chain and chain["lifetimes"]):
        return axes.scatter(x, y, c=saved.arrays["time"][rows], **style)
    for number, life in enumerate(chain["lifetimes"]):
        own = saved.arrays["state"][rows] == number
        name = f"State {number}, {quantity(life['value'], life['unit'], 2)}"
        axes.scatter(x[own], y[own], color=COLOURS[number], label=name, **style)
    return None


def _coordinates(saved: Saved, numbers: list[int], rows: Ints) -> dict[str, Floats]:
    """Two named axes: a line's against time, and a ring's own where ξ2 and ξ3 mix the states."""
    embedding = saved.arrays["embedding"]
    if "state" in saved.arrays:
        further = further_than(numbers, embedding)
        ring = unmixed(embedding[:, :2], further, saved.arrays["state"], saved.timeline)
        if ring is not None:
            return dict(zip(map(str.capitalize, RING_AXES), ring[rows].T, strict=True))
    along = {f"ξ{number}": embedding[rows, number - FIRST_COORDINATE] for number in numbers}
    time = {label("Time", saved.time_unit): saved.arrays["time"][rows]}
    return along if len(along) > 1 else time | along


def _draw_periods(axes: Axes, saved: Saved) -> None:
    periods, unit = saved.values["periods"], saved.time_unit
    found = np.array([periods[name] or np.nan for name in METHODS])
    if periods["angle"]:
        interval = as_period(Estimate(**saved.values["langevin"]["drift"]), unit)
        axes.axvspan(interval.low, interval.high, color=COLOURS[0], alpha=0.15, linewidth=0)
    axes.plot(found, range(len(found)), "o", markersize=6)
    for place in np.flatnonzero(np.isnan(found)).tolist():
        across = axes.get_yaxis_transform()
        axes.text(0.5, place, "none found", color="0.4", ha="center", va="center", transform=across)
    middle, (low, high) = float(np.nanmedian(found)), axes.get_xlim()
    axes.set_xlim(min(low, 0.98 * middle), max(high, 1.02 * middle))
    axes.set_ylim(len(found) - 0.5, -0.5)
    axes.set_yticks(range(len(found)), list(METHODS.values()))
    axes.locator_params(axis="x", nbins=4)
    axes.set(xlabel=label("Period", unit), title="Period by method")


OVERVIEW = Plot(
    "overview",
    "The state space, on the axes that hold its states and its angle, and each method's period; "
    "a band is the 95% interval of the angle's.",
    draw_overview,
    when=lambda saved: "diffusion_map" in saved.parts,
)
