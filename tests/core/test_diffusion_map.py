"""The diffusion map against closed forms and a dense reference."""

import numpy as np
import pytest
from scipy.spatial.distance import cdist, pdist
from scipy.special import jnp_zeros
from scipy.stats import spearmanr

from attractory.core import progress
from attractory.core.diffusion import shape
from attractory.core.diffusion.map import diffusion_map
from attractory.core.errors import InputError
from attractory.core.flows.convection import convection, langevin_angle
from tests.support.diffusion import (
    assert_same_up_to_signs,
    circle,
    codes,
    oval,
    reference,
    swiss_roll,
)


@pytest.fixture(scope="module")
def cell():
    return convection(2_400).values


@pytest.mark.parametrize(("apart", "epsilon"), [(1.0, 1.0), (3.0, 2.0), (0.01, 5.0)])
def test_two_points(apart, epsilon):
    found = diffusion_map([[0.0], [apart]], epsilon=epsilon)
    assert found.eigenvalues == pytest.approx([1, np.tanh(apart**2 / (2 * epsilon))], rel=1e-9)


def test_even_points_on_a_circle_give_pairs():
    pairs = np.repeat([0.8635226110, 0.5682386945, 0.2952839165], 2)
    assert diffusion_map(circle(64), epsilon=0.5).eigenvalues[1:7] == pytest.approx(pairs, abs=1e-9)


@pytest.mark.parametrize("epsilon", [1e-4, 1e-2, 0.5])
def test_a_long_circle_has_the_fourier_transform_of_its_kernel_as_eigenvalues(epsilon):
    rows = circle(2_000)
    transform = np.fft.rfft(np.exp(-cdist(rows[:1], rows, "sqeuclidean")[0] / epsilon)).real
    expected = np.repeat(transform[1:7] / transform[0], 2)
    found = diffusion_map(rows, epsilon=epsilon).eigenvalues[1:]
    np.testing.assert_allclose(1 - found, 1 - expected, rtol=2e-4)


@pytest.mark.parametrize("factor", [3.7, 1e-24, 1e24])
def test_a_change_of_units_and_axes_changes_only_epsilon(cell, factor):
    rows = cell[:900]
    turn = np.linalg.qr(np.random.default_rng(0).standard_normal((24, 24))).Q
    plain, moved = diffusion_map(rows), diffusion_map(factor * (rows @ turn + 40))
    assert moved.epsilon == pytest.approx(factor**2 * plain.epsilon, rel=1e-7, abs=0)
    assert moved.eigenvalues == pytest.approx(plain.eigenvalues, abs=1e-6)
    assert moved.dimension == pytest.approx(plain.dimension, rel=1e-3)
    np.testing.assert_allclose(moved.embedding, plain.embedding, atol=2e-3)


@pytest.mark.parametrize("alpha", [0.0, 0.5, 1.0])
@pytest.mark.parametrize(
    ("rows", "epsilon"), [(150, 5e-4), (500, 2e-4), (900, 5e-4), (900, 6e-5), (900, 1.0)]
)
def test_every_solver_agrees_with_the_reference(cell, rows, epsilon, alpha):
    found = diffusion_map(cell[:rows], epsilon=epsilon, alpha=alpha, count=6)
    expected = reference(cell[:rows], epsilon, alpha)
    np.testing.assert_allclose(found.eigenvalues, expected.values[:7], rtol=2e-6)
    assert_same_up_to_signs(found.embedding / found.eigenvalues[1:], expected.vectors[:, 1:7], 2e-3)
    assert (found.embedding.max(axis=0) >= -found.embedding.min(axis=0)).all()
    assert found.residual < 2e-6


def test_all_coordinates_together_give_the_diffusion_distance(cell):
    expected = reference(cell[:40], 5e-4)
    found = diffusion_map(cell[:40], epsilon=5e-4, count=39)
    np.testing.assert_allclose(
        pdist(found.embedding), pdist(expected.walk / np.sqrt(expected.stationary)), atol=1e-10
    )


