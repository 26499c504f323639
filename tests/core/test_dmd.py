import tracemalloc

import numpy as np
import pytest

from attractory.core.dmd import subspace
from attractory.core.dmd.model import dmd
from attractory.core.errors import InputError
from attractory.core.flows.noise import relaxed, remembering_noise
from attractory.core.timeline import Timeline


def multipliers(found):
    return np.array([complex(mode.real, mode.imag) for mode in found.modes])


def rate(mode):
    return complex(-mode.decay_rate, mode.angular_frequency)


def codes(found):
    return {warning.code for warning in found.warnings}


def plane(points):
    return np.column_stack([points.real, points.imag])


def spiral(rows, modulus=0.95, turn=0.3):
    return plane((modulus * np.exp(1j * turn)) ** np.arange(rows))


def noise(*shape, seed=0):
    return np.random.default_rng(seed).standard_normal(shape)


@pytest.mark.parametrize("rows", [6, 40, 400])
@pytest.mark.parametrize("center", [False, True])
@pytest.mark.parametrize("method", ["standard", "noise-robust"])
def test_a_damped_rotation_gives_its_multipliers(rows, center, method):
    found = dmd(spiral(rows), center=center, method=method)
    np.testing.assert_allclose(multipliers(found), 0.95 * np.exp([0.3j, -0.3j]), atol=1e-9)


@pytest.mark.parametrize("width", [5, 300])
def test_the_modes_add_up_to_the_data(width):
    rows = np.hstack([spiral(60), spiral(60, 0.99, 1.1)]) @ noise(4, width) + 7.0
    found = dmd(rows)
    terms = found.initial * multipliers(found) ** np.arange(60)[:, None]
    np.testing.assert_allclose(found.baseline + terms @ found.shapes, rows, atol=1e-8)
    np.testing.assert_allclose(np.linalg.norm(found.shapes, axis=1), 1)
    np.testing.assert_allclose(found.amplitudes, terms[:-1].std(axis=0), rtol=1e-6)
    assert abs(found.modes[0].angular_frequency) == pytest.approx(1.1)


@pytest.mark.parametrize("shape", [(500, 12), (40, 900)])
def test_a_given_rank_agrees_with_the_textbook_formula(shape):
    rows = remembering_noise(np.random.default_rng(1), shape, 1.0, 5.0)
    reduced = rows @ np.linalg.svd(rows, full_matrices=False).Vh[:6].T
    expected = np.linalg.eigvals(reduced[2:].T @ np.linalg.pinv(reduced[:-2].T))
    found = dmd(rows, rank=6, lag=2, delays=0, center=False)
    np.testing.assert_allclose(np.sort_complex(multipliers(found)), np.sort_complex(expected))


def test_iteration_on_large_matrices_agrees_with_the_exact_basis(monkeypatch):
    rows = spiral(400, 1.0) @ noise(2, 500) + 0.5 * noise(400, 500, seed=1)
    exact = dmd(rows)
    monkeypatch.setattr(subspace, "LARGEST_EXACT", 300)
    iterated = dmd(rows)
    assert (iterated.rank, iterated.delays) == (exact.rank, exact.delays)
    np.testing.assert_allclose(multipliers(iterated), multipliers(exact), atol=1e-4)


@pytest.mark.parametrize("rows", [30, 500])
def test_a_standing_wave_is_found_through_delays(rows):
    found = dmd(np.outer(np.cos(0.3 * np.arange(rows)), [1, 2, 3]))
    assert found.delays == 1
    assert [rate(mode) for mode in found.modes] == pytest.approx([0.3j, -0.3j], abs=1e-9)
    np.testing.assert_allclose(found.shapes[0], np.array([1, 2, 3]) / np.sqrt(14), atol=1e-9)


@pytest.mark.parametrize("turn", [0.013, 0.11, 1.9])
def test_one_noisy_sensor_gives_its_frequency(turn):
    found = dmd(np.sin(turn * np.arange(6000)) + 0.5 * noise(6000))
    assert found.period == pytest.approx(2 * np.pi / turn, rel=0.01)
    assert found.modes[0] == found.rotation
    assert not found.warnings


def test_a_weak_fast_tone_on_a_slow_one_is_not_aliased():
    k = np.arange(8000)
    found = dmd(np.sin(0.01 * k) + 0.1 * np.sin(1.3 * k) + 0.001 * noise(8000))
    turns = [mode.angular_frequency for mode in found.modes[:4]]
    assert turns == pytest.approx([0.01, -0.01, 1.3, -1.3], rel=0.01)


def test_an_alternating_signal_is_flagged():
    found = dmd((-0.9) ** np.arange(60))
    assert [rate(mode) for mode in found.modes] == pytest.approx([np.log(0.9) + 1j * np.pi])
    assert "aliasing" in codes(found)


def test_a_lag_that_hides_a_turn_is_flagged():
    assert "aliasing" in codes(dmd(spiral(300, 1.0, 2 * np.pi / 10), lag=7))


@pytest.mark.parametrize("lag", [7, 9, 11, 47])
def test_a_lag_that_hides_a_turn_does_not_fool_the_period(lag):
    found = dmd(spiral(400, 1.0, 2 * np.pi / 10) + 0.05 * noise(400, 2), lag=lag)
    assert found.period == pytest.approx(10, rel=1e-3)


