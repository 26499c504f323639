"""Clusters' centres, kept up to date as snapshots stream past."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Self

import numpy as np
import scipy

from attractory.core import progress
from attractory.core.arrays import Floats, Ints
from attractory.core.overlap.pool import Allocate, Pool
from attractory.core.threads import blocks, in_parallel

if TYPE_CHECKING:
    from scipy.sparse import csr_array

MOST_STEPS = 10_000
PAIRS_AT_ONCE = 2**18
# A snapshot moves only for a gain above rounding, so that ties cannot go back and forth.
LEAST_GAIN = 1e-9


@dataclass(frozen=True)
class Centres:
    """Each cluster's sum of points (clusters × columns) and its size. Both change in place."""

    pool: Pool
    sums: Floats
    sizes: Floats

    @classmethod
    def of(cls, pool: Pool, labels: Ints, count: int, allocate: Allocate) -> Self:
        centres = cls(pool, allocate((count, len(pool.origin))), np.zeros(count))
        centres.add(pool, membership(labels, count))
        return centres

    def read(self, panel: slice) -> Floats:
        return self.sums[:, panel][:, self.pool.kept(panel)] / np.maximum(self.sizes, 1)[:, None]

    def add(self, snapshots: Pool, joining: csr_array) -> Floats:
        """Let snapshots join (+1) and leave (−1) clusters. Gives how far each centre moves."""

        def squared_shifts(panel: slice) -> Floats:
            before, kept = self.read(panel), self.pool.kept(panel)
            self.sums[:, panel][:, kept] += joining @ snapshots.read(panel)
            after = self.sums[:, panel][:, kept] / np.maximum(sizes, 1)[:, None]
            return np.asarray(np.square(after - before).sum(axis=1))

        sizes = self.sizes + joining.sum(axis=1)
        shifts = np.sqrt(snapshots.summed(squared_shifts))
        self.sizes[:] = sizes
        return shifts

    def between(self) -> Floats:
        """The distances between the centres."""
        return np.sqrt(self.pool.summed(lambda panel: self._squares(self.read(panel), panel)))

    def nearest(self, snapshots: Pool, labels: Ints | None = None) -> tuple[Ints, Floats, Floats]:
        """Each snapshot's nearest centre (its label, in a tie), and its d to that and the next."""

        def block(rows: slice) -> tuple[Ints, Floats, Floats]:
            part = snapshots.span(rows)
            squares = part.summed(lambda panel: self._squares(part.read(panel), panel))
            each, best = np.arange(len(part)), squares.argmin(axis=1)
            if labels is not None:
                stays = squares[each, best] >= (1 - LEAST_GAIN) * squares[each, labels[rows]]
                best = np.where(stays, labels[rows], best)
            least, squares[each, best] = squares[each, best], np.inf
            return best, np.sqrt(least), np.sqrt(squares[each, squares.argmin(axis=1)])

        found = in_parallel(block, blocks(len(snapshots), PAIRS_AT_ONCE // len(self.sizes)))
        best, least, following = map(np.concatenate, zip(*found, strict=True))
        return best, least, following

    def _squares(self, points: Floats, panel: slice) -> Floats:
        from attractory.core.overlap.cluster_kernels import all_squares

        return all_squares(np.ascontiguousarray(points), np.ascontiguousarray(self.read(panel)))


def membership(labels: Ints, count: int) -> csr_array:
    """The matrix (clusters × snapshots) with a 1 where a snapshot is in a cluster."""
    places = labels, np.arange(len(labels))
    return scipy.sparse.csr_array((np.ones(len(labels)), places), shape=(count, len(labels)))


def settled(
    pool: Pool, labels: Ints, count: int, allocate: Allocate
) -> tuple[Centres, Ints, float]:
    """Lloyd's steps on all snapshots until no label changes: the centres, labels and inertia.

    A snapshot is read again only when centres have moved by as much as its own centre's lead.
    """
    centres, labels = Centres.of(pool, labels, count, allocate), labels.copy()
    margin, distance = np.zeros(len(pool)), np.zeros(len(pool))
    for step in range(MOST_STEPS):
        progress.report(step / (step + 50), "Settling the best clusters")
        looked = np.flatnonzero(margin <= 0)
        if not len(looked):
            break
        best, distance[looked], following = centres.nearest(pool.take(looked), labels[looked])
        margin[looked] = following - distance[looked]
        changes = best != labels[looked]
        moved, goals = looked[changes], best[changes]
        if not len(moved) and centres.sizes.min() == 0:
            moved = np.array([np.where(centres.sizes[labels] > 1, distance, -1).argmax()])
            goals, margin[:] = np.array([centres.sizes.argmin()]), 0
        if not len(moved):
            break
        joining = membership(goals, count) - membership(labels[moved], count)
        shifts = centres.add(pool.take(moved), joining)
        labels[moved] = goals
        margin -= (shifts + shifts.max())[labels]

    def squares(panel: slice) -> Floats:
        offsets = pool.read(panel)
        offsets -= centres.read(panel)[labels]
        return np.array(np.vdot(offsets, offsets))

    return centres, labels, float(pool.summed(squares) if step else distance @ distance)
