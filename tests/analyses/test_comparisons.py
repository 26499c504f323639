from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist

from attractory.analyses import runs as runs_module
from attractory.core.errors import InputError
from attractory.core.flows.wakes import wakes
from attractory.core.overlap import comparison
from attractory.core.timeline import Timeline
from attractory.formats.dataset import Attribute, Grid

FLOW = wakes(4, 60, 240)
GRID = Grid(FLOW.points, ("u",), FLOW.shape, "m")
A, B = np.random.default_rng(0).standard_normal((2, 40, 3))


def overlap(a, b, weights=None):
    distances = cdist(a, b, w=weights)
    return pytest.approx((distances.min(axis=0).mean() + distances.min(axis=1).mean()) / 2)


def codes(saved):
    return {warning.code for warning in saved.warnings}


@pytest.fixture
def flows(workbench):
    return [
        workbench.add(
            run.values,
            run.timeline,
            name=run.name,
            grid=GRID,
            weights=FLOW.areas,
            attributes=(Attribute("drag", str(run.drag)), Attribute("law", "$open$ loop")),
        )
        for run in FLOW.runs
    ]


@pytest.fixture
def between(workbench):
    return lambda *ids, **given: workbench.run("mao", inputs=ids, **given).values["distance"][0][1]


def test_cylinder_forces(workbench, public_data):
    ids = []
    for name in ("uc", "ol", "cl"):
        table = np.loadtxt(public_data / "cylinder" / f"coef_{name}.dat")
        ids.append(workbench.add(table[:, [1, 3]], Timeline.from_times(table[:, 0]), name=name))
    distance = np.array(workbench.run("mao", inputs=ids, start=5).values["distance"])
    assert_allclose(distance[np.triu_indices(3, 1)], [0.233953, 0.261906, 0.054627], atol=1e-6)


def test_whole_comparison(workbench, flows):
    saved = workbench.run("mao", inputs=flows, start=3.3, stride=2, clusters=8, restarts=20)
    first, *_, last = (run.values[11::2] for run in FLOW.runs)
    assert saved.values["distance"][0][3] == overlap(first, last, FLOW.areas)
    assert saved.values["labels"] == [run.name for run in FLOW.runs]
    assert {entry["attribute"] for entry in saved.values["correlations"]} == {"drag"}
    assert_array_equal(saved.arrays["run"], np.repeat(range(4), 30))
    assert_array_equal(saved.arrays["time"], np.tile(FLOW.runs[0].timeline.time[1::2], 4))
    assert_array_equal(saved.arrays["selected"], saved.arrays["time"] > 3.2)
    assert saved.arrays["cluster"].min() == 0
    assert len(workbench.figures(saved)) == 6
    workbench.assert_repeats(saved)


def test_clusters_change_no_distance_where_time_restarts(workbench):
    timeline = Timeline.from_times(np.arange(40) % 20)
    ids = workbench.add(A, timeline), workbench.add(B, timeline)
    saved = workbench.run("mao", inputs=ids, start=5, stride=2, clusters=3, restarts=2)
    rows = np.flatnonzero(timeline.time >= 5)[::2]
    assert saved.values["distance"][0][1] == overlap(A[rows], B[rows])
    assert_array_equal(saved.arrays["selected"], saved.timeline.time >= 5)


def test_pod(workbench, flows, monkeypatch):
    monkeypatch.setattr(runs_module, "LARGEST_IN_MEMORY", 1000)
    saved = workbench.run("pod", inputs=flows[:2], stop=9)
    arrays = saved.arrays
    assert isinstance(arrays["modes"], np.memmap)
    snapshots = np.vstack([run.values[:31] for run in FLOW.runs[:2]])
    assert_allclose(arrays["mean"] + arrays["coefficients"] @ arrays["modes"], snapshots, atol=1e-9)
    assert saved.parameters["rank"] == 61
    assert set(workbench.figures(saved)) == {"energy", "modes", "mean", "coefficients"}
    workbench.assert_repeats(saved)


