"""The rows that the eigenproblem is solved on, and the distances between them."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from attractory.core.arrays import Floats, Ints
from attractory.core.diffusion.cloud import Cloud, partners
from attractory.core.threads import blocks, in_parallel

PANEL = 256
WIDE = 256
# Float32 products err by about 1e-6 of |x|², which must be small beside neighbours' distances.
FLOAT32_RESOLVES = 1e-3
FLOAT32_RANGE = 1e20


@dataclass(frozen=True)
class Landmarks:
    """Points sorted by `position` along a direction.

    `squared` holds |z_i − z_j|² above the diagonal, and in whole square blocks of `PANEL` on it.
    """

    cloud: Cloud
    position: Floats
    squared: Floats

    @classmethod
    def of(cls, cloud: Cloud) -> Self:
        order, position = cloud.order_along(cloud.longest_direction())
        cloud = cloud[order]
        radius = cloud.squared_radii().max()
        if cloud.width > WIDE and 1 / FLOAT32_RANGE < radius < FLOAT32_RANGE:
            squared = _squared_distances(cloud.lifted(np.float32))
            nearest = [squared[i, i + 1 :].min() for i in range(0, len(cloud) - 1, 16)]
            if np.median(nearest) > FLOAT32_RESOLVES * radius:
                return cls(cloud, position, squared)
        return cls(cloud, position, _squared_distances(cloud.lifted()))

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
        return np.maximum(self.squared[chosen], self.squared[:, chosen].T)


def _squared_distances(lifted: Floats) -> Floats:
    squared = np.zeros((len(lifted), len(lifted)), lifted.dtype)

    def fill(block: slice) -> None:
        panel = squared[block, block.start :]
        np.matmul(-partners(lifted[block]), lifted[block.start :].T, out=panel)
        np.abs(panel, out=panel)
        _mirror(squared[block, block])

    in_parallel(fill, blocks(len(lifted), PANEL))
    return squared


def _mirror(square: Floats) -> None:
    upper = np.triu(square, 1)
    np.add(upper, upper.T, out=square)
