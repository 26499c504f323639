import netCDF4
import numpy as np
import pytest
from pydantic import ValidationError

from attractory.core.errors import InputError
from attractory.core.flows.convection import convection
from attractory.core.timeline import Timeline
from tests.support.chains import codes, switching

EVERY_FIGURE = {"spectrum", "eigenvectors", "states", "visits", "time_scales", "markov_test"}


def convection_in(workbench):
    flow = convection()
    return workbench.add(flow.values, flow.timeline, names=flow.columns, units=["K"] * 24)


def timed(workbench, table):
    return workbench.add(table[:, 1:], Timeline.from_times(table[:, 0]))


def embed(workbench, dataset, **parameters):
    return workbench.keep(workbench.run("diffusion-map", input=dataset, **parameters))


def test_a_diffusion_map_as_the_input(workbench):
    embedding = embed(workbench, convection_in(workbench), landmarks=1_000)
    saved = workbench.run("transition-matrix", input=embedding)
    assert saved.parameters["coordinates"] == [2, 3]
    assert [life["unit"] for life in saved.values["lifetimes"]] == ["s", "s"]
    assert saved.values["period"] == pytest.approx(514, rel=0.15)
    assert saved.arrays["state"].shape == (9_280,)
    assert set(workbench.figures(saved)) == EVERY_FIGURE
    workbench.assert_repeats(saved)
    for options in ({"split": "sign"}, {"sets": 3, "coordinates": [2, 3, 4], "boxes": 6}):
        workbench.assert_repeats(workbench.run("transition-matrix", input=embedding, **options))
    with pytest.raises(InputError, match="coordinates 2 to 13"):
        workbench.run("transition-matrix", input=embedding, coordinates=[1, 2])


@pytest.mark.parametrize("options", [{}, {"boxes": 12, "lag": 1}])
def test_a_column_of_box_numbers(workbench, options):
    dataset = workbench.add(np.tile(np.arange(12), 10))
    saved = workbench.run("transition-matrix", input=dataset, count=4, **options)
    assert saved.values["period"] == pytest.approx(12)
    turns = [mode["angular_frequency"] * 12 / (2 * np.pi) for mode in saved.values["modes"]]
    assert turns == pytest.approx([1, -1, 2, -2])
    workbench.assert_repeats(saved)


@pytest.mark.parametrize(
    "values",
    [
        np.array([0, 1, 0, 1, 2]),
        np.repeat([1, np.nan, 2], 20),
        switching(np.random.default_rng(0), 2_000, (0.05, 0.1)),
        np.column_stack([np.sin(np.arange(300) / 5), np.ones(300)]),
        np.random.default_rng(0).normal(size=(500, 3)),
    ],
    ids=["five rows", "two classes", "two boxes", "a constant column", "three columns"],
)
def test_awkward_records_can_be_drawn(workbench, values):
    saved = workbench.run("transition-matrix", input=workbench.add(values))
    assert "eigenvectors" in workbench.figures(saved, "svg")


@pytest.mark.parametrize(
    "options", [{"coordinates": [2, 2]}, {"split": "sign", "sets": 3}, {"split_mode": 2}]
)
def test_settings_that_conflict_are_refused_before_the_run(workbench, options):
    with pytest.raises(ValidationError):
        workbench.run("transition-matrix", input="unread", **options)


def test_a_ring_fit_with_a_dead_sensor(workbench):
    flow = convection()
    flow.values[:, 3] = np.nan
    dataset = workbench.add(flow.values, flow.timeline, names=flow.columns)
    saved = workbench.run("ring-fit", input=dataset, rings=3)
    assert saved.arrays["amplitude"].shape == saved.arrays["angle"].shape == (9_280, 3)
    assert saved.values["shares"] == pytest.approx([0.84, 0.12, 0.04], abs=0.03)
    assert [warning.code for warning in saved.warnings] == ["dead_sensors"]
    assert "top_4" in saved.warnings[0].message
    assert set(workbench.figures(saved)) == {"rings", "twist"}
    workbench.assert_repeats(saved)


def test_the_wake(workbench, public_data):
    wake = timed(workbench, np.loadtxt(public_data / "wake/pod_coefficients.dat"))
    saved = workbench.run("transition-matrix", input=embed(workbench, wake, start=150, epsilon=1))
    assert saved.values["period"] == pytest.approx(2 * np.pi / 1.125, rel=0.03)
    assert saved.values["lifetimes"] == []


@pytest.mark.parametrize(("run", "frequency"), [("uc", 3.002), ("ol", 7.127), ("cl", 3.039)])
def test_the_cylinder_has_no_states(workbench, public_data, run, frequency):
    dataset = timed(workbench, np.loadtxt(public_data / f"cylinder/coef_{run}.dat")[:, [0, 1, 3]])
    forces = {"start": 5}
    raw = workbench.run("transition-matrix", input=dataset, **forces).values
    assert raw["period"] is None or 1 / raw["period"] == pytest.approx(frequency, rel=0.02)
    assert raw["lifetimes"] == []
    for delays in (0, 3):
        options = {"delays": delays, "standardize": True, "landmarks": 1_000} | forces
        found = workbench.run("transition-matrix", input=embed(workbench, dataset, **options))
        assert found.values["lifetimes"] == []
    assert 1 / found.values["period"] == pytest.approx(frequency, rel=0.01)


def test_the_mast_has_no_states_and_no_period(workbench, public_data):
    with netCDF4.Dataset(public_data / "mast/temperature_profile.nc") as file:
        profile = np.array(file["Tperturb"][:]).T
    logged = public_data / "mast/sonic_toa5.dat"
    sonic = np.loadtxt(logged, delimiter=",", skiprows=4, usecols=range(2, 9))
    for values in (profile, sonic):
        embedding = embed(workbench, workbench.add(values), standardize=True, landmarks=1_000)
        saved = workbench.run("transition-matrix", input=embedding)
        assert {"no_states", "no_rotation"} <= codes(saved)
