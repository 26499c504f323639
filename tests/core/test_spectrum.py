import numpy as np
import pytest

from attractory.core.flows.noise import remembering_noise
from attractory.core.spectrum import spectral_peaks
from attractory.core.timeline import Timeline

K = np.arange(4000)


def spectral_peak(values, timeline=None):
    return next(iter(spectral_peaks(values, timeline)), None)


@pytest.mark.parametrize("turn", [0.02, 0.3, 1.7, 3.0])
def test_a_tone_in_as_much_noise_is_found(turn):
    noise = np.random.default_rng(0).standard_normal(len(K))
    peak = spectral_peak(np.sqrt(2) * np.cos(turn * K) + noise, Timeline.regular(len(K), 0.5))
    assert peak.angular_frequency == pytest.approx(2 * turn, abs=peak.half_width / 2)
    assert peak.share == pytest.approx(0.5, abs=0.06)


@pytest.mark.parametrize("rows", [40, 300, 5000])
@pytest.mark.parametrize("memory", [0.01, 3, 50, 5000])
def test_white_and_red_noise_have_no_peak(rows, memory):
    random = np.random.default_rng(rows)
    records = (remembering_noise(random, (rows, 2), 1.0, memory) for _ in range(40))
    assert not any(map(spectral_peak, records))


@pytest.mark.parametrize("diffusion", [0.001, 0.01, 0.03])
def test_a_broad_line_is_not_mistaken_for_one_of_its_spikes(diffusion):
    for seed in range(20):
        steps = 0.2 + np.sqrt(diffusion) * np.random.default_rng(seed).standard_normal(len(K))
        peak = spectral_peak(np.cos(np.cumsum(steps)))
        assert peak.angular_frequency == pytest.approx(steps.mean(), abs=2 * peak.half_width)
        assert peak.half_width < diffusion + 0.005


def test_two_tones_come_strongest_first():
    peaks = spectral_peaks(np.cos(0.1 * K) + 2 * np.cos(0.1618 * K))
    assert [peak.angular_frequency for peak in peaks] == pytest.approx([0.1618, 0.1], rel=1e-3)


def test_a_fundamental_goes_before_its_stronger_harmonic():
    rows = np.column_stack([np.cos(0.1 * K), 1.3 * np.cos(0.2 * K)])
    assert spectral_peak(rows).angular_frequency == pytest.approx(0.1, rel=1e-3)


def test_steps_between_segments_make_no_peak():
    noise = np.random.default_rng(0).standard_normal(len(K))
    square_wave = noise + 5 * (K // 100 % 2)
    assert spectral_peak(square_wave)
    assert spectral_peak(square_wave, Timeline.from_times(K + 10 * (K // 100))) is None


def test_missing_rows_and_a_large_mean_change_nothing():
    rows = (313.15 + 0.01 * np.outer(np.cos(0.3 * K), np.linspace(1, 2, 50))).astype(np.float32)
    rows[::700] = np.nan
    assert spectral_peak(rows).angular_frequency == pytest.approx(0.3, rel=1e-3)


@pytest.mark.parametrize("rows", [np.ones(100), [1.0], [1.0, 2.0, 1.0]])
def test_constant_or_tiny_records_have_no_peak(rows):
    assert spectral_peak(rows) is None
