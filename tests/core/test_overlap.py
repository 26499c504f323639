import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist, pdist

from attractory.core.errors import InputError
from attractory.core.flows.wakes import wakes
from attractory.core.overlap import distances, tiles
from attractory.core.overlap.comparison import mao
from attractory.core.overlap.maps import classical_scaling


def brute_force(runs, weights=None):
    """The directed distances and each run's noise floor, from the definitions."""
    directed = np.array([[cdist(a, b, w=weights).min(axis=1).mean() for b in runs] for a in runs])
    floors = []
    for run in runs:
        rows = np.arange(len(run))
        far = np.abs(rows[:, None] - rows) > len(run) / 10
        floors.append(np.where(far, cdist(run, run, w=weights), np.inf).min(axis=1).mean())
    return directed, np.where(np.isfinite(floors), floors, np.nan)


def assert_exact(runs, weights=None, rtol=1e-10):
    found = mao(runs, weights=weights)
    directed, floors = brute_force(runs, weights)
    assert_allclose(found.directed, directed, rtol=rtol)
    assert_allclose(found.distance, (directed + directed.T) / 2, rtol=rtol)
    assert_allclose(found.noise_floor, (floors + floors[:, None]) / 2, rtol=rtol)


def circle(radius, rows=64):
    angle = 2 * np.pi * np.arange(rows) / rows
    return radius * np.column_stack([np.cos(angle), np.sin(angle)])


def cycles(random, lengths, width, noise):
    shapes = random.standard_normal((3, width))
    runs = []
    for number, rows in enumerate(lengths):
        phase = 0.37 * np.arange(rows) + random.uniform(0, 6)
        path = np.column_stack([np.cos(phase), np.sin(phase), np.full(rows, 0.2 * number)])
        runs.append(path @ shapes + noise * random.standard_normal((rows, width)))
    return runs


def codes(result):
    return {warning.code for warning in result.warnings}


@pytest.mark.parametrize("copies", [1, 100], ids=["tree", "screening"])
class TestKnownAnswers:
    @pytest.fixture
    def compare(self, copies):
        def run(*runs, weight=1):
            return mao([np.tile(run, copies) for run in runs], weights=weight / copies)

        return run

    def test_two_points(self, compare):
        assert compare([[0, 0]], [[3, 4]]).distance[0, 1] == pytest.approx(5)
        assert compare([[0, 0]], [[3, 4]], weight=4).distance[0, 1] == pytest.approx(10)

    def test_directions_differ(self, compare):
        found = compare([[0, 0]], [[3, 4], [6, 8]])
        assert_allclose(found.directed, [[0, 5], [7.5, 0]])
        assert found.distance[0, 1] == pytest.approx(6.25)
        assert np.isnan(found.noise_floor[0, 1])
        assert {"no_noise_floor", "no_scale"} <= codes(found)

    def test_circles(self, compare):
        found = compare(circle(10), circle(11))
        assert found.distance[0, 1] == pytest.approx(1)
        assert found.reference_scale == pytest.approx(10)

    def test_triangle_inequality_fails(self, compare):
        found = compare([[0]], [[0], [1]], [[1]])
        assert_allclose(found.distance, [[0, 0.25, 1], [0.25, 0, 0.25], [1, 0.25, 0]])
        assert_allclose(classical_scaling(found.distance).eigenvalues, [0.5, 0, -0.125])
        assert found.negative_share == pytest.approx(0.2)
        assert_allclose(np.abs(found.map), [[0.5, 0], [0, 0], [0.5, 0]], atol=1e-12)


def test_distances_that_no_plane_holds_give_a_finite_map():
    distance = np.array([[0, 0.9, 0.1], [0.9, 0, 0.5], [0.1, 0.5, 0]])
    found = classical_scaling(distance)
    misfit = cdist(found.points, found.points) - distance
    assert found.stress == pytest.approx(np.sqrt((misfit**2).sum() / (distance**2).sum()))
    assert 0.05 < found.stress < 0.5
    assert found.negative > 0


