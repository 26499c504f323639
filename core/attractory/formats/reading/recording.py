"""What a reader hands back."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Self

import numpy as np

from attractory.core.arrays import Floats
from attractory.formats.dataset import Columns
from attractory.formats.reading.matrix import Matrix
from attractory.formats.reading.names import tidy

COUNTED = "sample"


@dataclass(frozen=True)
class Times:
    """The time of each row, as the file has it: maybe with holes, repeats and restarts.

    `unit` is empty if the file names none. `is_clock` tells measured time, in which a step back
    is a clock being set, from a solver's, in which it is a restart.
    """

    values: Matrix
    unit: str = ""
    clock_start: str = ""
    is_clock: bool = False

    @classmethod
    def regular(cls, rows: int, step: float, unit: str, start: float = 0.0) -> Self:
        def read(down: slice, _: object) -> Floats:
            return start + step * np.arange(down.start, down.stop, dtype=np.float64)[:, None]

        return cls(Matrix(rows, 1, np.dtype(np.float64), read), unit)

    @classmethod
    def of_stamps(cls, stamps: np.ndarray) -> Self:
        """Seconds from the first of NumPy's dates, or the seconds in its durations."""
        known = stamps[~np.isnat(stamps)]
        start = ""
        if stamps.dtype.kind == "M":
            first = known.min() if known.size else stamps[0]
            stamps, start = stamps - first, np.datetime_as_string(first, unit="auto").item()
        return cls(Matrix.of(stamps / np.timedelta64(1, "s")), "s", start, bool(start))


@dataclass(frozen=True)
class Recording:
    values: Matrix
    columns: Columns
    times: Times | None = None
    weights: Floats | None = None


def are_weights(values: np.ndarray) -> bool:
    return bool(np.isfinite(values).all() and values.min() >= 0 and values.any())


def field_units(units: Sequence[str], points: int) -> tuple[str, ...]:
    """Each field's unit once for each of its points, or nothing if no field has one."""
    return tuple(chain.from_iterable([tidy(unit)] * points for unit in units)) if any(units) else ()
