"""Dates that are saved as numbers: spreadsheet days, Unix time, digits in a row, or in parts."""

import re
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from attractory.core.arrays import Floats
from attractory.core.timeline import typical_step
from attractory.formats.reading import trends
from attractory.formats.reading.matrix import Matrix
from attractory.formats.reading.names import plain, split_unit, tidy, time_unit_of
from attractory.formats.reading.recording import Times
from attractory.formats.reading.source import Source
from attractory.formats.reading.table import Table

DAY = 86_400
# The day that spreadsheets and MATLAB give to 1970-01-01.
UNIX_EPOCH_IN_DAYS = (25_569, 719_529)
UNIX_UNITS = {"ms": 1e3, "µs": 1e6, "ns": 1e9}
YEAR, MONTH, DAY_OF_MONTH = r"year|yr|yy|yyyy", r"month|mon|mo|mm", r"day|dd|dy"
DAY_OF_YEAR = r"doy|day of year|julian day|jday"
HOURS = (r"hour|hr|hh", r"minute|min|mn|mm", r"second|sec|ss")
_SPLIT_SECONDS = re.compile(r"(.*)secs?\|\1(u|n|nano)secs?")


def numeric_times(values: Matrix, sample: Floats, name: str, unit: str, source: Source) -> Times:
    """A column of numbers as times. `sample` holds its first few."""
    since = re.fullmatch(r"(\w+) since (.+)", unit)
    if since:
        return Times(values, time_unit_of("", since[1]) or tidy(since[1]), tidy(since[2]))
    stated = time_unit_of(name, unit) or tidy(unit or split_unit(name)[1]).strip("-")
    if _fit_a_calendar(sample):
        return Times.of_stamps(_stamps(_date_digits(values.load()[:, 0])))
    if stated or source.options.time_unit or not sample.size:
        return Times(values, stated)
    if (epoch := _epoch_of_days(sample, name)) is not None:
        source.warn("day_numbers", f"{name} was read as dates, counted in days.")
        return Times.of_stamps(_stamps((values.load()[:, 0] - epoch) * DAY))
    if _are_clock_digits(sample):
        _warn_of_digits(name, source)
        seconds = _clock_digits(values.load()[:, 0])
        return Times(Matrix.of(past_midnight(seconds, DAY)), "s", is_clock=True)
    for unix_unit, per_second in UNIX_UNITS.items():
        if 1e9 < sample[0] / per_second < 4e9:
            source.warn("unix_time", f"{name} was read as Unix time in {unix_unit}.")
            return Times(values, unix_unit, "1970-01-01", is_clock=True)
    return Times(values, is_clock=bool(sample[0] > 1e9))


def calendar_columns(table: Table, head: Floats, source: Source) -> tuple[Times, list[int]] | None:
    """Time from a date with a time of day, seconds with their fraction, or a date's parts."""
    names = [plain(name) for name in table.names]
    if "date" in names and "time" in names:
        date, time = names.index("date"), names.index("time")
        epoch = _epoch_of_days(head[:, date], "date")
        if epoch is not None and ((head[:, time] >= 0) & (head[:, time] <= 1)).all():
            days = table.values.pick([date, time]).load().astype(np.float64).sum(axis=1)
            return Times.of_stamps(_stamps((days - epoch) * DAY)), [date, time]
        if _fit_a_calendar(head[:, date]) and _fit_a_clock(head[:, time]):
            days, clock = table.values.pick([date, time]).load().astype(np.float64).T
            _warn_of_digits(table.name(time), source)
            seconds = _date_digits(days) + _clock_digits(clock)
            return Times.of_stamps(_stamps(seconds)), [date, time]
    for n, pair in enumerate(pairwise(names)):
        if match := _SPLIT_SECONDS.fullmatch("|".join(pair)):
            whole, part = table.values.pick([n, n + 1]).load().astype(np.float64).T
            seconds = whole - np.fmin.reduce(whole) + part / (1e6 if match[2] == "u" else 1e9)
            return Times(Matrix.of(seconds), "s", is_clock=True), [n, n + 1]
    return _from_parts(table, names)


def _from_parts(table: Table, names: list[str]) -> tuple[Times, list[int]] | None:
    if len(found := _columns_called((YEAR, MONTH, DAY_OF_MONTH, *HOURS), names)) >= 3:
        year, month, day, *rest = table.values.pick(found).load().astype(np.float64).T
        return Times.of_stamps(_stamps(civil_days(year, month, day) * DAY + _sum_of(rest))), found
    if table.has_time:
        return None
    if len(found := _columns_called((YEAR, DAY_OF_YEAR, *HOURS), names)) >= 2:
        year, day, *rest = table.values.pick(found).load().astype(np.float64).T
        days = civil_days(year, np.ones_like(year), np.ones_like(year)) + day - 1
        return Times.of_stamps(_stamps(days * DAY + _sum_of(rest))), found
    if len(found := _columns_called(HOURS, names)) == 3:
        seconds = _sum_of(list(table.values.pick(found).load().astype(np.float64).T))
        return Times(Matrix.of(past_midnight(seconds, DAY)), "s", is_clock=True), found
    return None


