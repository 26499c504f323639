"""Checks of the Markov assumption: time scales against lag, and Chapman-Kolmogorov."""

from dataclasses import dataclass

import numpy as np

from attractory.core.arrays import Bools, Floats, Ints
from attractory.core.correlation import longest_lag
from attractory.core.jackknife import BLOCKS, half_width, without_each
from attractory.core.timeline import MISSING, Timeline
from attractory.core.transition.boxes import Cover
from attractory.core.transition.chain import Chain, Matrix
from attractory.core.transition.persistence import Indicator
from attractory.core.transition.spectrum import Spectrum

TIME_SCALES = 5
LAG_FACTORS = (0.25, 0.5, 1, 2, 4, 8)
STEPS = (1, 2, 3, 4, 6, 8, 10)


@dataclass(frozen=True)
class ChapmanKolmogorov:
    """The chance of being in a set again after each of the `lags`, as lags × sets."""

    lags: Ints
    predicted: Floats
    observed: Floats
    half_width: Floats

    @property
    def error(self) -> float:
        """The largest gap between the two that the observations' intervals do not explain."""
        gaps = np.abs(self.predicted - self.observed) - self.half_width
        return float(gaps.max(initial=0, where=np.isfinite(gaps)))


def trial_lags(lag: int, timeline: Timeline) -> list[int]:
    most = max(longest_lag(timeline) // 2, lag)
    return sorted({max(int(lag * factor), 1) for factor in LAG_FACTORS if lag * factor <= most})


def time_scales(modes: Spectrum, counts: Matrix, lag_time: float) -> Floats:
    """−Δ / ln |λ| of the slowest modes, refitted to the `counts` at another lag Δ.

    For a Markov process they do not depend on Δ. The fit keeps to the span of the known modes, as
    a full matrix at a long lag would have only noise for eigenvalues. NaN stands for a mode that is
    not there, never decays, or is gone at once.
    """
    scales = np.full(TIME_SCALES, np.nan)
    leaving: Floats = counts.sum(axis=1)
    basis = np.where(modes.multipliers.imag < 0, modes.right.imag, modes.right.real)
    basis = np.column_stack([np.ones(len(basis)), basis])
    fitted = np.linalg.lstsq(basis.T * leaving @ basis, basis.T @ (counts @ basis), rcond=1e-12)[0]
    moduli = np.sort(np.abs(np.linalg.eigvals(fitted)))[::-1][1 : TIME_SCALES + 1]
    decaying = np.flatnonzero((moduli > 1e-9) & (moduli < 1 - 1e-9))
    scales[decaying] = -lag_time / np.log(moduli[decaying])
    return scales


def sets_to_test(box_state: Ints, modes: Spectrum) -> Bools:
    """The states' boxes, or without states the two signs of the slowest mode, as sets × boxes."""
    if not np.ptp(box_state) and len(modes.multipliers):
        box_state = (modes.right[:, 0].real > 0).astype(int)
    labels = np.unique(box_state)
    return np.asarray(box_state == labels[: len(labels) * (len(labels) > 1), None])


def chapman_kolmogorov(
    chain: Chain, members: Bools, boxes: Cover, timeline: Timeline, lag: int
) -> ChapmanKolmogorov:
    """Compare T^k, from and to each set of `members` (sets × boxes), with rows k lags apart."""
    covered = timeline.without(boxes.box == MISSING)
    steps = [k for k in STEPS if k * lag <= max(longest_lag(timeline) // 2, lag)]
    predicted, observed, half = np.full((3, len(steps), len(members)), np.nan)
    for number, member in enumerate(members):
        start, arrivals = member * chain.leaving, [member.astype(float)]
        for _ in range(steps[-1]):
            arrivals.append(chain.matrix @ arrivals[-1])
        predicted[:, number] = np.array(arrivals)[steps] @ start / start.sum()
        indicator = Indicator(boxes.per_row(member, False), covered)
        for row, k in enumerate(steps):
            _, started, _, stayed = without_each(indicator.tallies(k * lag, BLOCKS))
            if started.all():
                share = stayed / started
                observed[row, number], half[row, number] = share[0], half_width(share[1:])
    return ChapmanKolmogorov(lag * np.array(steps), predicted, observed, half)
