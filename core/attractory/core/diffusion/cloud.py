"""Rows as points in space, read in blocks, so that a long record is never copied whole."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import DTypeLike

from attractory.core.arrays import Floats, Ints
from attractory.core.indexing import spread_out
from attractory.core.threads import blocks, in_parallel

# Beyond this many ε of squared distance the kernel is under 2e-11, and counts as zero.
REACH = 25.0
DIRECTION_SAMPLE = 64
POWER_STEPS = 4
TELLING_COLUMNS = 64
BLOCK_CELLS = 2**21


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
        self._each(
            lambda at: gather(self.rows, self.numbers[at], self.centre, self.factor, out[at])
        )
        return out

    def squared_radii(self) -> Floats:
        from attractory.core.diffusion.kernels import distances_from

        return np.concatenate(
            self._each(
                lambda at: distances_from(self.rows, self.numbers[at], self.centre, self.factor)
            )
        )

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

        scaled = direction * self.factor
        position = np.concatenate(
            self._each(lambda at: project(self.rows, self.numbers[at], self.centre, scaled))
        )
        order = np.argsort(position)
        return order, position[order]

    def originals(self) -> Ints:
        """For each point, the index of the first one that equals it."""
        from attractory.core.diffusion.kernels import fingerprints

        salts = np.random.default_rng(0).bit_generator.random_raw(self.width) | np.uint64(1)
        # A few columns tell most wide rows apart.
        for step in dict.fromkeys([max(self.width // TELLING_COLUMNS, 1), 1]):
            hashes = fingerprints(self.rows, self.numbers, salts, step)
            if np.diff(np.sort(hashes)).all():
                return np.arange(len(self))
        _, first, inverse = np.unique(hashes, return_index=True, return_inverse=True)
        return first[inverse]

    def _each[R](self, work: Callable[[slice], R]) -> list[R]:
        return in_parallel(work, blocks(max(len(self), 1), max(BLOCK_CELLS // self.width, 1)))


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
