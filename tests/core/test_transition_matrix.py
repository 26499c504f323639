import numpy as np
import pytest
import scipy
from hypothesis import given
from hypothesis import strategies as st

from attractory.core.errors import InputError
from attractory.core.flows.noise import relaxed, remembering_noise
from attractory.core.timeline import Timeline
from attractory.core.transition.model import transition_matrix
from tests.support.chains import codes, noisy_ring, switching


def dense(found):
    matrix = np.zeros((found.boxes_kept,) * 2)
    matrix[found.matrix_from, found.matrix_to] = found.matrix_probability
    return matrix


def multipliers(found):
    return np.array([complex(mode.real, mode.imag) for mode in found.modes])


def circle(period, rows):
    angle = 2 * np.pi * np.arange(rows) / period + 0.1
    return np.column_stack([np.cos(angle), np.sin(angle)])


@pytest.mark.parametrize("length", [2, 3, 7, 12, 40])
@pytest.mark.parametrize("explicit", [True, False])
def test_a_cycle_of_boxes_has_the_roots_of_unity(length, explicit):
    settings = {"boxes": length, "lag": 1} if explicit else {}
    boxes = np.tile(np.arange(length), 5)
    found = transition_matrix(boxes, Timeline.regular(len(boxes), 0.5), count=length, **settings)
    turns = np.angle(multipliers(found)) * length / (2 * np.pi)
    np.testing.assert_allclose(np.sort(turns % length), np.arange(1, length), atol=1e-9)
    np.testing.assert_allclose(np.abs(multipliers(found)), 1)
    np.testing.assert_allclose(found.stationary, 1 / length)
    assert found.period == pytest.approx(length * 0.5)
    assert found.lifetimes == ()


@pytest.mark.parametrize("length", [200, 5_000])
def test_a_long_pure_cycle_gives_the_modes_asked_for(length):
    found = transition_matrix(np.tile(np.arange(length), 3), boxes=length, lag=1, count=20)
    turns = [sign * k for k in range(1, 11) for sign in (1, -1)]
    np.testing.assert_allclose(multipliers(found), np.exp(2j * np.pi * np.array(turns) / length))
    assert found.period == pytest.approx(length)


def test_a_cycle_that_stalls_once_still_gives_its_modes():
    boxes = np.insert(np.tile(np.arange(200), 20), 7, 7)
    found = transition_matrix(boxes, boxes=200, lag=1, count=20)
    assert len(found.modes) == 20
    assert found.period == pytest.approx(200.05, rel=1e-3)


def test_a_box_that_is_never_left_is_dropped():
    found = transition_matrix([0, 1, 0, 1, 2])
    assert dense(found).tolist() == [[0, 1], [1, 0]]
    assert found.box.tolist() == [0, 1, 0, 1, -1]
    assert found.share_kept == 0.8
    assert "share_kept" in codes(found)


def test_a_lazy_cycle_of_three():
    found = transition_matrix([*np.tile([0, 0, 1, 1, 2, 2], 50), 0], boxes=3, lag=1)
    np.testing.assert_allclose(multipliers(found), [0.25 + 0.4330127j, 0.25 - 0.4330127j])
    assert found.period == pytest.approx(6)


def test_a_chain_of_two_boxes():
    a, b = 0.1, 0.25
    boxes = switching(np.random.default_rng(0), 200_000, (a, b))
    found = transition_matrix(boxes, Timeline.regular(len(boxes), 2.0, "s"), boxes=2, lag=1)
    assert multipliers(found) == pytest.approx([1 - a - b], abs=0.005)
    assert [life.value for life in found.lifetimes] == pytest.approx([2 / a, 2 / b], rel=0.02)
    np.testing.assert_array_equal(found.state, boxes)
    assert found.period is None
    # The process is Markov, so its time scale is the same at every lag.
    assert found.time_scales[:3, 0] == pytest.approx(-2 / np.log(1 - a - b), rel=0.05)
    np.testing.assert_allclose(found.markov_predicted, found.markov_observed, atol=0.01)


