"""Which of a linear map's complex modes is a rotation of the data, and not an accident."""

from dataclasses import replace

import numpy as np
import scipy

from attractory.core.arrays import Floats, Ints
from attractory.core.jackknife import BLOCKS
from attractory.core.linear.eigenmodes import Eigenmodes
from attractory.core.linear.pairs import Features, rows_with, sampled, width_of
from attractory.core.modes import aliasing, as_modes, is_rotation, unwrapped
from attractory.core.results import Caveat, Mode
from attractory.core.timeline import Timeline

LASTING = 0.5
LEAST_CYCLES = 3
LEAST_SHARE = 0.02
NEGLIGIBLE = 1e-4
FALSE_ALARM = 4e-4
FEWEST_STRETCHES = 4
LONGER = 16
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
    rows, size, turns = int(np.count_nonzero(timeline.present)), len(shares), fit.phases / lag
    found: list[int] = []
    for index in np.flatnonzero((fit.multipliers.imag != 0) & (turns > 0)).tolist():
        if shares[index] < (shares[found[0]] / 4 if found else LEAST_SHARE):
            break
        mode = unaliased(fit, index, lag)
        turn, decay = mode.angular_frequency, abs(mode.decay_rate)
        # Sampling scatters the rates of n like modes over a disc of about this radius.
        scatter = np.sqrt(size * decay / rows)
        if (
            is_rotation(mode, noise=2 * np.sqrt(size / fit.pairs) * fit.residual)
            and turn > max(3 * scatter, 2 * np.pi * LEAST_CYCLES / rows)
            and _swings_back(fit.take(np.array([index])), features, observed, timeline, turn)
        ):
            found.append(index)
    for index in sorted(found[1:], key=lambda index: turns[index]):
        order = turns[found[0]] / turns[index]
        if round(order) > 1 and abs(order / round(order) - 1) < 0.02:
            return index
    return next(iter(found), None)


def unaliased(fit: Eigenmodes, index: int, lag_time: float) -> Mode:
    [mode] = as_modes(fit.multipliers[[index]], lag_time)
    return replace(mode, angular_frequency=float(fit.phases[index] / lag_time))


def with_whole_turns(
    fit: Eigenmodes, shares: Floats, features: Features, timeline: Timeline, lag: int
) -> tuple[Eigenmodes, float]:
    """The fit with the turns that its lag hides, and the most that a lasting mode turns in a row.

    Each eigenfunction shows them from row to row. Noise blurs so small a turn, so it is measured
    again over longer and longer steps.
    """
    followed = np.flatnonzero(shares > NEGLIGIBLE)
    speed, step = np.zeros(len(followed)), 1
    while step == 1 or step < lag:
        modes, rows = fit.take(followed), sampled(rows_with(timeline, future=step), FIRST_CHECKED)
        now, later = modes.at(features(rows)).T, modes.at(features(rows + step)).T
        turned = np.vecdot(now, later)
        speed = unwrapped(np.angle(turned), speed * step) / step
        if step == 1:
            coherent = np.abs(turned) > LASTING * np.vecdot(now, now).real
            followed, speed = followed[coherent], speed[coherent]
        step *= LONGER
    phases = fit.phases.copy()
    phases[followed] = unwrapped(phases[followed], speed * lag)
    lasting = followed[np.abs(fit.multipliers[followed]) > LASTING]
    return replace(fit, phases=phases), float(np.abs(phases[lasting]).max(initial=0) / lag)


def aliased(fit: Eigenmodes, shares: Floats, fastest: float, lag: int) -> tuple[Caveat, ...]:
    """A warning if a mode that matters turns by nearly half a cycle in the lag, or any by more."""
    matters = (np.abs(fit.multipliers) > LASTING) & (4 * shares > shares.max())
    return aliasing(as_modes(fit.multipliers[matters], lag), lag, fastest)


def no_rotation(method: str) -> Caveat:
    return Caveat(
        f"no_{method.lower()}_rotation",
        f"No {method} mode is a rotation that stands above the noise and comes full circle within "
        "unbroken stretches of the record, so there is no period.",
    )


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
    most = int(np.clip(CHECK_CELLS // width_of(observed), 200, MOST_CHECKED))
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
