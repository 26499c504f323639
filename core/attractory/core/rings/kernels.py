"""The passes over every row."""

import numpy as np
from numba import njit

from attractory.core.arrays import Floats

# det(XᵀX / n) is ¼ for even spacing. Under this, the sensors are too bunched to fix a cosine.
LEAST_DETERMINANT = 1e-4
TILE = 136
ARCTAN_SERIES = tuple((-1) ** k / (2 * k + 1) for k in range(10, -1, -1))


@njit(cache=True, nogil=True, fastmath={"contract", "reassoc"}, error_model="numpy")
def fit_cosines(rows: Floats, sensors: Floats, fitted: Floats, start: int) -> Floats:
    """Put one ring's z₀, a and b, for z ≈ z₀ + a cos φ + b sin φ, in `fitted` from row `start` on.

    `sensors` is a ring of `Sensors.table`. Too few usable readings give NaN. Returns the
    fitted and the total sum of squares, their degrees of freedom, and each sensor's readings used.
    """
    explained = total = fits = freedom = 0.0
    readings, sums, tallies = np.empty(TILE), np.empty((9, TILE)), np.zeros(4 + len(sensors))
    for first in range(0, len(rows), TILE):
        tile = rows[first : first + TILE]
        sums[:] = 0
        for k in range(len(sensors)):
            column, cos, sin = int(sensors[k, 0]), sensors[k, 1], sensors[k, 2]
            middle, reach, stuck, count = sensors[k, 3], sensors[k, 4], sensors[k, 5], 0.0
            for j in range(len(tile)):
                readings[j] = tile[j, column]
            for j in range(len(tile)):
                z = readings[j] - middle
                usable = (abs(z) < reach) & (readings[j] != stuck)
                one, z = 1.0 if usable else 0.0, z if usable else 0.0
                count += one
                sums[0, j] += one
                sums[1, j] += one * cos
                sums[2, j] += one * sin
                sums[3, j] += one * (cos * cos)
                sums[4, j] += one * (cos * sin)
                sums[5, j] += z
                sums[6, j] += z * cos
                sums[7, j] += z * sin
                sums[8, j] += z * z
            tallies[4 + k] += count
        at = start + first
        z0, across, up = fitted[0, at:], fitted[1, at:], fitted[2, at:]
        for j in range(len(tile)):
            n = sums[0, j]
            share = 1 / n
            c, s, z = sums[1, j] * share, sums[2, j] * share, sums[5, j] * share
            cc, cs = sums[3, j] * share - c * c, sums[4, j] * share - c * s
            ss = 1 - sums[3, j] * share - s * s
            zc, zs = sums[6, j] * share - z * c, sums[7, j] * share - z * s
            spread, determinant = sums[8, j] * share - z * z, cc * ss - cs * cs
            # Equal readings leave only rounding error.
            inverse = 1 / determinant if spread > 1e-14 * z * z else 0.0
            x, y = (ss * zc - cs * zs) * inverse, (cc * zs - cs * zc) * inverse
            fixed = determinant > LEAST_DETERMINANT
            counts = fixed & (inverse != 0)
            explained += n * (x * zc + y * zs) if counts else 0.0
            total += n * spread if counts else 0.0
            fits, freedom = fits + (2.0 if fixed else 0.0), freedom + (n - 1 if fixed else 0.0)
            x, y = x if fixed else np.nan, y if fixed else np.nan
            z0[j], across[j], up[j] = sensors[0, 3] + z - x * c - y * s, x, y
    tallies[0], tallies[1], tallies[2], tallies[3] = explained, total, fits, freedom
    return tallies


@njit(cache=True, nogil=True, fastmath={"contract"}, error_model="numpy")
def to_polar(first: Floats, second: Floats) -> None:
    """Turn x and y into the radius and the angle, in place.

    `np.arctan2` takes one value at a time on most processors, and longer than the whole fit.
    """
    for j in range(len(first)):
        x, y = first[j], second[j]
        radius = np.sqrt(x * x + y * y)
        # Adding the radius to x halves the angle. An eighth of it is small enough for the series.
        along = abs(x) + radius
        along += np.sqrt(along * along + y * y)
        along += np.sqrt(along * along + y * y)
        tangent, series = y / along, 0.0
        for coefficient in ARCTAN_SERIES:
            series = series * (tangent * tangent) + coefficient
        angle = 0.0 if radius == 0 else 8 * tangent * series
        first[j], second[j] = radius, np.copysign(np.pi, y) - angle if x < 0 else angle


@njit(cache=True, nogil=True, fastmath={"contract"}, error_model="numpy")
def compare_rings(fitted: Floats, found: Floats, start: int, stop: int) -> None:
    """In these rows, turn each ring's wave w = a + ib into δ and θ, and compare the rings.

    `found` gets |Σw|, arg Σw, cos(θ₁ − θₙ) and |w₁ − wₙ| − |w₁ + wₙ|.
    """
    a, b = fitted[0, 1, start:stop], fitted[0, 2, start:stop]
    c, d = fitted[-1, 1, start:stop], fitted[-1, 2, start:stop]
    alignment, blend = found[2, start:stop], found[3, start:stop]
    for j in range(stop - start):
        inner, first, last = a[j] * c[j] + b[j] * d[j], a[j] ** 2 + b[j] ** 2, c[j] ** 2 + d[j] ** 2
        alignment[j] = inner / (np.sqrt(first) * np.sqrt(last))
        blend[j] = np.sqrt(abs(first + last - 2 * inner)) - np.sqrt(abs(first + last + 2 * inner))
    across, up = found[0, start:stop], found[1, start:stop]
    for ring in range(len(fitted)):
        a, b = fitted[ring, 1, start:stop], fitted[ring, 2, start:stop]
        for j in range(stop - start):
            across[j], up[j] = (across[j] + a[j], up[j] + b[j]) if ring else (a[j], b[j])
        to_polar(a, b)
    to_polar(across, up)
