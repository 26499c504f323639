"""k-means++ with many restarts on the pooled snapshots."""

from dataclasses import dataclass
from functools import partial
from itertools import combinations_with_replacement

import numpy as np

from attractory.core import progress
from attractory.core.arrays import Floats, Ints
from attractory.core.errors import InputError
from attractory.core.indexing import scattered
from attractory.core.overlap.centres import MOST_STEPS, Centres, membership, settled
from attractory.core.overlap.mixtures import mix_fields
from attractory.core.overlap.pool import Allocate, Pool
from attractory.core.overlap.rests import RestProducts
from attractory.core.overlap.sketch import Sketch
from attractory.core.overlap.tiles import PIECE, Tile
from attractory.core.threads import blocks, in_parallel

# With more snapshots than this, the restarts run on a sample, and the best then settles on all.
RESTART_SAMPLE = 5_000
WIDEST_ON_POINTS = 16
RESTARTS_AT_ONCE = 10
LARGEST_PROJECTION = 2**22
# Products tell centres apart if every d² between them is over this share of their largest energy.
RESOLVED = 1e-8


@dataclass(frozen=True)
class Clusters:
    """Numbered by first visit. `between` holds the distances between centroids."""

    labels: Ints
    other_labels: Ints
    centroids: Floats
    between: Floats
    inertia: float


def kmeans(
    pool: Pool, others: Pool, count: int, restarts: int, seed: int, allocate: Allocate
) -> Clusters:
    """The clusters of least inertia Σ d(u, c)². The `others` get labels and shape nothing."""
    with progress.portion(0, 0.9):
        labels = _best_start(pool, count, restarts, seed, allocate)
    with progress.portion(0.9, 0.98):
        centres, labels, inertia = settled(pool, labels, count, allocate)
    order = np.argsort(np.unique(labels, return_index=True)[1])
    number = np.argsort(order).astype(np.int32)
    other_labels = number[centres.nearest(others)[0]] if len(others) else number[:0]
    between = centres.between()[np.ix_(order, order)]
    centroids = centres.sums  # as large as the centroids, and no longer needed
    with progress.portion(0.98, 1):
        averaging = membership(number[labels], count) / centres.sizes[order, None]
        mix_fields(pool, averaging.tocsr(), centroids, "Building the centroids")
    centroids += pool.origin
    return Clusters(number[labels], other_labels, centroids, between, inertia)


def _best_start(pool: Pool, count: int, restarts: int, seed: int, allocate: Allocate) -> Ints:
    _, distinct, identity = np.unique(_fingerprints(pool), return_index=True, return_inverse=True)
    if count > len(distinct):
        raise InputError(
            "too_many_clusters",
            f"There can be at most {len(distinct):,} clusters, one for each distinct snapshot, "
            f"not {count:,}.",
        )
    if count == len(distinct):
        return identity
    members = scattered(len(pool), RESTART_SAMPLE, seed)
    if len(np.unique(identity[members])) < count:
        members = np.union1d(members, distinct[:count])
    sample = pool.take(members)
    with progress.portion(0, 0.9):
        labels = _best_restart(sample, count, restarts, seed)
    if len(sample) == len(pool):
        return labels
    with progress.portion(0.9, 1):
        return _labels_for_all(pool, Centres.of(sample, labels, count, allocate))


def _labels_for_all(pool: Pool, centres: Centres) -> Ints:
    """Labels at least as good as the nearest of a sample's centres gives.

    Lloyd's steps inside the centres' span lower the true inertia too, and read no field again.
    """

    def products(panel: slice) -> Floats:
        fields = centres.read(panel)
        return np.vstack([fields @ fields.T, pool.read(panel) @ fields.T])

    count = len(centres.sizes)
    if 4 * count < pool.width and len(pool) * count <= LARGEST_PROJECTION:
        gram, along = np.split(pool.summed(products), [count])
        energies, vectors = np.linalg.eigh(gram)
        closest = centres.between()[np.triu_indices(count, 1)].min(initial=np.inf)
        if closest**2 > RESOLVED * energies[-1] > 0:
            kept = energies > RESOLVED**1.5 * energies[-1]
            axes = vectors[:, kept] / np.sqrt(energies[kept])
            inside = Pool.of_points(along @ axes)
            start = Centres(inside, gram @ axes, np.ones(count)).nearest(inside)[0]
            return settled(inside, start, count, np.zeros)[1]
    return centres.nearest(pool)[0]


def _best_restart(pool: Pool, count: int, restarts: int, seed: int) -> Ints:
    from attractory.core.overlap import cluster_kernels as kernels

    def restart(draws: Floats) -> tuple[float, Ints]:
        labels = np.zeros(len(pool), np.int64)
        kernels.seeded(table, points, across, draws, labels)
        sizes = np.bincount(labels, minlength=count).astype(float)
        return settle(labels, sizes, np.zeros(sums), MOST_STEPS), labels

    def best_of(batch: slice) -> tuple[float, Ints]:
        random = np.random.default_rng([seed, batch.start])
        draws = random.random((batch.stop - batch.start, count, 2 + int(np.log(count))))
        return min(map(restart, draws), key=lambda found: found[0])

    table: Floats = np.empty((0, 0), np.float32)
    points: Floats = np.empty((0, 0))
    if pool.width <= WIDEST_ON_POINTS:
        points = pool.load()
        settle, sums = partial(kernels.settle_on_points, points), (pool.width, count)
    else:
        progress.report(0, "Multiplying snapshots")
        table = _distance_table(pool)
        settle, sums = partial(kernels.settle_on_table, table), (count, len(pool))
    across = points.T.copy()
    with progress.portion(0.25, 1):
        found = in_parallel(best_of, blocks(restarts, RESTARTS_AT_ONCE), "Restarting k-means")
    return min(found, key=lambda best: best[0])[1]


def _distance_table(pool: Pool) -> Floats:
    """Every d², up to one factor, and close enough to choose where the exact steps start."""
    sketch, pieces = Sketch.of(pool), blocks(len(pool), PIECE)
    tiles = [Tile(0, a, 0, b, -PIECE) for a, b in combinations_with_replacement(pieces, 2)]
    sizes = [(tile.a.stop - tile.a.start, tile.b.stop - tile.b.start) for tile in tiles]
    wanted = [
        np.triu(np.ones(size, bool), 0 if tile.a == tile.b else -PIECE)
        for tile, size in zip(tiles, sizes, strict=True)
    ]
    rests, squares = RestProducts(pool, sketch, tiles, wanted), sketch.squares
    table = np.empty((len(pool), len(pool)), np.float32)

    def fill(number: int) -> None:
        a, b = tiles[number].a, tiles[number].b
        found = squares[a, None] + squares[b] - 2 * rests.bounds(number).products
        if a == b:
            found = np.triu(found, 1) + np.triu(found, 1).T
        table[a, b] = np.maximum(found, 0) / (squares.max() or 1)
        table[b, a] = table[a, b].T

    in_parallel(fill, range(len(tiles)))
    return table


def _fingerprints(pool: Pool) -> Ints:
    """A number for each snapshot, the same only for equal ones."""
    random, prints = np.random.default_rng(0), np.zeros(len(pool), np.uint64)
    for panel in pool.panels():
        bits = (pool.read(panel) + 0.0).view(np.uint64)
        bits ^= bits >> 32
        prints += bits @ (random.integers(2**63, size=bits.shape[1], dtype=np.uint64) * 2 + 1)
        if np.diff(np.sort(prints)).all():
            break
    return prints
