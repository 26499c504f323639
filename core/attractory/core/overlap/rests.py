"""Tight bounds for chosen pairs, from 16-bit products of what the sketch leaves out."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from attractory.core.arrays import Bools, Floats, Ints
from attractory.core.overlap.pool import Pool, on_cache_lines
from attractory.core.overlap.sketch import Bounds, Sketch
from attractory.core.overlap.tiles import Tile
from attractory.core.threads import in_parallel

INTEGER_PANEL = 1024
# The product given to pairs that are already ruled out, which puts them infinitely far apart.
RULED_OUT = -1e300


class RestProducts:
    """e·e′ for the `possible` pairs of each tile, after rounding each e to ê.

    If |e − ê| ≤ η |e| for every row, then |e·e′ − ê·ê′| ≤ (2η + η²) |e| |e′|.
    """

    def __init__(
        self, pool: Pool, sketch: Sketch, tiles: Sequence[Tile], possible: Sequence[Bools]
    ) -> None:
        from attractory.core.overlap import integer_kernels as kernels

        self.sketch, self.tiles = sketch, tiles
        pieces = list(dict.fromkeys(piece for tile in tiles for piece in (tile.a, tile.b)))
        self.parts = {piece: pool.span(piece) for piece in pieces}
        self.errors = {piece: np.zeros(len(part)) for piece, part in self.parts.items()}
        numbers, places = range(len(tiles)), sketch.neighbourly_places
        self.patches = in_parallel(
            lambda n: kernels.covering_patches(possible[n], places[tiles[n].a].argsort()).copy(),
            numbers,
        )
        self.sums = [np.zeros((len(own), kernels.DOWN * kernels.ACROSS)) for own in self.patches]

        def add(rounded: dict[slice, tuple[Ints, Floats]], n: int) -> None:
            a, b = rounded[tiles[n].a], rounded[tiles[n].b]
            kernels.add_products(*a, *b, self.patches[n], self.sums[n])

        for panel in sketch.sample.panels(INTEGER_PANEL):
            rounded = in_parallel(partial(self._rounded, panel, sketch.fields(panel)), pieces)
            in_parallel(partial(add, dict(zip(pieces, rounded, strict=True))), numbers)

    def bounds(self, number: int) -> Bounds:
        from attractory.core.overlap.integer_kernels import spread_products

        tile = self.tiles[number]
        misfit = max(self._misfit(tile.a), self._misfit(tile.b))
        bounds = self.sketch.bounds(tile.a, tile.b, doubt=2 * misfit + misfit**2)
        products = np.full_like(bounds.products, RULED_OUT)
        spread_products(self.patches[number], self.sums[number], bounds.products, products)
        return Bounds(products, bounds.a, bounds.b)

    def _rounded(self, panel: slice, fields: Floats, piece: slice) -> tuple[Ints, Floats]:
        from attractory.core.overlap.integer_kernels import LANES, round_rests

        points = self.parts[piece].read(panel)
        table = on_cache_lines((len(points), -(-points.shape[1] // LANES) * LANES), np.int16)
        table[:, points.shape[1] :] = 0
        units, known = np.empty(len(points)), self.sketch.coordinates[piece] @ fields
        round_rests(points, known, table, units, self.errors[piece])
        return table, units

    def _misfit(self, piece: slice) -> float:
        """η, for the rows of one piece."""
        rests = np.maximum(self.sketch.rests[piece], np.finfo(float).tiny)
        return float(np.sqrt(np.max(self.errors[piece] / rests)))
