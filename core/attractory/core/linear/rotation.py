"""Which of a linear map's complex modes is a rotation of the data, and not an accident."""

import numpy as np
import scipy

from attractory.core.arrays import Floats, Ints
from attractory.core.jackknife import BLOCKS
from attractory.core.linear.eigenmodes import Eigenmodes
from attractory.core.linear.pairs import Features, rows_with, sampled
from attractory.core.modes import aliasing, as_modes, is_rotation
from attractory.core.results import Caveat
from attractory.core.timeline import Timeline

LASTING = 0.5
LEAST_CYCLES = 3
LEAST_SHARE = 0.02
NEGLIGIBLE = 1e-4
FALSE_ALARM = 4e-4
FEWEST_STRETCHES = 4
CHECK_CELLS = 2**21
FIRST_CHECKED, MOST_CHECKED = 1024, 2**15


def main_rotation(
    fit: Eigenmodes,
    shares: Floats,
    features: Features,
    observed: Features,
    timeline: Timeline,
    lag: int,
) -> int | None:
    """The strongest mode that is a rotation, or the strong one of which that is a harmonic.

    The modes are in order of their `shares` of the variance of the `observed` rows.
    """
    modes = as_modes(fit.multipliers, lag)
    rows, size = int(timeline.present.sum()), len(modes)
    found: list[int] = []
    for index, mode in enumerate(modes):
        turn, decay = mode.angular_frequency, abs(mode.decay_rate)
        # Sampling scatters the rates of n like modes over a disc of about this radius.
        scatter = np.sqrt(size * decay / rows)
        if (
            mode.imag > 0
            and shares[index] >= (shares[found[0]] / 4 if found else LEAST_SHARE)
            and is_rotation(mode, noise=2 * np.sqrt(size / fit.pairs) * fit.residual)
            and turn > max(3 * scatter, 2 * np.pi * LEAST_CYCLES / rows)
            and _swings_back(fit.take(np.array([index])), features, observed, timeline, turn)
        ):
            found.append(index)
    for index in sorted(found[1:], key=lambda index: modes[index].angular_frequency):
        order = modes[found[0]].angular_frequency / modes[index].angular_frequency
        if round(order) > 1 and abs(order / round(order) - 1) < 0.02:
            return index
    return next(iter(found), None)


def fastest_turn(fit: Eigenmodes, shares: Floats, features: Features, timeline: Timeline) -> float:
    """The most that a lasting eigenfunction turns in one row, which no lag can alias."""
    lasting = fit.take(np.flatnonzero((np.abs(fit.multipliers) > LASTING) & (shares > NEGLIGIBLE)))
    rows = sampled(rows_with(timeline, future=1), FIRST_CHECKED)
    now, later = lasting.at(features(rows)).T, lasting.at(features(rows + 1)).T
    steps = np.vecdot(now, later)
    coherent = np.abs(steps) > LASTING * np.vecdot(now, now).real
    return float(np.abs(np.angle(steps[coherent])).max(initial=0))


def aliased(fit: Eigenmodes, shares: Floats, fastest: float, lag: int) -> tuple[Caveat, ...]:
    """A warning if a mode that matters turns by nearly half a cycle in the lag, or any by more."""
    matters = (np.abs(fit.multipliers) > LASTING) & (4 * shares > shares.max())
    return aliasing(as_modes(fit.multipliers[matters], lag), lag, fastest)


def _swings_back(
    mode: Eigenmodes, features: Features, observed: Features, timeline: Timeline, turn: float
) -> bool:
    """Whether the rows swing back towards the mode's pattern between half a turn and a turn later.

    Delays, or a short record, give red noise complex modes too, but it never swings back.
    """
    half_turn = round(np.pi / turn)
    rows = rows_with(timeline, future=2 * half_turn)
    if len(rows) < BLOCKS:
        return False
    # Stretches shorter than a turn would repeat each other's evidence.
    stretches = int(np.clip(len(rows) // (2 * half_turn), FEWEST_STRETCHES, BLOCKS))
    most = int(np.clip(CHECK_CELLS // observed(rows[:0]).shape[1], 200, MOST_CHECKED))
    needed = scipy.special.stdtrit(stretches - 1, 1 - FALSE_ALARM)

    def is_shown(rows: Ints) -> bool:
        expected = mode.at(features(rows)).view(float)
        expected -= expected.mean(axis=0)
        pattern = observed(rows).T @ expected
        pattern /= np.abs(pattern).max() or 1.0
        seen = (observed(rows + 2 * half_turn) - observed(rows + half_turn)) @ pattern
        # Each stretch has an equal say, so a growing or dying oscillation counts as a steady one.
        starts = 2 * (np.arange(stretches) * len(rows) // stretches)
        both, seen_size, expected_size = (
            np.add.reduceat((a * b).ravel(), starts)
            for a, b in ((seen, expected), (seen, seen), (expected, expected))
        )
        correlations = both / np.maximum(np.sqrt(seen_size * expected_size), np.finfo(float).tiny)
        return bool(correlations.mean() > needed * correlations.std(ddof=1) / np.sqrt(stretches))

    # A few rows settle a clear case.
    return is_shown(sampled(rows, min(most, FIRST_CHECKED))) or is_shown(sampled(rows, most))
