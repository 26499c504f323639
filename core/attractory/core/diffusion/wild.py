"""Rows so far from all others, as a logger's −999 is, that one would spoil the embedding."""

from dataclasses import replace

import numpy as np

from attractory.core.arrays import Bools, Floats, Ints
from attractory.core.diffusion.cloud import Cloud, partners, spread_out

NEIGHBOUR = 4
WILD_RATIO = 1_000.0
BULK = 0.98
SAMPLE = 2_000
SAMPLE_CELLS = 2**22
PROBES = 64


def wild_rows(rows: Floats, present: Ints, standardize: bool) -> Bools:
    """Which of all rows are wild, of those whose numbers are `present`.

    A row is wild when the squared distance to its 4th distinct neighbour is over 1,000 times the
    median, and that neighbour is over half the bulk's radius away: without the second test, a
    clean cycle that retraces itself would make its whole start-up wild. Rows that share a
    sentinel in one column are each other's neighbours, so a row is also wild when its squared
    distance from the middle is over 1,000 times the bulk's.
    """
    from attractory.core.diffusion.kernels import lonely

    random = np.random.default_rng(0)
    most = int(np.clip(SAMPLE_CELLS // rows.shape[1], 4 * PROBES, SAMPLE))
    drawn = random.permutation(present[spread_out(len(present), most, random)])
    middle = np.quantile(rows[drawn[:PROBES]], 0.5, axis=0, method="lower").astype(np.float64)
    factor = 1 / _spreads(rows[drawn], middle) if standardize else np.ones(rows.shape[1])
    cloud = Cloud(rows, present, middle, factor)
    sample = replace(cloud, numbers=drawn)
    sample = sample[np.unique(sample.originals())]
    wild = np.zeros(len(rows), bool)
    if len(sample) <= 2 * NEIGHBOUR:
        return wild
    radii = sample.squared_radii()
    bulk = np.quantile(radii, BULK, method="lower")
    typical = _median_to_neighbour(sample[np.flatnonzero(radii <= bulk)])
    within = max(WILD_RATIO * typical, bulk / 4)
    wild[present] = lonely(rows, present, sample.numbers, factor, within, NEIGHBOUR)
    wild[present] |= cloud.squared_radii() > WILD_RATIO * bulk
    return wild


def _spreads(sample: Floats, middle: Floats) -> Floats:
    """A scale for each column that sentinels cannot inflate; infinite where it hardly moves."""
    spread = np.quantile(np.abs(sample - middle), 0.9, axis=0, method="lower")
    return np.where(spread > 0, spread, np.inf)


def _median_to_neighbour(sample: Cloud) -> float:
    lifted = sample.lifted()
    squared = -partners(lifted[:PROBES]) @ lifted.T
    place = min(NEIGHBOUR, len(sample) - 1)
    return float(np.median(np.partition(squared, place, axis=1)[:, place]))
