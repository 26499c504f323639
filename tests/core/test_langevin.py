import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from attractory.core.errors import InputError
from attractory.core.flows.convection import langevin_angle
from attractory.core.flows.noise import remembering_noise
from attractory.core.langevin.curve import Curve, weighted
from attractory.core.langevin.displacement import displacements
from attractory.core.langevin.model import langevin
from attractory.core.timeline import Timeline

DT, DRIFT, DIFFUSION, DAMPING = 3.4, 0.01222, 9.74e-3, 0.047
TURN = 2 * np.pi


def wandering(rows, seed=0, dt=DT, drift=DRIFT):
    angle = langevin_angle(np.random.default_rng(seed), rows, dt, drift, DIFFUSION, DAMPING)
    return angle, Timeline.regular(rows, dt, "s")


def circle(angle):
    return np.column_stack([np.cos(angle), np.sin(angle)])


def codes(result):
    return {caveat.code for caveat in result.warnings}


def covers(estimate, truth):
    return estimate.low <= truth <= estimate.high


def assert_recovered(result, diffusion=0.08, damping=0.16):
    assert result.diffusion.value == pytest.approx(DIFFUSION, rel=diffusion)
    assert result.damping.value == pytest.approx(DAMPING, rel=damping)


@pytest.fixture(scope="module")
def long_angle():
    return wandering(200_000)


def test_the_curve_has_the_known_variance():
    curve = Curve(DIFFUSION, DIFFUSION / DAMPING, DAMPING, 0.0)
    assert curve(np.array(34.0)) == pytest.approx(0.16584955, rel=1e-7)


def test_a_long_record_gives_the_known_coefficients(long_angle):
    result = langevin(*long_angle)
    assert_recovered(result, 0.05, 0.05)
    assert result.drift.value == pytest.approx(DRIFT, rel=0.03)
    assert result.ballistic.value == pytest.approx(2.2889e-4, rel=0.02)
    assert result.forcing.value == pytest.approx(2.151566e-5, rel=0.05)
    assert result.forcing.value == pytest.approx(result.damping.value**2 * result.diffusion.value)
    measured = np.exp(np.interp(np.log(34), np.log(result.lag_time), np.log(result.variance)))
    assert measured == pytest.approx(0.16584955, rel=0.03)
    assert (result.drift.unit, result.diffusion.unit) == ("rad/s", "rad²/s")
    assert result.diffusion_ungated == pytest.approx(result.diffusion.value)
    assert result.drift_sign_known
    assert (result.share_dropped, result.radius, result.warnings) == (0, None, ())


def test_displacements_equal_a_direct_count_within_spans():
    x = np.random.default_rng(0).standard_normal(3_000).cumsum()
    spans = np.array([[0, 700], [700, 701], [750, 1_900], [1_900, 3_000]])
    moved = displacements(x, spans)
    drift = np.concatenate([np.diff(x[a:b]) for a, b in spans]).mean()
    assert moved.drifts[0] == pytest.approx(drift)
    for place, lag in enumerate(moved.lags):
        moves = np.concatenate([x[a:b][lag:] - x[a:b][:-lag] for a, b in spans])
        direct = np.mean((moves - drift * lag) ** 2) / (1 - lag / moved.pairs[0])
        thinning = 0.5 / np.sqrt(moved.stretches[place]) if lag >= 16 else 1e-9
        assert moved.variance[place] == pytest.approx(direct, rel=thinning)
        assert moved.pairs_at(lag) == len(moves)


def test_the_weights_make_the_errors_of_unit_size():
    truth = Curve(DIFFUSION * DT, DIFFUSION / DAMPING, DAMPING * DT, 0.0)
    spans = np.arange(0, 4_000, 200)[:, None] + [0, 200]
    errors = []
    for seed in range(100):
        near = weighted(displacements(wandering(4_000, seed)[0], spans).at(slice(12)), truth)
        errors.append(near.whiten[-3:] @ (near.moved.variance - truth(near.moved.lags)))
    np.testing.assert_allclose(np.cov(np.transpose(errors)), np.eye(3), atol=0.45)


