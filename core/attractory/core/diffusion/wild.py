"""Rows so far from all others, as a logger's −999 is, that one would spoil the embedding."""

from dataclasses import replace

import numpy as np

from attractory.core.arrays import Bools, Floats, Ints
from attractory.core.diffusion.cloud import Cloud, partners
from attractory.core.errors import InputError
from attractory.core.indexing import spread_out

NEIGHBOUR = 4
WILD_RATIO = 1_000.0
BULK = 0.9
NEARLY_ALL = 0.98
SAMPLE = 2_000
LEAST_SAMPLE = 64
SAMPLE_CELLS = 2**20
SQUARED_RANGE = 1e200


def wild_rows(rows: Floats, present: Ints, standardize: bool) -> Bools:
    """Which of all rows are wild, of those whose numbers are `present`.

    A row is wild when its squared distance to the 4th distinct neighbour exceeds the median
    1,000-fold, and that neighbour is over half the data's radius away: without the second test, a
    clean cycle that retraces itself would make its whole start-up wild. Rows that share a
    sentinel in one column are each other's neighbours, so rows beyond an `_empty_shell` are too.
    """
    from attractory.core.diffusion.kernels import lonely

    most = int(np.clip(SAMPLE_CELLS // rows.shape[1], LEAST_SAMPLE, SAMPLE))
    probes = min(most // 4, LEAST_SAMPLE)
    drawn = np.random.default_rng(0).permutation(present[spread_out(len(present), most)])
    some = np.sort(rows[drawn[:probes]], axis=0)
    middle = some[len(some) // 2].astype(np.float64)
    factor = 1 / _spreads(rows[drawn], middle) if standardize else np.ones(rows.shape[1])
    cloud = Cloud(rows, present, middle, factor)
    sample = replace(cloud, numbers=drawn)
    sample = sample[np.unique(sample.originals())]
    radii = sample.squared_radii()
    bulk = np.quantile(radii, BULK, method="lower" if len(sample) > 2 * NEIGHBOUR else "higher")
    if len(sample) > 1 and not 1 / SQUARED_RANGE < bulk < SQUARED_RANGE:
        raise InputError(
            "extreme_values",
            "The values vary by over 1e100 or under 1e-100, which is too much to square; "
            "change their unit with scale.",
        )
    wild = np.zeros(len(rows), bool)
    if len(sample) <= 2 * NEIGHBOUR:
        return wild
    all_radii = cloud.squared_radii()
    edge = _empty_shell(all_radii, float(bulk))
    radius = np.quantile(radii[radii <= edge], NEARLY_ALL, method="lower")
    typical = _median_to_neighbour(sample[np.flatnonzero(radii <= radius)], probes)
    within = max(WILD_RATIO * typical, float(radius) / 4)
    # A row this near the middle has the sample's innermost rows for neighbours.
    safe = np.sqrt(within) - np.sqrt(np.sort(radii)[NEIGHBOUR])
    suspects = present[np.sqrt(all_radii) >= safe]
    wild[suspects] = lonely(rows, suspects, sample.numbers, factor, within, NEIGHBOUR)
    wild[present] |= all_radii > edge
    return wild


def _empty_shell(radii: Floats, bulk: float) -> float:
    """The first squared radius outside the bulk from which the next is 1,000 times as large."""
    outer = np.append(np.sort(radii[radii >= bulk]), np.inf)
    return float(outer[np.argmax(outer[1:] / WILD_RATIO > outer[:-1])])


def _spreads(sample: Floats, middle: Floats) -> Floats:
    """A scale for each column that a few sentinels cannot inflate."""
    away = np.abs(sample - middle)
    spread = np.quantile(away, BULK, axis=0, method="lower")
    spread = np.where(spread > 0, spread, away.mean(axis=0))
    return np.where(spread > 0, spread, np.inf)


def _median_to_neighbour(sample: Cloud, probes: int) -> float:
    lifted = sample.lifted()
    squared = np.abs(partners(lifted[:probes]) @ lifted.T)
    place = min(NEIGHBOUR, len(sample) - 1)
    return float(np.median(np.partition(squared, place, axis=1)[:, place]))
