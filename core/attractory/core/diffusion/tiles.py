"""Products with the kernel between many points, made a tile at a time and never stored."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np

from attractory.core.arrays import Floats, Ints
from attractory.core.diffusion.cloud import Cloud, partners, window
from attractory.core.threads import blocks

type Precision = type[np.float32] | type[np.float64]

TILE = 512
TASK_CELLS = 2**17
SIMD_LANES = 8
# A float32 product errs by about 2e-7 |x|², and that error goes into the exponent.
FLOAT32_RADIUS = 100.0


def exponential(exponents: Floats, out: Floats, largest: Floats | None = None) -> Floats:
    """exp(exponents) in the precision of `out`, raising `largest` to each row's largest."""
    from attractory.core.diffusion.kernels import exponentiate, exponentiate_finely

    if out.dtype == np.float32:
        unwanted = np.zeros(len(out), np.float32)
        exponentiate(exponents, out, (unwanted if largest is None else largest).view(np.int32))
    else:
        exponentiate_finely(exponents.ravel(), out.reshape(-1, copy=False))
        if largest is not None:
            np.maximum(largest, out.max(axis=1), out=largest)
    return out


@dataclass(frozen=True)
class Line:
    """Points in units of √ε, sorted by `position`. `order` indexes the cloud they came from."""

    cloud: Cloud
    position: Floats
    order: Ints

    @classmethod
    def of(cls, cloud: Cloud, epsilon: float, direction: Floats) -> Self:
        cloud = cloud.scaled(epsilon**-0.5)
        order, position = cloud.order_along(direction)
        return cls(cloud[order], position, order)

    def tasks(self) -> list[list[slice]]:
        """Blocks of points, in groups that are worth a thread's while."""
        parts = blocks(len(self.cloud), TILE)
        size = max(TASK_CELLS // (TILE * max(self.cloud.width, 32)), 1)
        return [parts[group] for group in blocks(len(parts), size)]


class Tiles:
    """The kernel exp(−|x − y|²) from points x to the sources y."""

    def __init__(self, sources: Line, precision: Precision) -> None:
        compact = sources.cloud.squared_radii().max() < FLOAT32_RADIUS
        self.partners = partners(sources.cloud.lifted(precision if compact else np.float64))
        self.position, self.precision = sources.position, precision

    def operand(self, values: Floats) -> Floats:
        """The values with as many columns as make a product fastest; the extra ones are zero."""
        width = values.shape[1]
        padding = -width % SIMD_LANES if width > 1 else 0
        return np.pad(values.astype(self.precision), ((0, 0), (0, padding)))

    def along(
        self, points: Line, block: slice, *, first: int = 0, largest: Floats | None = None
    ) -> Iterator[tuple[slice, Floats]]:
        """Each tile that the block reaches, from source `first` on. The next overwrites it."""
        lifted = points.cloud[block].lifted(self.partners.dtype)
        near = window(self.position, points.position[block], 1.0)
        exponents = np.empty(len(lifted) * TILE, lifted.dtype)
        weights = np.empty(len(lifted) * TILE, self.precision)
        for start in range(max(near.start, first), near.stop, TILE):
            columns = slice(start, min(start + TILE, near.stop))
            shape = len(lifted), columns.stop - start
            cells = shape[0] * shape[1]
            tile = np.matmul(lifted, self.partners[columns].T, out=exponents[:cells].reshape(shape))
            yield columns, exponential(tile, weights[:cells].reshape(shape), largest)

    def sums(
        self, points: Line, block: slice, operand: Floats, largest: Floats | None = None
    ) -> Floats:
        """Σ_j K_ij operand_j for a block of points."""
        totals = np.zeros((block.stop - block.start, operand.shape[1]))
        for columns, tile in self.along(points, block, largest=largest):
            totals += tile @ operand[columns]
        return totals
