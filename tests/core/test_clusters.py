import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.cluster.vq import kmeans2
from scipy.spatial.distance import cdist, jensenshannon, pdist

from attractory.core.errors import InputError
from attractory.core.overlap import kmeans
from attractory.core.overlap.comparison import mao
from attractory.core.overlap.occupation import jensen_shannon

pytestmark = pytest.mark.parametrize("width", [3, 300], ids=["points", "table"])


def blobs(width, lengths=(150, 90), seed=0):
    random = np.random.default_rng(seed)
    shapes = random.standard_normal((3, width))
    return [
        50
        + (random.standard_normal((rows, 3)) + number) @ shapes
        + 0.1 * random.random((rows, width))
        for number, rows in enumerate(lengths)
    ]


@pytest.mark.parametrize("sample", [5000, 60])
def test_clusters_are_a_fixed_point_of_lloyds_step(width, sample, monkeypatch):
    monkeypatch.setattr(kmeans, "RESTART_SAMPLE", sample)
    runs, weights = blobs(width), np.arange(width) % 4
    found = mao(runs, weights=weights, clusters=9, restarts=10)
    pooled = np.vstack(runs)
    distances = cdist(pooled, found.centroids, w=weights)
    assert_array_equal(found.cluster, distances.argmin(axis=1))
    assert_allclose(found.centroids, [pooled[found.cluster == k].mean(axis=0) for k in range(9)])
    assert found.inertia == pytest.approx((distances.min(axis=1) ** 2).sum())
    assert list(dict.fromkeys(found.cluster)) == list(range(9))
    first, second = (np.bincount(found.cluster[found.run == n], minlength=9) for n in (0, 1))
    assert_allclose(found.probabilities, [first / 150, second / 90])
    assert found.jensen_shannon[0, 1] == pytest.approx(jensenshannon(first, second, base=2))
    between = cdist(found.centroids, found.centroids, w=weights)
    forth, back = between[:, second > 0].min(axis=1), between[:, first > 0].min(axis=1)
    assert found.cluster_distance[0, 1] == pytest.approx(
        (first @ forth / 150 + second @ back / 90) / 2
    )


@pytest.mark.parametrize("gap", [0, 1e9])
def test_a_samples_clusters_lose_nothing_on_their_way_to_all(width, gap, monkeypatch):
    monkeypatch.setattr(kmeans, "RESTART_SAMPLE", 60)
    runs = [run + gap * number for number, run in enumerate(blobs(width))]
    found = mao(runs, clusters=9, restarts=10)
    monkeypatch.setattr(kmeans, "LARGEST_PROJECTION", 0)
    plain = mao(runs, clusters=9, restarts=10)
    assert found.inertia == pytest.approx(plain.inertia, rel=0.01)


def test_restarts_beat_scipys_best(width):
    pooled = np.vstack(blobs(width))
    tries = [kmeans2(pooled, 12, 30, minit="++", rng=seed) for seed in range(5)]
    best = min(((pooled - centres[labels]) ** 2).sum() for centres, labels in tries)
    assert mao(blobs(width), clusters=12, restarts=200).inertia <= best


def test_one_cluster_for_each_snapshot_reproduces_plain_mao(width):
    found = mao(blobs(width, (20, 31, 7)), weights=1 + np.arange(width), clusters=58)
    assert_allclose(found.cluster_distance, found.distance, rtol=1e-12)
    assert found.cluster_error < 1e-12
    assert found.inertia == 0
    assert_allclose(found.jensen_shannon, 1 - np.eye(3))


def test_jensen_shannon_known_answer(width):
    corners = np.eye(2, width)
    found = mao([corners[[0, 0]], corners], clusters=2)
    assert_allclose(found.probabilities, [[1, 0], [0.5, 0.5]])
    assert found.jensen_shannon[0, 1] == pytest.approx(0.5579230453, abs=1e-10)
    assert not jensen_shannon(np.full((2, width), 1 / width)).any()


def test_more_clusters_than_distinct_snapshots(width):
    [five] = blobs(width, [5])
    with pytest.raises(InputError, match="at most 5 clusters"):
        mao([np.tile(five, (20, 1)), five], clusters=50)


def test_no_cluster_is_empty_among_near_twins(width):
    [rows] = blobs(width, [10])
    found = mao([rows, rows + 1e-10, rows - 1e-10, rows], clusters=27, restarts=3)
    assert len(np.unique(found.cluster)) == 27
    assert found.inertia < 1e-15


def test_rare_snapshots_outside_the_sample_get_clusters(width, monkeypatch):
    monkeypatch.setattr(kmeans, "RESTART_SAMPLE", 10)
    [rows] = blobs(width, [7])
    found = mao([np.repeat(rows[:1], 500, axis=0), rows], clusters=6, restarts=3)
    assert len(np.unique(found.cluster)) == 6


def test_transients_get_labels_and_shape_nothing(width):
    runs = blobs(width)
    runs[0][:30] += 40
    runs[0][3, 1] = np.nan
    selected = [np.arange(150) >= 30, np.arange(90) < 80]
    found = mao(runs, selected=selected, clusters=6, restarts=10)
    alone = mao([runs[0][30:], runs[1][:80]], clusters=6, restarts=10)
    assert_array_equal(found.selected, np.concatenate(selected))
    assert_array_equal(found.cluster[found.selected], alone.cluster)
    for name in ("distance", "centroids", "probabilities", "centroid_map"):
        assert_allclose(getattr(found, name), getattr(alone, name), atol=1e-12)
    pooled = np.delete(np.vstack(runs), 3, axis=0)
    assert found.cluster[3] == -1
    assert_array_equal(np.delete(found.cluster, 3), cdist(pooled, found.centroids).argmin(axis=1))

    used = np.vstack(runs)[found.selected]
    axes = np.linalg.svd(used - used.mean(axis=0), full_matrices=False).Vh[:2]
    expected = (np.vstack([pooled, found.centroids]) - used.mean(axis=0)) @ axes.T
    places = np.vstack([np.delete(found.snapshot_map, 3, axis=0), found.centroid_map])
    assert_allclose(pdist(places), pdist(expected), atol=1e-8)


def test_snapshot_axes_are_correlated_over_snapshots(width):
    drag = np.array([1.0, 2.5, 3.0])
    found = mao(blobs(width, (60, 60, 60)), clusters=3, restarts=2, attributes={"drag": drag})
    given = [entry.correlation for entry in found.correlations if entry.map == "snapshot_map"]
    assert_allclose(
        given, [np.corrcoef(axis, drag[found.run])[0, 1] for axis in found.snapshot_map.T]
    )
