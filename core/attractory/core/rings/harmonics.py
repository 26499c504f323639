"""The first azimuthal harmonic of each ring of sensors, row by row."""

from dataclasses import dataclass

import numpy as np

from attractory.core.arrays import Floats
from attractory.core.threads import blocks, in_parallel

BLOCK_CELLS = 2**18


@dataclass(frozen=True)
class Cosines:
    """z ≈ z₀ + δ cos(φ − θ), with `coefficients` as rings × (z₀, δ, θ) × rows.

    `compared` is what `kernels.compare_rings` finds.
    `explained` is the share of the variance around the rings that is fitted, and `by_chance` that
    share in white noise. `used` counts each column's usable readings.
    """

    coefficients: Floats
    compared: Floats
    explained: float
    by_chance: float
    used: Floats

    @property
    def above_chance(self) -> float:
        """0 for white noise and 1 for exact cosines; NaN for three sensors, which always fit."""
        chance = self.by_chance
        return (self.explained - chance) / (1 - chance) if chance < 1 else np.nan


def fit_rings(rows: Floats, table: Floats) -> Cosines:
    """Least squares for each row, and each ring in the `Sensors.table`."""
    from attractory.core.rings.kernels import compare_rings, fit_cosines

    coefficients, compared = np.empty((len(table), 3, len(rows))), np.empty((4, len(rows)))

    def fit(block: slice) -> Floats:
        # One type of array, so that the kernel is compiled once.
        readings = np.ascontiguousarray(rows[block], np.float64)
        readings.flags.writeable = False
        pairs = zip(table, coefficients, strict=True)
        tallies = [fit_cosines(readings, *ring, block.start) for ring in pairs]
        compare_rings(coefficients, compared, block.start, block.stop)
        return np.array(tallies)

    tallies = np.sum(in_parallel(fit, blocks(len(rows), BLOCK_CELLS // rows.shape[1] + 1)), axis=0)
    explained, total, fits, freedom = tallies[:, :4].sum(axis=0).tolist()
    used = tallies[:, 4:].ravel()
    return Cosines(coefficients, compared, explained / (total or 1), fits / (freedom or 1), used)
