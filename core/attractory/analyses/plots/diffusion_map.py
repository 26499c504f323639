"""Figures of a diffusion map."""

from itertools import combinations
from typing import TYPE_CHECKING, Any

import numpy as np
import scipy

from attractory.analyses.drawing import COLOURS, MOST_POINTS, dots, some_of
from attractory.analyses.embedded import FIRST_COORDINATE
from attractory.analyses.seam import Plot
from attractory.core.arrays import Floats, Ints
from attractory.core.diffusion.shape import CIRCLE_RATIOS, DISC_MODES, DISC_RATIOS
from attractory.core.wording import label
from attractory.formats.saved import Saved

if TYPE_CHECKING:
    from matplotlib.figure import Figure

DISC_POINTS = 8_000
DISC_PIXELS = 256


def draw_embedding(figure: Figure, saved: Saved) -> None:
    rows = placed_rows(saved)
    points, time = saved.arrays["embedding"][rows], saved.arrays["time"][rows]
    time_label = label("Time", saved.time_unit)
    if points.shape[1] == 1:
        axes = figure.subplots()
        axes.scatter(time, points[:, 0], **dots(len(rows)))
        axes.set(xlabel=time_label, ylabel=_name(0))
        return
    pairs = list(combinations(range(min(points.shape[1], 3)), 2))
    figure.set_size_inches((8.4, 2.9) if len(pairs) > 1 else (4.8, 3.9))
    panels = figure.subplots(1, len(pairs), squeeze=False)[0]
    for axes, (across, up) in zip(panels, pairs, strict=True):
        cloud = axes.scatter(points[:, across], points[:, up], c=time, **dots(len(rows), 12_000))
        axes.set(xlabel=_name(across), ylabel=_name(up), box_aspect=1)
    figure.colorbar(cloud, ax=panels, label=time_label, shrink=0.8)


def draw_disc(figure: Figure, saved: Saved) -> None:
    points = saved.arrays["embedding"][placed_rows(saved, DISC_POINTS), : len(DISC_MODES)]
    later = range(2, points.shape[1])
    figure.set_size_inches(1.2 + 1.45 * max(len(later), 2), 3.7)
    panels = figure.subplots(2, len(later), squeeze=False)
    colours: dict[str, Any] = {"cmap": "coolwarm", "vmin": -1, "vmax": 1}
    x, y, style = points[:, 0], points[:, 1], dots(len(points), 6_000)
    for column, data, disc in zip(later, *panels, strict=True):
        data.scatter(x, y, c=_scaled(points[:, column]), **colours, **style)
        image = disc.imshow(_scaled(_on_disc(column)), origin="lower", **colours)
        for axes, title in ((data, _name(column)), (disc, _disc_mode(column))):
            axes.set(xticks=[], yticks=[], box_aspect=1, xlabel=_name(0), title=title)
    for axes, name in zip(panels[:, 0], ("Data", "Disc"), strict=True):
        axes.set_ylabel(f"{name}\n{_name(1)}")
    figure.colorbar(image, ax=panels, label="Coordinate, scaled", ticks=[-1, 0, 1], shrink=0.7)


def draw_spectrum(figure: Figure, saved: Saved) -> None:
    values, ratios = np.array(saved.values["eigenvalues"]), saved.values["disc_ratios"]
    figure.set_size_inches(7.0 if ratios else 4.2, 3.2)
    panels = figure.subplots(1, 2 if ratios else 1, squeeze=False)[0]
    k = np.arange(1, len(values) + 1)
    harmonic = np.isin(k, saved.values["harmonics"])
    new = ~harmonic & (k > 1)
    panels[0].plot(1, 1, "s", c="0.6", label="Constant")
    panels[0].plot(k[new], values[new], "o", c=COLOURS[0], label="New direction")
    panels[0].plot(k[harmonic], values[harmonic], "o", c=COLOURS[0], mfc="none", label="Harmonic")
    panels[0].set(xlabel="$k$", ylabel=r"$\Lambda_k$", title="Eigenvalues")
    panels[0].legend(loc="lower left")
    if ratios:
        k = FIRST_COORDINATE + np.arange(len(ratios))
        panels[1].plot(k, DISC_RATIOS[: len(k)], "_", c=COLOURS[1], ms=20, mew=2, label="Disc")
        panels[1].plot(k, CIRCLE_RATIOS[: len(k)], "_", c=COLOURS[2], ms=12, mew=2, label="Circle")
        panels[1].plot(k, ratios, "o", c=COLOURS[0], label="Data")
        ratio = r"$\ln\Lambda_k$ / mean of $\ln\Lambda_2$ and $\ln\Lambda_3$"
        panels[1].set(xlabel="$k$", ylabel=ratio, title="Disc test", ylim=0)
        panels[1].legend()
    for axes in panels:
        axes.locator_params(axis="x", integer=True)


