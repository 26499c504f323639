"""Explore on synthetic records, and its parts as results in their own right."""

import numpy as np
import pytest
import scipy

from attractory.analyses.catalog import analyses, plots_of
from attractory.core.errors import InputError
from attractory.core.flows.convection import ROTATING_DRIFT, convection, langevin_angle
from attractory.core.flows.noise import relaxed, remembering_noise
from attractory.core.timeline import Timeline
from attractory.report.figures import render
from tests.support.workbench import Workbench

PARTS = {"diffusion_map", "transition_matrix", "langevin", "dmd", "koopman", "ring_fit"}
K = np.arange(3000)


def noise(*shape, seed=0):
    return np.random.default_rng(seed).standard_normal(shape)


def ring(rows, seed=0, drift=0.0):
    angle = langevin_angle(np.random.default_rng(seed), rows, 3.4, drift, 9.74e-3, 0.047)
    return np.column_stack([np.cos(angle), np.sin(angle)]) + 0.1 * noise(rows, 2, seed=seed + 1)


def orbit(field, start, dt):
    times = 20 + dt * K
    return scipy.integrate.solve_ivp(field, (0, times[-1]), start, t_eval=times, rtol=1e-7).y.T


def explored(workbench, rows, timeline=None, **parameters):
    """Fewer landmarks than the default keep these tests quick."""
    data = workbench.add(rows, timeline)
    return workbench.run("explore", input=data, **({"landmarks": 1000} | parameters))


def said(saved):
    return " ".join(saved.values["findings"])


@pytest.fixture(scope="module")
def cell(tmp_path_factory):
    workbench, flow = Workbench(tmp_path_factory.mktemp("cell")), convection(drift=-ROTATING_DRIFT)
    data = workbench.add(flow.values, flow.timeline, names=flow.columns, units=("K",) * 24)
    return workbench, flow, workbench.run("explore", input=data, rings=3)


@pytest.mark.parametrize(
    ("rows", "limits"),
    [(9_280, (0.4, 0.9, 0.15, 0.5, 0.4)), (302_360, (0.08, 0.16, 0.04, 0.15, 0.12))],
)
def test_the_convection_flow_is_recovered_with_defaults(workbench, rows, limits):
    flow = convection(rows, seed=11)
    saved = workbench.run("explore", input=workbench.add(flow.values, flow.timeline))
    values, angle = saved.values, saved.values["langevin"]
    lives = [life["value"] for life in values["transition_matrix"]["lifetimes"]]
    found = [angle["diffusion"]["value"], angle["damping"]["value"], values["period"], *lives]
    truth = [9.74e-3, 0.047, 2 * np.pi / ROTATING_DRIFT, 270, 53]
    for value, true, limit in zip(found, truth, limits, strict=True):
        assert value == pytest.approx(true, rel=limit)
    assert np.mean(saved.arrays["state"] == flow.double_roll) > 0.95
    assert values["periods_agree"]
    assert values["findings"][0].startswith("Two states, lasting ")
    assert (values["ring_fit"], angle["drift_sign_known"]) == (None, False)


@pytest.mark.parametrize(
    ("rows", "landmarks", "seed"),
    [(1_500, 400, 0), (2_000, 400, 0), (2_000, 5_000, 2), (3_000, 400, 0), (3_000, 5_000, 9)],
)
def test_a_short_record_keeps_its_ring_whole(workbench, rows, landmarks, seed):
    flow = convection(rows, seed=seed)
    saved = explored(workbench, flow.values, flow.timeline, landmarks=landmarks, rings=3)
    chained = workbench.run("langevin", input=workbench.keep(saved)).values
    truth = np.diff(flow.angle)[~flow.double_roll[1:]].mean() / 3.4
    for fit in (saved.values["langevin"], chained):
        assert fit["drift"]["value"] == pytest.approx(truth, rel=0.1)
    if saved.values["transition_matrix"]["lifetimes"]:
        assert np.mean(saved.arrays["state"] == flow.double_roll) > 0.95


