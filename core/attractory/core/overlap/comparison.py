"""The metric for attractor overlap (MAO) between runs, after Ishar and others."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from attractory.core import progress
from attractory.core.arrays import Bools, Floats
from attractory.core.blas import one_blas_thread
from attractory.core.errors import InputError
from attractory.core.overlap import findings
from attractory.core.overlap.centres import membership
from attractory.core.overlap.distances import directed_distances
from attractory.core.overlap.gaps import leftovers
from attractory.core.overlap.intake import as_runs, pooled
from attractory.core.overlap.kmeans import kmeans
from attractory.core.overlap.maps import classical_scaling, correlations, snapshot_map
from attractory.core.overlap.occupation import cluster_mao, cluster_probabilities, jensen_shannon
from attractory.core.overlap.pool import Allocate, Pool, Snapshots
from attractory.core.overlap.result import Comparison

MOST_CLUSTERS = 5_000


@dataclass(frozen=True)
class Earlier:
    """A finished comparison of the same snapshots as the runs numbered from `first` on."""

    first: int
    directed: Floats
    noise_floor: Floats
    fingerprints: Sequence[str]


@one_blas_thread()
def mao(
    runs: Sequence[Snapshots | ArrayLike],
    *,
    weights: ArrayLike | None = None,
    labels: Sequence[str] | None = None,
    reference: int = 0,
    clusters: int = 0,
    restarts: int = 1000,
    dimensions: int = 2,
    attributes: Mapping[str, ArrayLike] | None = None,
    selected: Sequence[Bools] | None = None,
    earlier: Sequence[Earlier] = (),
    seed: int = 0,
    allocate: Allocate = np.zeros,
) -> Comparison:
    """MAO(A, B) = (D(A→B) + D(B→A)) / 2, with D(A→B) = mean over a of min over b of d(a, b).

    Each run is snapshots × columns, and d(u, v)² = Σ_n w_n (u_n − v_n)². `attributes` gives a
    number, or NaN, for each run. Rows that are not `selected`, such as transients, get a cluster
    and a place on the map of snapshots, and change nothing else.
    """
    snapshots, labels = as_runs(runs, labels)
    attributes = attributes or {}
    _check(len(labels), reference, clusters, restarts, dimensions, attributes)
    pool, warnings = pooled(snapshots, weights, labels, allocate, selected)
    fingerprints = _fingerprints(pool)
    directed = _known(earlier, fingerprints)
    wanted = np.isnan(directed)
    with progress.portion(0, 0.15 if clusters else 1):
        directed[wanted] = directed_distances(pool, wanted)[wanted]
    own_floor = np.where(np.diff(pool.starts) > 1, directed.diagonal(), np.nan)
    np.fill_diagonal(directed, 0)
    distance, floor = (directed + directed.T) / 2, (own_floor + own_floor[:, None]) / 2
    scale = float(np.sqrt(pool.run(reference).variance()))
    run_map = classical_scaling(distance, dimensions)
    correlated = correlations("map", run_map.points, attributes)
    comparison = Comparison(
        findings=(
            *findings.overlap_findings(labels, distance, floor, scale),
            *findings.attribute_findings(correlated),
        ),
        labels=labels,
        snapshots=np.diff(pool.starts),
        distance=distance,
        directed=directed,
        noise_floor=floor,
        reference_scale=scale,
        map=run_map.points,
        stress=run_map.stress,
        share_kept=run_map.kept,
        negative_share=run_map.negative,
        correlations=correlated,
        reused_pairs=int(np.triu(~wanted, 1).sum()),
        fingerprints=fingerprints,
        warnings=warnings
        + tuple(findings.caveats(labels, own_floor, reference, scale, run_map.stress)),
    )
    if not clusters:
        return comparison
    with progress.portion(0.15, 1):
        return _with_clusters(comparison, pool, clusters, restarts, seed, attributes, allocate)


def _with_clusters(
    comparison: Comparison,
    pool: Pool,
    count: int,
    restarts: int,
    seed: int,
    attributes: Mapping[str, ArrayLike],
    allocate: Allocate,
) -> Comparison:
    others, (runs, dimensions) = leftovers(pool), comparison.map.shape
    with progress.portion(0, 0.9):
        clusters = kmeans(pool, others, count, restarts, seed, allocate)
    with progress.portion(0.9, 1):
        points, other_points = snapshot_map(pool, others, dimensions)
    probabilities = cluster_probabilities(pool.run_numbers, clusters.labels, (runs, count))
    distance = cluster_mao(probabilities, clusters.between)
    size = np.linalg.norm(comparison.distance)
    error = float(np.linalg.norm(distance - comparison.distance) / size) if size else 0.0
    cluster_map = classical_scaling(distance, dimensions)
    # An axis has no sign of its own, so the two maps of runs are made to face the same way.
    facing = np.where((cluster_map.points * comparison.map).sum(axis=0) < 0, -1, 1)
    cluster_places = cluster_map.points * facing
    by_run = np.split(points, pool.starts[1:-1])
    run_means = np.array([own.mean(axis=0) for own in by_run])
    run_variances = np.array([own.var(axis=0) for own in by_run])
    sizes = np.bincount(clusters.labels)
    kept, variance = float(points.var(axis=0).sum()), pool.variance()
    cluster, places = pool.aligned(clusters.labels, -1), pool.aligned(points, np.nan)
    cluster[others.places], places[others.places] = clusters.other_labels, other_points
    return replace(
        comparison,
        findings=(
            *comparison.findings,
            *findings.cluster_findings(comparison.labels, probabilities, error),
        ),
        correlations=(
            *comparison.correlations,
            *correlations("cluster_map", cluster_places, attributes),
            *correlations("snapshot_map", run_means, attributes, run_variances),
        ),
        inertia=clusters.inertia,
        probabilities=probabilities,
        cluster_distance=distance,
        cluster_error=error,
        cluster_map=cluster_places,
        cluster_stress=cluster_map.stress,
        jensen_shannon=jensen_shannon(probabilities),
        snapshot_share_kept=min(kept / variance, 1.0) if variance else 1.0,
        centroids=clusters.centroids,
        centroid_map=membership(clusters.labels, count) @ points / sizes[:, None],
        cluster=cluster,
        snapshot_map=places,
        run=pool.whole().run_numbers,
        selected=pool.aligned(np.ones(len(pool), bool), False),
    )


def _check(
    runs: int,
    reference: int,
    clusters: int,
    restarts: int,
    dimensions: int,
    attributes: Mapping[str, ArrayLike],
) -> None:
    if runs < 2:
        raise InputError("too_few_runs", "A comparison needs at least two runs; add another.")
    requirements = {
        f"reference must number one of the runs, from 0 to {runs - 1}": 0 <= reference < runs,
        f"clusters must be from 0 to {MOST_CLUSTERS:,}": 0 <= clusters <= MOST_CLUSTERS,
        "restarts must be at least 1": restarts >= 1,
        "dimensions must be at least 1": dimensions >= 1,
        f"each attribute must have one number for each of the {runs} runs": all(
            np.shape(values) == (runs,) for values in attributes.values()
        ),
    }
    for requirement, met in requirements.items():
        if not met:
            raise InputError("bad_parameter", f"{requirement}.")


def _fingerprints(pool: Pool) -> tuple[str, ...]:
    """Another run can change which cells and rows are used; equal hashes show that none did."""
    metric = hashlib.sha256(pool.root_weights.tobytes())
    prints = []
    for rows in pool.rows:
        own = metric.copy()
        # Unselected rows are read only for clusters, so they must not count.
        own.update(np.diff(rows, prepend=rows[0]).tobytes())
        prints.append(own.hexdigest()[:16])
    return tuple(prints)


def _known(earlier: Sequence[Earlier], fingerprints: Sequence[str]) -> Floats:
    """The directed distances that still hold, with f(A) on the diagonal, and NaN for the rest."""
    known = np.full((len(fingerprints),) * 2, np.nan)
    for part in earlier:
        span = slice(part.first, part.first + len(part.fingerprints))
        holds = np.equal(part.fingerprints, fingerprints[span])
        directed = part.directed + np.diag(part.noise_floor.diagonal())
        known[span, span] = np.where(np.outer(holds, holds), directed, np.nan)
    return known
