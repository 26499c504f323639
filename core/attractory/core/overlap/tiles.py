"""The table of all pairs of snapshots, cut into tiles that are small enough to hold."""

from dataclasses import dataclass
from itertools import combinations_with_replacement, groupby

from attractory.core.arrays import Bools, Ints
from attractory.core.overlap.pool import Pool
from attractory.core.threads import blocks

PIECE = 640
BAND = 4096


@dataclass(frozen=True)
class Tile:
    """Two pieces of runs by their places in the pool, `a` first. Only pairs j ≥ i + skip count."""

    run_a: int
    a: slice
    run_b: int
    b: slice
    skip: int


def tile_groups(pool: Pool, wanted: Bools, windows: Ints) -> list[list[Tile]]:
    """The tiles of the wanted pairs of runs. Within a run, rows up to its window apart are skipped.

    A group's tiles lie in two bands of the pool, and share each pass over those bands' snapshots.
    """

    def bands(tile: Tile) -> tuple[int, int]:
        return tile.a.start // BAND, tile.b.start // BAND

    pieces = [
        (run, slice(start + piece.start, start + piece.stop))
        for run, start in enumerate(pool.starts[:-1].tolist())
        for piece in blocks(len(pool.rows[run]), PIECE)
    ]
    tiles = (
        Tile(p, a, q, b, a.start - b.start + int(windows[p]) + 1 if p == q else -PIECE)
        for (p, a), (q, b) in combinations_with_replacement(pieces, 2)
        if wanted[p, q]
    )
    ordered = sorted((tile for tile in tiles if tile.skip < PIECE), key=bands)
    return [list(group) for _, group in groupby(ordered, bands)]
