"""Sets the methods' periods side by side, and takes one that a second method confirms."""

from dataclasses import asdict, dataclass

import numpy as np

from attractory.core.explore.result import Periods
from attractory.core.explore.view import View
from attractory.core.langevin.result import Langevin
from attractory.core.linear.pairs import rows_with
from attractory.core.results import Estimate
from attractory.core.timeline import Timeline
from attractory.core.transition.result import TransitionMatrix

ALIKE = 0.05
CLEAR_DRIFT = 1.6
STRETCHES = 20


@dataclass(frozen=True)
class Rotation:
    """`source` names the method whose period is taken; `differing` those that are off from it."""

    periods: Periods
    source: str | None
    differing: tuple[str, ...]

    @property
    def found(self) -> dict[str, float]:
        return {name: period for name, period in asdict(self.periods).items() if period}

    @property
    def period(self) -> float | None:
        return self.found[self.source] if self.source else None

    @property
    def agreed(self) -> bool | None:
        return None if len(self.found) < 2 else not self.differing


def compare_periods(view: View, chain: TransitionMatrix | None, angle: Langevin | None) -> Rotation:
    """Periods agree within 5%, or within the drift's interval or the peak's width.

    The angle's is taken first, as it has an interval, unless the spectrum's peak is sharper.
    """
    drift = clear_drift(angle)
    periods = Periods(
        angle=2 * np.pi / abs(drift.value) if drift else None,
        spectrum=2 * np.pi / view.peaks[0].angular_frequency if view.peaks else None,
        koopman=view.koopman.period if view.koopman else None,
        dmd=view.dmd.period if view.dmd else None,
        transition_matrix=chain.period if chain else None,
    )
    found = Rotation(periods, None, ()).found
    doubt = (drift.high - drift.low) / 2 / abs(drift.value) if drift else 0.0
    slack = max(ALIKE, doubt)
    blur = view.peaks[0].blur if view.peaks else np.inf

    def differ(one: str, other: str) -> bool:
        allowed = max(slack, blur / 2) if "spectrum" in (one, other) else slack
        return bool(abs(np.log(found[one] / found[other])) > allowed)

    off = {source: tuple(name for name in found if differ(name, source)) for source in found}
    if doubt > blur:
        off = {"spectrum": off["spectrum"]} | off
    for source, differing in off.items():
        if len(found) - len(differing) >= max(2, len(differing)):
            return Rotation(periods, source, differing)
    return Rotation(periods, None, tuple(found) if len(found) > 1 else ())


def clear_drift(angle: Langevin | None) -> Estimate | None:
    """The drift, if it is well outside its 95% interval, which 1 still ring in 20 would just be."""
    if not (angle and (drift := angle.drift)):
        return None
    return drift if abs(drift.value) > CLEAR_DRIFT * (drift.high - drift.value) else None


def changing_frequency(angle: Langevin, timeline: Timeline) -> tuple[float, float] | None:
    """The frequency in the first and in the last quarter, if they differ far beyond its scatter."""
    rows = rows_with(timeline.without(~angle.angle_valid), future=1)
    if len(rows) < 10 * STRETCHES:
        return None
    starts = np.arange(STRETCHES) * len(rows) // STRETCHES
    turned, elapsed = (
        np.add.reduceat(np.diff(series)[rows], starts) for series in (angle.angle, timeline.time)
    )
    frequencies = turned / elapsed / (2 * np.pi)
    first, *_, last = frequencies.reshape(4, -1).mean(axis=1)
    # Differences between neighbours give the scatter without the trend.
    error = 1.05 * np.median(np.abs(np.diff(frequencies))) * np.sqrt(8 / STRETCHES)
    changed = abs(first - last) > max(8 * error, 0.02 * abs(last))
    return (abs(first), abs(last)) if changed and first * last > 0 else None