def test_map_of_euclidean_distances_is_exact():
    points = np.random.default_rng(0).standard_normal((9, 3))
    found = classical_scaling(cdist(points, points), 4)
    assert_allclose(cdist(found.points, found.points), cdist(points, points), atol=1e-12)
    assert (found.kept, found.negative, found.stress) == (1, 0, 0)


@given(
    lengths=st.lists(st.integers(1, 130), min_size=2, max_size=4),
    width=st.sampled_from([1, 2, 6, 40, 100, 130, 500]),
    noise=st.sampled_from([0, 0.01, 0.3, 30]),
    kind=st.sampled_from([np.float32, np.float64]),
    coarse=st.booleans(),
    seed=st.integers(0, 99),
)
def test_agrees_with_brute_force(lengths, width, noise, kind, coarse, seed):
    random = np.random.default_rng(seed)
    runs = [run.astype(kind) for run in cycles(random, lengths, width, noise)]
    weights = random.uniform(0.1, 3, width) * (np.arange(width) % 3 != 1)
    assert_exact([run.round() for run in runs] if coarse else runs, weights)


@pytest.mark.parametrize("noise", [0.01, 0.3, 30])
@pytest.mark.parametrize("width", [5, 120, 1100])
def test_long_runs_cross_tiles_and_bands(monkeypatch, width, noise):
    monkeypatch.setattr(tiles, "PIECE", 101)
    monkeypatch.setattr(tiles, "BAND", 300)
    monkeypatch.setattr(distances, "LONG_RUN", 1000)
    monkeypatch.setattr(distances, "PACKETS_AT_ONCE", 7)
    lengths = (1800, 700) if width < 1000 else (330, 97, 210)
    assert_exact(cycles(np.random.default_rng(1), lengths, width, noise))


@pytest.mark.parametrize("width", [4, 600])
class TestWhereFloat32CannotTell:
    @pytest.fixture
    def runs(self, width):
        return cycles(np.random.default_rng(2), (200, 200), width, 0.3)

    def test_large_mean(self, runs):
        assert_exact([(313.15 + 0.01 * run).astype(np.float32) for run in runs])
        assert_exact([1e9 + run for run in runs])

    def test_runs_far_apart(self, runs):
        assert_exact([runs[0], runs[1] + 1e4, runs[1] - 1e7], rtol=1e-9)

    def test_nearly_identical_runs(self, runs):
        twins = np.repeat(runs[0][:100], 2, axis=0)
        assert_exact([twins + 1e-8 * runs[0], twins + 1e-8 * runs[1]], rtol=1e-7)

    def test_identical_runs(self, runs):
        assert mao([runs[0], runs[0][::-1]]).distance[0, 1] == 0

    def test_one_wild_value(self, runs):
        runs[1][17, 2] = 1e30
        assert_exact(runs)

    def test_wild_first_snapshot(self, runs):
        runs[0][0] = 1e30
        assert_exact(runs)

    def test_diverged_first_run(self, runs):
        assert_exact([1e30 * runs[0], *runs])

    @pytest.mark.parametrize("unit", [1e-40, 1e40])
    def test_units(self, runs, unit):
        assert_exact([unit * run for run in runs])


@pytest.mark.parametrize("width", [3, 300])
def test_steady_runs(width):
    found = mao([np.full((60, width), 0.1), np.full((70, width), 0.1)], clusters=1)
    assert not found.distance.any()
    assert found.reference_scale == found.stress == 0
    assert "cannot be told apart" in found.findings[0]