@pytest.mark.parametrize("rows", [1_000, 9_280])
def test_intervals_cover_the_truth(rows):
    results = [langevin(*wandering(rows, seed)) for seed in range(100)]
    for name, truth in (("drift", DRIFT), ("diffusion", DIFFUSION), ("damping", DAMPING)):
        assert 85 <= sum(covers(getattr(result, name), truth) for result in results) <= 99, name


@pytest.mark.parametrize("shape", [lambda angle: angle % TURN, circle])
def test_a_steady_rotation_has_no_diffusion(shape):
    result = langevin(shape(0.3 * np.arange(1_000)))
    assert result.drift.value == pytest.approx(0.3, rel=1e-9)
    assert result.diffusion.value == 0
    assert result.diffusion.high < 1e-12
    assert result.damping is result.forcing is result.ballistic is None
    assert codes(result) == {"no_diffusion"}


@pytest.mark.parametrize("noise", [0.0, 0.3])
def test_a_random_walk_has_diffusion_alone(noise):
    random = np.random.default_rng(1)
    angle = random.normal(0.1, 0.1, 100_000).cumsum() + noise * random.standard_normal(100_000)
    result = langevin(angle % TURN)
    assert result.diffusion.value == pytest.approx(0.01, rel=0.08)
    assert result.damping is None
    assert codes(result) == {"no_damping"}


def test_an_angle_held_in_place_has_only_a_bound():
    angle = 0.4 * remembering_noise(np.random.default_rng(0), (50_000,), 1.0, memory=20.0)
    result = langevin(angle)
    assert result.diffusion.value == 0
    assert result.drift.low <= 0 <= result.drift.high
    assert result.diffusion.high < 1e-3  # over short lags it spreads at 0.016


def test_brief_stretches_leave_room_for_a_larger_diffusion():
    """They end within the bend, so the error is even in 1 / D and not in log D."""
    found = []
    for seed in range(100):
        angle, timeline = wandering(1_600, seed)
        valid = np.random.default_rng([seed, 1]).random(len(angle)) > 1 / 16
        found.append(langevin(angle, timeline, valid=valid).diffusion)
    given = [each for each in found if each]
    assert len(given) >= 80
    assert sum(covers(each, DIFFUSION) for each in given) >= 0.93 * len(given)


def test_one_event_does_not_pass_for_diffusion():
    angle, timeline = wandering(9_280)
    angle[4_000:] += 1.4 * np.minimum(np.arange(5_280), 20)
    result = langevin(angle, timeline)
    assert result.diffusion is None
    assert "unsteady_angle" in codes(result)


def test_fifty_angles_get_a_wide_drift_and_a_named_refusal_of_the_rest():
    results = [langevin(*wandering(50, seed)) for seed in range(60)]
    assert sum(covers(result.drift, DRIFT) for result in results) >= 51
    for result in results:
        assert result.lag_time.max() < 10 * DT
        assert result.diffusion is None
        assert codes(result) == {"record_too_short"}


@pytest.mark.parametrize("lowest", [-np.pi, 0.0])
@pytest.mark.parametrize("drift", [DRIFT, -DRIFT])
def test_wrapping_changes_nothing(lowest, drift):
    angle, timeline = wandering(5_000, drift=drift)
    plain, wrapped = langevin(angle, timeline), langevin((angle - lowest) % TURN + lowest, timeline)
    assert np.sign(wrapped.drift.value) == np.sign(drift)
    for name in ("drift", "diffusion", "damping"):
        assert getattr(wrapped, name).value == pytest.approx(getattr(plain, name).value)


@pytest.mark.parametrize("lowest", [-180, 0])
def test_wrapped_degrees_are_named(lowest):
    degrees = (np.degrees(wandering(2_000)[0]) - lowest) % 360 + lowest
    with pytest.raises(InputError, match="degrees") as raised:
        langevin(degrees)
    assert raised.value.code == "angle_in_degrees"


def test_a_sentinel_is_refused_in_an_angle_and_left_out_of_a_plane():
    angle, timeline = wandering(5_000)
    clean, plane, angle = langevin(angle, timeline), circle(angle), angle % TURN
    angle[100] = plane[100, 0] = -999
    with pytest.raises(InputError, match="jumps by"):
        langevin(angle, timeline)
    result = langevin(plane, timeline)
    assert not result.angle_valid[100]
    assert result.diffusion.value == pytest.approx(clean.diffusion.value, rel=0.02)


