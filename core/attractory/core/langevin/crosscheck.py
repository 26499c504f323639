"""Checks a plane's angle against the rotation that the data itself shows.

A figure of eight, or a plane that shows a start-up and not the cycle, has an angle all the same,
and its drift has nothing to do with the flow's frequency.
"""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from attractory.core.delays import default_delay_lag, delayed
from attractory.core.errors import InputError
from attractory.core.koopman import Koopman, koopman
from attractory.core.langevin.track import Track, follow_plane
from attractory.core.results import Caveat
from attractory.core.spectrum import Peak, fundamentals, spectral_peaks
from attractory.core.timeline import Timeline, as_series

DELAYS, NARROW = 3, 12
# As shares of the frequency.
PRECISE, LOOSEST = 0.02, 0.5
SLIPPING = 0.002


@dataclass(frozen=True)
class Evidence:
    """The data's spectral peaks, and its Koopman analysis, which is asked for only in doubt."""

    peaks: tuple[Peak, ...]
    koopman: Callable[[], Koopman | None]

    @classmethod
    def of(
        cls, observed: ArrayLike, timeline: Timeline | None, coordinates: ArrayLike | None = None
    ) -> Self:
        """From the raw rows, and all the coordinates of their embedding if there is one."""
        rows, timeline = as_series(observed, timeline)
        peaks = spectral_peaks(rows, timeline)

        def operator() -> Koopman | None:
            found = None
            with suppress(InputError):  # too few rows for it, so the spectrum decides alone
                if coordinates is not None:
                    found = koopman(coordinates, timeline, observed=rows, count=1)
                # A few columns may not fix the state, while they and their past do.
                if peaks and not (found and found.rotation) and rows.shape[1] <= NARROW:
                    past = delayed(rows, timeline, DELAYS, default_delay_lag(rows, timeline))
                    found = koopman(*past, observed=rows, count=1)
            return found

        return cls(peaks, cache(operator))


@dataclass(frozen=True)
class Verdict:
    """The `track` to go on with. It is `confirmed` if it turns with the data's rotation."""

    track: Track
    confirmed: bool = False
    replaced: Caveat | None = None
    objection: Caveat | None = None


def crosschecked(plane: Track, evidence: Evidence, timeline: Timeline) -> Verdict:
    """Keep the plane's angle, take the phase of the rotating eigenfunction, or trust neither."""
    rotations = fundamentals(evidence.peaks)
    if plane.shape == "ring" and any(_turns_at(plane, peak, closely=True) for peak in rotations):
        return Verdict(plane, confirmed=True)
    operator = evidence.koopman()
    phase = None
    if operator and operator.rotation and (function := operator.rotating_eigenfunction) is not None:
        circling = np.column_stack([function.real, function.imag])
        phase = follow_plane(*as_series(circling, timeline), None)
        mode = operator.rotation
        reach = max(mode.decay_rate, 0.03 * mode.angular_frequency)
        rotations = rotations or [Peak(mode.angular_frequency, reach, 1.0)]
    if not rotations:
        return Verdict(plane)
    plane_fits, phase_fits = (
        track is not None and any(_turns_at(track, peak) for peak in rotations)
        for track in (plane, phase)
    )
    found = (
        f"The angle in this plane does not follow the data's rotation at about "
        f"{rotations[0].angular_frequency:.3g} rad/{timeline.unit}"
    )
    if phase and phase_fits and not (plane_fits and _as_good(plane, phase)):
        message = f"{found}, so the phase of the rotating Koopman eigenfunction was used instead."
        return Verdict(phase, confirmed=True, replaced=Caveat("angle_from_koopman", message))
    if plane_fits:
        return Verdict(plane, confirmed=True)
    message = (
        f"{found}, so nothing is estimated; embed the record with delays (more, and further "
        "apart, if it is noisy), leave out its start-up, or choose other coordinates."
    )
    return Verdict(plane, objection=Caveat("angle_misses_rotation", message))


def _turns_at(track: Track, peak: Peak, *, closely: bool = False) -> bool:
    if track.objection or track.speed <= track.speed_error:
        return False
    gap, frequency = abs(track.speed - peak.angular_frequency), peak.angular_frequency
    # Diffusion spreads a ring's power over ω₀ ± D / 2, and the tallest spike is anywhere in there.
    blur = track.speed_error**2 * track.step_count * track.whole.dt / 8
    # An angle that noise throws about, and that spreads more than the line does, is slipping.
    if track.scattered > SLIPPING and blur > peak.half_width:
        return False
    blur *= track.shape != "cloud"
    if closely:
        sharp = track.speed_error <= max(peak.half_width / 2, PRECISE * frequency)
        return sharp and gap <= min(max(peak.half_width / 2, blur), LOOSEST * frequency / 2)
    return gap <= peak.half_width + min(2 * (track.speed_error + blur), LOOSEST * frequency)


def _as_good(plane: Track, phase: Track) -> bool:
    """Whether the plane is as much a ring as the eigenfunction, and turns as fast and steadily."""
    if (plane.shape == "cloud") != (phase.shape == "cloud"):
        return phase.shape == "cloud"
    # The same motion, seen in fewer rows, has a wider interval.
    error = phase.speed_error * np.sqrt(max(phase.step_count / plane.step_count, 1))
    slack = max(2 * error, PRECISE / 2 * phase.speed)
    return bool(max(abs(plane.speed - phase.speed), plane.speed_error) <= slack)