def test_findings_on_the_wakes():
    flow = wakes(width=1500)
    found = mao(
        [run.values for run in flow.runs],
        weights=flow.areas,
        labels=[run.name for run in flow.runs],
        attributes={
            "drag": [run.drag for run in flow.runs],
            "seed": [0] * 7,
            "Re": [0.3] * 6 + [0.1 * 3],
        },
    )
    same, similar, *rest = found.findings
    assert same.startswith("unforced and unforced again cannot be told apart")
    assert similar.startswith("unforced, unforced again and weak bleed are similar")
    assert sum("stands alone" in sentence for sentence in rest) == 4
    assert "follows drag" in rest[-1]
    drag = [run.drag for run in flow.runs]
    expected = [np.corrcoef(axis, drag)[0, 1] for axis in found.map.T]
    assert_allclose([entry.correlation for entry in found.correlations], expected, atol=1e-12)
    assert not found.warnings


def test_many_lone_runs_share_a_sentence():
    found = mao([circle(1) + 5 * number**2 for number in range(12)])
    assert found.findings[0].startswith("12 runs stand alone: run 1, run 2,")
    assert found.findings[1].startswith("run 12 stands alone; nearest is run 11")
    assert len(found.findings) == 2


@pytest.mark.parametrize(
    ("lengths", "width"), [((200, 250), 3000), ((900, 700, 800), 4)], ids=["screening", "tree"]
)
def test_results_repeat_to_the_bit_on_any_number_of_threads(monkeypatch, lengths, width):
    runs, found = cycles(np.random.default_rng(3), lengths, width, 0.3), []
    for threads in "13":
        monkeypatch.setenv("OMP_NUM_THREADS", threads)
        found.append(mao(runs, clusters=6, restarts=30))
    for name in ("directed", "noise_floor", "cluster", "centroids", "snapshot_map", "inertia"):
        assert_array_equal(getattr(found[0], name), getattr(found[1], name), name)


def peak_bytes(work):
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def test_memory_does_not_follow_the_field(tmp_path, monkeypatch):
    def compare(width):
        runs = np.random.default_rng(4).random((2, 100, width), np.float32)

        def on_disk(shape):
            return np.memmap(tmp_path / str(width), float, "w+", shape=shape)

        return peak_bytes(lambda: mao(runs, clusters=20, restarts=2, allocate=on_disk))

    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    compare(3000)
    assert compare(50_000) - compare(5_000) < 45_000 * 8 * 8  # a few numbers a column


def test_many_short_rows_need_no_matrix():
    runs = cycles(np.random.default_rng(5), (30_000, 20_000), 6, 0.05)
    mao([run[:100] for run in runs], clusters=8, restarts=2)
    assert peak_bytes(lambda: mao(runs, clusters=8, restarts=2)) < 20e6


