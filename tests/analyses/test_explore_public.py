"""Explore, with its defaults, on other people's simulations and field measurements."""

import tarfile

import netCDF4
import numpy as np
import pytest
import scipy

from attractory.core.timeline import Timeline

SHEDDING = {"uc": 3.002, "ol": 7.127, "cl": 3.039}


def assert_frequency(saved, frequency):
    values = saved.values
    assert values["frequency"] == pytest.approx(frequency, rel=0.02)
    assert values["langevin"]["drift"]["value"] / (2 * np.pi) == pytest.approx(frequency, rel=0.02)
    assert values["periods_agree"]
    assert values["transition_matrix"]["lifetimes"] == []


def table(workbench, path):
    rows = np.loadtxt(path)
    return workbench.add(rows[:, 1:], Timeline.from_times(rows[:, 0]))


@pytest.mark.parametrize("columns", [["column_1", "column_3"], []], ids=["Cd and Cl", "all"])
@pytest.mark.parametrize("run", SHEDDING)
def test_cylinder_forces(workbench, public_data, run, columns):
    data = table(workbench, public_data / f"cylinder/coef_{run}.dat")
    assert_frequency(workbench.run("explore", input=data, start=5, columns=columns), SHEDDING[run])


@pytest.mark.parametrize("run", SHEDDING)
def test_cylinder_surface_pressure(workbench, public_data, run):
    with tarfile.open(public_data / f"cylinder/surface_p_{run}.tar.gz") as archive:
        files = ((float(m.name.partition("/")[0]), m) for m in archive if m.isfile())
        frames = {t: np.loadtxt(archive.extractfile(m))[:, 3] for t, m in files if t >= 5}
    times = sorted(frames)
    data = workbench.add([frames[time] for time in times], Timeline.from_times(times))
    assert_frequency(workbench.run("explore", input=data), SHEDDING[run])


def test_a_wake_with_its_start_up(workbench, public_data):
    saved = workbench.run(
        "explore", input=table(workbench, public_data / "wake/pod_coefficients.dat")
    )
    assert_frequency(saved, 0.179)
    assert any("not steady" in finding for finding in saved.values["findings"])
    later = workbench.run("transition-matrix", input=workbench.keep(saved))
    assert later.values["period"] == saved.values["transition_matrix"]["period"]


def test_a_wake_that_is_half_start_up(workbench, public_data):
    rows = scipy.io.loadmat(public_data / "wake/pod_transient.mat")["alpha"]
    saved = workbench.run("explore", input=workbench.add(rows, Timeline.regular(6000, 0.02, "s")))
    assert_frequency(saved, 0.1653)
    assert any("0.165" in f and "in the last" in f for f in saved.values["findings"])


def mast_profile(folder):
    with netCDF4.Dataset(folder / "temperature_profile.nc") as file:
        return np.asarray(file["Tperturb"]).T


def mast_sonic(folder):
    return np.loadtxt(folder / "sonic_toa5.dat", delimiter=",", skiprows=4, usecols=range(2, 10))


@pytest.mark.parametrize("standardize", [False, True])
@pytest.mark.parametrize("read", [mast_profile, mast_sonic])
def test_the_mast_shows_no_states_and_no_rotation(workbench, public_data, read, standardize):
    data = workbench.add(read(public_data / "mast"))
    values = workbench.run("explore", input=data, standardize=standardize).values
    assert not any([values["period"], *values["periods"].values()])
    assert values["transition_matrix"]["lifetimes"] == []
    assert not (values["langevin"] and values["langevin"]["diffusion"])
