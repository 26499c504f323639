"""Whether labels behave as states do: they persist, and change at irregular times."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from attractory.core.arrays import Bools, Floats, Ints
from attractory.core.correlation import longest_lag
from attractory.core.timeline import Timeline
from attractory.core.transition.visits import visits

LEAST_EXITS, EXITS_WITH_NO_VALLEY = 4, 35
POINTS_PER_ROUND = 32
ROUNDS = 6
MOST_POINTS = 2**13
MANY_VISITS, ALIKE = 10, 0.3
FADED, REVIVED = 0.25, 0.5


@dataclass(frozen=True)
class Indicator:
    """The series that is 1 in the rows of one state and 0 in the others."""

    inside: Bools
    timeline: Timeline

    @cached_property
    def _spans(self) -> Ints:
        return self.timeline.spans()

    def tallies(self, lag: int, blocks: int = 1) -> Floats:
        """For each block of rows, its pairs, and those that start, end and do both in the state."""
        from attractory.core.transition.kernels import pair_tallies

        return pair_tallies(self.inside.view(np.uint8), self._spans, lag, blocks)

    def correlation(self, lag: int) -> float:
        return correlation_of(*self.tallies(lag).ravel().tolist())


def correlation_of(pairs: float, starts: float, ends: float, both: float) -> float:
    """Pearson's correlation from one block of `Indicator.tallies`; NaN where it has none."""
    spread = math.sqrt(starts * (pairs - starts) * ends * (pairs - ends))
    return (pairs * both - starts * ends) / spread if spread else math.nan


def objection(state: Ints, core: Ints, timeline: Timeline, sets: int, valley: float = 0.0) -> str:
    """Why these labels are not states that have lifetimes; empty if they are.

    A random walk that crosses a place a few times leaves a valley there by chance, so the higher
    the floor of the `valley` between the states, the more exits it takes.
    """
    seen = visits(core, timeline)
    exits = seen.exits(sets)
    if exits.min() < (least := max(LEAST_EXITS, round(EXITS_WITH_NO_VALLEY * valley))):
        return f"one of them is left fewer than {least} times"
    pairs = np.count_nonzero(timeline.paired(1))
    indicators = [Indicator(state == n, timeline) for n in range(1 if sets == 2 else sets)]
    # Sets cut from a noisy matrix seem to persist at the lag that it was counted at, so try two.
    if not all(each.correlation(lag) > 4 / np.sqrt(pairs) for each in indicators for lag in (1, 2)):
        return "the labels persist no longer than those of shuffled rows"
    if all(_revives(each, pairs / count) for each, count in zip(indicators, exits, strict=False)):
        return "they alternate like clockwork, as the parts of one cycle do"
    stays = [seen.rows[seen.complete & (seen.state == n)] for n in range(sets)]
    if any(len(own) >= MANY_VISITS and own.std() < ALIKE * own.mean() for own in stays):
        return "all visits to one of them last about as long, as passages along an orbit do"
    return ""


def _revives(indicator: Indicator, round_trip: float) -> bool:
    """Whether the autocorrelation, having faded, comes back within a few round trips."""
    stride = max(int(round_trip / POINTS_PER_ROUND), 1)
    rows = np.arange(0, min(len(indicator.inside), stride * MOST_POINTS), stride)
    rows += min(int(indicator.timeline.present.argmax()), len(indicator.inside) - 1 - rows[-1])
    thinned = Indicator(indicator.inside[rows], indicator.timeline.take(rows, stride))
    most = min(int(ROUNDS * round_trip / stride), longest_lag(thinned.timeline) // 2)
    # Steps of a sixteenth of a round trip cannot miss a revival's peak.
    lags = range(1, most + 1, max(int(round_trip / stride / 16), 1))
    curve = np.array([thinned.correlation(lag) for lag in lags])
    return bool((np.logical_or.accumulate(curve < FADED) & (curve > REVIVED)).any())