class TestMissingValues:
    @pytest.fixture
    def runs(self):
        return cycles(np.random.default_rng(6), (50, 60), 40, 0.1)

    @pytest.mark.parametrize("lacking", [[0], [0, 1]])
    def test_dead_cell_is_left_out_of_all_runs(self, runs, lacking):
        expected = mao([run[:, 1:] for run in runs])
        for run in lacking:
            runs[run][:, 0] = np.nan
        found = mao(runs, clusters=3, restarts=2)
        assert_allclose(found.distance, expected.distance)
        assert codes(found) == {"missing_cells"}
        assert np.isfinite(found.centroids[:, 1:]).all()

    def test_few_snapshots_with_gaps_are_left_out(self, runs):
        expected = mao([runs[0][2:], runs[1]])
        runs[0][0], runs[0][1, 5] = np.nan, np.inf
        found = mao(runs, clusters=3, restarts=2)
        assert_allclose(found.distance, expected.distance)
        assert codes(found) == {"missing_snapshots"}
        assert_array_equal(np.flatnonzero(found.cluster < 0), [0, 1])

    def test_few_cells_with_gaps_are_left_out(self, runs):
        expected = mao([run[:, 2:] for run in runs])
        runs[1][::3, :2] = np.nan
        assert_allclose(mao(runs).distance, expected.distance)

    def test_snapshots_are_left_out_before_any_gap_is_filled(self, runs):
        expected = mao([runs[0], runs[1][20:]])
        runs[1][range(20), range(20)] = np.nan
        assert_allclose(mao(runs).distance, expected.distance)

    def test_short_rows_are_never_filled(self, runs):
        first, second = (run[:, :6] for run in runs)
        expected = mao([first, second[45:]])
        second[np.arange(45), np.arange(45) % 6] = np.nan
        assert_allclose(mao([first, second]).distance, expected.distance)

    def test_a_snapshot_with_few_numbers_is_left_out(self, runs):
        runs[0][np.arange(50), np.arange(50) % 40] = runs[0][7, 10:] = np.nan
        found = mao(runs, clusters=3, restarts=2)
        assert codes(found) == {"filled_gaps", "missing_snapshots"}
        assert_array_equal(np.flatnonzero(found.cluster < 0), [7])

    @pytest.mark.parametrize(("share", "error"), [(0.05, 0.02), (0.3, 0.08)])
    def test_scattered_gaps_change_no_finding(self, share, error):
        flow, random = wakes(4, 150, 600), np.random.default_rng(7)
        runs = [run.values for run in flow.runs]
        holed = [np.where(random.random(run.shape) < share, np.nan, run) for run in runs]
        settings = {"weights": flow.areas, "selected": [np.arange(150) >= 10] * 4, "clusters": 1}
        found, whole = (mao(given, restarts=1, **settings) for given in (holed, runs))
        assert codes(found) == {"filled_gaps"}
        assert_allclose(found.distance, whole.distance, rtol=error)
        assert_allclose(found.noise_floor, whole.noise_floor, rtol=error)
        assert_allclose(pdist(found.snapshot_map), pdist(whole.snapshot_map), atol=0.02)

    @pytest.mark.parametrize("unit", [0, 1e-100, 1e100])
    def test_filling_does_not_depend_on_the_unit(self, runs, unit):
        runs[0][np.arange(50), np.arange(50) % 40] = np.nan
        found = mao([unit * run for run in runs])
        assert_allclose(found.distance, unit * mao(runs).distance, rtol=1e-6)
        with pytest.raises(InputError, match="too large"):
            mao([1e200 * run for run in runs])

    def test_gaps_in_cells_of_no_weight_do_not_count(self, runs):
        runs[0][3, 0] = np.nan
        assert not mao(runs, weights=np.arange(40)).warnings


@pytest.mark.parametrize(
    ("runs", "settings", "code"),
    [
        ([], {}, "bad_run_count"),
        ([circle(1)], {}, "too_few_runs"),
        (circle(1), {}, "bad_shape"),
        ([circle(1), np.ones((4, 3))], {}, "different_widths"),
        ([circle(1), np.ones((0, 2))], {}, "too_few_rows"),
        ([circle(1), circle(np.nan)], {}, "no_numbers"),
        ([[[1, np.nan]], [[np.nan, 1]]], {}, "no_shared_cells"),
        ([circle(1), [[1, np.nan], [np.nan, 1]]], {}, "no_whole_snapshot"),
        ([circle(1), circle(1e200)], {}, "values_too_large"),
        ([circle(1), circle(2)], {"weights": [1, -1]}, "bad_weights"),
        ([circle(1), circle(2)], {"weights": [0, 0]}, "bad_weights"),
        ([circle(1), circle(2)], {"weights": [1, np.nan]}, "bad_weights"),
        ([circle(1), circle(2)], {"weights": [1, 1, 1]}, "bad_weights"),
        ([circle(1), circle(2)], {"reference": 2}, "bad_parameter"),
        ([circle(1), circle(2)], {"attributes": {"drag": [1]}}, "bad_parameter"),
        ([circle(1), circle(2)], {"selected": [[True], [True]]}, "bad_parameter"),
    ],
)
def test_refusals(runs, settings, code):
    with pytest.raises(InputError) as refusal:
        mao(runs, **settings)
    assert refusal.value.code == code
