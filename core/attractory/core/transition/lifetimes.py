"""How long a state lasts: its mean stay, with a 95% interval."""

from dataclasses import dataclass, replace
from functools import cache
from itertools import cycle
from typing import Literal

import numpy as np
import scipy

from attractory.core.arrays import Floats, Ints
from attractory.core.correlation import first_lag, longest_lag
from attractory.core.jackknife import BLOCKS, half_width, positive_estimate, without_each
from attractory.core.results import Caveat, Estimate
from attractory.core.timeline import Timeline
from attractory.core.transition.persistence import Indicator, correlation_of
from attractory.core.transition.visits import BETWEEN, Visits, visits

type LifetimeRule = Literal["autocorrelation", "exits"]
type LifetimeMethod = Literal["autocorrelation", "exits", "visits"]

EARLY_LEVEL, LATE_LEVEL = 0.6, 0.25
DISAGREEMENT = 1.5
LEAST_REACH = 1.4


@dataclass(frozen=True)
class Lifetimes:
    estimates: tuple[Estimate, ...]
    method: LifetimeMethod | None
    warnings: tuple[Caveat, ...] = ()
    objection: str = ""


def lifetimes(
    state: Ints,
    core: Ints,
    timeline: Timeline,
    sets: int,
    rule: LifetimeRule = "autocorrelation",
    misplaced: float = 0.0,
) -> Lifetimes:
    """Each state's mean stay, for labels that `objection` lets pass.

    `autocorrelation`: a state with the share p, whose indicator's autocorrelation decays at the
    rate k, lasts 1 / (k (1 − p)). Flicker at the boundary does not change that, but it holds only
    for stays that end at random; for others, and where nothing flickers, visits are counted.
    `exits`: the time in the state over the number of times that its label ends.
    `misplaced` is the share of the rows between the cores that may have the wrong label.
    """
    crossed = _counted(state, sets, timeline)
    if rule == "exits" or not (core == BETWEEN).any():
        return Lifetimes(crossed, "exits")
    settled = _counted(core, sets, timeline)
    # Flicker shortens the stays between crossings, and cores lengthen them.
    counted = tuple(
        replace(life, low=min(life.low, shortened.low))
        for life, shortened in zip(settled, crossed, strict=True)
    )
    # Two states' indicators have one autocorrelation.
    decays = [_decay(Indicator(state == n, timeline)) for n in range(1 if sets == 2 else sets)]
    doubted = misplaced * int(np.count_nonzero(core == BETWEEN))
    decayed = [
        None if rate is None else _from_decay(rate, Indicator(state == n, timeline), doubted)
        for n, rate in zip(range(sets), cycle(decays))
    ]
    plausible = tuple(
        life
        for life, bounds in zip(decayed, counted, strict=True)
        if life and bounds.low / DISAGREEMENT < life.value < bounds.high * DISAGREEMENT
    )
    if len(plausible) == sets:
        return Lifetimes(plausible, "autocorrelation")
    # A segment's end hides any passage from core to core that it cuts.
    if longest_lag(timeline) * timeline.dt < max(life.value for life in crossed) and any(
        a.value > DISAGREEMENT * b.value for a, b in zip(settled, crossed, strict=True)
    ):
        return Lifetimes((), None, objection="the unbroken stretches are too short to time them")
    message = (
        "The stays are too few, too short or too far from an exponential law for their "
        "autocorrelation to give the lifetimes, so these are the mean lengths of the visits seen. "
        "Those miss the briefest, so the intervals reach down to the mean time between crossings."
    )
    return Lifetimes(counted, "visits", (Caveat("lifetimes_counted", message),))


def _decay(indicator: Indicator) -> Floats | None:
    """The autocorrelation's rate of decay, for the whole record and without each block."""
    most = longest_lag(indicator.timeline) * 3 // 4
    correlation = cache(indicator.correlation)
    early = first_lag(lambda lag: correlation(lag) < EARLY_LEVEL, most)
    late = first_lag(lambda lag: correlation(lag) < LATE_LEVEL, most)
    if early is None or (late is None and most < LEAST_REACH * early):
        return None
    # Where the segments end before the decay does, the part that they hold must do.
    late = late or most
    early = min(early, late - 1)
    sums = (without_each(indicator.tallies(lag, BLOCKS)).tolist() for lag in (early, late))
    first, last = np.array([list(map(correlation_of, *each, strict=True)) for each in sums])
    if not ((first > last) & (last > 0)).all():
        return None
    return np.asarray(np.log(first / last) / ((late - early) * indicator.timeline.dt))


def _from_decay(rate: Floats, indicator: Indicator, doubted: float) -> Estimate:
    rows, inside, *_ = without_each(indicator.tallies(0, BLOCKS))
    life = 1 / (rate * (1 - inside / rows))
    doubt = np.log1p(doubted / (rows[0] - inside[0]))
    return positive_estimate(life[0], life[1:], indicator.timeline.unit, doubt)


def _counted(labels: Ints, sets: int, timeline: Timeline) -> tuple[Estimate, ...]:
    seen = visits(labels, timeline)
    return tuple(_time_over_exits(seen, state, timeline) for state in range(sets))


def _time_over_exits(seen: Visits, state: int, timeline: Timeline) -> Estimate:
    """Stays cut short by a segment's end add their time, and no exit."""
    own = seen.state == state
    # The row before a break could not show an exit, so its time does not count.
    broken_off = ~seen.left & (seen.start + seen.rows < len(timeline))
    rows, left = (seen.rows - broken_off)[own], seen.left[own]
    exits = int(np.count_nonzero(left))
    life = float(rows.sum() * timeline.dt / exits)
    # Blocks of whole visits, with as many exits in each as can be.
    blocks = min(BLOCKS, exits)
    block = np.minimum((np.cumsum(left) - left) * blocks // exits, blocks - 1)
    time, ends = without_each(np.array([np.bincount(block, rows), np.bincount(block, left)]))
    spread = half_width(np.log(time / ends)[1:])
    if exits < BLOCKS:
        # A few visits can be alike by chance, so claim no more than random stays would allow.
        spread = max(spread, float(scipy.special.ndtri(0.975) / np.sqrt(exits)))
    factor = float(np.exp(spread))
    return Estimate(life, life / factor, life * factor, timeline.unit)