def test_nothing_moves_across_a_gap():
    timeline = Timeline.from_times(np.r_[0:60, 100:140])
    found = transition_matrix(np.repeat([1, 2], [60, 40]), timeline)
    assert (found.classes, found.share_kept) == (2, 0.6)
    assert dense(found).tolist() == [[1]]
    assert (found.modes, found.lifetimes, found.period) == ((), (), None)


def test_the_logistic_map():
    x = np.full(100_000, 0.123)
    for step in range(1, len(x)):
        x[step] = 4 * x[step - 1] * (1 - x[step - 1])
    assert "thin_counts" in codes(transition_matrix(x[:300], boxes=256))
    found = transition_matrix(x, boxes=256)
    exact = np.diff(2 / np.pi * np.arcsin(np.sqrt(np.linspace(0, 1, 257))))
    assert np.abs(found.stationary - exact).sum() < 0.06
    assert "thin_counts" not in codes(found)
    assert (found.period, found.lifetimes) == (None, ())


def test_a_lag_over_half_the_period_is_flagged_and_does_not_fool_the_period():
    found = transition_matrix(circle(10, 1_000), lag=7)
    assert "aliasing" in codes(found)
    assert found.period == pytest.approx(10)
    assert "aliasing" not in codes(transition_matrix(circle(10, 1_000), lag=1))


@pytest.mark.parametrize("period", [5.3, 16, 24, 61.7, 500])
def test_a_limit_cycle_has_its_period_and_no_states(period):
    found = transition_matrix(circle(period, 4_000) * [1, 30])
    assert found.period == pytest.approx(period, rel=0.01)
    assert (found.lifetimes, found.diffusion) == ((), None)
    assert found.share_kept > 0.99


def test_a_figure_of_eight_does_not_report_twice_its_frequency():
    phase = 2 * np.pi * np.arange(6_000) / 666.2
    for shift in np.arange(0, np.pi, 0.5):
        found = transition_matrix(np.column_stack([np.sin(2 * phase + shift), np.sin(phase)]))
        assert found.period is None or found.period == pytest.approx(666.2, rel=0.05)


def test_drift_and_diffusion_of_a_noisy_rotation():
    angle = np.cumsum(0.05 + np.sqrt(0.02) * np.random.default_rng(1).normal(size=100_000))
    plane = np.column_stack([np.cos(angle), np.sin(angle)])
    found = transition_matrix(plane, Timeline.regular(len(plane), 0.1))
    assert found.drift == pytest.approx(0.5, rel=0.03)
    assert found.diffusion == pytest.approx(0.2, rel=0.08)
    assert found.markov_error < 0.02


@pytest.mark.parametrize("rows", [300, 5_000])
@pytest.mark.parametrize("seed", range(3))
def test_noise_has_no_period_and_no_states(rows, seed):
    random = np.random.default_rng(seed)
    red = remembering_noise(random, (rows, 3), 1, 20)
    white = random.normal(size=(rows, 3))
    records = {
        "white": white[:, :2],
        "white in three columns": white,
        "two clouds, visited at random": white[:, :2] + 8 * (white[:, 2:] > 0),
        "red": red[:, :2],
        "red in one column": red[:, 0],
        "smooth": relaxed(relaxed(red[:, :2], 0.8), 0.8),
        "coarsely rounded": np.rint(0.8 * red[:, 0]),
        "bursts": white[:, :2] * np.exp(0.7 * red[:, 2:]),
        "a still ring": noisy_ring(random, rows, drift=0),
    }
    for name, record in records.items():
        found = transition_matrix(record)
        assert (found.period, found.lifetimes) == (None, ()), name
        assert {"no_rotation", "no_states"} <= codes(found)


def test_the_projection_of_a_cycle_fails_the_markov_test():
    assert "not_markov" in codes(transition_matrix(circle(61.7, 4_000)[:, 0]))