def test_rings_give_the_drift_its_sign(cell):
    *_, saved = cell
    angle, check = saved.values["langevin"], saved.values["ring_check"]
    assert angle["drift_sign_known"]
    assert angle["drift"]["value"] == pytest.approx(-ROTATING_DRIFT, rel=0.15)
    assert check["drift"]["value"] == pytest.approx(angle["drift"]["value"], rel=0.05)
    assert check["agreement"]["state_agreement"] > 0.95
    assert "The embedding follows the ring fit" in said(saved)


def test_the_record_repeats_and_every_figure_draws(cell):
    workbench, _, saved = cell
    workbench.assert_repeats(saved)
    plots = analyses()["explore"].plots
    assert len({plot.name for plot in plots}) == len(plots)
    assert {"overview", "embedding", "dmd_spectrum", "koopman_skill"} < set(
        workbench.figures(saved)
    )


@pytest.mark.parametrize("key", sorted(PARTS))
def test_each_part_stands_as_a_result_of_its_own(cell, key):
    *_, saved = cell
    assert set(saved.parts) == PARTS
    part = saved.part(key)
    assert analyses()[part.analysis].method(part) in analyses()["explore"].method(saved)
    assert render(next(iter(plots_of(part).values())), part, "png")


@pytest.mark.parametrize("key", [None, "diffusion_map"])
def test_later_jobs_on_the_result_agree_with_its_parts(cell, key):
    workbench, flow, saved = cell
    source = workbench.keep(saved.part(key) if key else saved)
    chain, angle, operator = (
        workbench.run(name, input=source).values
        for name in ("transition-matrix", "langevin", "koopman")
    )
    assert chain == saved.values["transition_matrix"]
    assert operator["rotation"] == pytest.approx(saved.values["koopman"]["rotation"])
    assert -angle["drift"]["value"] == pytest.approx(saved.values["langevin"]["drift"]["value"])
    again = workbench.add(flow.values[:500], names=flow.columns, units=("K",) * 24)
    placed = workbench.run("diffusion-map", input=again, basis=source)
    np.testing.assert_allclose(
        placed.arrays["embedding"], saved.arrays["embedding"][:500], atol=1e-3
    )


def test_the_ring_fit_part_is_an_input_for_langevin(cell):
    workbench, _, saved = cell
    angle = workbench.run("langevin", input=workbench.keep(saved.part("ring_fit"))).values
    assert angle["drift"]["value"] == pytest.approx(saved.values["ring_check"]["drift"]["value"])


def van_der_pol():
    return orbit(lambda _, x: [x[1], 2 * (1 - x[0] ** 2) * x[1] - x[0]], [1, 0], 0.05)


def roessler():
    return orbit(
        lambda _, x: [-x[1] - x[2], x[0] + 0.2 * x[1], 0.2 + x[2] * (x[0] - 5.7)], [1, 1, 0], 0.2
    )


OSCILLATORS = {
    "van der Pol": (lambda: van_der_pol() + 0.02 * noise(3000, 2), 7.6299 / 0.05),
    "van der Pol, one sensor": (lambda: van_der_pol()[:, 0], 7.6299 / 0.05),
    "Rössler": (roessler, 5.85 / 0.2),
    "a noisy sine": (lambda: np.sin(0.11 * K) + 0.3 * noise(3000), 2 * np.pi / 0.11),
    "a fast sine": (lambda: np.sin(1.9 * K) + 0.1 * noise(3000), 2 * np.pi / 1.9),
    "a figure of eight": (lambda: np.sin(np.outer(0.07 * K, [1, 2])), 2 * np.pi / 0.07),
    "a wide standing wave": (
        lambda: np.outer(np.cos(0.2 * K), noise(30)) + 0.2 * noise(3000, 30, seed=1),
        2 * np.pi / 0.2,
    ),
}


@pytest.mark.parametrize("name", OSCILLATORS)
def test_oscillators_give_their_period(workbench, name):
    rows, period = OSCILLATORS[name]
    saved = explored(workbench, rows())
    assert saved.values["period"] == pytest.approx(period, rel=0.02)
    assert saved.values["langevin"]["drift"]["value"] == pytest.approx(2 * np.pi / period, rel=0.02)
    assert saved.values["transition_matrix"]["lifetimes"] == []
    workbench.assert_repeats(saved)


