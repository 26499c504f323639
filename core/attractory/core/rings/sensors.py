"""Which sensors of a ring work, and which of their readings can be used."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from attractory.core.arrays import Bools, Floats, Ints, quantiles
from attractory.core.errors import InputError

WILD_IN_SPANS = 10
# A sensor sticks if it repeats one reading in this share of the rows, and far more than the others.
STUCK_SHARE, STUCK_REPEATS, STUCK_FACTOR = 0.02, 10, 5


@dataclass(frozen=True)
class Sensors:
    """What a sample of the rows shows of each column.

    `span` holds 98% of its readings. `commonest` is the reading that it `repeats` most often.
    """

    alive: Bools
    middle: Floats
    span: Floats
    commonest: Floats
    repeats: Ints
    rows: int

    @classmethod
    def of(cls, sample: Floats) -> Self:
        ordered = np.where(np.isfinite(sample), sample, np.nan).T.astype(float, order="C")
        ordered.sort()
        columns, place = np.arange(len(ordered)), np.arange(len(sample))
        readings = np.count_nonzero(~np.isnan(ordered), axis=1)
        starts = np.maximum.accumulate(place * (np.diff(ordered, prepend=np.nan) != 0), axis=1)
        last = (place - starts).argmax(axis=1)
        first = starts[columns, last]
        repeats = last - first + 1
        # A logger's −999 may fill many rows of every column, and must not widen the spans.
        skipped = repeats * (repeats > 1) * (2 * repeats < readings)
        at = np.rint(np.outer([0.01, 0.5, 0.99], readings - skipped - 1)).astype(int)
        low, middle, high = ordered[columns, at + skipped * (at >= first)]
        # In a steady flow without noise no sensor varies, and none of them is dead.
        alive = repeats < readings if (repeats < readings).any() else readings > 0
        return cls(alive, middle, high - low, ordered[columns, first], repeats, len(sample))

    def table(self, azimuths: Floats) -> Floats:
        """Rings × sensors × (column, cos φ, sin φ, middle, reach, stuck reading).

        A reading is usable within the reach of the ring's middle, so a dead sensor's reach is 0.
        """
        from attractory.core.rings.kernels import LEAST_DETERMINANT

        table = np.zeros((*azimuths.shape, 6))
        for ring, columns in enumerate(np.arange(azimuths.size).reshape(azimuths.shape)):
            alive, angles = self.alive[columns], azimuths[ring]
            own = columns[alive]
            design = np.array([np.ones(len(own)), np.cos(angles[alive]), np.sin(angles[alive])])
            if not np.linalg.det(design @ design.T) > LEAST_DETERMINANT * len(own) ** 3:
                raise InputError(
                    "too_few_sensors",
                    f"Ring {ring + 1} needs three working sensors spread around it, and has "
                    f"{len(own)} at {np.degrees(angles[alive][:12]).round(1).tolist()}°; check "
                    "rings and that azimuths are in degrees.",
                )
            # A ring's sensors vary alike, so the typical one exposes a faulty one.
            typical = np.array([self.middle[own], self.span[own], self.repeats[own]])
            [(middle, span, repeats)] = quantiles(typical, 0.5)
            [apart] = quantiles(np.abs(self.middle[own] - middle), 0.5)
            least = max(STUCK_SHARE * self.rows, STUCK_REPEATS, STUCK_FACTOR * repeats)
            table[ring].T[:] = np.broadcast_arrays(
                columns,
                np.cos(angles),
                np.sin(angles),
                middle,
                np.where(alive, WILD_IN_SPANS * max(span, apart) or np.inf, 0),
                np.where(self.repeats[columns] > least, self.commonest[columns], np.nan),
            )
        return table