def _columns_called(patterns: Sequence[str], names: list[str]) -> list[int]:
    """A column for each pattern, up to the first that has none."""
    found: list[int] = []
    for part in patterns:
        unused = (n for n, name in enumerate(names) if n not in found and re.fullmatch(part, name))
        if (column := next(unused, None)) is None:
            break
        found.append(column)
    return found


def _sum_of(parts: list[Floats]) -> Floats:
    """Hours, minutes and seconds, or the first of these, as seconds."""
    if len(parts) == 1 and _fit_a_clock(trends.known(parts[0])):
        return _clock_digits(parts[0])
    return np.asarray(sum(part * size for part, size in zip(parts, (3600, 60, 1), strict=False)))


def civil_days(year: Floats, month: Floats, day: Floats) -> Floats:
    """Days since 1970, or NaN where there is no such date."""
    year = np.where(year < 100, year + np.where(year < 70, 2000, 1900), year)
    valid = (year >= 100) & (year < 1e4) & (month >= 1) & (month <= 12) & (day >= 1)
    months = np.where(valid, (year - 1970) * 12 + month - 1, 0).astype(np.int64)
    first, following = ((months + n).astype("M8[M]").astype("M8[D]").astype(int) for n in (0, 1))
    return np.where(valid & (day <= following - first), first + day - 1, np.nan)


def past_midnight(seconds: Floats, turn: int) -> Floats:
    """A clock's readings with its full turns added, in a record that runs either way."""
    known = np.flatnonzero(~np.isnan(seconds))
    steps = np.diff(seconds[known])
    direction = 1 if (steps < 0).sum() <= max(int((steps > 0).sum()), 1) else -1
    turns = np.zeros(len(seconds))
    turns[known[1:]] = direction * ((direction * steps < -turn / 2) & (np.abs(steps) < turn))
    return seconds + turn * np.cumsum(turns)


def _date_digits(numbers: Floats) -> Floats:
    """Seconds since 1970 for 20240304, 202403042350 or 20240304235000; NaN for other numbers."""
    numbers = numbers.astype(np.float64)
    full = numbers * np.select([numbers < 1e8, numbers < 1e12], [1e6, 1e2], 1)
    date, clock = np.divmod(full, 1e6)
    is_date = (date > 19e6) & (date < 21e6) & ((numbers > 1e13) | (numbers % 1 == 0))
    days = civil_days(date // 1e4, date // 100 % 100, date % 100)
    return np.where(is_date, days * DAY + _seconds_of(clock), np.nan)


def _seconds_of(clock: Floats) -> Floats:
    """Seconds after midnight for hhmmss, or NaN where there is no such time."""
    hour, minute, second = clock // 1e4, clock // 100 % 100, clock % 100
    valid = (clock >= 0) & (clock <= 240_000) & (minute < 60) & (second < 60)
    return np.where(valid, hour * 3600 + minute * 60 + second, np.nan)


def _clock_digits(numbers: Floats) -> Floats:
    """Seconds after midnight for hhmmss, or for hhmm."""
    known = trends.known(numbers)
    return _seconds_of(numbers * (100 if known.max() <= 2400 and trends.is_whole(known) else 1))


def _fit_a_calendar(sample: Floats) -> bool:
    return bool(sample.size and sample[0] > 19e6 and np.isfinite(_date_digits(sample)).all())


def _fit_a_clock(sample: Floats) -> bool:
    """Numbers of two digits could be hours, minutes or seconds."""
    return bool(sample.max(initial=0) >= 100 and np.isfinite(_seconds_of(sample)).all())


def _are_clock_digits(sample: Floats) -> bool:
    """Whether the numbers leap as a clock's digits do, from 1259 to 1300."""
    if len(sample) < trends.LEAST_EVEN_ROWS or not _fit_a_clock(sample):
        return False
    as_clock = trends.even_share(past_midnight(_clock_digits(sample), DAY))
    return as_clock > max(trends.even_share(sample), 0.8)


def _warn_of_digits(name: str, source: Source) -> None:
    source.warn("clock_digits", f"{name} was read as a time of day, hhmm or hhmmss; else set dt.")


def _epoch_of_days(sample: Floats, name: str) -> int | None:
    """Day numbers are named as dates, or step by whole seconds that are no round part of a day."""
    if not sample.size:
        return None
    step = typical_step(np.diff(sample))
    in_seconds = step < 1 and abs(step * DAY - round(step * DAY)) < 0.02 < step * DAY
    is_round = abs(float(f"{step:.3g}") / step - 1) < 1e-4
    if "date" not in plain(name) and (is_round or not in_seconds):
        return None
    return next((epoch for epoch in UNIX_EPOCH_IN_DAYS if 0 < sample[0] - epoch < 30_000), None)


def _stamps(seconds: Floats) -> np.ndarray:
    known = np.abs(seconds) < 1e12
    milliseconds = np.round(np.where(known, seconds, 0) * 1e3).astype(np.int64)
    return np.where(known, milliseconds.astype("M8[ms]"), np.datetime64("NaT", "ms"))
