import numpy as np
import pytest

from attractory.analyses.embedded import coordinates_of, rows_behind
from attractory.core.diffusion.map import diffusion_map
from attractory.core.errors import InputError
from attractory.core.timeline import Timeline
from tests.support.diffusion import message, oval
from tests.support.workbench import analysis_named

NAMES = ("drag", "lift", "moment")


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"epsilon_rule": "max-slope", "alpha": 0.5},
        {"delays": 2, "standardize": True, "landmarks": 250, "seed": 3},
        {"exact": True, "landmarks": 100},
    ],
)
def test_the_job_is_the_librarys_result_and_repeats(workbench, settings):
    rows = oval(700)
    rows[50] = -999
    saved = workbench.run("diffusion-map", input=workbench.add(rows), **settings)
    expected = diffusion_map(rows, **settings)
    np.testing.assert_array_equal(saved.arrays["embedding"], expected.embedding)
    assert saved.parameters["epsilon"] == saved.values["epsilon"] == expected.epsilon
    assert saved.parameters["count"] == 12
    assert np.array_equal(coordinates_of(saved).timeline.present, expected.timeline.present)
    workbench.assert_repeats(saved)


def test_warnings_name_the_columns(workbench):
    rows = np.column_stack([oval(200), np.full(200, 20.0), np.full(200, np.nan)])
    saved = workbench.run("diffusion-map", input=workbench.add(rows, names=(*NAMES, "T1", "T2")))
    assert "T1" in message(saved, "dead_columns")
    assert "T2" in message(saved, "empty_columns")


def test_outliers_do_not_scale_the_rows_behind_an_embedding(workbench):
    rows = oval(200)
    rows[50, 0] = -999
    saved = workbench.run("diffusion-map", input=workbench.add(rows), standardize=True)
    behind = rows_behind(saved, workbench.context)
    assert behind.values[behind.timeline.present].std(axis=0) == pytest.approx(1)


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"columns": ["lift", "drag"], "scale": [2, 1], "alpha": 0.5, "start": 20},
        {"offset": [1, 2, 3], "scale": [3, 1, 2], "delays": 2, "landmarks": 200},
        {"standardize": True, "exact": True, "landmarks": 200},
    ],
)
@pytest.mark.parametrize("order", [[2, 0, 1], [2, 3, 0, 1]])
def test_a_run_is_prepared_as_its_basis_was(workbench, settings, order):
    rows = oval(600)
    basis = workbench.run("diffusion-map", input=workbench.add(rows, names=NAMES), **settings)
    extra = np.column_stack([rows, np.arange(600)])[300:, order]
    names = [(*NAMES, "counter")[n] for n in order]
    placed = workbench.run(
        "diffusion-map", input=workbench.add(extra, names=names), basis=workbench.keep(basis)
    )
    np.testing.assert_allclose(
        placed.arrays["embedding"][-250:], basis.arrays["embedding"][-250:], atol=2e-3
    )
    assert placed.values["eigenvalues"] == basis.values["eigenvalues"]
    assert placed.parameters["alpha"] == basis.parameters["alpha"]
    workbench.assert_repeats(placed)
    again = workbench.run(
        "diffusion-map", input=placed.parameters["input"], basis=workbench.keep(placed)
    )
    np.testing.assert_array_equal(again.arrays["embedding"], placed.arrays["embedding"])


def test_a_run_may_bring_its_own_offset(workbench):
    rows = oval(300)
    basis = workbench.run("diffusion-map", input=workbench.add(rows + 300), offset=300)
    placed = workbench.run(
        "diffusion-map", input=workbench.add(rows + 310), offset=310, basis=workbench.keep(basis)
    )
    np.testing.assert_allclose(placed.arrays["embedding"], basis.arrays["embedding"], atol=1e-4)


def test_a_column_that_was_empty_in_the_basis_is_left_out(workbench):
    rows = oval(300)
    with_hole = np.insert(rows, 1, np.nan, axis=1)
    basis = workbench.run("diffusion-map", input=workbench.add(with_hole))
    placed = workbench.run(
        "diffusion-map",
        input=workbench.add(np.insert(rows, 1, 7, axis=1)),
        basis=workbench.keep(basis),
    )
    np.testing.assert_allclose(placed.arrays["embedding"], basis.arrays["embedding"], atol=1e-4)


def test_an_exploration_can_be_the_basis(workbench):
    record = workbench.add(oval(600) * [1, 9, 3], names=NAMES)
    whole = workbench.run("explore", input=record, standardize=True)
    placed = workbench.run("diffusion-map", input=record, basis=workbench.keep(whole))
    own = whole.part("diffusion_map").arrays["embedding"]
    np.testing.assert_allclose(placed.arrays["embedding"], own, atol=1e-4)
    workbench.assert_repeats(placed)


@pytest.mark.parametrize(
    ("names", "settings", "cause"),
    [
        (("drag", "lift", "torque"), {}, "no column moment"),
        (NAMES, {"columns": ["drag"]}, "drag, lift, moment"),
        (NAMES, {"standardize": True}, "fixes standardize"),
        (NAMES, {"delays": 2}, "fixes delays"),
        (NAMES, {"stop": 9}, "no number in lift"),
    ],
)
def test_a_run_that_does_not_fit_its_basis_is_refused(workbench, names, settings, cause):
    rows = oval(100)
    basis = workbench.keep(workbench.run("diffusion-map", input=workbench.add(rows, names=NAMES)))
    other = rows.copy()
    other[:10, 1] = np.nan
    with pytest.raises(InputError, match=cause):
        workbench.run(
            "diffusion-map", input=workbench.add(other, names=names), basis=basis, **settings
        )


@pytest.mark.parametrize(
    ("count", "figures"),
    [(12, {"embedding", "disc", "spectrum", "epsilon"}), (1, {"embedding", "spectrum", "epsilon"})],
)
def test_figures(workbench, count, figures):
    record = workbench.add(oval(200), Timeline.regular(200, 0.5, "s"), units=["m/s"] * 3)
    drawn = workbench.figures(workbench.run("diffusion-map", input=record, count=count))
    assert set(drawn) == figures
    assert all(image.startswith(b"\x89PNG") for image in drawn.values())


def test_the_methods_paragraph_says_what_was_done(workbench):
    method, record = analysis_named("diffusion-map").method, workbench.add(oval(300))
    saved = workbench.run("diffusion-map", input=record, epsilon=0.25, landmarks=100, delays=1)
    assert "ε = 0.25" in method(saved)
    assert "100 landmarks" in method(saved)
    assert "all 300 usable rows" in method(workbench.run("diffusion-map", input=record))