@pytest.mark.parametrize(
    "grid",
    [
        None,
        Grid(FLOW.points, ("u",)),
        Grid(FLOW.points[:120], ("u", "v")),
        Grid(FLOW.points @ [[1, 0.3], [0.2, 1]], ("u",), FLOW.shape),
        Grid(np.indices((4, 6, 10)).reshape(3, -1).T * 1.0, ("p",), (4, 6, 10)),
        Grid(np.random.default_rng(0).random((240, 3)), ("p",)),
        Grid(np.arange(240.0)[:, None], ("p",)),
        Grid(np.zeros((240, 2)), ("p",)),
    ],
    ids=["none", "scattered", "two fields", "skewed", "box", "cloud", "line", "one point"],
)
def test_modes_are_drawn_on_any_grid(workbench, grid):
    saved = workbench.run("pod", inputs=workbench.add(FLOW.runs[0].values, grid=grid), rank=1)
    assert workbench.figures(saved)["modes"].startswith(b"\x89PNG")


class TestMatching:
    def test_columns_are_matched_by_name(self, workbench, between):
        first = workbench.add(A, names="xyz", weights=np.array([1.0, 2, 3]))
        second = workbench.add(B[:, ::-1], names="zyx", weights=np.array([3.0, 2, 1]))
        assert between(first, second) == overlap(A, B, [1, 2, 3])
        assert between(first, second, scale=[1, 2, 4]) == overlap(A, B, [1, 2 / 4, 3 / 16])
        assert between(first, second, columns=["z", "x"]) == overlap(A, B, [1, 0, 3])

    def test_fields_are_matched_by_name(self, workbench, between):
        a, b = (run.values for run in FLOW.runs[:2])
        first = workbench.add(a, grid=Grid(FLOW.points[:120], ("u", "v")))
        second = workbench.add(np.roll(b, 120, axis=1), grid=Grid(FLOW.points[:120], ("v", "u")))
        assert between(first, second) == overlap(a, b)

    @pytest.mark.parametrize(
        ("ours", "theirs", "width", "code"),
        [
            ({}, {}, 2, "different_widths"),
            ({"names": "xyz"}, {"names": "xyw"}, 3, "different_columns"),
            ({"units": "mmm"}, {"units": "mmK"}, 3, "different_units"),
            ({"weights": np.ones(3)}, {"weights": np.full(3, 2)}, 3, "different_weights"),
            ({"grid": Grid(A[:3], ("u",))}, {"grid": Grid(B[:3], ("u",))}, 3, "different_grids"),
        ],
    )
    def test_mismatch_names_both_runs(self, workbench, between, ours, theirs, width, code):
        ids = workbench.add(A, name="on", **ours), workbench.add(B[:, :width], name="off", **theirs)
        with pytest.raises(InputError, match=r"\bon\b.*\boff\b") as refusal:
            between(*ids)
        assert refusal.value.code == code
        if width == 3:
            with pytest.raises(InputError, match=r"\bon\b.*\boff\b"):
                between(workbench.add(A), *ids)

    def test_runs_after_a_bare_array_are_matched_to_each_other(self, workbench):
        ids = (
            workbench.add(A),
            workbench.add(A, names="xyz"),
            workbench.add(B[:, ::-1], names="zyx"),
        )
        weights = workbench.add([[4.0, 0, 2]], names="zxy")
        saved = workbench.run("mao", inputs=ids, weights=weights)
        assert saved.values["distance"][1][2] == overlap(A, B, [0, 2, 4])
        assert saved.columns.names == tuple("xyz")

    def test_one_pooled_scale(self, workbench, between):
        ids = workbench.add(A), workbench.add(3 * B + 1)
        variance = np.vstack([A, 3 * B + 1]).var(axis=0)
        assert between(*ids, standardize=True) == overlap(A, 3 * B + 1, 1 / variance)


