"""Mean distances from each run's snapshots to the nearest snapshot of each run."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from attractory.core.arrays import Bools, Floats, Ints
from attractory.core.overlap.pool import Pool
from attractory.core.overlap.screening import screened_nearest
from attractory.core.threads import blocks, in_parallel

FLOOR_WINDOW = 10
# Trees always win on short rows. On longer ones they win if the runs are long and lie on a thin
# attractor, which shows as few values looked at for each pair of snapshots.
SHORT_ROW, WIDEST_FOR_TREES, LONG_RUN, FEW_VALUES = 64, 256, 4096, 20
PACKETS_AT_ONCE = 256


def directed_distances(pool: Pool, wanted: Bools) -> Floats:
    """D(A→B) = mean over a of min over b of d(a, b), for the symmetric `wanted` pairs of runs.

    The diagonal holds f(A), whose minimum is over |j − i| > m/10; it is infinite for one snapshot.
    """
    lengths = np.diff(pool.starts)
    windows = lengths // FLOOR_WINDOW
    is_short = pool.width <= SHORT_ROW
    if is_short or (pool.width <= WIDEST_FOR_TREES and lengths.max() >= LONG_RUN):
        trees = _Trees.of(pool, windows)
        if is_short or pool.width * trees.share_looked_at(wanted) < FEW_VALUES:
            return trees.total_distances(wanted) / lengths[:, None]
    nearest = np.sqrt(screened_nearest(pool, wanted, windows))
    return np.asarray(np.add.reduceat(nearest, pool.starts[:-1], axis=1).T / lengths[:, None])


@dataclass(frozen=True)
class _Trees:
    """A k-d tree for each run. Its leaves also serve as its packets of queries."""

    leaves: tuple[Floats, ...]
    boxes: tuple[Floats, ...]
    windows: Ints

    @classmethod
    def of(cls, pool: Pool, windows: Ints) -> Self:
        from attractory.core.overlap import tree_kernels

        def build(run: int) -> tuple[Floats, Floats]:
            points = pool.run(run).load()
            return tree_kernels.build(np.column_stack([points, np.arange(len(points))]))

        leaves, boxes = zip(*in_parallel(build, range(len(pool.runs))), strict=True)
        return cls(leaves, boxes, windows)

    def total_distances(self, wanted: Bools) -> Floats:
        tasks = [
            (a, b, packets)
            for a, b in np.argwhere(wanted).tolist()
            for packets in blocks(len(self.leaves[a]), PACKETS_AT_ONCE)
        ]
        found = in_parallel(lambda task: self._search(*task), tasks, "Finding nearest snapshots")
        totals = np.zeros(wanted.shape)
        for (a, b, _), (total, _) in zip(tasks, found, strict=True):
            totals[a, b] += total
        return totals

    def share_looked_at(self, wanted: Bools) -> float:
        """The share of all pairs that the search compares, judged from every 32nd packet."""
        trial, looked_at, pairs = slice(None, None, 32), 0, 1
        for a, b in np.argwhere(wanted).tolist():
            looked_at += self._search(a, b, trial)[1]
            pairs += self.leaves[a][trial, 0].size * self.leaves[b][:, 0].size
        return looked_at / pairs

    def _search(self, a: int, b: int, packets: slice) -> tuple[float, int]:
        from attractory.core.overlap.tree_kernels import search

        queries = np.ascontiguousarray(self.leaves[a][packets])
        return search(
            queries, self.leaves[b], self.boxes[b], int(self.windows[a]) if a == b else -1
        )
