"""Exact nearest neighbours among wide snapshots, from as little of their product as will do.

A pair is ruled out when its lower bound is over some other pair's upper bound, for both of its
snapshots. The bounds come from a sketch, and are tightened if that leaves many pairs. Those that
remain are measured directly in float64.
"""

from collections.abc import Sequence
from functools import partial

import numpy as np

from attractory.core import progress
from attractory.core.arrays import Bools, Floats, Ints
from attractory.core.overlap.pool import Pool
from attractory.core.overlap.rests import RestProducts
from attractory.core.overlap.sketch import Bounds, Sketch
from attractory.core.overlap.tiles import Tile, tile_groups
from attractory.core.threads import blocks, in_parallel

# Rounding a snapshot to integers costs about as much as measuring this many pairs.
ROUNDING_COST = 20
PAIRS_AT_ONCE = 2**20


def screened_nearest(pool: Pool, wanted: Bools, windows: Ints) -> Floats:
    """The least d² from each snapshot to each run (runs × snapshots), for the wanted pairs.

    Within a run, rows up to its window apart are passed over.
    """
    nearest = np.full((len(pool.runs), len(pool)), np.inf)
    if not (groups := tile_groups(pool, wanted, windows)):
        return nearest
    progress.report(0, "Sketching the snapshots")
    sketch, runs = Sketch.of(pool), pool.run_numbers.astype(np.int64)
    for number, tiles in enumerate(groups):
        progress.report((number + 1) / (len(groups) + 1), "Finding nearest snapshots")
        first, second = _candidates(pool, sketch, tiles, nearest)
        # Neighbours have the same partners, which are then still in the cache.
        order = sketch.neighbourly_places[first].argsort(kind="stable")
        for batch in blocks(len(order), PAIRS_AT_ONCE):
            i, j = first[order[batch]], second[order[batch]]
            squares = _squared_distances(pool, i, j)
            np.minimum.at(nearest.reshape(-1), runs[j] * len(pool) + i, squares)
            np.minimum.at(nearest.reshape(-1), runs[i] * len(pool) + j, squares)
    return nearest


def _candidates(pool: Pool, sketch: Sketch, tiles: Sequence[Tile], nearest: Floats) -> Ints:
    """The pairs (2 × pairs) that may beat the nearest found so far."""
    from attractory.core.overlap.kernels import flag_hopeful

    def screen(tile: Tile, bounds: Bounds) -> Bools:
        ceilings = nearest[tile.run_b, tile.a].copy(), nearest[tile.run_a, tile.b].copy()
        possible = np.zeros(bounds.products.shape, bool)
        flag_hopeful(bounds.products, bounds.a, bounds.b, tile.skip, *ceilings, possible)
        return possible

    def pairs(number: int) -> Ints:
        i, j = np.divmod(np.flatnonzero(possible[number]), possible[number].shape[1])
        return np.array([i + tiles[number].a.start, j + tiles[number].b.start], np.int32)

    possible = in_parallel(lambda tile: screen(tile, sketch.bounds(tile.a, tile.b)), tiles)
    needless = sum(np.count_nonzero(flags) - sum(flags.shape) for flags in possible)
    pieces = {piece for tile in tiles for piece in (tile.a, tile.b)}
    if needless > ROUNDING_COST * sum(piece.stop - piece.start for piece in pieces):
        rests = RestProducts(pool, sketch, tiles, possible)
        possible = in_parallel(lambda n: screen(tiles[n], rests.bounds(n)), range(len(tiles)))
    return np.concatenate([pairs(number) for number in range(len(tiles))], axis=1)


def _squared_distances(pool: Pool, first: Ints, second: Ints) -> Floats:
    from attractory.core.overlap.kernels import squared_distances

    involved = np.zeros(len(pool), bool)
    involved[first] = involved[second] = True
    place = np.cumsum(involved, dtype=np.int32) - 1
    part = pool.take(np.flatnonzero(involved))
    measure = partial(squared_distances, first=place[first], second=place[second])
    return part.summed(lambda panel: measure(part.read(panel)))
