import numpy as np
import pytest

from attractory.core.delays import delayed
from attractory.core.errors import InputError
from attractory.core.flows.convection import langevin_angle
from attractory.core.flows.noise import remembering_noise
from attractory.core.koopman import koopman
from attractory.core.timeline import Timeline

ANGLE = 0.3 * np.arange(400)


def harmonics(angle, count=1):
    turns = np.outer(angle, np.arange(1, count + 1))
    return np.hstack([np.cos(turns), np.sin(turns)])


def rates(found):
    return [complex(-mode.decay_rate, mode.angular_frequency) for mode in found.modes]


def codes(found):
    return {warning.code for warning in found.warnings}


@pytest.mark.parametrize("lag", [None, 1, 7])
def test_a_rotation_gives_exact_rates_and_forecasts(lag):
    def seen(angle):
        return np.column_stack([5 + 2 * np.cos(angle), np.sin(angle + 1)])

    basis = np.column_stack([np.ones(400), harmonics(ANGLE)])
    found = koopman(basis, observed=seen(ANGLE), lag=lag, horizon=30)
    assert rates(found) == pytest.approx([0.3j, -0.3j], abs=1e-9)
    np.testing.assert_allclose(found.forecast, seen(ANGLE[-1] + 0.3 * found.lead_time), atol=1e-8)
    assert found.lead_time[-1] == 30
    assert (found.skill, found.residual) == pytest.approx((1, 0), abs=1e-6)
    rebuilt = found.eigenfunctions @ found.shapes
    np.testing.assert_allclose(rebuilt, seen(ANGLE) - [5, 0], atol=1e-5)
    np.testing.assert_allclose(
        np.diff(np.unwrap(np.angle(found.rotating_eigenfunction))), 0.3, 1e-4
    )


def test_the_multipliers_are_those_of_plain_least_squares():
    coordinates = remembering_noise(np.random.default_rng(0), (9000, 5), 1.0, 8.0) + 3
    basis = np.column_stack([np.ones(9000), coordinates])
    expected = np.linalg.eigvals(np.linalg.lstsq(basis[:-3], basis[3:])[0])
    found = [1, *(complex(mode.real, mode.imag) for mode in koopman(coordinates, lag=3).modes)]
    np.testing.assert_allclose(np.sort_complex(found), np.sort_complex(expected), atol=1e-10)


def test_a_diffusing_rotation_has_the_rates_and_the_skill_of_theory():
    drift, diffusion, dt = 0.5, 0.1, 0.2
    steps = drift * dt + np.sqrt(diffusion * dt) * np.random.default_rng(0).standard_normal(200_000)
    basis = harmonics(np.cumsum(steps), 2)
    found = koopman(basis, Timeline.regular(len(basis), dt), observed=basis[:, ::2], horizon=40)
    expected = [1j * k * drift - k**2 * diffusion / 2 for k in (1, -1, 2, -2)]
    assert rates(found) == pytest.approx(expected, abs=0.01)
    assert found.skill == pytest.approx(np.exp(-diffusion * 40 * dt), abs=0.06)


def test_the_default_lag_aliases_no_harmonic():
    found = koopman(harmonics(0.01 * np.arange(20_000), 6))
    assert sorted(rate.imag for rate in rates(found))[6:] == pytest.approx(np.arange(1, 7) / 100)
    assert found.period == pytest.approx(200 * np.pi)
    assert found.lag > 1
    assert not found.warnings


def test_a_lag_that_hides_a_turn_is_flagged():
    assert "aliasing" in codes(koopman(harmonics(ANGLE), lag=15))


@pytest.mark.parametrize("lag", [15, 20, 43])
def test_a_lag_that_hides_a_turn_fools_neither_the_period_nor_the_forecast(lag):
    found = koopman(harmonics(ANGLE), lag=lag, horizon=5)
    assert (found.period, found.skill) == pytest.approx((2 * np.pi / 0.3, 1))
    expected = harmonics(ANGLE[-1] + 0.3 * found.lead_time)
    np.testing.assert_allclose(found.forecast, expected, atol=1e-8)


def test_the_default_horizon_fits_in_short_stretches():
    rows = np.arange(4_000)
    found = koopman(harmonics(0.02 * rows), Timeline.from_times(rows + rows // 40))
    assert found.skill == pytest.approx(1)


def test_rows_stay_aligned_and_no_pair_crosses_a_gap():
    basis = harmonics(ANGLE + 2.0 * (np.arange(400) > 150))
    basis[150] = np.nan
    found = koopman(basis)
    assert rates(found) == pytest.approx([0.3j, -0.3j], abs=1e-9)
    assert np.flatnonzero(np.isnan(found.eigenfunctions.imag).any(axis=1)).tolist() == [150]


def test_white_noise_has_no_period_and_no_skill():
    found = koopman(np.random.default_rng(0).standard_normal((5000, 12)))
    assert found.period is None
    assert found.skill == pytest.approx(0, abs=0.02)
    assert found.residual == pytest.approx(1, abs=0.01)


@pytest.mark.parametrize("seed", range(6))
def test_delays_of_red_noise_and_a_still_ring_have_no_period(seed):
    random = np.random.default_rng(seed)
    red = remembering_noise(random, (4000, 1), 1.0, 10.0)
    assert koopman(*delayed(red, Timeline.regular(4000), 11, 4), observed=red).period is None
    assert koopman(harmonics(langevin_angle(random, 3000, 3.4, 0, 0.01, 0.05), 6)).period is None


def test_a_horizon_past_the_held_back_rows_has_no_skill():
    found = koopman(harmonics(ANGLE), horizon=2**31 - 1)
    assert found.skill is None
    assert "no_skill" in codes(found)


@pytest.mark.parametrize(
    ("coordinates", "settings", "code"),
    [
        (np.ones((50, 2)), {}, "constant_data"),
        (harmonics(ANGLE), {"lag": 399}, "too_few_rows"),
        (harmonics(ANGLE), {"observed": ANGLE[:-1]}, "bad_shape"),
        (harmonics(ANGLE), {"horizon": 0}, "bad_parameter"),
    ],
)
def test_bad_input_is_named(coordinates, settings, code):
    with pytest.raises(InputError) as refusal:
        koopman(coordinates, **settings)
    assert refusal.value.code == code
