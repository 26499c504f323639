"""The angle over time, its displacement against the lag, and the radius."""

from typing import TYPE_CHECKING, Any

import numpy as np

from attractory.analyses.drawing import COLOURS
from attractory.analyses.seam import Plot
from attractory.core.wording import label
from attractory.formats.saved import Saved

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

GUIDE: dict[str, Any] = {"color": "0.45", "linewidth": 0.9}
MOST_STRETCHES = 4_000


def draw_angle(figure: Figure, saved: Saved) -> None:
    """Only valid steps are added up, as slips near the centre would swamp the drift."""
    axes, timeline = figure.subplots(), saved.timeline
    valid = saved.arrays["angle_valid"]
    counted = timeline.paired(1) & valid[:-1] & valid[1:]
    steps = np.diff(saved.arrays["angle"])
    steps[~counted] = 0
    starts = np.arange(0, len(steps), max(len(steps) // MOST_STRETCHES, 1))
    time = timeline.time[np.append(starts[1:], len(steps))]
    turns = np.add.reduceat(steps, starts).cumsum() / (2 * np.pi)
    axes.plot(time, turns, label="Measured")
    if drift := saved.values["drift"]:
        elapsed = timeline.dt * np.add.reduceat(counted, starts, dtype=np.int32).cumsum()
        steady = drift["value"] * elapsed / (2 * np.pi)
        axes.plot(time, steady, "--", color=COLOURS[1], label=_quoted(saved, "drift"))
    gated = " in the valid rows" if saved.values["share_dropped"] else ""
    axes.set(xlabel=label("Time", saved.time_unit), ylabel=f"Turns made{gated}")
    axes.legend(loc="upper right" if turns[-1] < 0 else "upper left")


def draw_displacement(figure: Figure, saved: Saved) -> None:
    figure.set_size_inches(8.0, 3.6)
    left, right = figure.subplots(1, 2, width_ratios=(2, 3))
    lag, values = saved.arrays["lag_time"], saved.values
    left.plot(lag, saved.arrays["mean_displacement"], "o", label="Measured")
    left.plot(lag, values["drift"]["value"] * lag, label=_quoted(saved, "drift"))
    left.set(xlabel=label("Lag t", saved.time_unit), ylabel="Mean of Δθ (rad)")
    left.legend(loc="upper right" if values["drift"]["value"] < 0 else "upper left")

    _variance(right, lag, saved.arrays["variance"], saved.time_unit, "Variance of Δθ (rad²)")
    if "fitted_variance" in saved.arrays:
        name = f"Fit, {_quoted(saved, 'damping')}" if values["damping"] else "Fit"
        right.plot(lag, saved.arrays["fitted_variance"], label=name)
    if (diffusion := values["diffusion"]) and diffusion["high"]:
        slope = diffusion["value"] or diffusion["high"]
        right.plot(lag, slope * lag, "--", label=f"D t, {_quoted(saved, 'diffusion')}", **GUIDE)
    if ballistic := values["ballistic"]:
        early = lag[lag * values["damping"]["value"] < 4]
        right.plot(early, ballistic["value"] * early**2, ":", label="a t²", **GUIDE)
    right.legend(loc="lower right")


def draw_radius(figure: Figure, saved: Saved) -> None:
    figure.set_size_inches(8.0, 3.6)
    left, right = figure.subplots(1, 2)
    arrays, radius = saved.arrays, saved.values["radius"]
    lag, variance = arrays["radius_lag_time"], arrays["radius_variance"]
    _variance(left, lag, variance, saved.time_unit, "Variance of Δr")
    line = radius["diffusion"] * lag
    early = line < 2 * variance.max()
    left.plot(
        lag[early],
        line[early],
        "--",
        label=f"D t, D = {radius['diffusion']:.3g} / {saved.time_unit}",
        **GUIDE,
    )
    left.legend(loc="lower right")

    level, potential = arrays["radius_level"], arrays["radius_potential"]
    right.plot(level, potential, "o", label="Measured")
    if well := radius["well"]:
        rest, time = well["rest"]["value"], well["relaxation_time"]
        name = f"Well, r₀ = {rest:.3g}, τ = {time['value']:.3g} {time['unit']}"
        low, high = np.nanmin(potential), np.nanmax(potential)
        right.plot(level, np.ma.masked_greater(arrays["radius_well_potential"], high), label=name)
        right.set_ylim(low - 0.5, high + 0.3 * (high - low))
        right.legend(loc="upper center")
    right.set(xlabel="Radius r", ylabel="Potential −ln p(r)")
    right.locator_params("x", nbins=4)


def _variance(axes: Axes, lag: np.ndarray, variance: np.ndarray, unit: str, name: str) -> None:
    axes.plot(lag, variance, "o", label="Measured")
    scale = "log" if variance.min() > 0 else "linear"
    axes.set(xscale="log", yscale=scale, xlabel=label("Lag t", unit), ylabel=name)


def _quoted(saved: Saved, name: str) -> str:
    drift = "ω₀" if saved.values["drift_sign_known"] else "|ω₀|"
    symbol, found = {"drift": drift, "diffusion": "D", "damping": "γ"}[name], saved.values[name]
    bounded = name == "diffusion" and not found["value"]
    number = f"< {found['high']:.2g}" if bounded else f"= {found['value']:.3g}"
    return f"{symbol} {number} {found['unit']}"


PLOTS = (
    Plot(
        "displacement",
        "The mean and the variance of the angle's displacement against the lag, with the fit.",
        draw_displacement,
        lambda saved: "variance" in saved.arrays,
    ),
    Plot(
        "angle",
        "The turns that the angle makes over the record, beside those of its steady drift.",
        draw_angle,
        lambda saved: saved.values["drift"] is not None,
    ),
    Plot(
        "radius",
        "The variance of the radius's displacement, and the potential that holds the radius.",
        draw_radius,
        lambda saved: saved.values["radius"] is not None,
    ),
)
