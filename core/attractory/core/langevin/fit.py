"""Decides what the variance of an angle shows: D and γ, D alone, or only a bound on D.

Lags, times and rates are in rows.
"""

from dataclasses import dataclass, field

import numpy as np

from attractory.core.arrays import Floats, Ints
from attractory.core.jackknife import half_width
from attractory.core.langevin.curve import Curve, Weighted, weighted
from attractory.core.langevin.displacement import Displacements
from attractory.core.langevin.sensor import over_memories
from attractory.core.results import Caveat

# The fitted lags run from FIRST / γ to LAST / γ.
FIRST, LAST = 0.08, 12.0
LEAST_LAGS, USUAL_LAGS = 5, 8
PASSES = 5
ROUNDING = 1e-18
# Limits on χ²: the gain of the curve over a line, and the curve's own misfit.
CLEAR_BEND, BAD_FIT = 8.0, 25.0
# B γ / D is 1 in the model; far below that, the bend says more about noise than about γ.
LEAST_BEND = 0.4
# In units of the noise's memory.
FADED, PAST_A_BEND = 2.0, 10.0
# The variance must reach this many times that of the noise, or of a wobble, to show diffusion.
OUTGROWN = 3.0
WIDEST = np.log(10.0)

NO_DAMPING = Caveat(
    "no_damping",
    "The variance of the angle does not start as t² at the lags that the record resolves, so "
    "there is no damping, forcing or ballistic coefficient; faster sampling or less noise may "
    "show them.",
)
NO_DIFFUSION = Caveat(
    "no_diffusion",
    "The variance of the angle does not grow steadily with the lag, as on a clean limit cycle or "
    "for an angle held in place, so the diffusion has only an upper bound and there is no "
    "damping, forcing or ballistic coefficient.",
)
TOO_SHORT = Caveat(
    "record_too_short",
    "The unbroken stretches of the record end before the variance of the angle settles into "
    "steady diffusion, so only the drift is given; record for longer.",
)
UNSTEADY = Caveat(
    "unsteady_angle",
    "One twentieth of the record holds most of the variance of the angle, as a start-up or a "
    "glitch does, so only the drift is given; leave that stretch out.",
)


@dataclass(frozen=True)
class Fit:
    """log D and log γ, each for the whole record and then without each block in turn.

    `shifts` lead from those two to the others that sensor noise leaves open, as (2, others). Where
    D cannot be told from zero there is only a `bound` on it. `curve` is the fitted variance at
    `lags`. `memory` is how long the angular speed persists.
    """

    log_diffusion: Floats | None = None
    log_damping: Floats | None = None
    shifts: Floats = field(default_factory=lambda: np.zeros((2, 1)))
    bound: float | None = None
    lags: Ints = field(default_factory=lambda: np.zeros(0, int))
    curve: Floats | None = None
    memory: float = 0.0
    warnings: tuple[Caveat, ...] = ()

    @property
    def diffusion(self) -> float | None:
        return None if self.log_diffusion is None else float(np.exp(self.log_diffusion[0]))

    def at(self, lags: Ints) -> Floats | None:
        """The curve, with NaN at the lags that it left out."""
        return (
            None if self.curve is None else np.interp(lags, self.lags, self.curve, np.nan, np.nan)
        )


def fit_variance(moved: Displacements) -> Fit:
    """D needs a variance that is spread over the record, and is not the work of one event."""
    fit = _fit_curve(moved)
    judged = moved.at((moved.lags <= fit.lags.max(initial=0)) & (moved.stretches >= 100))
    if (judged.variances < judged.variance / 2).any():
        return Fit(memory=fit.memory, warnings=(UNSTEADY,))
    return fit


def fit_beyond_a_turn(moved: Displacements) -> Fit:
    """What is left of a wobble comes and goes at every lag, so diffusion must outgrow it."""
    beyond = moved.lags * abs(moved.drifts[0]) >= 2 * np.pi
    grows = moved.variance[-1] > OUTGROWN * moved.variance[~beyond].max(initial=0)
    fit = fit_variance(moved.at(beyond)) if grows and beyond.sum() >= LEAST_LAGS else Fit()
    return bounded(moved) if fit.log_diffusion is None else fit


def _fit_curve(moved: Displacements) -> Fit:
    if moved.variance.min() <= ROUNDING * moved.variance.max(initial=1):
        return bounded(moved)
    too_short = Fit(memory=float(moved.lags[-1]), warnings=(TOO_SHORT,))
    if len(moved.lags) < LEAST_LAGS:
        return too_short
    # Lags at which white noise still hides the growth tell nothing more than the last of them.
    hidden = int((np.maximum.accumulate(moved.variance) < 1.3 * moved.variance[0]).sum()) - 1
    near = _weighted_as_line(moved.at(_window(moved, 1 / _crossover(moved), hidden)))
    curve, _ = near.best()
    if near.misfit(near.line()[0]) - near.misfit(curve) < CLEAR_BEND:
        return _straight(moved, near.moved.lags[0])
    near, curve, inside = _settled(moved, curve, hidden)
    t = near.moved.lags
    if not inside and curve.damping * t[0] > 1:
        return _straight(moved, t[1])
    if curve.diffusion <= 0 or (curve.bend < 0 and not inside) or _levels_off(moved, t[-1], curve):
        return _from_longest_lags(moved)
    if curve.bend * curve.damping < LEAST_BEND * curve.diffusion:
        return _past_noise(moved, 1 / curve.damping)
    found = over_memories(near, curve.damping) if inside else None
    if not found or max(half_width(log[1:]) for log in found.logs) > WIDEST:
        return too_short
    log_diffusion, log_damping = found.logs
    memory = 1 / curve.damping
    return Fit(log_diffusion, log_damping, found.shifts, None, t, found.variance, memory)


