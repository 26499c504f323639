"""Which files of a folder make a series, and the time that each one's name gives."""

import math
import re
from collections.abc import Sequence
from pathlib import PurePath

import numpy as np

from attractory.core.errors import InputError
from attractory.core.timeline import typical_step
from attractory.formats.reading.matrix import Matrix
from attractory.formats.reading.names import listed
from attractory.formats.reading.recording import COUNTED, Times
from attractory.formats.reading.source import Source

_FLOAT = r"\d+(?:\.\d+)?(?:e[-+]\d+)?"
_TIME_FOLDER = re.compile(rf"-?{_FLOAT}")
# In run1.0010 the point parts two numbers; in t0.25 and run_0.25 it is a decimal mark.
_NUMBER = re.compile(
    rf"(?i)(?<![a-z])(?:time|t)[-_= ]?(?P<time>{_FLOAT})"
    rf"|(?<![a-z\d])(?P<free>{_FLOAT})|(?P<whole>\d+)"
)


def series_key(path: PurePath) -> str:
    """What the files of one series have in common."""
    if _TIME_FOLDER.fullmatch(path.parent.name):
        return str(path.parent.parent / "#" / path.name)
    return _NUMBER.sub(
        lambda match: match[0].removesuffix(match[match.lastgroup or 0]) + "#", str(path)
    )


def in_time_order[P: PurePath](paths: Sequence[P], source: Source) -> tuple[list[P], Times | None]:
    """Paths that share a key, sorted by the number in them that tells time."""
    if _TIME_FOLDER.fullmatch(paths[0].parent.name):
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
