"""Numbers as a reader would write them: no more digits than are known, and with their units."""

import math

from attractory.core.results import Estimate

MOST_DIGITS = 5
SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


def quantity(value: float, unit: str = "", digits: int = 4) -> str:
    """Such as "514.2 s"."""
    place = _magnitude(value) - digits + 1
    counted = unit == "sample" and float(value).is_integer()
    return _with_unit("{}", (value,), 0 if counted else place, unit)


def with_interval(estimate: Estimate) -> str:
    """Such as "276 ± 12 s", or "276 s (190 to 400)" where the interval is lopsided."""
    value, below, above = (
        estimate.value,
        estimate.value - estimate.low,
        estimate.high - estimate.value,
    )
    if not math.isfinite(half := (below + above) / 2):
        return quantity(value, estimate.unit, 2)
    finest = _magnitude(value) - MOST_DIGITS + 1
    if half < 10.0**finest / 2:
        return quantity(value, estimate.unit, MOST_DIGITS)
    # An error that starts with 1 or 2 gets a second digit.
    place = max(min(_magnitude(half / 3), _magnitude(value) - 1), finest)
    if max(below, above) < 1.25 * min(below, above):
        return _with_unit("{} ± {}", (value, half), place, estimate.unit)
    low, high = (quantity(end, digits=2) for end in (estimate.low, estimate.high))
    if place < _magnitude(value) - 1:
        low, high = (_with_unit("{}", (end,), place, "") for end in (estimate.low, estimate.high))
    return f"{_with_unit('{}', (value,), place, estimate.unit)} ({low} to {high})"


def frequency_unit(time_unit: str) -> str:
    return "Hz" if time_unit == "s" else f"per {time_unit}"


def as_frequency(drift: Estimate, time_unit: str) -> Estimate:
    low, high = sorted(abs(end) / math.tau for end in (drift.low, drift.high))
    return Estimate(abs(drift.value) / math.tau, low, high, frequency_unit(time_unit))


def as_period(drift: Estimate, time_unit: str) -> Estimate:
    cycles = as_frequency(drift, time_unit)
    return Estimate(1 / cycles.value, 1 / cycles.high, 1 / cycles.low, time_unit)


def _with_unit(pattern: str, numbers: tuple[float, ...], place: int, unit: str) -> str:
    """The numbers rounded to 10^place, with one power of ten if they are very large or small."""
    power = _magnitude(max(map(abs, numbers)))
    power = 0 if -4 <= power < 7 else power
    decimals = max(power - place, 0)
    text = pattern.format(
        *(f"{round(n / 10.0**power, power - place):,.{decimals}f}" for n in numbers)
    )
    if power:
        scaled = f"({text})" if len(numbers) > 1 else text
        text = f"{scaled} × 10{str(power).translate(SUPERSCRIPTS)}"
    return f"{text.replace('-', '−')} {'samples' if unit == 'sample' else unit}".strip()


def _magnitude(number: float) -> int:
    return math.floor(math.log10(abs(number))) if number else 0
