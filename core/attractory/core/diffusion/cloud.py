"""Rows as points in space, read in blocks, so that a long record is never copied whole."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import DTypeLike

from attractory.core.arrays import Floats, Ints
from attractory.core.threads import blocks, in_parallel

# Beyond this many ε of squared distance the kernel is under 2e-11, and counts as zero.
REACH = 25.0
DIRECTION_SAMPLE = 64
BLOCK_CELLS = 2**22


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

    def points(self) -> Floats:
        return self.lifted()[:, : self.width]

    def squared_radii(self) -> Floats:
        from attractory.core.diffusion.kernels import distances_from

        return distances_from(self.rows, self.numbers, self.centre, self.factor)

    def longest_direction(self) -> Floats:
        """A unit vector along which the points spread about the most."""
        sample = self[np.linspace(0, len(self) - 1, DIRECTION_SAMPLE).astype(int)].points()
        sample = sample - sample.mean(axis=0)
        direction = np.linalg.eigh(sample @ sample.T).eigenvectors[:, -1] @ sample
        length = np.linalg.norm(direction)
        return np.asarray(direction / length if length else direction)

    def sorted_along(self, direction: Floats) -> tuple[Self, Floats]:
        """The points in order of their positions along a unit vector, and those positions.

        Points are at least as far apart as their positions, so all the neighbours of a block of
        sorted points lie in one `window`.
        """
        from attractory.core.diffusion.kernels import project

        position = project(self.rows, self.numbers, self.centre, direction * self.factor)
        order = np.argsort(position)
        return self[order], position[order]

    def originals(self) -> Ints:
        """For each point, the index of the first one that equals it."""
        from attractory.core.diffusion.kernels import fingerprints

        salts = np.random.default_rng(0).bit_generator.random_raw(self.width) | np.uint64(1)
        parts = in_parallel(
            lambda block: fingerprints(self.rows, self.numbers[block], salts),
            blocks(len(self), max(BLOCK_CELLS // self.width, 1)),
        )
        hashes = np.concatenate(parts)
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


def spread_out(count: int, most: int, random: np.random.Generator) -> Ints:
    """One index from each of `most` equal stretches; a fixed stride could lock onto a period."""
    if count <= most:
        return np.arange(count)
    edges = np.arange(most + 1) * count // most
    return random.integers(edges[:-1], edges[1:])
