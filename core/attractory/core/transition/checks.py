"""Checks of the Markov assumption: time scales against lag, and Chapman-Kolmogorov."""

from dataclasses import dataclass

import numpy as np

from attractory.core.arrays import Bools, Floats, Ints
from attractory.core.correlation import longest_lag
from attractory.core.jackknife import BLOCKS, half_width, without_each
from attractory.core.timeline import MISSING, Timeline
from attractory.core.transition.boxes import Cover
from attractory.core.transition.chain import Chain, Matrix, connected_chain
from attractory.core.transition.persistence import Indicator
from attractory.core.transition.spectrum import Spectrum, leading_moduli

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


def time_scales(counts: Matrix, lag_time: float) -> Floats:
    """−Δ / ln |λ| of the slowest modes. For a Markov process they do not depend on Δ."""
    chain = connected_chain(counts)
    moduli = leading_moduli(chain, TIME_SCALES) if chain else np.full(TIME_SCALES, np.nan)
    return scales_of(moduli, lag_time)


def scales_of(moduli: Floats, lag_time: float) -> Floats:
    """NaN stands for a mode that is not there, never decays, or is gone at once."""
    scales = np.full(TIME_SCALES, np.nan)
    decaying = np.flatnonzero((moduli[:TIME_SCALES] > 1e-9) & (moduli[:TIME_SCALES] < 1 - 1e-9))
    scales[decaying] = -lag_time / np.log(moduli[decaying])
    return scales


def sets_to_test(box_state: Ints, modes: Spectrum) -> Bools:
    """The states' boxes, or without states the two signs of the slowest mode, as sets × boxes."""
    if not np.ptp(box_state) and len(modes.multipliers):
        box_state = modes.right[:, 0].real > 0
    labels = np.unique(box_state)
    return np.asarray(box_state == labels[: len(labels) * (len(labels) > 1), None])


def chapman_kolmogorov(
    chain: Chain, members: Bools, boxes: Cover, timeline: Timeline, lag: int
) -> ChapmanKolmogorov:
    """Compare T^k, from and to each set of `members` (sets × boxes), with rows k lags apart."""
    covered = timeline.without(boxes.box == MISSING)
    steps = [k for k in STEPS if k * lag <= max(longest_lag(timeline) // 2, lag)]
    starts = members * chain.leaving
    starts /= starts.sum(axis=1, keepdims=True)
    arrival = members.T.astype(float)
    predicted = []
    for k in range(1, steps[-1] + 1):
        arrival = chain.matrix @ arrival
        if k in steps:
            predicted.append((starts * arrival.T).sum(axis=1))
    observed, half = np.full((2, len(steps), len(members)), np.nan)
    for number, member in enumerate(members):
        indicator = Indicator(boxes.per_row(member, False), covered)
        for row, k in enumerate(steps):
            _, started, _, stayed = without_each(indicator.tallies(k * lag, BLOCKS))
            if started.all():
                share = stayed / started
                observed[row, number], half[row, number] = share[0], half_width(share[1:])
    return ChapmanKolmogorov(lag * np.array(steps), np.array(predicted), observed, half)
