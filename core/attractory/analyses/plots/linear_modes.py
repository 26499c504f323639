"""Figures of DMD and Koopman modes."""

from typing import TYPE_CHECKING

import numpy as np

from attractory.analyses.drawing import COLOURS
from attractory.analyses.plots.fields import draw_fields
from attractory.core.wording import label
from attractory.formats.saved import Saved

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MOST_SHOWN = 3
FAINT = 0.1
SHOWN_PERIODS = 12
SHOWN_ROWS = 2000


def has_modes(saved: Saved) -> bool:
    return bool(saved.values["modes"])


def draw_spectrum(figure: Figure, saved: Saved) -> None:
    modes, shares = saved.values["modes"], np.array(saved.values["shares"])
    real, imag, turn = (
        np.array([mode[key] for mode in modes]) for key in ("real", "imag", "angular_frequency")
    )
    figure.set_size_inches(7.0, 3.4)
    plane, stems = figure.subplots(1, 2, width_ratios=(1, 1.3), gridspec_kw={"wspace": 0.12})
    around = np.linspace(0, 2 * np.pi, 361)
    plane.plot(np.cos(around), np.sin(around), color="0.75", linewidth=0.8, zorder=0)
    plane.scatter(real, imag, 10 + 70 * shares, color=COLOURS[0], alpha=0.8, linewidths=0)
    plane.set(aspect="equal", xlabel="Re λ", ylabel="Im λ")
    plane.set_title(f"Multipliers over {saved.values['lag'] * saved.dt:.4g} {saved.time_unit}")
    upper = (imag >= 0) & (shares > 0)
    frequency, floor = turn / (2 * np.pi), min(max(shares.min() / 3, 1e-8), 0.01)
    stems.vlines(frequency[upper], floor, shares[upper], color=COLOURS[0], linewidth=0.8)
    stems.plot(frequency[upper], shares[upper], "o")
    if rotation := saved.values["rotation"]:
        main = modes.index(rotation) if rotation in modes else []
        name = f"Rotation, period {saved.values['period']:.4g} {saved.time_unit}"
        plane.plot([real[main]] * 2, [imag[main], -imag[main]], "o", color=COLOURS[3])
        stems.plot(frequency[main], shares[main], "o", color=COLOURS[3], label=name)
        figure.legend(loc="outside upper right")
    stems.update_datalim([(0, floor)])
    stems.set(yscale="log", ylim=(floor, 2), ylabel="Share of the variance")
    stems.set_xlabel(label("Frequency", f"1/{saved.time_unit}"))


def draw_shapes(figure: Figure, saved: Saved) -> None:
    rows, titles = [], []
    for number in _strongest(saved):
        title = _title(saved, number)
        real, imag = (saved.arrays[f"shapes_{part}"][number] for part in ("real", "imag"))
        travels = np.linalg.norm(imag) > FAINT * np.linalg.norm(real)
        rows += [real, imag] if travels else [real]
        titles += [f"{title}, Re", f"{title}, Im"] if travels else [title]
    draw_fields(figure, rows, titles, saved.columns, unit=saved.info("shapes_real").unit)


def draw_eigenfunctions(figure: Figure, saved: Saved) -> None:
    stored, period = saved.arrays["eigenfunctions_real"].shape[1], saved.values["period"]
    numbers = [number for number in _strongest(saved) if number < stored]
    length = SHOWN_PERIODS * period / saved.dt if period else SHOWN_ROWS
    end = len(saved.timeline) - int(saved.timeline.present[::-1].argmax())
    rows = slice(max(end - int(length), 0), end, max(int(length) // SHOWN_ROWS, 1))
    figure.set_size_inches(7.0, 0.9 + 1.4 * len(numbers))
    panels = figure.subplots(len(numbers), sharex=True, squeeze=False)[:, 0]
    for axes, number in zip(panels, numbers, strict=True):
        parts = {"real": "Real part", "imag": "Imaginary part"}
        for part in list(parts)[: 1 + bool(saved.values["modes"][number]["imag"])]:
            function = saved.arrays[f"eigenfunctions_{part}"][rows, number]
            axes.plot(saved.arrays["time"][rows], function, linewidth=0.9, label=parts[part])
        axes.set(title=_title(saved, number), ylabel="φ")
    panels[-1].set_xlabel(label("Time", saved.time_unit))
    lines = max((axes.lines for axes in panels), key=len)
    figure.legend(handles=list(lines), loc="outside upper right", ncols=2)


def draw_skill(figure: Figure, saved: Saved) -> None:
    figure.set_size_inches(5.0, 3.2)
    axes = figure.subplots()
    axes.axhline(0, color="0.6", linewidth=0.8, label="Forecasting the mean")
    axes.plot(saved.arrays["lead_time"], saved.arrays["skill_by_lead"], ".-", label="Koopman")
    axes.set(xlabel=label("Lead time", saved.time_unit), ylabel="Share of the variance forecast")
    axes.set_xlim(left=0)
    axes.set_ylim(top=1.05)
    axes.legend()


def _strongest(saved: Saved) -> list[int]:
    """The leading modes' places in the list, one for each conjugate pair."""
    modes, shares = saved.values["modes"], saved.values["shares"]
    strong = [number for number, share in enumerate(shares) if share >= FAINT**2 * shares[0]]
    return [number for number in strong if modes[number]["imag"] >= 0][:MOST_SHOWN]


def _title(saved: Saved, number: int) -> str:
    mode = saved.values["modes"][number]
    if (turn := mode["angular_frequency"]) > abs(mode["decay_rate"]):
        return f"Mode {number + 1} (period {2 * np.pi / turn:.4g} {saved.time_unit})"
    return f"Mode {number + 1} (decay {mode['decay_rate']:.3g}/{saved.time_unit})"
