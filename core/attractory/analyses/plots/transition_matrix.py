"""Figures of a transition matrix."""

from itertools import cycle, islice
from typing import TYPE_CHECKING, Any

import numpy as np

from attractory.analyses.drawing import COLOURS
from attractory.analyses.plots.states import draw_state_bars, opening
from attractory.analyses.seam import Plot
from attractory.core.arrays import Floats
from attractory.core.wording import label
from attractory.formats.saved import Saved

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

PANELS = 6
MOST_VECTOR_TILES = 256
MOST_STEPS = 1_000


def draw_spectrum(figure: Figure, saved: Saved) -> None:
    values, unit = saved.values, saved.time_unit
    real, imag, decay, turn = (
        np.array([mode[key] for mode in values["modes"]])
        for key in ("real", "imag", "decay_rate", "angular_frequency")
    )
    figure.set_size_inches(7.0, 3.6)
    plane, rates = figure.subplots(1, 2)
    circle = np.exp(1j * np.linspace(0, 2 * np.pi, 361))
    noise = min(values["noise_level"], 1) * circle
    plane.plot(circle.real, circle.imag, color="0.75", linewidth=0.8)
    plane.fill(noise.real, noise.imag, color="0.9", label="Sampling noise")
    plane.plot([1, *real], [0, *imag], "o")
    plane.set(aspect="equal", xlabel="Re λ", ylabel="Im λ")
    plane.set_title(f"Eigenvalues over {values['lag'] * saved.dt:.4g} {unit}")
    seen = np.hypot(real, imag) > 1e-9
    rates.plot([0, *decay[seen].round(12)], [0, *turn[seen]], "o")
    if 0 < (number := values["rotation_mode"] or 0) <= len(real):
        main, name = [number - 1] * 2, f"Rotation, period {values['period']:.4g} {unit}"
        plane.plot(real[main], imag[main] * [1, -1], "o", color=COLOURS[3], label=name)
        rates.plot(decay[main].round(12), turn[main] * [1, -1], "o", color=COLOURS[3])
    rates.set_xlabel(label("Decay rate", f"1/{unit}"))
    rates.set(ylabel=label("Angular frequency", f"rad/{unit}"), title="Rates")
    figure.legend(loc="outside lower center", ncols=2)


