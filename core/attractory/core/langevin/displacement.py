"""How far a signal moves in a lag: the mean and the variance, with their jackknife replicas."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from attractory.core.arrays import Bools, Floats, Ints
from attractory.core.jackknife import BLOCKS, without_each

LADDER = np.unique(np.rint(np.sqrt(2) ** np.arange(62)).astype(np.int64))
LEAST_STRETCHES = 8


@dataclass(frozen=True)
class Displacements:
    """Lags, times and rates are in rows.

    `drifts` and `variances` have the whole record first, then one entry for each block left out.
    `variances` is (1 + blocks, lags), about the drift. `lengths` are the spans', in rising order.
    """

    lags: Ints
    pairs: Floats
    mean: Floats
    drifts: Floats
    variances: Floats
    lengths: Ints

    @property
    def variance(self) -> Floats:
        return np.asarray(self.variances[0])

    @property
    def stretches(self) -> Floats:
        """About how many pairs do not overlap, and so how well each variance is known."""
        return self.pairs / self.lags

    def pairs_at(self, lags: Ints) -> Floats:
        """Σ max(length − lag, 0) over the spans."""
        longer = len(self.lengths) - np.searchsorted(self.lengths, lags)
        rows = np.concatenate([[0.0], np.cumsum(self.lengths[::-1])])
        return np.asarray(rows[longer] - longer * lags)

    def at(self, chosen: slice | Bools) -> Self:
        lags, pairs, mean = self.lags[chosen], self.pairs[chosen], self.mean[chosen]
        return type(self)(lags, pairs, mean, self.drifts, self.variances[:, chosen], self.lengths)


def displacements(x: Floats, spans: Ints, blocks: int = BLOCKS) -> Displacements:
    """E[Δx] and Var[Δx] at lags √2 apart, pairing rows only within the spans (first, end).

    The lags go as far as the spans hold eight stretches of that length.
    """
    from attractory.core.langevin.kernels import displacement_sums

    lengths = spans[:, 1] - spans[:, 0]
    steps = int((lengths - 1).sum())
    shift = float((x[spans[:, 1] - 1] - x[spans[:, 0]]).sum() / steps)
    lags = LADDER[: np.searchsorted(LADDER, min(int(lengths.max()), steps / LEAST_STRETCHES + 1))]
    edges = _block_edges(spans, min(blocks, steps))
    count, total, squares = without_each(displacement_sums(x, spans, edges, lags, shift))
    # A lag whose pairs mostly lie in one block has no jackknife.
    enough = (count[:, 0] >= LEAST_STRETCHES * lags) & (count.min(axis=1) > count[:, 0] / 2)
    kept = slice(max(int(np.logical_and.accumulate(enough).sum()), 1))
    lags, count, total, squares = lags[kept], count[kept].T, total[kept].T, squares[kept].T
    extra = total[:, :1] / count[:, :1]
    variances = (squares - 2 * extra * lags * total) / count + (extra * lags) ** 2
    # Taking out a drift that was fitted to the same rows takes out some variance too.
    variances = np.maximum(variances, 0) / (1 - lags / steps)
    mean = total[0] / count[0] + shift * lags
    return Displacements(lags, count[0], mean, shift + extra[:, 0], variances, np.sort(lengths))


def _block_edges(spans: Ints, blocks: int) -> Ints:
    """Rows that cut the spans into blocks with equally many steps."""
    steps = spans[:, 1] - spans[:, 0] - 1
    done = np.cumsum(steps)
    wanted = np.arange(blocks) * done[-1] // blocks
    span = np.searchsorted(done, wanted, side="right")
    return np.append(spans[span, 0] + wanted - (done - steps)[span], spans[-1, 1])
