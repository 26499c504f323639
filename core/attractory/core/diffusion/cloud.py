"""Rows as points in space, read in blocks, so that a long record is never copied whole."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import DTypeLike

from attractory.core.arrays import Floats, Ints
from attractory.core.indexing import spread_out

# Beyond this many ε of squared distance the kernel is under 2e-11, and counts as zero.
REACH = 25.0
DIRECTION_SAMPLE = 64
POWER_STEPS = 4


@dataclass(frozen=True)
class Cloud:
    """The points (rows[numbers] − centre) × factor."""

    rows: Floats
    numbers: Ints
    centre: Floats
    factor: Floats

    def __len__(self) -> int:
        return len(self.numbers)

    def __getitem__(self, chosen: slice | Ints) -> Self:
        return replace(self, numbers=self.numbers[chosen])

    @property
    def width(self) -> int:
        return int(self.rows.shape[1])

    def scaled(self, factor: float) -> Self:
        return replace(self, factor=self.factor * factor)

    def lifted(self, dtype: DTypeLike = np.float64) -> Floats:
        """(x, |x|², 1) for each point x, with shape (points, width + 2); see `partners`."""
        from attractory.core.diffusion.kernels import gather

        out = np.empty((len(self), self.width + 2), dtype)
        gather(self.rows, self.numbers, self.centre, self.factor, out)
        return out

    def squared_radii(self) -> Floats:
        from attractory.core.diffusion.kernels import distances_from

        return distances_from(self.rows, self.numbers, self.centre, self.factor)

    def longest_direction(self) -> Floats:
        """A unit vector along which the points spread about the most."""
        sample = self[spread_out(len(self), DIRECTION_SAMPLE)].lifted()[:, :-2]
        sample = sample - sample.mean(axis=0)
        sample /= np.abs(sample).max() or 1.0
        direction = sample[np.vecdot(sample, sample).argmax()]
        for _ in range(POWER_STEPS):
            direction = sample @ direction @ sample
        return np.asarray(direction / (np.linalg.norm(direction) or 1.0))

    def order_along(self, direction: Floats) -> tuple[Ints, Floats]:
        """The order of the points along a unit vector, and their positions in that order.

        Points are at least as far apart as their positions, so all the neighbours of a block of
        sorted points lie in one `window`.
        """
        from attractory.core.diffusion.kernels import project

        position = project(self.rows, self.numbers, self.centre, direction * self.factor)
        order = np.argsort(position)
        return order, position[order]

    def originals(self) -> Ints:
        """For each point, the index of the first one that equals it."""
        from attractory.core.diffusion.kernels import fingerprints

        salts = np.random.default_rng(0).bit_generator.random_raw(self.width) | np.uint64(1)
        hashes = fingerprints(self.rows, self.numbers, salts)
        if np.diff(np.sort(hashes)).all():
            return np.arange(len(self))
        _, first, inverse = np.unique(hashes, return_index=True, return_inverse=True)
        return first[inverse]


def partners(lifted: Floats) -> Floats:
    """(2y, −1, −|y|²) for each lifted y, whose product with a lifted x is −|x − y|²."""
    turned = 2 * lifted
    turned[:, -2], turned[:, -1] = -1, -lifted[:, -2]
    return turned


def window(position: Floats, around: Floats, epsilon: float) -> slice:
    """Which sorted positions the kernel can reach from the sorted positions `around`."""
    reach = np.sqrt(REACH * epsilon)
    first = np.searchsorted(position, around[0] - reach)
    return slice(int(first), int(np.searchsorted(position, around[-1] + reach, "right")))
