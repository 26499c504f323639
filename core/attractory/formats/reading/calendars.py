"""Dates that are saved as numbers: spreadsheet days, Unix time, or a column for each part."""

import re

import numpy as np

from attractory.core.arrays import Floats
from attractory.core.timeline import typical_step
from attractory.formats.reading.matrix import Matrix
from attractory.formats.reading.names import plain, split_unit, tidy, time_unit_of
from attractory.formats.reading.recording import Times
from attractory.formats.reading.source import Source
from attractory.formats.reading.table import Table

DAY = 86_400
# The day that spreadsheets and MATLAB give to 1970-01-01.
UNIX_EPOCH_IN_DAYS = (25_569, 719_529)
UNIX_UNITS = {"ms": 1e3, "µs": 1e6, "ns": 1e9}
PARTS = (
    r"year|yr|yy|yyyy",
    r"month|mon|mo|mm",
    r"day|dd|dy",
    r"hour|hr|hh",
    r"minute|min|mn|mm",
    r"second|sec|ss",
)


def numeric_times(values: Matrix, sample: Floats, name: str, unit: str, source: Source) -> Times:
    """A column of numbers as times. `sample` holds its first few."""
    since = re.fullmatch(r"(\w+) since (.+)", unit)
    if since:
        return Times(values, time_unit_of("", since[1]) or tidy(since[1]), tidy(since[2]))
    stated = time_unit_of(name, unit) or tidy(unit or split_unit(name)[1]).strip("-")
    if stated or source.options.time_unit or not sample.size:
        return Times(values, stated)
    if (epoch := _epoch_of_days(sample, name)) is not None:
        source.warn("day_numbers", f"{name} was read as dates, counted in days.")
        return Times.of_stamps(_stamps((values.load()[:, 0] - epoch) * DAY))
    if "date" in plain(name) and ((sample > 19e6) & (sample < 22e6)).all():
        days = values.load()[:, 0]
        return Times.of_stamps(
            _stamps(civil_days(days // 1e4, days // 100 % 100, days % 100) * DAY)
        )
    for unix_unit, per_second in UNIX_UNITS.items():
        if 1e9 < sample[0] / per_second < 4e9:
            source.warn("unix_time", f"{name} was read as Unix time in {unix_unit}.")
            return Times(values, unix_unit, "1970-01-01", is_clock=True)
    return Times(values, is_clock=bool(sample[0] > 1e9))


def calendar_columns(table: Table, head: Floats) -> tuple[Times, list[int]] | None:
    """Time from a day number with a time of day, or from columns of year, month, day and so on."""
    names = [plain(name) for name in table.names]
    if "date" in names and "time" in names:
        date, time = names.index("date"), names.index("time")
        epoch = _epoch_of_days(head[:, date], "date")
        if epoch is not None and ((head[:, time] >= 0) & (head[:, time] <= 1)).all():
            days = table.values.pick([date, time]).load().astype(np.float64).sum(axis=1)
            return Times.of_stamps(_stamps((days - epoch) * DAY)), [date, time]
    found: list[int] = []
    for part in PARTS:
        unused = (n for n, name in enumerate(names) if n not in found and re.fullmatch(part, name))
        if (column := next(unused, None)) is None:
            break
        found.append(column)
    if len(found) < 3:
        return None
    year, month, day, *rest = table.values.pick(found).load().astype(np.float64).T
    seconds = civil_days(year, month, day) * DAY
    for part_of_day, size in zip(rest, (3600, 60, 1), strict=False):
        seconds += part_of_day * size
    return Times.of_stamps(_stamps(seconds)), found


def civil_days(year: Floats, month: Floats, day: Floats) -> Floats:
    """Days since 1970, or NaN where there is no such date."""
    year = np.where(year < 100, year + np.where(year < 70, 2000, 1900), year)
    valid = (year >= 100) & (year < 1e4) & (month >= 1) & (month <= 12) & (day >= 1)
    months = np.where(valid, (year - 1970) * 12 + month - 1, 0).astype(np.int64)
    first, following = ((months + n).astype("M8[M]").astype("M8[D]").astype(int) for n in (0, 1))
    return np.where(valid & (day <= following - first), first + day - 1, np.nan)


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
