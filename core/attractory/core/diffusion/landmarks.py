"""The rows that the eigenproblem is solved on, and the distances between them."""

from dataclasses import dataclass, replace
from itertools import combinations_with_replacement
from typing import Self

import numpy as np

from attractory.core.arrays import Floats, Ints
from attractory.core.diffusion.cloud import Cloud, partners
from attractory.core.threads import blocks, in_parallel

PANEL = 128
BELOW = np.tri(PANEL, dtype=bool)
WIDE = 256
WIDE_TILE = 4 * PANEL
# Float32 products err by about 1e-6 of |x|², which shorter squared distances would feel.
FLOAT32_RESOLVES = 1e-3
FLOAT32_RANGE = 1e20
MOST_REWORKED = 0.05


@dataclass(frozen=True)
class Landmarks:
    """Points sorted by `position` along a direction.

    `squared` holds |z_i − z_j|² above the diagonal, and in whole square blocks of `PANEL` on it.
    The rest is never written.
    """

    cloud: Cloud
    position: Floats
    squared: Floats

    @classmethod
    def of(cls, cloud: Cloud) -> Self:
        order, position = cloud.order_along(cloud.longest_direction())
        cloud = cloud[order]
        squared = _wide_distances(cloud) if cloud.width > WIDE else None
        return cls(cloud, position, _distances(cloud.lifted()) if squared is None else squared)

    def __len__(self) -> int:
        return len(self.position)

    def distinct(self) -> Ints:
        """The landmarks that equal no earlier one, in order of time."""
        by_time = np.argsort(self.cloud.numbers)
        return by_time[np.unique(self.cloud[by_time].originals())]

    def subset(self, kept: Ints) -> Self:
        """Only these landmarks, given in increasing order."""
        if len(kept) == len(self):
            return self
        squared = self.squared[np.ix_(kept, kept)]
        for block in blocks(len(kept), PANEL):
            _mirror(squared[block, block])
        return replace(self, cloud=self.cloud[kept], position=self.position[kept], squared=squared)

    def rows_of(self, chosen: Ints) -> Floats:
        """The squared distances from these landmarks to all."""
        above = chosen[:, None] < np.arange(len(self))
        return np.where(above, self.squared[chosen], self.squared[:, chosen].T)


def _wide_distances(cloud: Cloud) -> Floats | None:
    """Float32 products, with the short distances worked again directly; None if too many are."""
    from attractory.core.diffusion.kernels import pair_distances

    lifted = cloud.lifted(np.float32)
    points, norms = lifted[:, :-2], lifted[:, -2]
    if not 1 / FLOAT32_RANGE < (radius := norms.max()) < FLOAT32_RANGE:
        return None
    squared = np.zeros((len(cloud), len(cloud)), np.float32)

    def fill(tile: tuple[slice, slice]) -> None:
        rows, columns = tile
        squared[tile] = norms[rows, None] + norms[columns] - 2 * (points[rows] @ points[columns].T)

    tiles = combinations_with_replacement(blocks(len(cloud), WIDE_TILE), 2)
    in_parallel(fill, sorted(tiles, key=lambda tile: tile[0] == tile[1]))
    np.fill_diagonal(squared, 0)
    i, j = np.nonzero(np.triu(squared < FLOAT32_RESOLVES * radius, 1))
    if len(i) > MOST_REWORKED * squared.size:
        return None

    def rework(pairs: slice) -> None:
        a, b = i[pairs], j[pairs]
        direct = pair_distances(cloud.rows, cloud.numbers[a], cloud.numbers[b], cloud.factor)
        squared[a, b] = squared[b, a] = direct

    in_parallel(rework, blocks(len(i), 8 * PANEL))
    return squared


def _distances(lifted: Floats) -> Floats:
    squared = np.empty((len(lifted), len(lifted)))

    def fill(block: slice) -> None:
        panel = squared[block, block.start :]
        np.matmul(partners(lifted[block]), lifted[block.start :].T, out=panel)
        np.abs(panel, out=panel)
        _mirror(squared[block, block])

    in_parallel(fill, blocks(len(lifted), PANEL))
    return squared


def _mirror(square: Floats) -> None:
    """Copy the upper triangle onto the lower, which rounding may have left a little different."""
    np.copyto(square, square.T, where=BELOW[: len(square), : len(square)])
    np.fill_diagonal(square, 0)
