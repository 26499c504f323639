"""Which columns form which ring."""

from contextlib import suppress

import numpy as np
from numpy.typing import ArrayLike

from attractory.core.arrays import Floats
from attractory.core.errors import InputError
from attractory.core.rings.harmonics import fit_rings
from attractory.core.rings.sensors import Sensors

MOST_TRIED = 32


def layout(
    sample: Floats, sensors: Sensors, rings: int | None, degrees: ArrayLike | None
) -> Floats:
    """The azimuths in radians, as rings × sensors. `sample` holds some of the rows."""
    width = sample.shape[1]
    if rings is not None:
        return _azimuths(width, rings, degrees)
    if degrees is not None and 0 < np.size(degrees) < width:
        return _azimuths(width, width // np.size(degrees), degrees)
    scores = {1: -np.inf}
    for count in range(1, min(width // 4, MOST_TRIED) + 1):
        with suppress(InputError):
            cosines = fit_rings(sample, sensors.table(_azimuths(width, count, degrees)))
            scores[count] = np.nan_to_num(cosines.above_chance).round(1)
    return _azimuths(width, max(scores, key=scores.__getitem__), degrees)


def _azimuths(width: int, rings: int, degrees: ArrayLike | None) -> Floats:
    """Radians, as rings × sensors."""
    if rings < 1 or width % rings or width < 3 * rings:
        raise InputError(
            "bad_parameter",
            f"{width:,} column(s) do not make {rings:,} ring(s) of three or more sensors each; "
            "change rings, or select only the sensors' columns.",
        )
    sensors = width // rings
    given = np.arange(sensors) * 360 / sensors if degrees is None else np.ravel(degrees)
    if len(given) not in (sensors, width) or not np.isfinite(given).all():
        raise InputError(
            "bad_parameter",
            f"azimuths must be {sensors:,} numbers, one for each sensor of a ring, or {width:,}, "
            f"one for each column; there are {len(given):,}.",
        )
    return np.broadcast_to(np.radians(given, dtype=float).reshape(-1, sensors), (rings, sensors))
