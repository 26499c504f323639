"""Dates and times of day in their usual spellings, as seconds from the first."""

import re
from dataclasses import replace

import numpy as np
import polars as pl

from attractory.core.arrays import Floats, Ints
from attractory.core.errors import InputError
from attractory.formats.reading.calendars import DAY, civil_days, past_midnight
from attractory.formats.reading.matrix import Matrix
from attractory.formats.reading.names import tidy
from attractory.formats.reading.recording import Times
from attractory.formats.reading.source import Source

MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec".split()  # noqa: SIM905
_MONTH = rf"(?:{'|'.join(MONTHS)})[a-z]*"
_DATE = (
    r"(?:(?P<a>\d{1,4})(?P<mark>[-/.])(?P<b>\d{1,2})[-/.](?P<c>\d{1,4})\.?"
    rf"|(?P<a2>\d{{1,4}})\.?[-/ ]?(?P<b2>{_MONTH})\.?[-/, ]*(?P<c2>\d{{2,4}})"
    rf"|(?P<b3>{_MONTH})\.?[-/ ](?P<a3>\d{{1,2}}),?[-/ ](?P<c3>\d{{2,4}}))"
)
_TIME = (
    r"(?P<hour>\d{1,5}):(?P<minute>\d\d?)(?::(?P<second>\d\d?))?"
    r"(?:(?P<point>[.,:])(?P<fraction>\d+))?"
    r" ?(?P<half>[ap])?(?:\.?m\.?)? ?(?:z|utc|gmt|[a-z]{2,3}t)? ?"
    r"(?:(?P<zone>[-+]\d\d?)(?::?(?P<zone_minute>\d\d))?)?"
)
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
_SPAN = r"(?P<days>-?\d+) days?,? \+?"
CLOCK = rf"(?i)^{_WEEKDAY}(?:{_DATE}(?:[t_ ,]+|$)|{_SPAN})?(?:{_TIME})?$"
_CLOCK = re.compile(CLOCK)
_PLAIN = re.compile(
    r"(?:\S+\d(?P<mark>[ T]))?\d\d?:\d\d:\d\d(?:\.\d+)?(?P<half> [AP]M)?(?P<utc>Z?)"
)
# A date and a time with any marks or none, as in 20240304T2350 and 2024-03-04_23-50-00.
STAMP = r"((?:19|20)\d\d)[-:_]?([01]\d)[-:_]?([0-3]\d)[T_ -]([0-2]\d)[-_.:]?([0-5]\d)"
_NUMERIC_DATE = r"\d{1,4}[-/.]\d\d?[-/.]\d{1,4}"
# Rarer spellings, and how to write each as a usual one.
_RESPELLINGS = {
    rf"^{STAMP}$": "$1-$2-$3 $4:$5",
    rf"^{STAMP}[-_.:]?(\d\d(?:\.\d+)?(?:Z|[-+]\d\d:?\d\d)?)$": "$1-$2-$3 $4:$5:$6",
    rf"(?i)^{_WEEKDAY}({_MONTH}) +(\d\d?) ([\d:.]+)(?: [a-z]{{3,4}})? (\d{{4}})$": "$2 $1 $4 $3",
    rf"(?i)^(\d\d?:[\d:.]+(?: [ap]m)?),? +({_NUMERIC_DATE})$": "$2 $1",
    rf"^({_NUMERIC_DATE}) (\d\d?)\.(\d\d)\.(\d\d)$": "$1 $2:$3:$4",
    r"^((?:18|19|20)\d\d-[01]\d)$": "$1-01",
}
_RARE = re.compile("|".join(pattern.removeprefix("(?i)") for pattern in _RESPELLINGS), re.I)
# 1.234.567 and 1.2.3 are no dates.
_DOTTED = re.compile(r"\d{4}\.\d\d?\.\d\d?\b.*|\d\d?\.\d\d?\.(\d\d|\d{4})\b.*")


