from types import SimpleNamespace

import pytest

from attractory.core.explore.findings import of_rotation
from attractory.core.explore.periods import compare_periods
from attractory.core.explore.phrases import as_period, quantity, with_interval
from attractory.core.results import Estimate
from attractory.core.timeline import Timeline


@pytest.mark.parametrize(
    ("estimate", "text"),
    [
        ((276.2, 264.4, 288.6, "s"), "276 ± 12 s"),
        ((55.2, 51.1, 59.4, "s"), "55 ± 4 s"),
        ((272.0, 198.0, 371.0, "s"), "270 s (200 to 370)"),
        ((-0.011846, -0.01294, -0.01075, "rad/s"), "−0.0118 ± 0.0011 rad/s"),
        ((2.151e-5, 1.75e-5, 2.55e-5, "rad²/s³"), "(2.2 ± 0.4) × 10⁻⁵ rad²/s³"),
        ((2.0e-5, 1.0e-5, 4.0e-5, "1/s"), "2.0 × 10⁻⁵ 1/s (1.0 × 10⁻⁵ to 4.0 × 10⁻⁵)"),
        ((20.943951, 20.943951, 20.943951, "sample"), "20.944 samples"),
        ((31_552.0, 30_600.0, 32_500.0, "h"), "31,600 ± 1,000 h"),
    ],
)
def test_an_estimate_shows_only_the_digits_that_are_known(estimate, text):
    assert with_interval(Estimate(*estimate)) == text


def test_quantities_and_periods():
    assert [quantity(514.17, "s"), quantity(8.0, "sample")] == ["514.2 s", "8 samples"]
    period = as_period(Estimate(-2.0, -4.0, -1.0, "rad/s"), "s")
    assert (period.low, period.value, period.high) == pytest.approx((1.5708, 3.1416, 6.2832), 1e-4)


@pytest.mark.parametrize(
    ("koopman", "dmd", "chain", "period", "agreed", "words"),
    [
        (10.0, 10.2, 9.9, 10.0, True, "The methods agree"),
        (20.0, 10.0, 10.1, 10.0, False, "disagree on the period, Koopman analysis standing apart"),
        (10.0, 20.0, None, None, False, "no single period"),
        (None, None, 10.0, None, None, "No rotation was confirmed"),
        (None, None, None, None, None, "No rotation or oscillation"),
    ],
)
def test_a_period_needs_a_second_method(koopman, dmd, chain, period, agreed, words):
    koopman, dmd, chain = (SimpleNamespace(period=found) for found in (koopman, dmd, chain))
    view = SimpleNamespace(peaks=(), koopman=koopman, dmd=dmd, timeline=Timeline.regular(9))
    rotation = compare_periods(view, chain, None)
    assert (rotation.period, rotation.agreed) == (period, agreed)
    assert words in " ".join(of_rotation(rotation, view, None))
