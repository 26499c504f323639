"""Exact nearest neighbours among wide snapshots, from as little of their product as will do.

A pair is ruled out when its lower bound is over some other pair's upper bound, for both of its
snapshots. The bounds come from a sketch or, where that leaves too many, from a float32 product.
The pairs that are left are measured directly in float64.
"""

from dataclasses import dataclass, field
from functools import partial
from itertools import combinations_with_replacement, groupby

import numpy as np

from attractory.core import progress
from attractory.core.arrays import Bools, Floats, Ints
from attractory.core.overlap.bounds import Bounds, Sketch, product_bounds
from attractory.core.overlap.pool import Pool
from attractory.core.threads import blocks, in_parallel

PIECE = 1024
BAND = 4096
NARROWEST_TO_SKETCH = 1000
SMALLEST_SAMPLE, LARGEST_SAMPLE = 48, 1500
# Past this share of a tile's pairs, measuring them costs more than the tile's whole product.
MOST_CANDIDATES = 0.2
PAIRS_AT_ONCE = 2**21


@dataclass(frozen=True)
class Tile:
    """Two pieces, `a` not after `b`, by their places in the pool. Only j ≥ i + skip counts."""

    run_a: int
    a: slice
    run_b: int
    b: slice
    skip: int

    @property
    def bands(self) -> tuple[int, int]:
        return self.a.start // BAND, self.b.start // BAND


def screened_nearest(pool: Pool, wanted: Bools, windows: Ints) -> Floats:
    """The least d² from each snapshot to each run (runs × snapshots), for the wanted pairs.

    Within a run, rows up to its window apart are passed over.
    """
    tiles = _tiles(pool, wanted, windows)
    search = _Search(pool)
    sample_size = min(len(pool) // 12, LARGEST_SAMPLE)
    if tiles and pool.width >= NARROWEST_TO_SKETCH and sample_size >= SMALLEST_SAMPLE:
        progress.report(0, "Finding nearest snapshots")
        search.sketch = Sketch.of(pool, sample_size)
    done = 0
    # The tiles of two bands share one pass over those bands' snapshots.
    for _, grouped in groupby(tiles, lambda tile: tile.bands):
        group = list(grouped)
        with progress.portion(done / len(tiles), (done := done + len(group)) / len(tiles)):
            found = in_parallel(search.candidates, group, "Finding nearest snapshots")
        search.measure(*np.concatenate(found, axis=1))
    return search.nearest


def _tiles(pool: Pool, wanted: Bools, windows: Ints) -> list[Tile]:
    pieces = [
        (run, slice(start + piece.start, start + piece.stop))
        for run, start in enumerate(pool.starts[:-1].tolist())
        for piece in blocks(len(pool.rows[run]), PIECE)
    ]
    tiles = [
        Tile(p, a, q, b, a.start - b.start + int(windows[p]) + 1 if p == q else -PIECE)
        for (p, a), (q, b) in combinations_with_replacement(pieces, 2)
        if wanted[p, q]
    ]
    return sorted((tile for tile in tiles if tile.skip < PIECE), key=lambda tile: tile.bands)


@dataclass
class _Search:
    pool: Pool
    sketch: Sketch | None = None
    nearest: Floats = field(init=False)

    def __post_init__(self) -> None:
        self.nearest = np.full((len(self.pool.runs), len(self.pool)), np.inf)

    def candidates(self, tile: Tile) -> Ints:
        """The pairs (2 × pairs) that may beat the nearest found so far."""
        possible = self.sketch and self._possible(tile, self.sketch.bounds(tile.a, tile.b))
        if possible is None or np.count_nonzero(possible) > MOST_CANDIDATES * possible.size:
            a = self.pool.take(np.r_[tile.a])
            b = a if tile.b == tile.a else self.pool.take(np.r_[tile.b])
            possible = self._possible(tile, product_bounds(a, b))
        first, second = np.divmod(np.flatnonzero(possible), possible.shape[1])
        return np.array([first + tile.a.start, second + tile.b.start], np.int32)

    def measure(self, first: Ints, second: Ints) -> None:
        runs = self.pool.run_numbers
        for batch in blocks(len(first), PAIRS_AT_ONCE):
            i, j = first[batch], second[batch]
            squares = _squared_distances(self.pool, i, j)
            np.minimum.at(self.nearest.reshape(-1), runs[j] * np.int64(len(runs)) + i, squares)
            np.minimum.at(self.nearest.reshape(-1), runs[i] * np.int64(len(runs)) + j, squares)

    def _possible(self, tile: Tile, bounds: Bounds) -> Bools:
        from attractory.core.overlap import kernels

        ceilings = self.nearest[tile.run_b, tile.a].copy(), self.nearest[tile.run_a, tile.b].copy()
        given = bounds.products, bounds.a, bounds.b, tile.skip, *ceilings
        kernels.lower_ceilings(*given)
        return kernels.under_ceilings(*given)


def _squared_distances(pool: Pool, first: Ints, second: Ints) -> Floats:
    from attractory.core.overlap.kernels import squared_distances

    involved = np.zeros(len(pool), bool)
    involved[first] = involved[second] = True
    place = np.cumsum(involved, dtype=np.int32) - 1
    part = pool.take(np.flatnonzero(involved))
    measure = partial(squared_distances, first=place[first], second=place[second])
    return part.summed(lambda panel: measure(part.read(panel)))