def is_clock(cell: str) -> bool:
    match = _CLOCK.match(cell)
    if not match:
        return bool(_RARE.match(cell))
    is_ratio = len(match["minute"] or "") == 1 and not (match["second"] or match["mark"])
    return bool(cell and not is_ratio and (match["mark"] != "." or _DOTTED.fullmatch(cell)))


def clock_times(cells: pl.Series, source: Source) -> Times | None:
    """None if the clock stands still, as a column of the day's date does."""
    cells = cells.str.strip_chars()
    cells = cells.set((cells == "").fill_null(False), None)
    known = cells.drop_nulls()
    if known.is_empty() or (len(known) > 1 and (known == known[0]).all()):
        return None
    for pattern, usual in _RESPELLINGS.items():
        if re.match(pattern, known[0]):
            cells = cells.str.replace(pattern, usual)
    for between in " T":
        if known[0][4:5] == "-" and known[0][10:11] == between:
            stamps = cells.str.to_datetime(
                f"%Y-%m-%d{between}%H:%M:%S%.f", time_unit="ns", strict=False, cache=False
            )
            if stamps.null_count() == cells.null_count():
                return Times.of_stamps(stamps.to_numpy())
    seconds = _plain_seconds(cells, known[0], source)
    if seconds is None:
        parts = _parts(cells)
        if _has_date(parts).any():
            seconds = _with_dates(parts, 1, _time_of_day(parts), known[0], source)
        else:
            seconds = _without_dates(parts, known[0], source)
    start = int(np.argmin(np.nan_to_num(seconds, nan=np.inf)))
    times = Times(Matrix.of(np.round(seconds - seconds[start], 9)), "s", is_clock=True)
    return replace(times, clock_start=tidy(cells[start] or ""))


def _plain_seconds(cells: pl.Series, example: str, source: Source) -> Floats | None:
    """The quick way, where all times of day are plain: only each new date needs the pattern."""
    if not (match := _PLAIN.fullmatch(example)):
        return None
    dates, hours = (
        cells.str.splitn(match["mark"], 2).struct.unnest() if match["mark"] else (None, cells)
    )
    spelling = "%I:%M:%S%.f %p" if match["half"] else "%H:%M:%S%.f" + match["utc"]
    hours = hours.str.to_time(spelling, strict=False, cache=False)
    if hours.null_count() > cells.null_count():
        return None
    time_of_day = hours.cast(pl.Int64).to_numpy() / 1e9
    if dates is None:
        return past_midnight(time_of_day, DAY)
    repeats, days = dates.rle().struct.unnest()
    if not _has_date(parts := _parts(days)).any():
        return None
    return _with_dates(parts, repeats.to_numpy(), time_of_day, example, source)


def _parts(cells: pl.Series) -> pl.DataFrame:
    return cells.str.extract_groups(CLOCK).struct.unnest()


def _has_date(parts: pl.DataFrame) -> pl.Series:
    return parts.select(pl.coalesce("a", "a2", "a3").is_not_null()).to_series()


def _with_dates(
    parts: pl.DataFrame, repeats: Ints | int, time_of_day: Floats, example: str, source: Source
) -> Floats:
    """Each row of `parts` is the date of `repeats` times of day."""
    days = _days(parts, repeats, time_of_day, example, source)
    return np.asarray((days - np.fmin.reduce(days)) * DAY + np.nan_to_num(time_of_day))


def _numbers(parts: pl.DataFrame, *names: str) -> Floats:
    return parts.select(pl.coalesce(names).cast(pl.Float64, strict=False)).to_series().to_numpy()


def _fraction(parts: pl.DataFrame) -> Floats:
    digits = parts["fraction"].fill_null("0")
    # After a colon, digits whose number varies count milliseconds: 12:00:00:50 is 0.05 s.
    if (parts["point"] == ":").any() and digits.str.len_bytes().n_unique() > 1:
        digits = digits.str.zfill(3)
    return ("0." + digits).cast(pl.Float64, strict=False).to_numpy()


