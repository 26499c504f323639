"""How long a state lasts: its mean stay, with a 95% interval."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import scipy

from attractory.core.arrays import Ints
from attractory.core.jackknife import BLOCKS, half_width, positive_estimate, without_each
from attractory.core.results import Caveat, Estimate
from attractory.core.timeline import Timeline
from attractory.core.transition.persistence import Indicator, correlation_of
from attractory.core.transition.visits import BETWEEN, Visits, visits

type LifetimeRule = Literal["autocorrelation", "exits"]
type LifetimeMethod = Literal["autocorrelation", "exits", "visits"]

LEVELS = (0.6, 0.25)
DISAGREEMENT = 1.5


@dataclass(frozen=True)
class Lifetimes:
    estimates: tuple[Estimate, ...]
    method: LifetimeMethod | None
    warnings: tuple[Caveat, ...] = ()


def lifetimes(
    state: Ints, core: Ints, timeline: Timeline, sets: int, rule: LifetimeRule = "autocorrelation"
) -> Lifetimes:
    """Each state's mean stay, for labels that `objection` lets pass.

    `autocorrelation`: a state with the share p, whose indicator's autocorrelation decays at the
    rate k, lasts 1 / (k (1 − p)). Flicker at the boundary does not change that, but it holds only
    for stays that end at random; for others, and where nothing flickers, visits are counted.
    `exits`: the time in the state over the number of times that its label ends.
    """
    crossed = visits(state, timeline)
    if rule == "exits" or not (core == BETWEEN).any():
        return Lifetimes(tuple(_counted(crossed, n, timeline) for n in range(sets)), "exits")
    settled = visits(core, timeline)
    counted = tuple(_counted(settled, n, timeline) for n in range(sets))
    decayed = [_from_decay(Indicator(state == n, timeline)) for n in range(sets)]
    # Flicker shortens the stays between crossings, and cores lengthen them: the mean lies between.
    plausible = tuple(
        life
        for n, life in enumerate(decayed)
        if life
        and life.value * DISAGREEMENT > _counted(crossed, n, timeline).low
        and life.value < DISAGREEMENT * counted[n].high
    )
    if len(plausible) == sets:
        return Lifetimes(plausible, "autocorrelation")
    message = (
        "The stays are too few, too short or too far from an exponential law for their "
        "autocorrelation to give the lifetimes, so these are the mean lengths of the visits seen, "
        "which miss the briefest."
    )
    return Lifetimes(counted, "visits", (Caveat("lifetimes_counted", message),))


def _from_decay(indicator: Indicator) -> Estimate | None:
    early, late = map(indicator.lag_under, LEVELS)
    if early is None or late is None:
        return None
    early = min(early, late - 1)
    rows, inside, *_ = without_each(indicator.tallies(0, BLOCKS))
    first, last = (
        correlation_of(without_each(indicator.tallies(s, BLOCKS))) for s in (early, late)
    )
    if not ((first > last) & (last > 0)).all():
        return None
    rate = np.log(first / last) / ((late - early) * indicator.timeline.dt)
    life = 1 / (rate * (1 - inside / rows))
    return positive_estimate(life[0], life[1:], indicator.timeline.unit)


def _counted(seen: Visits, state: int, timeline: Timeline) -> Estimate:
    """Time over exits. Stays cut short by a segment's end add their time, and no exit."""
    own = seen.state == state
    rows, left = seen.rows[own], seen.left[own]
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
