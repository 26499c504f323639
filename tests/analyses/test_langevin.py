import netCDF4
import numpy as np
import pytest
from pydantic import ValidationError

from attractory.core.errors import InputError
from attractory.core.flows.convection import ROTATING_DRIFT, convection
from attractory.core.flows.noise import remembering_noise
from attractory.core.timeline import Timeline

DIFFUSION, DAMPING = 9.74e-3, 0.047


def embedded(workbench, dataset, **parameters):
    return workbench.keep(workbench.run("diffusion-map", input=dataset, **parameters))


def chained(workbench, dataset, **parameters):
    return workbench.run("langevin", input=embedded(workbench, dataset, **parameters))


def add_table(workbench, path, columns):
    table = np.loadtxt(path)
    return workbench.add(table[:, columns], Timeline.from_times(table[:, 0]))


def codes(saved):
    return {caveat.code for caveat in saved.warnings}


@pytest.mark.parametrize(
    ("rows", "settings"),
    [
        (9_280, {}),
        (9_280, {"drift": 0.0, "seed": 1}),
        (9_280, {"smoothing": 0.0, "seed": 2}),
        (9_280, {"single_life": 150.0, "double_life": 300.0, "seed": 0}),
        (92_800, {"dt": 0.34, "seed": 4}),
        (302_360, {}),
    ],
)
def test_the_defaults_recover_the_convection_flow(workbench, rows, settings):
    flow = convection(rows, **settings)
    values = chained(workbench, workbench.add(flow.values, flow.timeline)).values
    drift, diffusion, damping = (0.04, 0.08, 1.16) if rows > 1e5 else (0.15, 0.4, 1.9)
    assert values["diffusion"]["value"] == pytest.approx(DIFFUSION, rel=diffusion)
    assert 1 / damping < values["damping"]["value"] / DAMPING < damping
    if rows > 1e5:
        assert values["damping"]["low"] < DAMPING < values["damping"]["high"]
    if settings.get("drift") == 0:
        assert values["drift"]["low"] == 0
    else:
        assert values["drift"]["value"] == pytest.approx(ROTATING_DRIFT, rel=drift)
    assert (values["drift_sign_known"], values["angle_source"]) == (False, "plane")
    assert values["share_dropped"] == pytest.approx(flow.double_roll.mean(), abs=0.04)


def test_a_result_repeats_and_has_its_figures(workbench):
    flow = convection(single_life=1e9)
    saved = chained(workbench, workbench.add(flow.values, flow.timeline))
    assert saved.parameters["coordinates"] == [2, 3]
    assert saved.values["radius"]["well"]["relaxation_time"]["unit"] == "s"
    assert {"angle", "lag_time", "mean_displacement", "variance"} <= set(saved.arrays)
    assert set(workbench.figures(saved)) == {"displacement", "angle", "radius"}
    workbench.assert_repeats(saved)


@pytest.mark.parametrize("sign", [1, -1])
def test_a_ring_fit_gives_the_true_sign(workbench, sign):
    flow = convection(40_000, drift=sign * ROTATING_DRIFT)
    rings = workbench.run("ring-fit", input=workbench.add(flow.values, flow.timeline), rings=3)
    values = workbench.run("langevin", input=workbench.keep(rings)).values
    assert values["drift_sign_known"]
    assert values["drift"]["value"] == pytest.approx(sign * ROTATING_DRIFT, rel=0.08)
    assert values["diffusion"]["value"] == pytest.approx(DIFFUSION, rel=0.15)
    assert values["diffusion_ungated"] > 2 * DIFFUSION
    assert values["share_dropped"] == pytest.approx(flow.double_roll.mean(), abs=0.04)


