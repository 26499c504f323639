"""Figures of a ring fit."""

from typing import TYPE_CHECKING

import numpy as np

from attractory.analyses.drawing import COLOURS, some_of
from attractory.analyses.plots.states import draw_state_bars, opening
from attractory.analyses.seam import Plot
from attractory.core.wording import label
from attractory.formats.saved import Saved

if TYPE_CHECKING:
    from matplotlib.figure import Figure

ROLLS = ("Single", "Double", "Undefined")
RING_COLOURS = (COLOURS[3], COLOURS[2], COLOURS[7])
MOST_COUNTED = 300_000


def draw_rings(figure: Figure, saved: Saved) -> None:
    rows, rings = opening(saved), saved.values["rings"]
    time = saved.arrays["time"][rows]
    figure.set_size_inches(7.0, 5.0)
    sizes, angles, states = figure.subplots(3, sharex=True, height_ratios=(2, 2, 1))
    for ring, colour in zip(sorted({0, rings // 2, rings - 1}), RING_COLOURS, strict=False):
        amplitude, angle = (saved.arrays[name][rows, ring] for name in ("amplitude", "angle"))
        sizes.plot(time, amplitude, color=colour, linewidth=0.6, label=f"Ring {ring + 1}")
        angles.plot(time, np.degrees(angle), ".", color=colour, markersize=1.2, rasterized=True)
    sizes.set(ylabel=label("Amplitude δ", saved.info("amplitude").unit), ylim=(0, None))
    angles.set(ylabel="Angle θ (°)", ylim=(-180, 180), yticks=range(-180, 181, 90))
    draw_state_bars(states, saved, rows, ROLLS, (*COLOURS[:2], "0.6"))
    figure.legend(loc="outside upper right", ncols=3)


def draw_twist(figure: Figure, saved: Saved) -> None:
    rows = some_of(saved.arrays["state"] >= 0, MOST_COUNTED)
    state, angle = saved.arrays["state"][rows], saved.arrays["angle"].take(rows, axis=0)
    apart = np.abs((np.degrees(angle[:, 0] - angle[:, -1]) + 180) % 360 - 180)
    figure.set_size_inches(5.5, 3.4)
    axes = figure.subplots()
    axes.hist(
        [apart[state == number] for number in range(len(ROLLS))],
        np.arange(0, 181, 3).tolist(),
        histtype="stepfilled",
        stacked=True,
        density=True,
        color=(*COLOURS[:2], "0.6"),
        label=[f"{n} ({s:.0%})" for n, s in zip(ROLLS, saved.values["shares"], strict=True)],
    )
    axes.set(xlabel="Angle between the first and the last ring (°)", ylabel="Density (1/°)")
    axes.set(xlim=(0, 180), xticks=range(0, 181, 30))
    axes.legend(reverse=True)


PLOTS = (
    Plot("rings", "Amplitudes, angles and the kind of roll as the record begins.", draw_rings),
    Plot(
        "twist",
        "How far apart the end rings' angles are, by the kind of roll.",
        draw_twist,
        lambda saved: saved.values["rings"] > 1,
    ),
)