class TestWeights:
    @pytest.mark.parametrize("shape", [(1, 3), (3, 1)])
    def test_row_or_column(self, workbench, between, shape):
        weights = workbench.add(np.reshape([4.0, 0, 2], shape))
        ids = workbench.add(A, names="xyz"), workbench.add(B, names="xyz")
        assert between(*ids, weights=weights) == overlap(A, B, [4, 0, 2])
        assert between(*ids, weights=weights, columns="z") == overlap(A, B, [0, 0, 2])

    def test_by_name(self, workbench, between):
        weights = workbench.add([[4.0, 0, 2]], names="zxy")
        ids = workbench.add(A, names="xyz"), workbench.add(B, names="xyz")
        assert between(*ids, weights=weights) == overlap(A, B, [0, 2, 4])

    def test_a_misspelt_name_is_not_matched_by_position(self, workbench, between):
        ids = workbench.add(A, names="xyz"), workbench.add(B, names="xyz")
        with pytest.raises(InputError, match="none for x"):
            between(*ids, weights=workbench.add([[4.0, 0, 2]], names="zXy"))

    def test_one_for_each_point_serves_every_field(self, workbench, between):
        a, b = (run.values for run in FLOW.runs[:2])
        ids = [workbench.add(run, grid=Grid(FLOW.points[:120], ("u", "v"))) for run in (a, b)]
        weights = workbench.add(FLOW.areas[:120])
        assert between(*ids, weights=weights) == overlap(a, b, np.tile(FLOW.areas[:120], 2))

    def test_region(self, flows, between):
        x, y = FLOW.points.T
        weights = FLOW.areas * ((x >= 2) & (x <= 9) & (y >= 0))
        expected = overlap(FLOW.runs[0].values, FLOW.runs[1].values, weights)
        assert between(*flows, region=[2, 9, 0, 99]) == expected

    def test_refusals(self, workbench, flows, between):
        for wrong in (A, A[0]):
            with pytest.raises(InputError, match="weights"):
                between(*flows, weights=workbench.add(wrong))
        with pytest.raises(InputError, match="holds no point"):
            between(*flows, region=[50, 60])
        with pytest.raises(InputError, match="needs a grid"):
            between(workbench.add(A), workbench.add(B), region=[0, 1])


class TestAddingARun:
    @pytest.fixture
    def computed(self, monkeypatch):
        """The pairs of runs whose distances were last computed."""
        pairs, compute = [], comparison.directed_distances

        def watched(pool, wanted):
            pairs[:] = np.argwhere(np.triu(wanted)).tolist()
            return compute(pool, wanted)

        monkeypatch.setattr(comparison, "directed_distances", watched)
        return pairs

    def test_only_new_distances_are_computed(self, workbench, flows, computed):
        whole = workbench.run("mao", inputs=flows, start=3, clusters=4, restarts=3)
        two = workbench.keep(workbench.run("mao", inputs=flows[:2], start=3))
        three = workbench.keep(workbench.run("mao", inputs=[two, flows[2]]))
        four = workbench.run("mao", inputs=[three, flows[3]], clusters=4, restarts=3)
        assert computed == [[0, 3], [1, 3], [2, 3], [3, 3]]
        assert four.values["reused_pairs"] == 3
        for name in ("directed", "noise_floor", "probabilities", "cluster_distance"):
            assert_allclose(four.values[name], whole.values[name], rtol=1e-13)
        assert four.parameters["start"] == 3
        workbench.assert_repeats(four)

    @pytest.mark.parametrize(
        ("before", "after"),
        [({"start": 3}, {"start": 6}), ({"standardize": True},) * 2, ({}, {"region": [2, 9]})],
    )
    def test_other_settings_recompute(self, workbench, flows, before, after):
        earlier = workbench.keep(workbench.run("mao", inputs=flows[:3], **before))
        added = workbench.run("mao", inputs=[earlier, flows[3]], **after)
        assert added.values == workbench.run("mao", inputs=flows, **after).values
        assert "recomputed" in codes(added)

    def test_a_new_first_run_recomputes_only_in_another_order(self, workbench):
        ids = workbench.add(A), workbench.add(B, names="xyz")
        earlier = workbench.keep(workbench.run("mao", inputs=ids, scale=[1, 2, 3]))
        same = workbench.run("mao", inputs=[workbench.add(A, names="xyz"), earlier])
        assert same.values["reused_pairs"] == 1
        earlier = workbench.keep(workbench.run("mao", inputs=ids))
        other = workbench.run("mao", inputs=[workbench.add(A, names="zyx"), earlier])
        assert other.values["distance"][1][2] == overlap(A, B[:, ::-1])

    def test_a_new_dead_cell_recomputes(self, workbench, flows):
        dataset = workbench.held[flows[3]]
        values = np.where(np.arange(240) == 100, np.nan, dataset.values)
        flows[3] = workbench.keep(replace(dataset, values=values))
        earlier = workbench.keep(workbench.run("mao", inputs=flows[:3]))
        added = workbench.run("mao", inputs=[earlier, flows[3]])
        assert added.values == workbench.run("mao", inputs=flows).values

    def test_comparisons_with_other_settings_are_refused(self, workbench, flows):
        earlier = [workbench.keep(workbench.run("mao", inputs=flows, start=t)) for t in (1, 2)]
        with pytest.raises(InputError, match="differ in start"):
            workbench.run("mao", inputs=earlier)