def test_degrees_are_refused_until_they_are_scaled(workbench):
    degrees = workbench.add(np.degrees(0.01 * np.arange(500)), names=["vane"], units=["°"])
    with pytest.raises(InputError, match="vane is in degrees"):
        workbench.run("langevin", input=degrees)
    saved = workbench.run("langevin", input=degrees, scale=57.29578)
    assert saved.values["drift"]["value"] == pytest.approx(0.01)
    assert set(workbench.figures(saved)) == {"displacement", "angle"}


def test_parameters_that_do_not_suit_the_input_are_refused(workbench):
    angle = workbench.add(0.3 * np.arange(100))
    for parameters in ({"coordinates": [2, 3]}, {"standardize": True}):
        with pytest.raises(InputError, match=next(iter(parameters))):
            workbench.run("langevin", input=angle, **parameters)
    for coordinates in ([2], [2, 2], [2, 3, 4]):
        with pytest.raises(ValidationError, match="two different"):
            workbench.run("langevin", input=angle, coordinates=coordinates)


@pytest.mark.parametrize("delays", [0, 3])
def test_white_noise_gets_no_estimate(workbench, delays):
    noise = workbench.add(np.random.default_rng(0).standard_normal((2_000, 3)))
    saved = chained(workbench, noise, delays=delays)
    assert saved.values["drift"] is saved.values["diffusion"] is None
    assert saved.warnings
    assert not workbench.figures(saved)


@pytest.mark.parametrize(("run", "frequency"), [("uc", 3.002), ("ol", 7.127), ("cl", 3.039)])
def test_drag_and_lift_give_the_shedding_frequency(workbench, public_data, run, frequency):
    forces = add_table(workbench, public_data / "cylinder" / f"coef_{run}.dat", [1, 3])
    bare = workbench.run("langevin", input=forces, start=5)
    for saved in (bare, chained(workbench, forces, start=5)):
        drift = abs(saved.values["drift"]["value"])
        assert drift == pytest.approx(2 * np.pi * frequency, rel=0.01)
        assert saved.values["damping"] is saved.values["radius"]["well"] is None


def test_the_settled_wake_turns_at_its_known_rate(workbench, public_data):
    wake = add_table(workbench, public_data / "wake" / "pod_coefficients.dat", slice(1, None))
    values = chained(workbench, wake, start=150, epsilon=1).values
    assert values["drift"]["value"] == pytest.approx(1.125, rel=0.002)
    assert (values["angle_source"], values["diffusion"]["value"]) == ("plane", 0)


def test_the_wakes_start_up_does_not_hide_its_rotation(workbench, public_data):
    wake = add_table(workbench, public_data / "wake" / "pod_coefficients.dat", slice(1, None))
    values = chained(workbench, wake).values
    assert values["drift"]["value"] == pytest.approx(1.125, rel=0.02)
    assert values["damping"] is None


def test_the_masts_temperatures_have_no_angle(workbench, public_data):
    with netCDF4.Dataset(public_data / "mast" / "temperature_profile.nc") as file:
        saved = chained(workbench, workbench.add(file["Tperturb"][:].data.T))
    assert saved.values["drift"] is saved.values["diffusion"] is None
    assert codes(saved) == {"no_ring"}


@pytest.mark.parametrize("delays", [0, 3])
def test_the_masts_wind_has_no_angle(workbench, public_data, delays):
    path = public_data / "mast" / "sonic_toa5.dat"
    wind = np.loadtxt(path, delimiter=",", skiprows=4, usecols=range(2, 9))
    saved = chained(workbench, workbench.add(wind), delays=delays)
    assert saved.values["drift"] is saved.values["diffusion"] is None
    assert codes(saved) == {"no_ring"}


@pytest.mark.parametrize(("rows", "width"), [(60, 4), (200, 4), (1_000, 1)])
def test_a_short_wander_or_an_open_arc_is_no_ring(workbench, rows, width):
    for seed in range(6):
        noise = remembering_noise(np.random.default_rng(seed), (rows, width), 1.0, memory=50.0)
        values = chained(workbench, workbench.add(noise)).values
        assert values["diffusion"] is None
