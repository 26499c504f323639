"""The diffusion map on faulty records, with delays, and on a basis."""

import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from attractory.core.diffusion.map import diffusion_map
from attractory.core.errors import InputError
from attractory.core.timeline import Timeline
from tests.support.diffusion import circle, codes, message, oval, reference


def flagged(found):
    return np.flatnonzero(found.outlier).tolist()


def two_clouds(first, second):
    rows = np.random.default_rng(0).standard_normal((first + second, 2))
    rows[first:, 0] += 100
    return rows


@pytest.mark.parametrize("sizes", [(120, 80), (700, 300)])
def test_two_far_clouds_are_two_pieces_until_epsilon_joins_them(sizes):
    rows = two_clouds(*sizes)
    found = diffusion_map(rows, epsilon=1.0)
    assert found.pieces == sizes
    assert found.eigenvalues[1] == pytest.approx(1, abs=1e-12)
    assert found.eigenvalues == pytest.approx(reference(rows, 1.0).values[:13], abs=1e-7)
    assert found.disc_ratios is None
    assert "no_disc_test" in codes(found)
    joining = float(re.search(r"ε = (\S+) would", message(found, "separate_pieces"))[1])
    assert diffusion_map(rows, epsilon=joining).pieces == (len(rows),)


def test_the_default_epsilon_stops_growing_and_reports_pieces():
    found = diffusion_map(two_clouds(400, 100), landmarks=250)
    assert found.pieces == (400, 100)
    assert "about 400, 100 rows" in message(found, "separate_pieces")


def test_an_epsilon_that_is_far_off_is_named():
    rows = oval(700)
    assert "separate_pieces" in codes(diffusion_map(rows, epsilon=1e-9))
    assert "unresolved_coordinates" in codes(diffusion_map(rows, epsilon=1e7))


@pytest.mark.parametrize("landmarks", [5_000, 100])
def test_a_frozen_logger(landmarks):
    rows = np.insert(circle(200), [70] * 50, circle(200)[70], axis=0)
    found = diffusion_map(rows, landmarks=landmarks)
    assert found.epsilon > 0
    assert found.repeated_rows == 50
    assert (found.embedding[70:121] == found.embedding[70]).all()
    assert codes(found) == {"repeated_rows"}


@pytest.mark.parametrize("standardize", [False, True])
@pytest.mark.parametrize("sentinel", [-999.0, 9.9e37, 1e300])
def test_a_wild_row_is_flagged_in_its_place_and_changes_nothing(sentinel, standardize):
    ring = oval(200)
    clean = diffusion_map(ring, standardize=standardize)
    found = diffusion_map(np.insert(ring, 77, sentinel, axis=0), standardize=standardize)
    assert flagged(found) == [77]
    assert found.timeline.segment_count == 2
    assert codes(found) == {"wild_rows"}
    np.testing.assert_allclose(np.delete(found.embedding, 77, axis=0), clean.embedding, atol=1e-9)


def test_many_sentinels_in_one_column_are_all_wild():
    rows = oval(3_000)
    rows[500:650, 1] = -999
    assert flagged(diffusion_map(rows, landmarks=500)) == list(range(500, 650))


def test_a_sentinel_in_a_quiet_column_is_found_before_standardising():
    rows = oval(600) * [1e4, 1e4, 0.01]
    rows[300, 2] = -999
    assert flagged(diffusion_map(rows, standardize=True)) == [300]


def test_the_start_up_of_a_cycle_that_retraces_itself_is_not_wild():
    step = np.arange(3_000)
    radius = 1 / np.sqrt(1 + 1e4 * np.exp(-step / 30))
    rows = radius[:, None] * np.tile(circle(50), (60, 1))
    assert not diffusion_map(rows).outlier.any()


def test_rows_beyond_the_landmarks_reach_land_on_the_nearest_and_are_flagged():
    rows = oval(2_000)
    plain = diffusion_map(rows, epsilon=0.01, landmarks=400)
    stray = np.setdiff1d(np.arange(900, 905), plain.landmark_row)[0]
    rows[stray] = [1.45, 0, 0.3]
    found = diffusion_map(rows, epsilon=0.01, landmarks=400)
    assert flagged(found) == [stray]
    assert "far_rows" in codes(found)
    nearest = np.linalg.norm(oval(2_000) - rows[stray], axis=1).argmin()
    np.testing.assert_allclose(found.embedding[stray, :2], found.embedding[nearest, :2], atol=0.15)


