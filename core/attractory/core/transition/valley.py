"""Whether a coordinate's density has two peaks."""

import numpy as np

from attractory.core.arrays import Floats, Ints
from attractory.core.jackknife import BLOCKS, half_width, without_each
from attractory.core.timeline import Timeline

LEAST_ROWS = 20
BINS_PER_UNIT = 16
WINDOW = BINS_PER_UNIT // 4
LOWEST, HIGHEST = -0.125, 1.125


def two_levels(coordinate: Floats, sample: Ints | slice = slice(None)) -> Floats | None:
    """h: the coordinate with the centres of its two clusters, by 2-means, moved to 0 and 1."""
    ordered = np.sort(coordinate[sample]).astype(np.float64)
    sums = np.cumsum(ordered)
    low, high = ordered[[len(ordered) // 50, -1 - len(ordered) // 50]]
    if low == high:
        low, high = ordered[0], ordered[-1]
    cut, tried = 0, set()
    while cut not in tried:
        tried.add(cut)
        cut = int(np.searchsorted(ordered, (low + high) / 2, side="right"))
        if not 0 < cut < len(ordered):
            return None
        low, high = sums[cut - 1] / cut, (sums[-1] - sums[cut - 1]) / (len(ordered) - cut)
    height = (coordinate - float(low)).astype(np.float32, copy=False)
    return np.asarray(np.divide(height, float(high - low), out=height))


def valley(height: Floats, timeline: Timeline) -> tuple[float, float]:
    """The least N(x) for ¼ ≤ x ≤ ¾ over the lower peak beside it, and its 95% upper bound.

    N(x) is the number of rows whose h is within ⅛ of x. Peaks are sought from 0 to 1.
    """
    bins = round((HIGHEST - LOWEST) * BINS_PER_UNIT)
    number = np.clip((height - LOWEST) * BINS_PER_UNIT + 1, 0, bins + 1).astype(np.uint8)
    number *= timeline.present
    tallies = [np.bincount(block, minlength=bins + 2) for block in np.array_split(number, BLOCKS)]
    below = np.cumsum(np.transpose(tallies)[:-1], axis=0, dtype=float)
    near = without_each(below[WINDOW:] - below[:-WINDOW])
    place = LOWEST + (np.arange(len(near)) + WINDOW / 2) / BINS_PER_UNIT
    deepest = np.full(BLOCKS + 1, np.inf)
    for middle in np.flatnonzero((place >= 0.25) & (place <= 0.75)):
        sides = near[: middle - WINDOW + 1], near[middle + WINDOW :]
        peak = np.minimum(*(side[side[:, 0].argmax()] for side in sides))
        if peak[0] >= LEAST_ROWS and near[middle, 0] / peak[0] < deepest[0]:
            deepest = near[middle] / np.maximum(peak, 1)
    if np.isinf(deepest[0]):
        return np.inf, np.inf
    return float(deepest[0]), float(deepest[0] + half_width(deepest[1:]))
