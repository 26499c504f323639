"""Proximity maps by classical scaling, and what their axes have to do with the runs' attributes."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import scipy
from numpy.typing import ArrayLike

from attractory.core.arrays import Floats, with_fixed_signs
from attractory.core.overlap.pool import Pool
from attractory.core.overlap.principal import principal_axes

FEWEST_TO_CORRELATE = 3
MAP_TOLERANCE = 1e-5
ROUNDING = 1e-12


@dataclass(frozen=True)
class ProximityMap:
    """`kept` is the axes' share of the positive eigenvalues; `negative` is that of all sizes."""

    points: Floats
    eigenvalues: Floats
    stress: float
    kept: float
    negative: float


@dataclass(frozen=True)
class Correlation:
    """Pearson's correlation, over the runs, of an attribute with a map's axis (from 1)."""

    map: str
    axis: int
    attribute: str
    correlation: float
    p_value: float
    runs: int


def classical_scaling(distance: ArrayLike, dimensions: int = 2) -> ProximityMap:
    """Points V √Λ from the largest signed eigenpairs of −J D² J / 2, with negatives clipped.

    The stress is √(Σ (D − D̂)² / Σ D²), where D̂ holds the distances on the map.
    """
    distance = np.asarray(distance, float)
    if not distance.any():
        return ProximityMap(np.zeros((len(distance), dimensions)), distance[0], 0.0, 1.0, 0.0)
    centring = np.eye(len(distance)) - 1 / len(distance)
    values, vectors = np.linalg.eigh(-centring @ distance**2 @ centring / 2)
    values, vectors = values[::-1], vectors[:, ::-1]
    values = np.where(np.abs(values) > ROUNDING * values[0], values, 0.0)
    positive = np.maximum(values, 0)
    points = _as_map(vectors * np.sqrt(positive), dimensions)
    misfit = distance - scipy.spatial.distance.cdist(points, points)
    stress = float(np.linalg.norm(misfit) / np.linalg.norm(distance))
    return ProximityMap(
        points,
        values,
        stress=stress if stress > ROUNDING else 0.0,
        kept=float(positive[:dimensions].sum() / positive.sum()),
        negative=float((positive - values).sum() / np.abs(values).sum()),
    )


def snapshot_map(pool: Pool, others: Pool, dimensions: int) -> tuple[Floats, Floats]:
    """The pool's snapshots on their own map, and the `others` placed on it.

    As d is Euclidean, classical scaling equals the leading POD coefficients, which need no matrix.
    """
    points = _as_map(principal_axes(pool, dimensions, MAP_TOLERANCE).coefficients, dimensions)
    if not len(others):
        return points, points[:0]
    squares = np.square(points).sum(axis=0)
    mixing = (points / np.where(squares > 0, squares, 1)).T
    placed = np.zeros((len(others), dimensions))
    for panel in max(pool, others, key=len).panels():
        own = pool.read(panel)
        mean = own.mean(axis=0)
        placed += (others.read(panel) - mean) @ (mixing @ (own - mean)).T
    return points, placed


def correlations(
    map: str, points: Floats, attributes: Mapping[str, ArrayLike], within: Floats | None = None
) -> tuple[Correlation, ...]:
    """Every axis against every attribute that varies, over the runs that have it (not NaN).

    On a map of snapshots, `points` holds each run's mean place, and `within` the variance about it.
    """
    found = []
    within = np.zeros_like(points) if within is None else within
    for attribute, given in attributes.items():
        values = np.asarray(given, float)
        known = np.isfinite(values)
        runs = int(known.sum())
        largest = np.abs(values[known]).max(initial=0)
        if runs < FEWEST_TO_CORRELATE or np.ptp(values[known]) <= ROUNDING * largest:
            continue
        values = values[known] / largest
        covariances = (values - values.mean()) @ (points - points[known].mean(axis=0))[known] / runs
        deviations = np.sqrt(points[known].var(axis=0) + within[known].mean(axis=0))
        for axis in np.flatnonzero(deviations > 1e-9 * np.ptp(points)).tolist():
            r = float(np.clip(covariances[axis] / deviations[axis] / values.std(), -1, 1))
            p = float(scipy.special.betainc(runs / 2 - 1, 0.5, 1 - r**2))
            found.append(Correlation(map, axis + 1, attribute, r, p, runs))
    return tuple(found)


def _as_map(coordinates: Floats, dimensions: int) -> Floats:
    """The first axes with fixed signs, and zeros for those that the points do not span."""
    kept = with_fixed_signs(coordinates[:, :dimensions]) + 0.0
    return np.pad(kept, ((0, 0), (0, dimensions - kept.shape[1])))
