"""Which files of a folder make a series, and the time that each one's name gives."""

import math
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import PurePath

import numpy as np
import polars as pl

from attractory.core.errors import InputError
from attractory.core.timeline import typical_step
from attractory.formats.reading.matrix import Matrix
from attractory.formats.reading.names import listed
from attractory.formats.reading.recording import COUNTED, Times
from attractory.formats.reading.source import Source
from attractory.formats.text.clock import STAMP, clock_times

_FLOAT = r"\d+(?:\.\d+)?(?:e[-+]\d+)?"
_STAMP = rf"(?:^|\D)({STAMP}(?:[-_.:]?[0-5]\d(?:\.\d+)?)?)(?:\D|$)"
_TIME_FOLDER = re.compile(rf"-?{_FLOAT}")
# In run1.0010 the point parts two numbers; in t0.25 and run_0.25 it is a decimal mark.
_NUMBER = re.compile(
    rf"(?i)(?<![a-z])(?:time|t)[-_= ]?(?P<time>{_FLOAT})"
    rf"|(?<![a-z\d])(?P<free>{_FLOAT})|(?P<whole>\d+)"
)


def in_time_folder(path: PurePath) -> bool:
    return bool(_TIME_FOLDER.fullmatch(path.parent.name))


def series_key(path: PurePath) -> str:
    """What the files of one series have in common."""
    if in_time_folder(path):
        return str(path.parent.parent / "#" / path.name)
    return _NUMBER.sub(
        lambda match: match[0].removesuffix(match[match.lastgroup or 0]) + "#", str(path)
    )


def in_time_order[P: PurePath](paths: Sequence[P], source: Source) -> tuple[list[P], Times | None]:
    """Paths that share a key, sorted by the number in them that tells time."""
    if clock := _clock_in_names(paths, source):
        seconds = clock.values.load()[:, 0]
        order = np.argsort(seconds)
        return [paths[n] for n in order], replace(clock, values=Matrix.of(seconds[order]))
    if in_time_folder(paths[0]):
        numbers, is_time = np.array([float(path.parent.name) for path in paths]), True
    else:
        found = [list(_NUMBER.finditer(str(path))) for path in paths]
        table = np.array([[float(m[m.lastgroup or 0]) for m in row] for row in found]).T
        counts = [len(set(column)) for column in table]
        unique = [n for n, count in enumerate(counts) if count == len(paths) > 1]
        if not unique:
            return _by_all_numbers(paths, table, counts, source), None
        timed = [n for n in unique if found[0][n]["time"] or (table[n] % 1).any()]
        column = (timed or unique)[0]
        # A T with a padded whole number, as in T0012, numbers frames.
        padded = any(re.fullmatch(r"0\d+", row[column]["time"] or "") for row in found)
        numbers, is_time = table[column], bool(timed) and not padded
    order = np.argsort(numbers)
    numbers, ordered = numbers[order], [paths[n] for n in order]
    if is_time:
        return ordered, Times(Matrix.of(numbers))
    steps = np.diff(numbers)
    step = typical_step(steps)
    if (steps % step).any() or (steps == step).mean() < 0.5:
        source.warn(
            "file_order", "The files' numbers are uneven; they set the order but not the times."
        )
        return ordered, None
    return ordered, Times(Matrix.of((numbers - numbers[0]) / step), COUNTED)


def _clock_in_names(paths: Sequence[PurePath], source: Source) -> Times | None:
    """The date and time in each name, if they tell the files apart."""
    stamps = pl.Series([path.name for path in paths]).str.extract(_STAMP, 1)
    if stamps.has_nulls() or stamps.n_unique() < max(len(paths), 2):
        return None
    # After a date, 0001 and 0002 or 0100 and 0200 number frames. Only a clock's digits leap.
    digits = sorted(int(re.sub(r"\D", "", stamp)) for stamp in stamps)
    leap = len(set(np.diff(digits))) > 1 and digits[0] // 100 < digits[-1] // 100
    is_marked = re.search(r"\D\d\d\D\d\d$", stamps[0])
    return clock_times(stamps, source) if leap or is_marked else None


def _by_all_numbers[P: PurePath](
    paths: Sequence[P], table: np.ndarray, counts: list[int], source: Source
) -> list[P]:
    """Several numbers vary in a clock, but also across runs, which must not be mixed."""
    if len(paths) == 1:
        return list(paths)
    are_runs = len({path.parent for path in paths}) > 1 or sum(count > 1 for count in counts) < 2
    if are_runs or math.prod(counts) < 1.5 * len(paths):
        raise InputError(
            "ambiguous_series",
            f"No number in the names {listed(map(str, [paths[0], paths[1], paths[-1]]))} puts all "
            "files in one order, as if they were several runs; upload each run alone.",
        )
    source.warn("file_order", "The files were put in the order of the numbers in their names.")
    return [paths[n] for n in np.lexsort(table[::-1])]
