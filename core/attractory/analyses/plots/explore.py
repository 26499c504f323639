"""The one figure that sums up an exploration."""

from typing import TYPE_CHECKING

import numpy as np

from attractory.analyses.drawing import COLOURS
from attractory.analyses.embedded import FIRST_COORDINATE
from attractory.analyses.plots.diffusion_map import placed_rows
from attractory.analyses.seam import Plot
from attractory.core.explore.phrases import as_period, quantity
from attractory.core.results import Estimate
from attractory.core.wording import label
from attractory.formats.saved import Saved

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

METHODS = {
    "angle": "Angle",
    "spectrum": "Spectrum",
    "koopman": "Koopman",
    "dmd": "DMD",
    "transition_matrix": "Transition\nmatrix",
}


def draw_overview(figure: Figure, saved: Saved) -> None:
    if any(saved.values["periods"].values()):
        figure.set_size_inches(7.4, 3.6)
        plane, periods = figure.subplots(1, 2, width_ratios=(1.35, 1), gridspec_kw={"wspace": 0.08})
        _draw_periods(periods, saved)
    else:
        figure.set_size_inches(5.0, 4.0)
        plane = figure.subplots()
    _draw_plane(figure, plane, saved)


def _draw_plane(figure: Figure, axes: Axes, saved: Saved) -> None:
    """The plane of the states or the angle, or the one coordinate of a line against time."""
    rows, numbers = placed_rows(saved), saved.values["box_coordinates"][:2]
    time, time_label = saved.arrays["time"][rows], label("Time", saved.time_unit)
    along = [saved.arrays["embedding"][rows, number - FIRST_COORDINATE] for number in numbers]
    x, y = [time, *along][-2:]
    names = [time_label, *(f"ξ{number}" for number in numbers)][-2:]
    axes.set(xlabel=names[0], ylabel=names[1], title="State space")
    if len(numbers) > 1:
        axes.set_aspect("equal", adjustable="datalim")
    size = float(np.clip(20_000 / len(rows), 1.5, 14))
    chain = saved.values["transition_matrix"]
    if chain and chain["lifetimes"]:
        for number, life in enumerate(chain["lifetimes"]):
            own = saved.arrays["state"][rows] == number
            name = f"State {number}, {quantity(life['value'], life['unit'], 2)}"
            axes.scatter(x[own], y[own], size, COLOURS[number], lw=0, rasterized=True, label=name)
        figure.legend(loc="outside lower left", ncols=2, markerscale=6 / np.sqrt(size))
    else:
        dots = axes.scatter(x, y, size, time, linewidths=0, rasterized=True)
        if len(numbers) > 1:
            figure.colorbar(dots, ax=axes, label=time_label)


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
    "The state space, and each method's period; a band is the 95% interval of the angle's.",
    draw_overview,
    when=lambda saved: "diffusion_map" in saved.parts,
)