def draw_eigenvectors(figure: Figure, saved: Saved) -> None:
    panels = [("Stationary probability", saved.arrays["stationary"])]
    for number, mode in enumerate(saved.values["modes"]):
        real, imag = (saved.arrays[f"right_eigenvectors_{p}"][:, number] for p in ("real", "imag"))
        if mode["imag"] == 0:
            panels.append((f"Mode {number + 1}", real))
        elif mode["imag"] > 0:
            panels.append((f"Mode {number + 1}, real part", real))
            panels += [("Mode 1, imaginary part", imag)] * (number == 0)
    panels = panels[:PANELS]
    across = min(len(panels), 3)
    down = -(-len(panels) // across)
    figure.set_size_inches(2.6 * across + 0.2, 2.15 * down + 0.2)
    for place, (title, vector) in enumerate(panels):
        axes = figure.add_subplot(down, across, place + 1)
        axes.set_title(title)
        # Thinly filled boxes can have large entries, which would wash out all the others.
        reach = np.quantile(
            np.abs(vector), 0.99, weights=saved.arrays["stationary"], method="inverted_cdf"
        )
        style = {"cmap": "RdBu_r", "clim": (-reach, reach)} if place else {"clim": (0, reach)}
        if painted := _paint(axes, saved, vector, **style):
            figure.colorbar(painted, shrink=0.85)


def draw_states(figure: Figure, saved: Saved) -> None:
    from matplotlib.colors import ListedColormap
    from matplotlib.patches import Patch

    colours = _state_colours(saved)
    figure.set_size_inches(7.5, 3.0 + 0.12 * len(colours))
    where, when = figure.subplots(1, 2, width_ratios=(1, 2.2))
    style = {"cmap": ListedColormap(colours), "clim": (-0.5, len(colours) - 0.5)}
    if not _paint(where, saved, saved.arrays["box_state"], **style):
        where.set(ylabel="State", yticks=range(len(colours)))
    draw_state_bars(when, saved, opening(saved), [str(n) for n in range(len(colours))], colours)
    when.set_ylabel("State")
    handles = [
        Patch(color=colour, label=f"{_state_name(saved, n)}, {share:.0%} of the time")
        for n, (colour, share) in enumerate(zip(colours, saved.values["shares"], strict=True))
    ]
    figure.legend(handles=handles, loc="outside upper center", ncols=2)


def draw_visits(figure: Figure, saved: Saved) -> None:
    figure.set_size_inches(5.5, 3.6)
    axes = figure.subplots()
    lengths, states = saved.arrays["visit_length"], saved.arrays["visit_state"]
    for number, colour in enumerate(_state_colours(saved)):
        own = np.sort(lengths[states == number])
        if not len(own):
            continue
        # Evenly along the logarithmic axis, which keeps every one of the longest.
        ranks = np.unique(np.geomspace(1, len(own), MOST_STEPS).round().astype(int))[::-1]
        longer = ranks / len(own)
        name = f"{_state_name(saved, number)}, {len(own):,} visits"
        axes.step([0, *own[-ranks]], [1, *longer], color=colour, label=name)
        end = saved.values["lifetimes"][number]["value"] * np.log(len(own))
        axes.plot([0, end], [1, longer[-1]], "--", color=colour, linewidth=0.9)
    axes.plot([], [], "--", color="0.3", linewidth=0.9, label="Exponential law of the lifetime")
    axes.set(xlabel=label("Length of a visit", saved.time_unit), yscale="log")
    axes.set(ylabel="Share of visits at least as long", xlim=(0, None))
    axes.legend(loc="upper right")


def draw_time_scales(figure: Figure, saved: Saved) -> None:
    figure.set_size_inches(5.5, 3.6)
    axes = figure.subplots()
    lags, scales = saved.arrays["time_scale_lag"], saved.arrays["time_scales"]
    for number, scale in enumerate(scales.T):
        # The second of a conjugate pair would hide the first.
        if np.isfinite(scale).any() and not (number and np.allclose(scale, scales[:, number - 1])):
            axes.loglog(lags, scale, "o-", label=f"Mode {number + 1}")
    floor = min(lags[0], np.nanmin(scales)) / 1.5
    axes.fill_between(lags, floor, lags, color="0.9", label="Shorter than the lag")
    axes.axvline(saved.values["lag"] * saved.dt, color="0.4", linestyle=":", label="The lag used")
    axes.set(xlabel=label("Lag", saved.time_unit), ylim=(floor, None))
    axes.set_ylabel(label("Time scale", saved.time_unit))
    figure.legend(loc="outside right upper")


def draw_markov_test(figure: Figure, saved: Saved) -> None:
    figure.set_size_inches(5.5, 3.6)
    axes = figure.subplots()
    lags = saved.arrays["markov_lag_time"]
    predicted, observed, half = (
        saved.arrays[f"markov_{name}"].T for name in ("predicted", "observed", "half_width")
    )
    kind = "State" if len(predicted) == len(saved.values["lifetimes"]) else "Set"
    for n, colour in zip(range(len(predicted)), cycle(COLOURS), strict=False):
        axes.plot(lags, predicted[n], color=colour, label=f"{kind} {n}")
        axes.errorbar(lags, observed[n], half[n], fmt="o", color=colour, elinewidth=0.8)
    axes.plot([], [], color="0.3", label="Predicted")
    axes.plot([], [], "o", color="0.3", label="Observed, 95%")
    axes.set(xlabel=label("Lag", saved.time_unit), xlim=(0, None), ylim=(0, 1.02))
    axes.set_ylabel(f"Chance of being in the {kind.lower()} again")
    figure.legend(loc="outside right upper")


def _paint(axes: Axes, saved: Saved, per_box: Floats, **style: Any) -> Any:
    """Tiles on the first two axes, averaged over a third. One axis gives a curve and no tiles."""
    from matplotlib.collections import PolyCollection

    centres, names = saved.arrays["box_centre"], saved.values["axes"]
    axes.set_xlabel(names[0])
    if centres.shape[1] == 1:
        axes.plot(centres[:, 0], per_box, ".-", linewidth=0.8)
        return None
    tiles, tile = np.unique(centres[:, :2], axis=0, return_inverse=True)
    weights = saved.arrays["stationary"] + 1e-300
    mean = np.bincount(tile, weights * per_box) / np.bincount(tile, weights)
    corners = np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]]) * saved.arrays["box_width"][:2] / 2
    painted = PolyCollection(list(tiles[:, None] + corners), array=mean, edgecolors="face", **style)
    painted.set(linewidth=0.2, rasterized=len(tiles) > MOST_VECTOR_TILES)
    axes.add_collection(painted)
    axes.autoscale_view()
    axes.set(ylabel=names[1], box_aspect=1)
    return painted


def _state_colours(saved: Saved) -> list[str]:
    return list(islice(cycle(COLOURS), len(saved.values["lifetimes"])))


def _state_name(saved: Saved, number: int) -> str:
    life = float(f"{saved.values['lifetimes'][number]['value']:.3g}")
    return f"State {number}: {life:g} {saved.time_unit}"


def _has_states(saved: Saved) -> bool:
    return bool(saved.values["lifetimes"])


PLOTS = (
    Plot(
        "spectrum",
        "The transition matrix's leading eigenvalues, and their rates.",
        draw_spectrum,
        lambda saved: bool(saved.values["modes"]),
    ),
    Plot(
        "eigenvectors",
        "The stationary distribution and the slowest right eigenvectors, on the boxes.",
        draw_eigenvectors,
    ),
    Plot(
        "states", "Where the states lie, and the record's first visits.", draw_states, _has_states
    ),
    Plot("visits", "The lengths of visits, beside an exponential law.", draw_visits, _has_states),
    Plot(
        "time_scales",
        "The slowest modes' time scales against the lag; they level off for a Markov process.",
        draw_time_scales,
        lambda saved: bool(np.isfinite(saved.arrays["time_scales"]).any()),
    ),
    Plot(
        "markov_test",
        "The Chapman-Kolmogorov test: powers of the matrix against rows further apart.",
        draw_markov_test,
        lambda saved: "markov_lag_time" in saved.arrays,
    ),
)