def test_the_lorenz_system_shows_the_cycle_round_a_lobe(workbench):
    def lorenz(_, x):
        return [10 * (x[1] - x[0]), x[0] * (28 - x[2]) - x[1], x[0] * x[1] - 8 / 3 * x[2]]

    rows = orbit(lorenz, [1, 1, 20], 0.04)
    loops = len(scipy.signal.find_peaks(rows[:, 2])[0])
    assert explored(workbench, rows).values["period"] == pytest.approx(3000 / loops, rel=0.08)


def test_a_second_tone_is_named(workbench):
    rows = np.cos(0.1 * K) + 0.6 * np.cos(0.1618 * K) + 0.05 * noise(3000)
    saved = explored(workbench, rows, Timeline.regular(3000, 0.01, "s"))
    assert saved.values["frequency"] == pytest.approx(10 / (2 * np.pi), rel=0.02)
    assert "another peak, not a harmonic, at 2.575 Hz" in said(saved)


def test_a_changing_frequency_is_named(workbench):
    angle = 0.2 * K + 4e-6 * K**2
    saved = explored(workbench, np.column_stack([np.cos(angle), np.sin(angle)]))
    assert "not steady: it is 0.0323" in said(saved)


NOTHING = {
    "white": lambda seed: noise(3000, 1 + 5 * seed, seed=seed),
    "red": lambda seed: remembering_noise(np.random.default_rng(seed), (3000, 1 + 3 * seed), 1, 20),
    "smooth": lambda seed: relaxed(relaxed(noise(3000, 1 + seed, seed=seed), 0.9), 0.9),
    "a random walk": lambda seed: noise(3000, 1 + seed, seed=seed).cumsum(axis=0),
    "a one-state ring": lambda seed: ring(4000, seed),
}


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("name", NOTHING)
def test_nothing_is_claimed_where_there_is_nothing(workbench, name, seed):
    saved = explored(workbench, NOTHING[name](seed))
    values = saved.values
    assert not any([values["period"], *values["periods"].values()])
    assert values["findings"][:2] == [
        "No distinct states were found, so there are no lifetimes.",
        "No rotation or oscillation was found.",
    ]
    assert ("diffuses with D" in said(saved)) == (name == "a one-state ring")
    assert ("white noise" in said(saved)) == (name == "white")


def test_a_ring_with_a_thin_stretch_is_not_cut(workbench):
    random = np.random.default_rng(3)
    angle = langevin_angle(random, 1500, 3.4, 0, 9.74e-3, 0.047)
    rows = np.column_stack([np.cos(angle), np.sin(angle)]) + 0.1 * random.standard_normal((1500, 2))
    saved = explored(workbench, rows, Timeline.regular(1500, 3.4, "s"), landmarks=400)
    assert saved.values["coordinates"] == [2, 3]
    turns = np.sign(saved.arrays["embedding"][:, :2] @ [1, 1j])
    assert max(abs(np.mean(turns * np.exp(sign * 1j * angle))) for sign in (1, -1)) > 0.9
    workbench.assert_repeats(saved)


def test_a_slow_drift_under_strong_diffusion_is_no_cycle(workbench):
    saved = explored(workbench, ring(60_000, drift=0.002), Timeline.regular(60_000, 3.4, "s"))
    assert saved.values["period"] is None
    assert "No other method shows it as a cycle." in said(saved)


def test_one_sensor_that_switches_has_states_and_no_angle(workbench):
    doubled = convection(20_000).double_roll
    saved = explored(workbench, doubled + 0.1 * noise(20_000), Timeline.regular(20_000, 3.4, "s"))
    lives = [life["value"] for life in saved.values["transition_matrix"]["lifetimes"]]
    assert lives == pytest.approx([270, 53], rel=0.3)
    assert "diffuses" not in said(saved)