def _time_of_day(parts: pl.DataFrame) -> Floats:
    """Seconds after midnight, in UTC where a zone is given."""
    hour, minute = _numbers(parts, "hour"), _numbers(parts, "minute")
    half = parts["half"].str.to_lowercase().fill_null("").to_numpy()
    hour = np.where(half == "", hour, hour % 12 + 12 * (half == "p"))
    second, zone, zone_minute = (
        np.nan_to_num(_numbers(parts, name)) for name in ("second", "zone", "zone_minute")
    )
    minute = minute - np.copysign(zone_minute, zone)
    return np.asarray((hour - zone) * 3600 + minute * 60 + second + _fraction(parts))


def _without_dates(parts: pl.DataFrame, example: str, source: Source) -> Floats:
    seconds, turn = _time_of_day(parts) + DAY * np.nan_to_num(_numbers(parts, "days")), DAY
    if parts["second"].is_null().all() and parts["half"].is_null().all():
        in_minutes = parts["fraction"].is_not_null().any() or (_numbers(parts, "hour") > 24).any()
        if in_minutes:
            seconds = _numbers(parts, "hour") * 60 + _numbers(parts, "minute") + _fraction(parts)
            turn = 3600
        reading = "minutes and seconds" if in_minutes else "hours and minutes"
        source.warn("short_clock", f"Times such as {example} were read as {reading}; else set dt.")
    return past_midnight(seconds, turn)


def _days(
    parts: pl.DataFrame, repeats: Ints | int, time_of_day: Floats, example: str, source: Source
) -> Floats:
    named = pl.coalesce("b2", "b3").str.to_lowercase().str.head(3)
    month = named.replace_strict(MONTHS, [str(n + 1) for n in range(12)], default=None)
    parts = parts.with_columns(b2=month)
    a, b, c = (
        _numbers(parts, "a", "a2", "a3"),
        _numbers(parts, "b", "b2"),
        _numbers(parts, "c", "c2", "c3"),
    )
    readings = {"dmy": (c, b, a), "mdy": (c, a, b), "ymd": (a, b, c)}
    orders = _possible_orders(parts, a, c, source)
    days = {order: civil_days(*readings[order]).repeat(repeats) for order in orders}
    valid = {order: int(np.isfinite(days[order]).sum()) for order in orders}
    if max(valid.values()) < 0.9 * (np.isfinite(a) * repeats).sum():
        raise InputError(
            "bad_dates",
            f"Dates such as {example} are not valid in the order {' or '.join(orders)}; correct "
            "them, or set date_order.",
        )
    orders = [order for order in orders if valid[order] == max(valid.values())]
    first = days[orders[0]]
    if all(np.fmax.reduce(d := days[order] - first) == np.fmin.reduce(d) for order in orders):
        return first
    # A record that runs through midnight is unbroken in one order, and leaps a month in the other.
    steps = {order: np.abs(np.diff(days[order] * DAY + time_of_day)) for order in orders}
    unbroken = [order for order in orders if np.fmax.reduce(steps[order]) < DAY / 2]
    if len(unbroken) == 1:
        return days[unbroken[0]]
    raise InputError(
        "ambiguous_dates",
        f"Dates such as {example} can be read in more than one order; set date_order to "
        f"{' or '.join(orders)}.",
    )


def _possible_orders(parts: pl.DataFrame, a: Floats, c: Floats, source: Source) -> list[str]:
    if (a > 99).sum() > np.isfinite(a).sum() / 2:
        return ["ymd"]
    if parts["a"].is_null().all():
        return ["ymd" if source.options.date_order == "ymd" else "dmy"]
    if source.options.date_order:
        return [source.options.date_order]
    orders = ["dmy"] if (parts["mark"] == ".").any() else ["dmy", "mdy"]
    return orders if (c > 99).any() else [*orders, "ymd"]
