import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.spatial.distance import pdist

from attractory.core.errors import InputError
from attractory.core.flows.wakes import wakes
from attractory.core.overlap import principal
from attractory.core.overlap.pod import pod
from attractory.core.overlap.pool import Pool

SHAPES = pytest.mark.parametrize(("rows", "width"), [(30, 700), (400, 9), (20, 40)])


def sample(rows, width):
    random = np.random.default_rng(0)
    runs = [1e4 + number + random.standard_normal((rows, width)) for number in range(2)]
    return runs, random.uniform(0.1, 5, width)


def reference(runs, weights):
    """Energies and coefficients, by NumPy's singular value decomposition."""
    pooled = np.vstack(runs).astype(float)
    left, values, _ = np.linalg.svd((pooled - pooled.mean(axis=0)) * np.sqrt(weights), False)
    return values**2 / len(pooled), left * values


@SHAPES
def test_lossless_coefficients_keep_distances(rows, width):
    runs, weights = sample(rows, width)
    found = pod(runs, weights=weights)
    assert found.rank == min(2 * rows - 1, width)
    assert_allclose(pdist(found.coefficients), pdist(np.vstack(runs), w=weights), rtol=1e-10)
    assert_allclose(found.mean + found.coefficients @ found.modes, np.vstack(runs), rtol=1e-12)
    assert_allclose(found.modes * weights @ found.modes.T, np.eye(found.rank), atol=1e-8)
    assert_allclose(found.energy, reference(runs, weights)[0][: found.rank], rtol=1e-8)
    assert found.share.sum() == pytest.approx(1)
    assert (found.modes.max(axis=1) == np.abs(found.modes).max(axis=1)).all()


@SHAPES
def test_truncation_keeps_the_first_modes(rows, width):
    runs, weights = sample(rows, width)
    whole, part = pod(runs, weights=weights), pod(runs, weights=weights, rank=3)
    assert_allclose(part.modes, whole.modes[:3], atol=1e-12)
    assert_allclose(part.share, whole.share[:3])


@pytest.mark.parametrize("noise", [0.003, 30])
def test_iteration_agrees_with_the_full_decomposition(noise):
    flow = wakes(4, 230, 1000, noise=noise)
    runs = [run.values for run in flow.runs]
    found = pod(runs, weights=flow.areas, rank=4)
    energy, coefficients = reference(runs, flow.areas)
    assert_allclose(found.energy, energy[:4], rtol=1e-10)
    assert_allclose(
        np.abs(found.coefficients), np.abs(coefficients[:, :4]), atol=1e-4 * energy[0] ** 0.5
    )


@pytest.mark.parametrize(("noise", "passes"), [(0.003, range(3, 7)), (30, [2])])
def test_iteration_stops_early_only_among_the_modes_of_noise(noise, passes, monkeypatch):
    made, summed = [], Pool.summed
    monkeypatch.setattr(Pool, "summed", lambda *given: made.append(1) or summed(*given))
    pod([run.values for run in wakes(4, 230, 1000, noise=noise).runs], rank=10)
    assert len(made) in passes


def test_nearly_equal_energies_are_told_apart():
    random, roots = np.random.default_rng(2), np.linspace(1, 0.99, 399)
    noise = random.standard_normal((400, 399))
    left = np.linalg.qr(noise - noise.mean(axis=0)).Q
    found = pod([left * roots @ np.eye(399, 800)], rank=2)
    assert_allclose(found.energy, roots[:2] ** 2 / 400, rtol=1e-10)
    assert_allclose(found.modes, np.eye(2, 800), atol=1e-8)


@pytest.mark.parametrize(("rows", "width"), [(20, 40), (400, 9), (300, 800)])
def test_the_result_says_what_was_dropped(rows, width):
    runs, _ = sample(rows, width)
    most, (energy, _) = min(2 * rows - 1, width), reference(runs, 1)
    part = pod(runs, rank=2)
    assert (part.dropped_modes, part.warnings) == (most - 2, ())
    assert part.dropped_energy == pytest.approx(energy[2:].sum())
    whole = pod(runs)
    assert (whole.dropped_modes, whole.dropped_energy, whole.warnings) == (0, 0, ())

    runs[0][3, 2] = 1e30
    swamped = pod(runs)
    assert (swamped.rank, swamped.dropped_modes) == (1, most - 1)
    assert f"Only 1 of {most} modes" in swamped.warnings[0].message


def test_a_small_column_beside_a_huge_one_is_not_lost():
    values = np.random.default_rng(1).standard_normal((500, 3)) * [1e-4, 1e5, 1]
    values = np.column_stack([values, np.full(500, 7), values[:, 2]])
    found = pod([values])
    assert_allclose(found.energy, reference([values], 1)[0][:3], rtol=1e-6)
    assert_allclose(found.mean + found.coefficients @ found.modes, values, atol=1e-9)


def test_covariance_is_joined_over_blocks(monkeypatch):
    monkeypatch.setattr(principal, "BLOCK_CELLS", 1)
    runs, weights = sample(2500, 6)
    monkeypatch.setattr(principal, "MATRIX_CELLS_AT_ONCE", 72)
    assert_allclose(pod(runs, weights=weights).energy, reference(runs, weights)[0], rtol=1e-10)


@pytest.mark.parametrize(("rows", "width"), [(40, 200), (200, 40), (900, 900)])
def test_a_travelling_wave_has_two_equal_modes_also_outside_the_subdomain(rows, width):
    time, place = np.ogrid[:rows, :width]
    wave = 5 + np.cos(2 * np.pi * (time / 20 - place / 10))
    weights = np.arange(width) >= 10
    found = pod([wave], weights=weights)
    assert_allclose(found.energy, [(width - 10) / 4] * 2)
    assert_allclose(found.mean + found.coefficients @ found.modes, wave)
    assert [warning.code for warning in pod([wave], rank=3).warnings] == ["fewer_modes"]


def test_missing_values_keep_rows_and_columns_in_place():
    runs, _ = sample(30, 50)
    runs[0][:, 4] = runs[1][2] = np.nan
    found = pod(runs)
    assert np.flatnonzero(np.isnan(found.coefficients).any(axis=1)).tolist() == [32]
    assert np.flatnonzero(np.isnan(found.modes).any(axis=0)).tolist() == [4]
    assert found.run.tolist() == [0] * 30 + [1] * 30


def test_refusals():
    with pytest.raises(InputError, match="at most 5 modes"):
        pod(sample(3, 50)[0], rank=6)
    for steady in (np.full((9, 4), 0.1), np.full((4, 9), 0.1), np.ones((1, 3))):
        with pytest.raises(InputError, match="All snapshots are equal"):
            pod([steady])