def test_steps_near_half_a_turn_are_flagged():
    angle = np.random.default_rng(0).normal(3.0, 0.1, 2_000).cumsum()
    result = langevin(angle % TURN)
    assert "sampled_too_slowly" in codes(result)
    assert result.drift.value == pytest.approx(3.0, rel=0.01)


def test_no_pair_crosses_a_gap(long_angle):
    angle, _ = long_angle
    run = np.arange(len(angle)) // 500
    jumps = np.random.default_rng(0).uniform(0, TURN, run.max() + 1)[run]
    timeline = Timeline.from_times(DT * np.arange(len(angle)) + 1e3 * run)
    assert_recovered(langevin((angle + jumps) % TURN, timeline))


def test_uneven_steps_are_resampled():
    fine, _ = wandering(400_000, dt=DT / 10)
    rows = np.random.default_rng(0).integers(7, 14, 39_000).cumsum()
    timeline = Timeline.from_times(rows * DT / 10)
    for values in (fine[rows] % TURN, circle(fine[rows])):
        result = langevin(values, timeline)
        assert "resampled" in codes(result)
        assert_recovered(result, 0.12, 0.16)
        np.testing.assert_allclose(np.diff(result.angle), np.diff(fine[rows]), atol=1e-9)


def test_the_unit_of_time_changes_no_conclusion():
    angle, timeline = wandering(5_000)
    seconds, hours = langevin(angle, timeline), langevin(angle, Timeline.regular(5_000, DT / 3600))
    assert hours.damping.high == pytest.approx(3600 * seconds.damping.high)
    assert hours.forcing.low == pytest.approx(3600**3 * seconds.forcing.low)


def test_two_slopes_are_fitted_apart(long_angle):
    result = langevin(*long_angle, method="two-slope")
    lag, variance = result.lag_time, result.variance
    short = lag < 1 / DAMPING
    ballistic = variance[short] @ lag[short] ** 2 / np.sum(lag[short] ** 4)
    assert result.ballistic.value == pytest.approx(ballistic)
    assert 0.75 * DIFFUSION < result.diffusion.value < DIFFUSION
    assert result.damping.value == pytest.approx(2 * ballistic / result.diffusion.value)
    assert codes(result) == {"two_slope"}


@pytest.mark.parametrize(
    ("values", "settings", "code"),
    [
        (np.zeros(5), {}, "too_few_rows"),
        (np.zeros((50, 3)), {}, "bad_width"),
        (np.zeros(50), {"method": "best"}, "bad_parameter"),
        (np.zeros(50), {"handedness": 0}, "bad_parameter"),
        (np.zeros(50), {"valid": np.ones(9, bool)}, "bad_shape"),
        (np.zeros((50, 2)), {}, "flat_plane"),
        (np.arange(50.0)[:, None] * [1, 2], {}, "flat_plane"),
    ],
)
def test_bad_input_is_named(values, settings, code):
    with pytest.raises(InputError) as raised:
        langevin(values, **settings)
    assert raised.value.code == code


@given(
    seed=st.integers(0, 10_000),
    rows=st.sampled_from([20, 23, 60, 300, 2_000]),
    width=st.integers(1, 2),
    sums=st.integers(0, 2),
    scale=st.sampled_from([1e-12, 0.03, 1.0, 1e9]),
    missing=st.sampled_from([0.0, 0.05, 0.5]),
    rounded=st.booleans(),
)
def test_any_record_gives_finite_numbers_or_a_reason(
    seed, rows, width, sums, scale, missing, rounded
):
    random = np.random.default_rng(seed)
    values = random.standard_t(2, (rows, width))
    for _ in range(sums):
        values = values.cumsum(axis=0)
    values = scale * (np.rint(values / 3) if rounded else values)
    values[random.random(rows) < missing] = np.nan
    try:
        result = langevin(values)
    except InputError:
        return
    for estimate in (result.drift, result.diffusion, result.damping):
        if estimate is None:
            assert result.warnings
        else:
            assert -np.inf < estimate.low <= estimate.value <= estimate.high < np.inf