def two_slopes(moved: Displacements, full: Fit) -> Fit:
    """Fit a t² below 1 / γ and D t above it, apart, and take γ = 2 a / D."""
    if full.log_damping is None:
        return full
    split = int(np.clip(np.searchsorted(moved.lags, full.memory), 1, len(moved.lags) - 1))
    short = moved.at(slice(split))
    long = moved.at(slice(split, max(np.searchsorted(moved.lags, LAST * full.memory), split + 1)))
    log_ballistic, log_diffusion = np.log(coefficient(short, 2)), np.log(coefficient(long, 1))
    message = (
        "The two-slope method ignores sensor noise and the bend between its two regimes, so its "
        "numbers can be off by far more than their intervals; use it to compare with published "
        "values."
    )
    return Fit(
        log_diffusion,
        np.log(2) + log_ballistic - log_diffusion,
        memory=full.memory,
        warnings=(Caveat("two_slope", message),),
    )


def coefficient(moved: Displacements, power: int) -> Floats:
    """The least-squares k of V = k t^power, for each replica."""
    shape = moved.lags.astype(float) ** power
    return np.asarray(moved.variances @ shape / (shape @ shape))


def bounded(moved: Displacements) -> Fit:
    """All of the variance at the longest lag is counted as diffusion."""
    slopes = moved.variances[:, -1] / moved.lags[-1]
    return Fit(bound=float(slopes[0] + half_width(slopes[1:])), warnings=(NO_DIFFUSION,))


def _settled(moved: Displacements, curve: Curve, skipped: int) -> tuple[Weighted, Curve, bool]:
    """Choose the lags and the weights from the curve, and fit again, until the lags stay put.

    Noise with a short memory adds a second bend; the shortest lags are dropped while it shows.
    """
    for _ in range(PASSES):
        window = _window(moved, curve.damping, skipped)
        near = weighted(moved.at(window), curve)
        curve, inside = near.best()
        if near.misfit(curve) > BAD_FIT:
            skipped = window.start + 2
        following = _window(moved, curve.damping, skipped)
        if max(abs(following.start - window.start), abs(following.stop - window.stop)) <= 1:
            break
    return near, curve, inside


def _crossover(moved: Displacements) -> float:
    """A first guess at 1 / γ: V / t is at half its final level when γ t = 1.6."""
    slope = moved.variance / moved.lags
    surely = slope * (1 - 2 / np.sqrt(moved.stretches))
    top = int(surely.argmax())
    lowest = int(slope[: top + 1].argmin())
    halfway = lowest + int((slope[lowest:] >= (slope[lowest] + surely[top]) / 2).argmax())
    return float(moved.lags[halfway] / 1.6)


def _window(moved: Displacements, damping: float, skipped: int) -> slice:
    start, stop = np.searchsorted(moved.lags, [FIRST / damping, LAST / damping]).tolist()
    start = max(start, skipped)
    stop = min(max(stop, start + USUAL_LAGS), len(moved.lags))
    return slice(max(min(start, stop - USUAL_LAGS), 0), stop)


def _levels_off(moved: Displacements, last: int, curve: Curve) -> bool:
    """Whether the variance at longer lags falls clearly short of the curve."""
    beyond = moved.at(moved.lags >= last)
    least = curve(beyond.lags) * np.exp(-0.3 - 5 / np.sqrt(beyond.stretches))
    return bool((beyond.variance < least).any())


def _weighted_as_line(near: Displacements) -> Weighted:
    return weighted(near, weighted(near).line()[0])


def _past_noise(moved: Displacements, memory: float) -> Fit:
    """The first bend is the noise's. The angle's own may follow it, or be hidden by it."""
    later = moved.at(moved.lags > max(moved.lags[0], FADED * memory))
    if len(later.lags) >= USUAL_LAGS and (fit := _fit_curve(later)).log_damping is not None:
        return fit
    return _straight(moved, round(PAST_A_BEND * memory))


def _straight(moved: Displacements, first: int) -> Fit:
    """Noise can hide a short bend, so the line starts later, as far as the record affords."""
    start = np.searchsorted(moved.lags, max(first, 0.75 * np.cbrt(moved.pairs[0])))
    start = max(min(start, len(moved.lags) - LEAST_LAGS), 0)
    near = _weighted_as_line(moved.at(slice(start, start + USUAL_LAGS)))
    line, diffusions = near.line()
    if near.misfit(line) > BAD_FIT or _levels_off(moved, near.moved.lags[-1], line):
        return _from_longest_lags(moved)
    return _diffusion_alone(moved, diffusions, line, near.moved)


def _from_longest_lags(moved: Displacements) -> Fit:
    """For a variance that the curve does not follow: its final slope, if it has one."""
    last = moved.at(slice(-LEAST_LAGS, None))
    line, diffusions = weighted(last).line()
    return _diffusion_alone(moved, diffusions, line, last)


def _diffusion_alone(
    moved: Displacements, diffusions: Floats, curve: Curve, near: Displacements
) -> Fit:
    noise = max(curve.offset, moved.variance[0] - curve.diffusion * moved.lags[0])
    if diffusions[0] <= half_width(diffusions[1:]) or moved.variance[-1] <= OUTGROWN * noise:
        return bounded(moved)
    logs = np.log(diffusions[0]) + diffusions / diffusions[0] - 1
    return Fit(logs, lags=near.lags, curve=curve(near.lags), warnings=(NO_DAMPING,))
