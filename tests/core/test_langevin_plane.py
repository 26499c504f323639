import numpy as np
import pytest
import scipy

from attractory.core.diffusion.map import diffusion_map
from attractory.core.explore.model import explore
from attractory.core.flows.convection import convection
from attractory.core.flows.noise import remembering_noise
from attractory.core.langevin.crosscheck import Evidence
from attractory.core.langevin.model import langevin
from attractory.core.spectrum import Peak
from attractory.core.timeline import Timeline
from tests.core.test_langevin import (
    DIFFUSION,
    DRIFT,
    assert_recovered,
    circle,
    codes,
    covers,
    wandering,
)


def roll_plane(rows, **settings):
    """The convection flow along the two patterns of its single roll."""
    flow = convection(rows, **settings)
    return flow.values @ circle(np.tile(np.arange(8) * np.pi / 4, 3)), flow.timeline


def test_the_gate_keeps_slips_out_of_the_diffusion():
    result = langevin(*roll_plane(100_000))
    assert_recovered(result, 0.1)
    assert result.drift.value == pytest.approx(DRIFT, rel=0.04)
    assert result.share_dropped == pytest.approx(53 / 323, abs=0.02)
    assert result.diffusion_ungated > 2.5 * DIFFUSION
    assert (result.radius.well, codes(result.radius)) == (None, {"no_well"})


@pytest.mark.parametrize("lives", [(200, 200), (150, 300), (53, 270)])
def test_the_double_roll_may_be_in_the_majority(lives):
    plane, timeline = roll_plane(150_000, drift=0, single_life=lives[0], double_life=lives[1])
    result = langevin(plane, timeline)
    assert_recovered(result, 0.2, 0.3)
    assert result.share_dropped == pytest.approx(lives[1] / sum(lives), abs=0.04)


def test_a_core_off_the_centre_is_still_left_out():
    plane, timeline = roll_plane(60_000, single_life=150, double_life=300)
    z = plane @ [1, 1j] / 0.15
    z = (z + 0.5) / (1 + 0.5 * z)
    result = langevin(np.column_stack([z.real, z.imag]), timeline)
    assert result.drift.value == pytest.approx(DRIFT, rel=0.08)
    assert_recovered(result, 0.2, 0.3)


def test_the_planes_origin_and_units_do_not_matter():
    plane, timeline = roll_plane(20_000)
    plain, moved = langevin(plane, timeline), langevin(plane * [1e3, 1e-3] + [5, 300], timeline)
    assert moved.drift.value == pytest.approx(plain.drift.value, rel=0.01)
    assert moved.diffusion.value == pytest.approx(plain.diffusion.value, rel=0.03)


def test_an_arc_keeps_its_origin():
    angle = 0.4 * remembering_noise(np.random.default_rng(0), (5_000,), 1.0, memory=20.0)
    np.testing.assert_allclose(langevin(circle(angle)).angle, angle, atol=1e-12)


def test_handedness_sets_the_sign():
    angle, timeline = wandering(5_000, drift=-DRIFT)
    given, mirrored, unknown = (
        langevin(circle(angle), timeline, handedness=handedness) for handedness in (1, -1, None)
    )
    assert covers(given.drift, -DRIFT)
    assert mirrored.drift == unknown.drift
    assert unknown.drift.value == -given.drift.value
    assert (given.drift_sign_known, unknown.drift_sign_known) == (True, False)
    np.testing.assert_array_equal(unknown.angle, -given.angle)


def test_a_distorted_limit_cycle_has_no_diffusion():
    phase = 0.05 * np.arange(4_000)
    result = langevin(circle(phase + 0.5 * np.sin(phase) + 0.2 * np.cos(3 * phase)))
    assert result.drift.value == pytest.approx(0.05, rel=1e-3)
    assert (result.diffusion.value, result.damping) == (0, None)


def test_a_wobble_that_changes_over_the_record_is_not_diffusion():
    time = np.arange(3_000)
    plane = np.column_stack([time / 500 + np.sin(0.2 * time), np.cos(0.2 * time)])
    result = explore(plane, landmarks=1_000).langevin
    assert covers(result.drift, 0.2)
    assert (result.diffusion.value, result.damping) == (0, None)


def test_a_short_cycle_that_nearly_repeats_has_an_honest_drift():
    """Nine steps are nearly a turn, so the map gathers the rows in nine evenly spaced points."""
    plane = diffusion_map(circle(0.7 * np.arange(50))).embedding[:, :2]
    drift = langevin(plane, handedness=None).drift
    assert covers(drift, 0.7)
    assert drift.high - drift.low < 0.03


@pytest.mark.parametrize(("seed", "noise"), [(1, 0.42), (2, 0.42), (7, 0.38), (9, 0.4)])
def test_a_noisy_oversampled_sine_gives_its_rate_and_no_diffusion(seed, noise):
    rate = 2 * np.pi / 250
    sine = np.sin(rate * np.arange(3_000)) + np.random.default_rng(seed).normal(0, noise, 3_000)
    found = diffusion_map(sine, delays=3, delay_lag=8)
    evidence = Evidence.of(sine, found.timeline, found.embedding)
    result = langevin(found.embedding[:, :2], found.timeline, handedness=None, evidence=evidence)
    assert result.drift.value == pytest.approx(rate, rel=0.02)
    assert not (result.diffusion and result.diffusion.value)


