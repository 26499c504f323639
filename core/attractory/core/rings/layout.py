"""Which columns form which ring, and which of their sensors work."""

from collections.abc import Sequence
from contextlib import suppress

import numpy as np
from numpy.typing import ArrayLike

from attractory.core import progress
from attractory.core.arrays import Floats
from attractory.core.errors import InputError
from attractory.core.results import Caveat
from attractory.core.rings.harmonics import (
    Harmonic,
    above_chance,
    design,
    first_harmonic,
    is_determined,
)
from attractory.core.wording import listed

WILD_IN_SPANS = 10
MOST_TRIED = 32


def layout(sample: Floats, rings: int | None, degrees: ArrayLike | None) -> Floats:
    """The azimuths in radians, as rings × sensors. `sample` holds some of the rows."""
    width = sample.shape[1]
    if rings is not None:
        return _azimuths(width, rings, degrees)
    if degrees is not None and 0 < np.size(degrees) < width:
        return _azimuths(width, width // np.size(degrees), degrees)
    scores = {1: -np.inf}
    for count in range(1, min(width // 4, MOST_TRIED) + 1):
        with suppress(InputError), progress.portion(0, 0):
            fits, _ = fit_rings(sample, sample, _azimuths(width, count, degrees), ())
            scores[count] = np.nan_to_num(above_chance(fits)).round(1)
    return _azimuths(width, max(scores, key=scores.__getitem__), degrees)


def fit_rings(
    rows: Floats, sample: Floats, azimuths: Floats, names: Sequence[str]
) -> tuple[list[Harmonic], list[Caveat]]:
    """Each ring's fit, without the sensors that are dead in the `sample` of the rows."""
    samples = [column[np.isfinite(column)] for column in sample.T]
    varying = np.array([len(own) > 0 and np.ptp(own) > 0 for own in samples])
    # In a steady flow without noise no sensor varies, and none of them is dead.
    alive = varying if varying.any() else np.array([len(own) > 0 for own in samples])
    fits, wild = [], 0
    for ring, columns in enumerate(np.arange(azimuths.size).reshape(azimuths.shape)):
        progress.report(0.8 * ring / len(azimuths), "Fitting the rings")
        sensors, angles = columns[alive[columns]], azimuths[ring, alive[columns]]
        if not is_determined(design(angles).T @ design(angles)):
            raise InputError(
                "too_few_sensors",
                f"Ring {ring + 1} needs three working sensors spread around it, and has "
                f"{len(sensors)} at {np.degrees(angles[:12]).round(1).tolist()}°; check rings and "
                "that azimuths are in degrees.",
            )
        # A ring's sensors vary alike, so its typical span exposes even a long run of -999.
        low, middle, high = np.transpose(
            [np.quantile(samples[n], [0.01, 0.5, 0.99]) for n in sensors]
        )
        reach = WILD_IN_SPANS * max(
            np.median(high - low), np.median(np.abs(middle - np.median(middle)))
        )
        tame = np.median(middle) + np.array([-1, 1]) * (reach or np.inf)
        fits.append(first_harmonic(rows, sensors, angles, (tame[0], tame[1])))
        wild += fits[-1].left_out
    warnings = []
    if not alive.all():
        dead = listed(
            np.flatnonzero(~alive).tolist(), lambda n: names[n] if names else f"column {n + 1}"
        )
        message = f"Left out, as they are empty or never change: {dead}."
        warnings.append(Caveat("dead_sensors", message))
    if wild:
        message = f"{wild:,} reading(s) are empty or far out of range, and were left out."
        warnings.append(Caveat("missing_readings", message))
    return fits, warnings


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