def draw_kernel_sum(figure: Figure, saved: Saved) -> None:
    epsilon, used = saved.arrays["trial_epsilon"], saved.values["epsilon"]
    unit = "" if saved.parameters["standardize"] else saved.data_unit
    figure.set_size_inches(7.0, 3.2)
    total, slope = figure.subplots(1, 2, sharex=True)
    total.loglog(epsilon, saved.arrays["kernel_sum"])
    total.set_ylabel(r"Kernel sum $S = \sum K_{ij}$")
    slope.plot(epsilon, 2 * saved.arrays["kernel_slope"])
    steepest, dimension = epsilon[saved.arrays["kernel_slope"].argmax()], saved.values["dimension"]
    slope.plot(steepest, dimension, "o", c=COLOURS[1], label=f"Dimension {dimension:.3g}")
    slope.set(ylabel=r"$2\ \mathrm{d}\log S\ /\ \mathrm{d}\log\varepsilon$", ylim=0)
    total.axvline(used, c="0.4", linestyle="--", label=f"ε used, {used:.3g}")
    slope.axvline(used, c="0.4", linestyle="--")
    for axes in (total, slope):
        axes.set_xlabel(label("ε", unit and (f"{unit}²" if unit.isalpha() else f"({unit})²")))
    figure.legend(loc="outside lower center", ncols=2)


def placed_rows(saved: Saved, most: int = MOST_POINTS) -> Ints:
    """Placed rows, few enough to draw, and shuffled so that late ones do not hide early ones."""
    return np.random.default_rng(0).permutation(some_of(saved.timeline.present, most))


def _scaled(values: Floats) -> Floats:
    return np.asarray(values / (np.nanquantile(np.abs(values), 0.99) or 1.0))


def _name(column: int) -> str:
    return rf"$\xi_{{{column + FIRST_COORDINATE}}}$"


def _is_sine(column: int) -> bool:
    return column > 0 and DISC_MODES[column - 1] == DISC_MODES[column]


def _disc_mode(column: int) -> str:
    order = DISC_MODES[column][0]
    wave = rf"\{'sin' if _is_sine(column) else 'cos'} {order}\varphi" if order else ""
    return rf"$J_{order}(j'r){wave}$"


def _on_disc(column: int) -> Floats:
    """A disc's eigenfunction as a picture, which is NaN around the disc."""
    order, zero = DISC_MODES[column]
    side, radii = np.linspace(-1.1, 1.1, DISC_PIXELS), np.linspace(0, 1)
    place = side + 1j * side[:, None]
    radial = np.interp(np.abs(place), radii, scipy.special.jv(order, zero * radii), right=np.nan)
    return np.asarray(radial * np.cos(order * np.angle(place) - _is_sine(column) * np.pi / 2))


def _has_rows(saved: Saved) -> bool:
    return bool(saved.timeline.present.any())


PLOTS = (
    Plot("embedding", "The rows in the first diffusion coordinates.", draw_embedding, _has_rows),
    Plot(
        "disc",
        "Later coordinates over the plane of the first two, beside a disc's eigenfunctions. "
        "Signs, and the turn of each pair, are arbitrary.",
        draw_disc,
        lambda saved: saved.arrays["embedding"].shape[1] > 2 and _has_rows(saved),
    ),
    Plot("spectrum", "The eigenvalues, and their ratios beside ideal shapes'.", draw_spectrum),
    Plot("epsilon", "The kernel sum against ε; its slope shows the dimension.", draw_kernel_sum),
)