def test_an_angle_that_slips_under_a_sharp_line_gets_no_estimate():
    random, rate = np.random.default_rng(0), 0.05
    slips = np.repeat(random.random(500) < 0.1, 8) * np.repeat(random.choice([-1, 1], 500), 8)
    phase = rate * np.arange(4_000) + np.cumsum(slips) * np.pi / 4
    plane = circle(phase + random.normal(0, 0.45, 4_000))
    result = langevin(plane, evidence=Evidence((Peak(rate, 0.002, 0.7),), lambda: None))
    assert codes(result) == {"angle_misses_rotation"}


def test_a_distorted_noisy_cycle_keeps_its_diffusion():
    phase = np.random.default_rng(0).normal(0.1, 0.01, 200_000).cumsum()
    result = langevin(circle(phase + 0.5 * np.sin(phase)))
    assert result.diffusion.value == pytest.approx(1e-4, rel=0.25)
    assert result.damping is None


def test_a_figure_of_eight_falls_back_on_the_eigenfunction():
    phase = 0.05 * np.arange(4_000)
    result = langevin(np.column_stack([np.sin(phase), 0.6 * np.sin(2 * phase + 0.3)]))
    assert result.drift.value == pytest.approx(0.05, rel=0.005)
    assert (result.angle_source, result.drift_sign_known) == ("koopman", False)
    assert "angle_from_koopman" in codes(result)


def test_an_angle_that_misses_the_rotation_gets_no_estimate():
    result = langevin(*roll_plane(5_000), evidence=Evidence((Peak(0.5, 0.001, 0.9),), lambda: None))
    assert result.drift is result.diffusion is result.variance is None
    assert codes(result) == {"angle_misses_rotation"}


def test_a_broad_spectral_line_does_not_refute_a_diffusing_ring():
    for seed in range(12):
        result = langevin(*roll_plane(9_280, drift=0.03, diffusion=0.02, damping=0.09, seed=seed))
        assert result.angle_source == "plane"
        assert result.drift.value == pytest.approx(0.03, rel=0.1)


@pytest.mark.parametrize(("memory", "code"), [(1e-3, "angle_untraceable"), (30.0, "no_ring")])
@pytest.mark.parametrize("seed", range(5))
def test_noise_has_no_angle(memory, code, seed):
    result = langevin(remembering_noise(np.random.default_rng(seed), (10_000, 2), 1.0, memory))
    assert result.drift is result.diffusion is result.damping is None
    assert codes(result) == {code}


def test_a_rotating_cloud_has_a_drift_alone():
    kicks = np.random.default_rng(0).standard_normal((50_000, 2)) @ [1, 1j]
    z = scipy.signal.lfilter([1], [1, -0.99 * np.exp(0.2j)], kicks)
    result = langevin(np.column_stack([z.real, z.imag]))
    assert result.drift.value == pytest.approx(0.2, rel=0.02)
    assert result.diffusion is None
    assert "no_ring" in codes(result)


@pytest.mark.parametrize("spread", [1e-4, 0.2])
def test_the_well_of_the_radius_is_recovered(spread):
    rest, relaxation, dt, records, rows = 2.0, 10.0, 1.0, 100, 2_000
    random, step = np.random.default_rng(0), dt / 10
    radius, kept = random.normal(rest, np.sqrt(spread), records), []
    for _ in range(10 * rows):
        pull = (radius - radius**1.5 / np.sqrt(rest)) / relaxation
        kick = random.normal(0, np.sqrt(spread / relaxation * step), records)
        kept.append(radius := np.abs(radius + pull * step + kick))
    radii = np.array(kept[::10]).T.ravel()
    timeline = Timeline.from_times(np.arange(len(radii)) + 9 * (np.arange(len(radii)) // rows))
    found = langevin(radii[:, None] * circle(wandering(len(radii))[0]), timeline).radius
    assert found.well_gap < 0.02
    assert found.well.rest.value == pytest.approx(rest, rel=0.02)
    assert found.well.spread.value == pytest.approx(spread, rel=0.06)
    assert found.well.relaxation_time.value == pytest.approx(relaxation, rel=0.1)
    assert found.well.diffusion.value == pytest.approx(spread / relaxation, rel=0.1)
    assert found.diffusion == pytest.approx(spread / relaxation, rel=0.3)
    density = np.nan_to_num(np.exp(-found.potential))
    assert density.sum() * (found.level[1] - found.level[0]) == pytest.approx(1)


def test_an_oscillating_radius_has_no_well():
    time = np.arange(20_000)
    radius = 1 + 0.02 * (np.sin(0.011 * time) + np.sin(0.017 * time) + np.sin(0.0137 * time))
    result = langevin(radius[:, None] * circle(0.3 * time))
    assert result.radius.well is None
    assert "no_well" in codes(result.radius)