@pytest.mark.parametrize("boxes", [6, 24])
def test_eigenvectors_against_a_dense_solver(boxes):
    found = transition_matrix(noisy_ring(np.random.default_rng(0), 20_000), boxes=boxes)
    matrix, values = dense(found), multipliers(found)
    left, right = found.left_eigenvectors, found.right_eigenvectors
    exact = np.sort(np.abs(scipy.linalg.eigvals(matrix)))[::-1]
    np.testing.assert_allclose(np.abs(values), exact[1 : len(values) + 1], atol=1e-8)
    np.testing.assert_allclose(matrix @ right, right * values, atol=1e-7)
    np.testing.assert_allclose(matrix.T @ left, left * values, atol=1e-7)
    np.testing.assert_allclose(left.T @ right, np.eye(len(values)), atol=1e-6)
    np.testing.assert_allclose(found.stationary @ matrix, found.stationary, atol=1e-9)
    assert values.imag.sum() == pytest.approx(0, abs=1e-12)


@given(st.lists(st.sampled_from([0, 1, 2, 3, 4, np.nan]), max_size=60), st.integers(1, 4))
def test_counts_equal_those_of_a_plain_loop(labels, lag):
    try:
        found = transition_matrix(np.array(labels, float), lag=lag)
    except InputError as error:
        assert error.code in {"too_few_rows", "all_equal", "lag_too_long", "no_return"}
        return
    counts = np.zeros((found.boxes_kept,) * 2)
    for row in range(len(labels) - lag):
        ends = found.box[row], found.box[row + lag]
        if min(ends) >= 0 and not np.isnan(labels[row : row + lag]).any():
            counts[ends] += 1
    np.testing.assert_allclose(dense(found), counts / counts.sum(axis=1, keepdims=True))
    assert found.matrix_count.sum() == counts.sum()


def test_units_offsets_and_a_sentinel_change_nothing():
    plane = noisy_ring(np.random.default_rng(0), 8_000)
    plain = transition_matrix(plane)
    kelvin = (313.15 + plane * [0.01, -0.3]).astype(np.float32)
    kelvin[4_000] = -999
    found = transition_matrix(kelvin, Timeline.regular(len(plane), 1e-3))
    assert found.period == pytest.approx(1e-3 * plain.period, rel=5e-3)
    assert "wild_rows" in codes(found)
    assert found.state[4_000] == found.box[4_000] == -1


def test_uneven_steps_are_resampled_and_rows_stay_aligned():
    time = np.cumsum(np.random.default_rng(0).uniform(0.8, 1.2, 3_000))
    plane = np.column_stack([np.cos(time / 10), np.sin(time / 10)])
    found = transition_matrix(plane, Timeline.from_times(time))
    assert "resampled" in codes(found)
    assert found.period == pytest.approx(20 * np.pi, rel=0.01)
    assert np.abs(found.box_centre[found.box] - plane).max() < found.box_width.max()


def test_a_fine_grid_in_three_coordinates_is_never_allocated():
    curve = np.tile(np.random.default_rng(0).random((50, 3)), (4, 1))
    found = transition_matrix(curve, boxes=100_000)
    assert found.boxes_occupied == 50
    assert found.period == pytest.approx(50)


@pytest.mark.parametrize(
    ("values", "settings", "code"),
    [
        (np.ones((50, 2)), {}, "all_equal"),
        (np.eye(4), {}, "too_many_columns"),
        ([0, 1], {}, "too_few_rows"),
        (np.arange(50), {"boxes": 50}, "no_return"),
        (circle(10, 100), {"lag": 100}, "lag_too_long"),
        (circle(10, 100), {"lag": 0}, "bad_parameter"),
        (circle(10, 100), {"sets": 11}, "bad_parameter"),
        (circle(10, 100), {"split": "sign", "split_mode": 1}, "bad_parameter"),
        (circle(10, 100), {"further": np.ones((7, 2))}, "bad_shape"),
    ],
)
def test_bad_input_is_named(values, settings, code):
    with pytest.raises(InputError) as raised:
        transition_matrix(values, **settings)
    assert raised.value.code == code