def test_missing_rows_stay_in_place():
    rows = oval(300)
    rows[[5, 200], 1] = np.nan, np.inf
    found = diffusion_map(rows)
    assert np.flatnonzero(np.isnan(found.embedding[:, 0])).tolist() == [5, 200]
    assert not found.outlier.any()


def test_the_count_of_coordinates():
    assert diffusion_map(oval(6)).embedding.shape == (6, 5)
    with pytest.raises(InputError, match="at most 49 coordinates"):
        diffusion_map(oval(50), count=60)


def test_equal_rows_and_a_dead_sensor():
    with pytest.raises(InputError) as refusal:
        diffusion_map(np.full((100, 3), 313.15))
    assert refusal.value.code == "constant_data"
    found = diffusion_map(np.insert(oval(300), 1, 313.15, axis=1), standardize=True)
    assert "column_2" in message(found, "dead_columns")
    alive = diffusion_map(oval(300), standardize=True)
    assert found.eigenvalues == pytest.approx(alive.eigenvalues)


def test_kelvin_in_float32_equals_the_centred_values():
    kelvin = (313.15 + 0.01 * oval(2_000, noise=0.1)).astype(np.float32)
    found = diffusion_map(kelvin, landmarks=800)
    centred = diffusion_map(kelvin.astype(float) - 313.15, landmarks=800)
    assert found.epsilon == pytest.approx(centred.epsilon, rel=1e-9)
    np.testing.assert_allclose(found.embedding, centred.embedding, atol=1e-3)


def test_coarse_rounding():
    signal = 0.005 * oval(600, noise=0.1)
    assert "0.001" in message(diffusion_map(20 + signal.round(3)), "coarse_rounding")
    assert not diffusion_map(20 + signal.round(5)).warnings
    assert "coarse_rounding" not in codes(diffusion_map(np.tile(circle(10), (30, 1))))


@pytest.mark.parametrize(
    "settings",
    [
        {"epsilon": 0},
        {"epsilon": np.nan},
        {"epsilon": 1e-300},
        {"epsilon": 1e300},
        {"epsilon_rule": "best"},
        {"alpha": 2},
        {"count": 0},
        {"count": 2.5},
        {"landmarks": 1},
        {"landmarks": 10**6},
        {"delays": -1},
        {"delay_lag": 0},
    ],
)
def test_bad_settings_are_named(settings):
    with pytest.raises(InputError, match=next(iter(settings))):
        diffusion_map(oval(50), **settings)


@pytest.mark.parametrize("factor", [1e-170, 1e170])
def test_values_that_cannot_be_squared_are_refused(factor):
    with pytest.raises(InputError, match="scale"):
        diffusion_map(factor * oval(50))


@given(
    arrays(
        float,
        st.tuples(st.integers(1, 60), st.integers(1, 3)),
        elements=st.sampled_from([0, 1, 2.5, -999, np.nan]) | st.floats(-2, 2, width=16),
    ),
    st.integers(0, 2),
    st.booleans(),
    st.booleans(),
    st.sampled_from([2, 10, 5_000]),
)
def test_any_small_record_gets_a_spectrum_or_a_reason(rows, delays, standardize, exact, landmarks):
    try:
        found = diffusion_map(
            rows, delays=delays, standardize=standardize, exact=exact, landmarks=landmarks
        )
    except InputError:
        return
    assert np.isfinite(found.embedding[found.timeline.present]).all()
    assert (np.diff(found.eigenvalues) <= 0).all()
    assert found.eigenvalues[-1] > 0


def test_delays_stack_the_past_and_never_cross_a_gap_or_a_wild_row():
    rows = oval(400)[:, :1]
    rows[300] = -999
    time = np.arange(400) + 50.0 * (np.arange(400) >= 150)
    found = diffusion_map(rows, Timeline.from_times(time), delays=2, epsilon=0.2)
    assert found.delay_lag == 4, "cos(0.21 s) first falls under 0.7 at s = 4"
    kept = np.r_[8:150, 158:300, 309:400]
    assert np.flatnonzero(found.timeline.present).tolist() == kept.tolist()
    assert flagged(found) == [300]
    stacked = np.hstack([rows[kept], rows[kept - 4], rows[kept - 8]])
    assert found.eigenvalues == pytest.approx(reference(stacked, 0.2).values[:13])