def test_the_clock_and_the_units_change_no_rate():
    rows = spiral(2000, 1.0) + 0.1 * noise(2000, 2)
    first = dmd(rows, Timeline.from_times(0.25 * np.arange(2000)))
    second = dmd(1e-9 * rows + 1e-5, Timeline.from_times(3.8e9 + 0.25 * np.arange(2000)))
    assert list(map(rate, second.modes)) == pytest.approx(list(map(rate, first.modes)), abs=1e-6)
    assert first.rotation.angular_frequency == pytest.approx(1.2, rel=1e-3)


def test_no_pair_crosses_a_gap():
    rows = np.vstack([spiral(30), [[np.nan, 0]], -5 * spiral(30)])
    np.testing.assert_allclose(multipliers(dmd(rows)), 0.95 * np.exp([0.3j, -0.3j]), atol=1e-9)


@pytest.mark.parametrize("width", [3, 2000])
@pytest.mark.parametrize("sentinel", [-9999.0, 9.9e37])
def test_sentinels_are_left_out(width, sentinel):
    rows = spiral(600, 1.0) @ noise(2, width) + 0.01 * noise(600, width, seed=1)
    clean = dmd(rows)
    rows[0, 1] = rows[100, 0] = rows[300:310, 2] = sentinel
    found = dmd(rows)
    assert rate(found.modes[0]) == pytest.approx(rate(clean.modes[0]), abs=1e-4)
    assert found.warnings[0].message.startswith("12 row(s)")


@pytest.mark.parametrize("modulus", [0.95, 1.05])
def test_a_transient_is_no_sentinel(modulus):
    found = dmd(spiral(2000, modulus), center=False)
    np.testing.assert_allclose(multipliers(found), modulus * np.exp([0.3j, -0.3j]), atol=1e-9)
    assert "wild_rows" not in codes(found)


def test_uneven_steps_are_resampled():
    time = np.cumsum(np.random.default_rng(0).uniform(0.8, 1.2, 3000))
    found = dmd(plane(np.exp(0.1j * time)), Timeline.from_times(time))
    assert found.rotation.angular_frequency == pytest.approx(0.1, rel=1e-3)
    assert "resampled" in codes(found)


@pytest.mark.parametrize("shape", [(2000, 1), (2000, 3), (5000, 24), (100, 3000), (12, 5)])
def test_white_noise_has_no_modes(shape):
    found = dmd(noise(*shape))
    assert (found.modes, found.rank, codes(found)) == ((), 0, {"no_modes"})


@pytest.mark.parametrize("delays", [None, 3, 12])
@pytest.mark.parametrize("memory", [2, 30, 3000])
def test_red_noise_has_no_period(delays, memory):
    for seed in range(8):
        red = remembering_noise(np.random.default_rng(seed), (2000, 2), 1.0, memory)
        assert dmd(red + 0.2 * noise(2000, 2, seed=99), delays=delays).period is None


@pytest.mark.parametrize("shape", [(3000, 40), (150, 4000)])
def test_the_rank_is_that_of_the_signal(shape):
    signal = np.hstack([spiral(shape[0], 1.0), 0.3 * spiral(shape[0], 1.0, 0.77)])
    assert dmd(signal @ noise(4, shape[1]) + 0.3 * noise(*shape, seed=1), delays=0).rank == 4


@pytest.mark.parametrize(("lag", "delays"), [(1, 0), (3, 0), (1, 2)])
def test_the_noise_robust_method_removes_the_false_decay(lag, delays):
    true = 0.95 * np.exp(0.3j)
    driven = plane(relaxed(noise(60_000, 2) @ [1, 1j], true))
    rows = driven + driven.std() * 0.7 * noise(60_000, 2, seed=1)
    standard = dmd(rows, lag=lag, delays=0)
    robust = dmd(rows, lag=lag, delays=delays, method="noise-robust")
    assert abs(multipliers(standard)[0]) < 0.7
    assert multipliers(robust)[0] == pytest.approx(true**lag, abs=0.01)


@pytest.mark.parametrize("shape", [(100_000, 4), (4, 100_000)])
def test_memory_is_in_proportion_to_the_input(shape):
    rows = spiral(shape[0], 1.0) @ noise(2, shape[1])
    tracemalloc.start()
    found = dmd(rows, center=False)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert found.modes[0].angular_frequency == pytest.approx(0.3)
    assert peak < 10 * rows.nbytes


def test_a_count_keeps_pairs_together():
    rows = np.hstack([spiral(60), spiral(60, 0.99, 1.1)])
    assert [len(dmd(rows, count=count).modes) for count in (1, 2, 3, 9)] == [2, 2, 4, 4]


@pytest.mark.parametrize(
    ("rows", "settings", "code"),
    [
        (np.full((50, 3), 313.15), {}, "constant_data"),
        (np.full((5, 30), 0.1), {}, "constant_data"),
        (1e200 * spiral(50), {}, "extreme_values"),
        (spiral(2), {}, "too_few_rows"),
        (spiral(50), {"lag": 60}, "too_few_rows"),
        (spiral(50), {"delays": 49}, "too_few_rows"),
        (spiral(50), {"rank": 3, "delays": 0}, "rank_too_high"),
        (spiral(5000, 1.0), {"delays": 1500}, "too_many_delays"),
        (spiral(50), {"lag": 0}, "bad_parameter"),
        (spiral(50), {"method": "exact"}, "bad_parameter"),
    ],
)
def test_bad_input_is_named(rows, settings, code):
    with pytest.raises(InputError) as refusal:
        dmd(rows, **settings)
    assert refusal.value.code == code
