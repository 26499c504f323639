"""Counts of moves between boxes, and the Markov chain that they give."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import scipy

from attractory.core.arrays import Bools, Floats, Ints
from attractory.core.timeline import MISSING, Timeline
from attractory.core.transition.boxes import Cover

if TYPE_CHECKING:
    from scipy.sparse import csr_array

type Matrix = csr_array[np.float64, tuple[int, int]]


@dataclass(frozen=True)
class Chain:
    """The counts C within one strongly connected class, and the boxes of that class.

    `kept` gives these boxes' numbers in the whole cover. `classes` is how many classes there were,
    not counting boxes that the record only passes through.
    """

    counts: Matrix
    kept: Ints
    classes: int

    def __len__(self) -> int:
        return len(self.kept)

    @cached_property
    def leaving(self) -> Floats:
        """Σ_b C_ab for each box a."""
        return np.asarray(self.counts.sum(axis=1))

    @cached_property
    def matrix(self) -> Matrix:
        """T_ab = C_ab / Σ_b C_ab."""
        matrix = self.counts.copy()
        matrix.data /= np.repeat(self.leaving, np.diff(matrix.indptr))
        return matrix

    @cached_property
    def cycle(self) -> tuple[int, Ints]:
        """The greatest common divisor p of the lengths of all loops, and each box's place in p."""
        if self.counts.diagonal().any():
            return 1, np.zeros(len(self), int)
        graph = scipy.sparse.csgraph
        depth = graph.shortest_path(self.counts, unweighted=True, indices=0).astype(int)
        sources, targets = self.counts.nonzero()
        length = int(np.gcd.reduce(depth[sources] + 1 - depth[targets]))
        return length, depth % length

    def narrowed(self, whole: Cover) -> Cover:
        """The cover with only this class's boxes; other rows are missing."""
        number = np.full(len(whole), MISSING, np.int32)
        number[self.kept] = np.arange(len(self))
        return Cover(whole.per_row(number, MISSING), whole.centres[self.kept], whole.widths)


@dataclass(frozen=True)
class Moves:
    """The counts among some boxes, at whichever lags are asked for."""

    boxes: Cover
    timeline: Timeline
    counted: dict[int, Matrix] = field(default_factory=dict)

    def at(self, lag: int) -> Matrix:
        if lag not in self.counted:
            self.counted[lag] = count_moves(self.boxes, self.timeline, lag)
        return self.counted[lag]

    def among(self, rows: Bools) -> Moves:
        """Only the moves that begin and end in these rows."""
        box = np.where(rows, self.boxes.box, MISSING)
        return Moves(replace(self.boxes, box=box), self.timeline)


def count_moves(cover: Cover, timeline: Timeline, lag: int) -> Matrix:
    """C_ab: how often box a leads to box b in `lag` rows of one segment."""
    size = len(cover)
    paired = timeline.paired(lag)
    earlier, later = cover.box[: len(paired)], cover.box[lag:]
    paired &= (earlier != MISSING) & (later != MISSING)
    moves: Ints = earlier.astype(np.int32 if size**2 < 2**31 else np.int64)
    moves *= size
    moves += later
    distinct, counts = np.unique(moves if paired.all() else moves[paired], return_counts=True)
    starts = np.searchsorted(distinct, (np.arange(size + 1) * size).astype(moves.dtype))
    return scipy.sparse.csr_array((counts.astype(float), distinct % size, starts), (size, size))


def connected_chain(counts: Matrix) -> Chain | None:
    """The strongly connected class with the most counts; None if no box is ever returned to."""
    found, member = scipy.sparse.csgraph.connected_components(counts, connection="strong")
    source = np.repeat(member, np.diff(counts.indptr))
    inside = np.bincount(source, counts.data * (source == member[counts.indices]), found)
    if not inside.any():
        return None
    kept = np.flatnonzero(member == member[inside[member].argmax()])
    within = counts if found == 1 else counts[kept][:, kept]
    return Chain(within, kept, int(np.count_nonzero(inside)))