def test_delays_on_uneven_steps_reach_back_by_equal_times():
    time = np.cumsum(np.random.default_rng(0).uniform(0.7, 1.3, 500))
    timeline = Timeline.from_times(time)
    found = diffusion_map(np.cos(0.1 * time), timeline, delays=1, delay_lag=12, epsilon=0.1)
    assert "resampled" in codes(found)
    kept = time[found.timeline.present]
    stacked = np.cos(0.1 * np.column_stack([kept, kept - 12 * timeline.dt]))
    assert found.eigenvalues == pytest.approx(reference(stacked, 0.1).values[:13], abs=1e-3)


def test_white_noise_on_a_slow_signal_does_not_shorten_the_automatic_lag():
    rows = np.sin(2 * np.pi * np.arange(5_000) / 250)
    rows += np.random.default_rng(0).normal(0, 0.5, 5_000)
    found = diffusion_map(rows, delays=3, count=2, landmarks=200)
    assert found.delay_lag == pytest.approx(250 * np.arccos(0.7) / (2 * np.pi), rel=0.15)


def test_an_automatic_lag_leaves_most_of_a_slow_record():
    found = diffusion_map(np.linspace(0, 1, 400) ** 2, delays=8)
    assert found.timeline.present.mean() >= 0.75


@pytest.mark.parametrize("settings", [{}, {"landmarks": 200}, {"landmarks": 200, "exact": True}])
def test_a_record_lands_where_it_is_in_its_own_basis(settings):
    rows = oval(900) * [1, 50, 3]
    basis = diffusion_map(rows, standardize=True, delays=2, **settings)
    placed = diffusion_map(rows[400:600], basis=basis)
    reach = 2 * basis.delay_lag
    assert np.isnan(placed.embedding[:reach]).all()
    np.testing.assert_allclose(
        placed.embedding[reach:], basis.embedding[400:600][reach:], atol=2e-3
    )
    assert placed.eigenvalues is basis.eigenvalues


def test_a_record_that_leaves_the_basis_is_flagged():
    basis = diffusion_map(oval(300))
    rows = oval(100, seed=1)
    rows[10], rows[20] = 5, 1e300
    assert flagged(diffusion_map(rows, basis=basis)) == [10, 20]
    assert diffusion_map(rows + 1e9, basis=basis).outlier.all()


def test_a_basis_keeps_its_delay_in_time():
    rows = oval(600)
    basis = diffusion_map(rows, Timeline.regular(600, 1.0), delays=1, delay_lag=6)
    placed = diffusion_map(rows[::2], Timeline.regular(300, 2.0), basis=basis)
    np.testing.assert_allclose(placed.embedding, basis.embedding[::2], atol=1e-4)
    with pytest.raises(InputError, match="not a whole number"):
        diffusion_map(rows[::4], Timeline.regular(150, 4.0), basis=basis)


def test_a_basis_refuses_other_columns_and_settings():
    basis = diffusion_map(oval(100))
    with pytest.raises(InputError, match="3 columns"):
        diffusion_map(circle(50), basis=basis)
    with pytest.raises(InputError, match="fixes epsilon"):
        diffusion_map(oval(50), basis=basis, epsilon=7.0)


@pytest.mark.parametrize("noise", [0.0, 1e-4])
def test_a_record_that_rings_down_and_rests_is_one_piece(noise):
    step = np.arange(2_000)
    rows = np.exp(-step / 60)[:, None] * np.column_stack([np.cos(0.3 * step), np.sin(0.3 * step)])
    found = diffusion_map(rows + noise * np.random.default_rng(0).standard_normal(rows.shape))
    assert len(found.pieces) == 1
    assert found.pieces[0] > 1_950
    assert found.eigenvalues[1] < 0.999


def test_exact_on_a_record_of_a_few_repeated_levels():
    random = np.random.default_rng(0)
    rows = random.standard_normal((14, 1))[random.integers(0, 14, 500)]
    found = diffusion_map(rows, epsilon=75.0, exact=True, landmarks=60)
    assert found.eigenvalues == pytest.approx(reference(rows, 75.0).values[:13], abs=1e-10)


def test_one_row_fewer_leaves_the_default_epsilon_of_a_ring():
    angle = np.arange(200) * 2 * np.pi / 200
    whole = np.column_stack([np.cos(angle), np.sin(angle)])
    spoilt = whole.copy()
    spoilt[7] = -999
    assert diffusion_map(spoilt).epsilon == pytest.approx(diffusion_map(whole).epsilon)