@pytest.mark.parametrize(
    ("shape_name", "epsilon"), [("cell", 5e-4), ("cell", 1.0), ("oval", 3e-3), ("wide", 60.0)]
)
def test_other_rows_are_placed_by_the_extension_formula(cell, shape_name, epsilon):
    mixing = np.random.default_rng(0).standard_normal((3, 300))
    rows = {"cell": cell, "oval": oval(2_400), "wide": oval(2_400) @ mixing}[shape_name]
    found = diffusion_map(rows, epsilon=epsilon, landmarks=700, count=5)
    landmarks = rows[found.landmark_row]
    solved = reference(landmarks, epsilon)
    weights = np.exp(-cdist(rows, landmarks, "sqeuclidean") / epsilon) / solved.density
    expected = weights @ solved.vectors[:, 1:6] / weights.sum(axis=1, keepdims=True)
    assert_same_up_to_signs(
        found.embedding / solved.values[1:6], expected / solved.values[1:6], 5e-4
    )
    assert not found.outlier.any()


def test_landmarks_do_not_lock_onto_a_period():
    rows = oval(4_000, step=2 * np.pi / 20)
    found = diffusion_map(rows, landmarks=200)
    assert len(set(found.landmark_row % 20)) == 20
    assert (found.landmark_row // 20 == np.arange(200)).all()
    assert (diffusion_map(rows, landmarks=200, seed=1).landmark_row != found.landmark_row).any()


@pytest.mark.parametrize("noise", [0.0, 0.3])
def test_wide_float32_snapshots_match_their_few_coefficients(noise):
    coefficients = oval(700, noise, step=0.02)
    modes = np.linalg.qr(np.random.default_rng(0).standard_normal((2_000, 3))).Q
    snapshots = (coefficients @ modes.T + 1).astype(np.float32)
    narrow, wide = diffusion_map(coefficients), diffusion_map(snapshots)
    assert wide.epsilon == pytest.approx(narrow.epsilon, rel=1e-3)
    assert wide.dimension == pytest.approx(narrow.dimension, rel=1e-3)
    np.testing.assert_allclose(1 - wide.eigenvalues, 1 - narrow.eigenvalues, rtol=2e-3)


@pytest.mark.parametrize(("rows", "seed"), [(1_500, 0), (1_500, 1), (1_500, 2), (2_500, 3)])
def test_the_defaults_unroll_a_swiss_roll(rows, seed):
    points, along = swiss_roll(rows, seed)
    found = diffusion_map(points)
    assert abs(spearmanr(found.embedding[:, 0], along).statistic) >= 0.99
    assert found.harmonics[:2] == (3, 4)
    assert len(found.harmonics) in (9, 10), "the direction across the roll is new, and may mix"
    assert not found.warnings


@pytest.mark.parametrize("seed", range(3))
def test_a_swiss_roll_in_order_of_arc_length_unrolls_too(seed):
    points, along = swiss_roll(1_500, seed)
    found = diffusion_map(points[np.argsort(along)], count=1)
    assert abs(spearmanr(found.embedding[:, 0], np.arange(1_500)).statistic) >= 0.99


@pytest.mark.parametrize(("seed", "noise"), [(1, 0.1), (3, 0.1), (22, 0.1), (3, 0.02), (9, 0.02)])
@pytest.mark.parametrize("landmarks", [400, 5_000])
def test_the_default_epsilon_does_not_cut_a_ring_where_it_is_thin(seed, noise, landmarks):
    random = np.random.default_rng(seed)
    angle = langevin_angle(random, 1_500, 3.4, 0, 9.74e-3, 0.047)
    rows = np.column_stack([np.cos(angle), np.sin(angle)]) + random.normal(0, noise, (1_500, 2))
    assert diffusion_map(rows, count=2, landmarks=landmarks).harmonics == ()


def test_the_default_epsilon_leaves_a_true_arc_open():
    found = diffusion_map(circle(1_000)[:800], count=2)
    assert found.harmonics == (3,)
    assert 1 - found.eigenvalues[1] < 2e-3


@pytest.mark.parametrize("sides", [(3, 1), (1, 1, 1)])
def test_the_default_epsilon_lets_landmarks_stand_for_all_rows(sides):
    rows = np.random.default_rng(0).uniform(0, sides, (1_500, len(sides)))
    found = diffusion_map(rows, count=3, landmarks=500)
    whole = diffusion_map(rows, count=3, epsilon=found.epsilon)
    np.testing.assert_allclose(1 - found.eigenvalues, 1 - whole.eigenvalues, rtol=0.2)
    assert not found.warnings


@pytest.mark.parametrize("landmarks", [1_000, 2_000])
def test_sparse_landmarks_do_not_widen_epsilon_across_a_fold(landmarks):
    points, along = swiss_roll(4_000, 1)
    found = diffusion_map(points, count=2, landmarks=landmarks)
    assert abs(spearmanr(found.embedding[:, 0], along).statistic) >= 0.99


def test_sampling_ten_times_faster_leaves_the_default_epsilon_about_the_same():
    usual, fast = (diffusion_map(convection(dt=dt).values, count=2) for dt in (3.4, 0.34))
    assert fast.epsilon == pytest.approx(usual.epsilon, rel=0.3)


def test_the_kernel_sum_and_the_dimension():
    rows = circle(512)
    found = diffusion_map(rows, epsilon_rule="max-slope")
    assert found.dimension == pytest.approx(1.218, abs=1e-3)
    assert found.epsilon == found.trial_epsilon[found.kernel_slope.argmax()]
    squared = cdist(rows, rows, "sqeuclidean")
    expected = [np.exp(-squared / epsilon).sum() for epsilon in found.trial_epsilon[::10]]
    np.testing.assert_allclose(found.kernel_sum[::10], expected, rtol=2e-4)


def test_disc_ratios():
    values = np.array([0.7795, 0.7771, 0.4938, 0.4686, 0.3356, 0.2591, 0.2445])
    expected = [0.994, 1.006, 2.815, 3.024, 4.356, 5.388, 5.620]
    assert shape.disc_ratios(values) == pytest.approx(expected, abs=1e-3)
    zeros = np.sort([*jnp_zeros(0, 1), *np.repeat([jnp_zeros(n, 1) for n in (1, 2, 3)], 2)])
    np.testing.assert_allclose(shape.DISC_RATIOS, (zeros / zeros[0]) ** 2)


def test_the_disc_test_tells_shapes_apart():
    random = np.random.default_rng(0)
    square = random.uniform(-1, 1, (1_500, 2))
    disc = diffusion_map(square[np.hypot(*square.T) < 1], epsilon=0.03)
    ring = diffusion_map(circle(500))
    noise = diffusion_map(random.standard_normal((800, 6)), count=6)
    assert (disc.resembles, ring.resembles, noise.resembles) == ("disc", "circle", "neither")
    assert disc.harmonics == ring.harmonics == tuple(range(4, 14))
    assert noise.harmonics == ()


def test_convection_has_the_published_spectrum():
    found = diffusion_map(convection(20_000).values, epsilon=5e-4)
    assert found.eigenvalues[1:4] == pytest.approx([0.78, 0.77, 0.51], abs=0.025)
    assert found.resembles == "disc"
    assert not found.warnings


@pytest.mark.parametrize(
    ("shape_name", "epsilon", "alpha"),
    [
        ("cell", 5e-4, 1.0),
        ("cell", 5e-4, 0.0),
        ("cell", 1e-4, 1.0),
        ("cell", 0.1, 0.5),
        ("oval", 5e-3, 1.0),
    ],
)
def test_exact_equals_the_reference_and_reports_its_true_residual(cell, shape_name, epsilon, alpha):
    rows = cell[:1_300] if shape_name == "cell" else oval(1_300)
    found = diffusion_map(rows, epsilon=epsilon, alpha=alpha, exact=True, landmarks=250)
    expected = reference(rows, epsilon, alpha)
    np.testing.assert_allclose(found.eigenvalues, expected.values[:13], atol=3e-6)
    vectors = found.embedding / found.eigenvalues[1:]
    errors = np.sqrt(expected.stationary @ (expected.walk @ vectors - found.embedding) ** 2)
    assert errors.max() == pytest.approx(found.residual, abs=1e-6)
    assert found.residual <= 1e-4
    np.testing.assert_allclose(expected.stationary @ vectors**2, 1, rtol=1e-5)


def test_exact_finds_an_eigenvector_on_rows_that_no_landmark_is_near():
    rows = oval(1_500)
    aside = np.setdiff1d(np.arange(700, 720), diffusion_map(rows, landmarks=150).landmark_row)[:3]
    rows[aside] = [0, 0, 0.5] + 0.01 * np.eye(3)
    found = diffusion_map(rows, epsilon=0.05, exact=True, landmarks=150)
    np.testing.assert_allclose(found.eigenvalues, reference(rows, 0.05).values[:13], atol=1e-5)


def test_too_few_landmarks_for_a_small_epsilon_are_warned_of(cell):
    rough = diffusion_map(cell, epsilon=1.5e-4, landmarks=500)
    exact = diffusion_map(cell, epsilon=1.5e-4, landmarks=500, exact=True)
    assert rough.eigenvalues[-1] > exact.eigenvalues[-1] + 0.05
    assert "sparse_landmarks" in codes(rough) - codes(exact)


def test_a_solve_that_does_not_converge_reports_no_numbers(cell, monkeypatch):
    monkeypatch.setattr("attractory.core.diffusion.exact.MOST_PASSES", 1)
    with pytest.raises(InputError, match="residual") as refusal:
        diffusion_map(cell[:900], epsilon=1e-4, landmarks=100, exact=True)
    assert refusal.value.code == "not_converged"


@pytest.mark.parametrize("settings", [{"landmarks": 2_200}, {"landmarks": 300, "exact": True}])
def test_the_number_of_threads_changes_nothing(monkeypatch, settings):
    rows, found = convection(8_500).values, []
    for threads in ("1", "3"):
        monkeypatch.setenv("OMP_NUM_THREADS", threads)
        found.append(diffusion_map(rows, epsilon=1e-3, count=3, **settings))
    np.testing.assert_array_equal(found[0].embedding, found[1].embedding)


@pytest.mark.parametrize("exact", [False, True])
def test_progress_never_goes_back(exact):
    fractions = []
    with progress.listening(lambda fraction, _: fractions.append(fraction)):
        diffusion_map(oval(5_000), landmarks=200, exact=exact, count=2)
    assert fractions == sorted(fractions)
    assert 0.9 <= fractions[-1] <= 1


def test_the_wake_has_its_known_eigenvalues(public_data):
    table = np.loadtxt(public_data / "wake" / "pod_coefficients.dat")
    found = diffusion_map(table[table[:, 0] >= 150, 1:], epsilon=1.0)
    expected = [0.959813, 0.959669, 0.849562, 0.848484]
    assert found.eigenvalues[1:5] == pytest.approx(expected, abs=1e-6)


def test_the_wakes_start_up_is_kept(public_data):
    table = np.loadtxt(public_data / "wake" / "pod_coefficients.dat")
    assert not diffusion_map(table[:, 1:]).warnings


@pytest.mark.parametrize(("run", "frequency"), [("uc", 3.002), ("ol", 7.127), ("cl", 3.039)])
def test_delays_open_the_cylinders_figure_of_eight(public_data, run, frequency):
    table = np.loadtxt(public_data / "cylinder" / f"coef_{run}.dat")
    table = table[table[:, 0] >= 5]
    found = diffusion_map(table[:, [1, 3]], delays=3, landmarks=1_500)
    kept = found.timeline.present
    angle = np.unwrap(np.arctan2(*found.embedding[kept, :2].T))
    turning = np.polyfit(table[kept, 0], angle, 1)[0]
    assert abs(turning) / (2 * np.pi) == pytest.approx(frequency, rel=0.01)
    assert found.resembles == "circle"
