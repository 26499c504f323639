import numpy as np
import pytest

from attractory.core.errors import InputError
from attractory.core.flows.convection import convection
from attractory.core.rings.agreement import ring_agreement
from attractory.core.rings.fit import ring_fit
from tests.support.chains import codes

UNEVEN = np.array([0, 20, 75, 160, 200, 290.0])
ANGLE = np.linspace(-3, 3, 400)


def cosine(azimuths, angle=ANGLE, amplitude=2.0):
    return 313 + amplitude * np.cos(np.radians(azimuths) - angle[:, None])


def test_uneven_rings_are_fitted_exactly():
    rows = np.hstack([cosine(UNEVEN), cosine(UNEVEN + 10, amplitude=0.5)])
    fit = ring_fit(rows, rings=2, azimuths=[*UNEVEN, *(UNEVEN + 10)])
    np.testing.assert_allclose(fit.amplitude, np.tile([2, 0.5], (400, 1)))
    np.testing.assert_allclose(fit.angle, np.column_stack([ANGLE, ANGLE]), atol=1e-9)
    np.testing.assert_allclose(fit.roll_angle, ANGLE, atol=1e-9)
    np.testing.assert_allclose(fit.ring_mean, 313)
    assert fit.explained == pytest.approx(1)
    assert (fit.shares, fit.lifetimes) == ((1, 0, 0), ())


def test_dead_sensors_gaps_and_sentinels_are_left_out():
    rows = cosine(np.arange(8) * 45)
    rows[:, 1], rows[:, 4] = np.nan, 0
    rows[10, 0], rows[20, 2], rows[30, 3] = np.nan, -999, np.inf
    rows[100:160, 6] = -999
    rows[40, :6] = np.nan
    fit = ring_fit(rows)
    fitted = np.arange(400) != 40
    np.testing.assert_allclose(fit.angle[fitted, 0], ANGLE[fitted], atol=1e-9)
    assert fit.state[40] == -1
    assert np.isnan(fit.roll_angle[40])
    assert {"dead_sensors", "missing_readings", "missing_rows"} <= codes(fit)


@pytest.mark.parametrize("decimals", [0, 6])
def test_a_sensor_that_sticks_is_left_out_from_then_on(decimals):
    rows = (cosine(np.arange(8) * 45, amplitude=40.0)).round(decimals)
    assert "stuck_sensors" not in codes(ring_fit(rows))
    rows[150:, 2] = rows[150, 2]
    fit = ring_fit(rows)
    np.testing.assert_allclose(fit.angle[:, 0], ANGLE, atol=0.02)
    assert "stuck_sensors" in codes(fit)


def test_a_long_fault_of_the_whole_logger_counts_as_missing():
    rows = cosine(UNEVEN)
    rows[100:140] = -999
    fit = ring_fit(rows, azimuths=UNEVEN)
    assert np.flatnonzero(fit.state == -1).tolist() == list(range(100, 140))
    assert fit.mean_amplitude == pytest.approx([2])


def test_sensors_that_all_read_alike_show_no_roll():
    fit = ring_fit(np.outer(np.sin(ANGLE) + 313, np.ones(6)), azimuths=UNEVEN)
    assert (fit.explained, fit.amplitude.max()) == (0, 0)
    assert "no_roll" in codes(fit)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_rows_with_gaps_agree_with_plain_least_squares(dtype):
    random = np.random.default_rng(0)
    rows = random.normal(size=(300, 6)).astype(dtype)
    rows[np.arange(0, 300, 2), random.integers(6, size=150)] = np.nan
    design = cosine(UNEVEN, np.array([0, np.pi / 2]), 1).T - 313
    design = np.column_stack([np.ones(6), design])
    level, a, b = np.transpose(
        [np.linalg.lstsq(design[~np.isnan(row)], row[~np.isnan(row)])[0] for row in rows]
    )
    fit = ring_fit(rows, azimuths=UNEVEN)
    found = np.hstack([fit.ring_mean, fit.amplitude, fit.angle]).T
    np.testing.assert_allclose(found, [level, np.hypot(a, b), np.arctan2(b, a)], atol=1e-10)


def test_rolls_are_classed_by_the_angle_between_the_end_rings():
    apart = np.radians([0, 59, -59, 61, 119, 121, 180, 0])
    bottom = cosine(UNEVEN, 3 + apart)
    bottom[-1] = cosine(UNEVEN, np.array([3]), amplitude=0.1)
    top = cosine(UNEVEN, np.full(8, 3)) + np.arange(8)[:, None]
    fit = ring_fit(np.hstack([top, bottom]), rings=2, azimuths=UNEVEN)
    assert fit.state.tolist() == [0, 0, 0, 2, 2, 1, 1, 2]


@pytest.mark.parametrize("lives", [(270, 53), (53, 270)])
def test_the_convection_flow(lives):
    flow = convection(100_000, single_life=lives[0], double_life=lives[1])
    fit = ring_fit(flow.values, flow.timeline, rings=3)
    assert [life.value for life in fit.lifetimes] == pytest.approx(lives, rel=0.15)
    defined = fit.state < 2
    assert np.mean(fit.state[defined] == flow.double_roll[defined]) > 0.95
    error = np.angle(np.exp(1j * (fit.roll_angle - flow.angle)))
    assert np.sqrt(np.nanmean(error**2)) < 0.17
    assert np.isnan(fit.roll_angle[flow.double_roll]).mean() > 0.85


def test_the_number_of_rings_is_found():
    values = convection(3_000).values
    assert [ring_fit(values[:, : 8 * rings]).rings for rings in (1, 2, 3)] == [1, 2, 3]
    assert ring_fit(np.tile(cosine(UNEVEN), 2), azimuths=UNEVEN).rings == 2


@pytest.mark.parametrize("rings", [None, 3])
def test_noise_shows_no_roll(rings):
    fit = ring_fit(np.random.default_rng(0).normal(size=(3_000, 24)), rings=rings)
    assert "no_roll" in codes(fit)
    assert fit.lifetimes == ()
    assert np.isnan(fit.roll_angle).all()


@pytest.mark.parametrize(
    ("settings", "code"),
    [
        ({"rings": 4}, "bad_parameter"),
        ({"rings": 3}, "bad_parameter"),
        ({"azimuths": [0, 90]}, "bad_parameter"),
        ({"azimuths": [0, 180] * 3}, "too_few_sensors"),
        ({"azimuths": np.radians(UNEVEN)}, "too_few_sensors"),
    ],
)
def test_bad_geometry_is_named(settings, code):
    with pytest.raises(InputError) as raised:
        ring_fit(cosine(UNEVEN), **settings)
    assert raised.value.code == code


@pytest.mark.parametrize("handedness", [1, -1])
def test_agreement_finds_the_handedness(handedness):
    flow = convection()
    fit = ring_fit(flow.values, flow.timeline, rings=3)
    point = np.where(flow.double_roll, 0.1, 1) * np.exp(1j * (handedness * flow.angle + 2))
    plane = np.column_stack([point.real, point.imag])
    found = ring_agreement(fit, plane, (~flow.double_roll).astype(int))
    assert (found.handedness, found.single_roll_state) == (handedness, 1)
    assert found.angle_error < 0.15
    assert found.radius_correlation > 0.8
    assert found.state_agreement > 0.95
    unrelated = ring_agreement(fit, np.random.default_rng(0).normal(size=plane.shape))
    assert unrelated.handedness is None
    assert codes(unrelated) == {"angles_disagree"}
