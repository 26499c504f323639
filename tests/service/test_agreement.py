from types import SimpleNamespace

import pytest

from attractory.analyses.agreement import verdict


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        ({"stress": 2e-16}, {"stress": 2e-16}, "identical"),
        ({"stress": 2e-16}, {"stress": 3e-16}, "close"),
        ({"stress": 0.2}, {"stress": 0.2001}, "different"),
        ({"value": 2e-16, "unit": "1/s"}, {"value": 3e-16, "unit": "1/s"}, "different"),
        ({"distance": [0, 2e-16]}, {"distance": [0, 3e-16]}, "different"),
    ],
)
def test_round_off_is_no_difference_but_a_small_quantity_is(first, second, expected):
    results = (SimpleNamespace(values=values, arrays={}) for values in (first, second))
    assert verdict(*results) == expected
