"""Gappy POD: a run's missing values, estimated from the modes of the values that it has."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from attractory.core.arrays import Floats, Ints
from attractory.core.overlap.pool import Allocate, Pool, Snapshots

MOST_MODES, MOST_STEPS = 24, 40
# Each step admits modes this many times weaker. Admitted all at once, they would learn the gaps.
DESCENT = 2.5
SETTLING_STEPS = 3


@dataclass(frozen=True)
class Filled:
    """A run whose missing values are those of `coefficients` @ `fields`."""

    run: Snapshots
    coefficients: Floats
    fields: Floats

    @property
    def shape(self) -> tuple[int, ...]:
        return self.run.shape

    def __getitem__(self, window: tuple[slice | Ints, slice]) -> Floats:
        rows, columns = window
        block, estimate = self.run[window], self.coefficients[rows] @ self.fields[:, columns]
        return np.where(np.isfinite(block), block, estimate)


@np.errstate(over="ignore", invalid="ignore")
def filled(run: Snapshots, rows: Ints, root_weights: Floats, allocate: Allocate) -> Snapshots:
    """From each cell's mean, refit the modes to these `rows` and the gaps to the modes, in turn.

    A mode of energy λ counts by 1 − τ/λ, where τ falls to the last mode's energy, the noise.
    Cells of no weight, and snapshots that lack over half of the others, stay missing.
    """
    given = Pool([run], [np.arange(run.shape[0])], root_weights, np.zeros(len(root_weights)))
    gaps = given.gaps()
    if not gaps[rows].any():
        return run
    rank = min(MOST_MODES, len(rows) - 1, given.width)
    coefficients, fields = np.zeros((len(given), 1 + rank)), allocate((1 + rank, run.shape[1]))
    coefficients[:, 0], fields[0] = np.where(2 * gaps > given.width, np.nan, 1), np.nan
    for panel in given.panels():
        [(_, block)] = given.take(rows).raw(panel)
        fields[0, panel][given.kept(panel)] = block.mean(0, float, where=np.isfinite(block))
    estimate = Filled(run, coefficients, fields)
    pool = Pool([estimate], given.rows, root_weights, given.origin)

    @np.errstate(over="ignore", invalid="ignore")
    def refit(basis: Floats, panel: slice) -> Floats:
        points, kept = pool.read(panel), pool.kept(panel)
        mean = points[rows].mean(axis=0)
        points -= mean
        modes = basis.T @ points[rows]
        fields[:, panel][:, kept] = np.vstack([mean, modes]) / root_weights[panel][kept]
        return np.vstack([modes @ modes.T, points @ modes.T])

    start = np.random.default_rng(0).standard_normal((len(rows), rank))
    for step in range(MOST_STEPS):
        gram, along = np.split(pool.summed(partial(refit, np.linalg.qr(start).Q)), [rank])
        if not np.isfinite(gram).all():
            return run  # too large to square, which the caller reports
        energies, axes = np.linalg.eigh(gram)
        noise, level = max(energies[0], 1e-13 * energies[-1], 1e-290), energies[-1] / DESCENT**step
        energies = np.maximum(energies, threshold := max(noise, level))
        coefficients[:, 1:] = along @ (axes * ((1 - threshold / energies) / energies)) @ axes.T
        if level * DESCENT**SETTLING_STEPS < noise:
            break
        start = along[rows] @ axes
    return estimate
