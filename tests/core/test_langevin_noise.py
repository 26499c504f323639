"""The Langevin fit of an angle that is measured with noise."""

import numpy as np
import pytest

from attractory.core.flows.noise import remembering_noise
from attractory.core.langevin.model import langevin
from tests.core.test_langevin import (
    DAMPING,
    DIFFUSION,
    DT,
    TURN,
    assert_recovered,
    covers,
    wandering,
)


@pytest.mark.parametrize(("dt", "memory"), [(3.4, 1e-3), (3.4, 15.0), (0.34, 1e-3), (0.34, 2.0)])
def test_sensor_noise_does_not_pass_for_diffusion(dt, memory):
    angle, timeline = wandering(600_000 if dt < 1 else 200_000, dt=dt)
    noise = 0.09 * remembering_noise(np.random.default_rng(1), angle.shape, dt, memory)
    assert_recovered(langevin(angle + noise, timeline), 0.1, 0.2)


@pytest.mark.parametrize("memory", [5.0, 15.0])
def test_noise_that_hides_the_bend_does_not_lower_the_diffusion(memory):
    found = []
    for seed in range(20):
        angle, timeline = wandering(9_280, seed=seed)
        noise = remembering_noise(np.random.default_rng([seed, 1]), angle.shape, 3.4, memory)
        found.append(langevin(angle + 0.3 * noise, timeline).diffusion)
    assert np.mean([each.value for each in found]) == pytest.approx(DIFFUSION, rel=0.1)
    assert sum(covers(each, DIFFUSION) for each in found) >= 17


@pytest.mark.parametrize(("rows", "memory"), [(302_360, 15.0), (302_360, 7.0), (9_280, 7.0)])
def test_intervals_allow_for_noise_whose_memory_is_near_the_speeds(rows, memory):
    for seed in range(3):
        angle, timeline = wandering(rows, seed)
        noise = remembering_noise(np.random.default_rng([seed, 1]), angle.shape, DT, memory)
        result = langevin(angle + 0.1 * noise, timeline)
        assert covers(result.damping, DAMPING)
        assert covers(result.forcing, DAMPING**2 * DIFFUSION)
        assert covers(result.diffusion, DIFFUSION)
        assert result.damping.high / result.damping.low < (1.5 if rows > 1e5 else 2.5)


@pytest.mark.parametrize("memory", [3.0, 7.0])
def test_an_oversampled_angle_is_fitted_past_the_bend_of_its_noise(memory):
    found = []
    for seed in range(6):
        angle, timeline = wandering(100_000, seed, dt=DT / 10)
        noise = remembering_noise(np.random.default_rng([seed, 1]), angle.shape, DT / 10, memory)
        found.append(langevin(angle + 0.2 * noise, timeline).diffusion.value)
    assert np.mean(found) == pytest.approx(DIFFUSION, rel=0.1)


def test_one_noisy_row_does_not_slip_a_turn():
    angle, timeline = wandering(60_000)
    noisy = angle + np.random.default_rng(1).normal(0, 0.63, len(angle))
    result = langevin(noisy % TURN, timeline)
    off = result.angle - noisy
    assert np.count_nonzero(np.abs(off - off[0]) > 1e-9) < 5  # lone rows, and none after them
    assert covers(result.diffusion, DIFFUSION)