def test_states_and_a_rotation_in_different_planes_are_both_found(workbench):
    angle, upper = 0.5 * np.arange(20_000), convection(20_000).double_roll
    rows = np.column_stack([np.cos(angle), np.sin(angle), 5 * upper]) + 0.05 * noise(20_000, 3)
    saved = explored(workbench, rows, Timeline.regular(20_000, 3.4, "s"))
    lives = saved.values["transition_matrix"]["lifetimes"]
    assert [life["value"] for life in lives] == pytest.approx([270, 53], rel=0.3)
    assert saved.values["period"] == pytest.approx(3.4 * 2 * np.pi / 0.5, rel=0.01)
    workbench.assert_repeats(saved)


def test_faulty_rows_and_sensors_spoil_nothing(workbench):
    flow = convection(6000)
    rows = flow.values + 313.15
    rows[1234, 3], rows[2000:2010, 5], rows[:, 9] = -999, np.nan, np.nan
    saved = explored(workbench, rows, flow.timeline, rings=3, standardize=True)
    assert set(saved.parts) == PARTS
    assert saved.values["periods_agree"]
    assert saved.values["periods"]["dmd"] == pytest.approx(2 * np.pi / ROTATING_DRIFT, rel=0.15)
    assert saved.values["langevin"]["drift"]["value"] == pytest.approx(ROTATING_DRIFT, rel=0.15)
    assert saved.arrays["state"][1234] == -1


def test_units_change_no_conclusion(workbench):
    rows = ring(3000, drift=0.03)
    first = explored(workbench, rows)
    second = explored(workbench, 1e-6 * rows + 1e-3, Timeline.regular(3000, 1e-3, "s"))
    periods = {name: p and 1e3 * p for name, p in second.values["periods"].items()}
    assert periods == pytest.approx(first.values["periods"], rel=1e-3)


def test_one_part_that_fails_spoils_no_other(workbench):
    saved = explored(workbench, ring(3000, drift=0.05), rings=5)
    assert set(saved.parts) == PARTS - {"ring_fit"}
    assert "There is no ring fit. " in said(saved)
    assert saved.values["period"] == pytest.approx(2 * np.pi / 0.17, rel=0.05)


def test_without_an_embedding_dmd_still_answers(workbench):
    saved = explored(workbench, ring(300, drift=0.2), delays=1000)
    assert set(saved.parts) == {"dmd"}
    assert "There is no diffusion map. " in said(saved)
    assert set(workbench.figures(saved)) == {"dmd_spectrum", "dmd_shapes"}
    workbench.assert_repeats(saved)
    with pytest.raises(InputError):
        workbench.run("koopman", input=workbench.keep(saved))


@pytest.mark.parametrize(
    ("rows", "parameters", "code"),
    [
        (np.ones((100, 3)), {}, "constant_data"),
        (noise(10, 3), {}, "too_few_rows"),
        (noise(100, 3), {"coordinates": [2, 99]}, "unknown_coordinate"),
    ],
)
def test_bad_input_is_named(workbench, rows, parameters, code):
    with pytest.raises(InputError) as refusal:
        explored(workbench, rows, **parameters)
    assert refusal.value.code == code


def test_a_double_roll_in_the_majority_leaves_the_single_rolls_angle(workbench):
    flow = convection(single_life=53.0, double_life=270.0)
    given = workbench.add(flow.values, flow.timeline)
    saved = workbench.run("explore", input=given, rings=3, landmarks=1_500)
    chained = workbench.run("langevin", input=workbench.keep(saved)).values
    fit, check = saved.values["langevin"], saved.values["ring_check"]
    assert "plane_unmixed" in {warning.code for warning in saved.warnings}
    assert check["agreement"]["angle_error"] < 0.1
    assert fit["drift"]["value"] == pytest.approx(check["drift"]["value"], rel=0.05)
    assert fit["diffusion"]["low"] < 9.74e-3 < fit["diffusion"]["high"]
    assert chained["diffusion"]["value"] == pytest.approx(fit["diffusion"]["value"], rel=0.05)
