"""Faults of the instruments that show in the rows: dead sensors and coarse rounding."""

from collections.abc import Callable, Iterator

import numpy as np

from attractory.core.arrays import Floats, Ints
from attractory.core.indexing import spread_out
from attractory.core.results import Caveat
from attractory.core.threads import blocks
from attractory.core.wording import listed

SAMPLE = 500
MOST_COLUMNS = 256
BLOCK_CELLS = 2**20
# Rounding to a step adds step² / 12 to the variance: 0.13% at eight steps in a deviation.
LEAST_STEPS = 8


def sensor_faults(rows: Floats, usable: Ints, name: Callable[[int], str]) -> Iterator[Caveat]:
    sample = usable[spread_out(len(usable), SAMPLE)]
    if dead := _constant(rows, sample[::16], usable).tolist():
        message = f"These columns never change, so they add nothing: {listed(dead, name)}."
        yield Caveat("dead_columns", message)
    columns = spread_out(rows.shape[1], MOST_COLUMNS)
    steps = _rounding_steps(rows[np.ix_(sample, columns)].astype(np.float64))
    if coarse := columns[steps > 0].tolist():
        message = (
            f"These columns are rounded coarsely beside their spread, to steps of up to "
            f"{steps.max():.2g}: {listed(coarse, name)}. The rows then lie on a lattice, which a "
            "small ε resolves; save more digits if you can."
        )
        yield Caveat("coarse_rounding", message)


def _constant(rows: Floats, few: Ints, usable: Ints) -> Ints:
    first = rows[usable[0]]
    suspects = np.flatnonzero((rows[few] == first).all(axis=0))
    for block in blocks(len(usable), max(BLOCK_CELLS // max(len(suspects), 1), 1)):
        suspects = suspects[(rows[np.ix_(usable[block], suspects)] == first[suspects]).all(axis=0)]
    return suspects


def _rounding_steps(sample: Floats) -> Floats:
    """Each column's step where its values crowd onto a few even levels, else 0."""
    gaps = np.diff(np.sort(sample, axis=0), axis=0)
    levels = 1 + (gaps > 0).sum(axis=0)
    step = gaps.min(axis=0, where=gaps > 0, initial=np.inf)
    steps = gaps / step
    even = (np.abs(steps - np.rint(steps)) < 0.1).all(axis=0)
    crowded = (levels > 2) & (levels < len(sample) / 2)
    return np.where(even & crowded & (sample.std(axis=0) < LEAST_STEPS * step), step, 0.0)
