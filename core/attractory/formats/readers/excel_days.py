"""Durations that a workbook holds as bare numbers of days, as pandas saves them."""

import re
import zipfile
from dataclasses import replace

import numpy as np

from attractory.core.errors import InputError
from attractory.core.timeline import typical_step
from attractory.formats.readers.archives import COPY_BYTES
from attractory.formats.reading import trends
from attractory.formats.reading.calendars import DAY
from attractory.formats.reading.recording import Times
from attractory.formats.reading.source import Source

FIRST_ROWS = 5
# The built-in number format "0".
NO_DECIMALS = b"1"


def with_days_as_seconds(times: Times | None, source: Source) -> Times | None:
    """Fractions that are shown without decimals are days. Lesser signs of days are refused."""
    if times is None or times.unit or source.options.time_unit or source.options.dt:
        return times
    first = trends.known(times.values.head(FIRST_ROWS).load()[:, 0])
    is_marked = trends.varies(first) and set(first) <= _shown_without_decimals(source)
    if is_marked and not trends.is_whole(first):
        source.warn("day_numbers", "Time is saved as durations in days, and was read as seconds.")
        return replace(times, values=times.values.mapped(lambda d: (d * DAY).round(9)), unit="s")
    step = typical_step(np.diff(first))
    if is_marked or _is_round_only_as_days(step):
        raise InputError(
            "ambiguous_time",
            f"Time steps by {step:.6g} and names no unit, and a workbook counts durations in days; "
            "set time_unit to d, or to s.",
        )
    return times


def _is_round_only_as_days(step: float) -> bool:
    """1/86,400 is a second, but 1/30 is rather a camera's step than 48 minutes."""

    def is_round(number: float, digits: int) -> bool:
        return abs(float(f"{number:.{digits}g}") / number - 1) < 1e-9

    seconds = step * DAY
    count = seconds / (3600 if seconds > 3599 else 60 if seconds > 59 else 1)
    is_usual = any(is_round(number, 1) for number in (count, 1 / count, 2 * count))
    return is_usual and not is_round(step, 7)


def _shown_without_decimals(source: Source) -> set[float]:
    """Such numbers near the top of any sheet of an .xlsx file."""
    if not zipfile.is_zipfile(source.path):
        return set()
    with zipfile.ZipFile(source.path) as archive:
        names = archive.namelist()
        styles = archive.read("xl/styles.xml") if "xl/styles.xml" in names else b""
        formats = re.findall(rb'<xf [^>]*?numFmtId="(\d+)"', styles.partition(b"<cellXfs")[2])
        if NO_DECIMALS not in formats:
            return set()
        tops = b"".join(archive.open(name).read(COPY_BYTES) for name in names if "sheets/" in name)
    bare = b"|".join(b"%d" % n for n, code in enumerate(formats) if code == NO_DECIMALS)
    return set(map(float, re.findall(rb' s="(?:%b)"(?: t="n")?><v>([-+.\deE]+)<' % bare, tops)))
