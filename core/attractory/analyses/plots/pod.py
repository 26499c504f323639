"""Figures of a proper orthogonal decomposition."""

from typing import TYPE_CHECKING

import numpy as np

from attractory.analyses.plots.fields import draw_fields
from attractory.analyses.plots.runs import scatter_runs
from attractory.analyses.seam import Plot
from attractory.formats.saved import Saved

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MODES_SHOWN = 6


def draw_energy(figure: Figure, saved: Saved) -> None:
    share = np.array(saved.values["share"])
    numbers = np.arange(1, len(share) + 1)
    figure.set_size_inches(7.0, 3.2)
    each, together = figure.subplots(1, 2, sharex=True)
    marker = "o" if len(share) <= 60 else ""
    each.semilogy(numbers, 100 * share, marker=marker)
    each.set(xlabel="Mode", ylabel="Share of the energy (%)")
    together.plot(numbers, 100 * share.cumsum(), marker=marker)
    together.set(xlabel="Modes kept", ylabel="Energy kept (%)", ylim=(0, 103))
    if marker:
        each.locator_params("x", integer=True, min_n_ticks=1)
    else:
        each.set_xscale("log")


def draw_modes(figure: Figure, saved: Saved) -> None:
    shares = saved.values["share"][:MODES_SHOWN]
    titles = [f"Mode {number + 1} ({100 * share:.3g}%)" for number, share in enumerate(shares)]
    draw_fields(figure, saved.arrays["modes"][:MODES_SHOWN], titles, saved.columns)


def draw_mean(figure: Figure, saved: Saved) -> None:
    draw_fields(
        figure, [saved.arrays["mean"]], ["Mean"], saved.columns, signed=False, unit=saved.data_unit
    )


def draw_coefficients(figure: Figure, saved: Saved) -> None:
    axes = figure.subplots()
    scatter_runs(axes, saved, saved.arrays["coefficients"], saved.arrays["run"] >= 0)
    axes.set(xlabel="Coefficient of mode 1", ylabel="Coefficient of mode 2")


PLOTS = (
    Plot(
        "energy", "Each mode's share of the energy, and the share kept by the first.", draw_energy
    ),
    Plot("modes", "The leading modes, with their shares of the energy.", draw_modes),
    Plot("mean", "The mean of all snapshots.", draw_mean),
    Plot(
        "coefficients",
        "Every snapshot on the first two modes.",
        draw_coefficients,
        when=lambda saved: saved.values["rank"] > 1,
    ),
)
