"""Text that does not have a line for each time, written out again so that it has."""

from collections.abc import Iterable
from itertools import batched, zip_longest

import numpy as np

from attractory.core.arrays import Floats
from attractory.core.errors import InputError
from attractory.formats.reading import trends
from attractory.formats.reading.source import Source
from attractory.formats.reading.table import Table
from attractory.formats.text.cells import kind_of, rough_numbers
from attractory.formats.text.decoding import chunks
from attractory.formats.text.layout import Layout, find_layout
from attractory.formats.text.splitting import is_comment, split

HEAD_BYTES = 2**16
HEAD_LINES = 1000
RISING_LINES = 40
LEAST_RECORDS = 5
FEW_LINES = 8
COMPARED_LINES = 200
# No program wraps its lines wider than this.
MOST_CELLS = 100


def transposed(source: Source) -> Source:
    """A table with a line for each channel."""
    content = b"".join(chunks(source))
    layout = find_layout(content, source)
    rows = [split(line, layout.separator) for line in _lines(content)]
    columns = zip_longest(*(row for row in rows if len(row) > len(layout.kinds) / 2), fillvalue="")
    decimal = None if layout.decimal == "either" else layout.decimal
    lines = map("\t".join, columns)
    return _rewritten(lines, source).with_options(separator="tab", decimal=decimal)


def unwrapped(first: bytes, layout: Layout, source: Source) -> Source | None:
    """The records joined, if time starts only every few lines of the `first` chunk."""
    if source.options.time_axis is not None or layout.kinds[0] != "number":
        return None
    separator = layout.separator
    head = _lines(first[layout.start : layout.start + HEAD_BYTES])[:HEAD_LINES]
    if trends.is_rising(_first_numbers(head[:RISING_LINES], separator)):
        return None
    if (count := _lines_in_record(_first_numbers(head, separator))) == 1:
        return None
    above = list(layout.above)
    # A single column has no separator of its own.
    between = separator if len(layout.kinds) > 1 else "," if "," in "".join(above[-1:]) else " "
    widths = [len(split(line, between)) for line in head[:count]]
    names = [_count_names(line, between) for line in above[-count:]]
    if names != widths and names[-1:] == widths[:1]:
        return None
    lines = _lines(b"".join(chunks(source))[layout.start :])
    if (~(np.diff(_first_numbers(lines[::count], separator)) > 0)).sum() > 2:
        raise InputError(
            "wrapped_rows",
            f"Each record takes {count} lines, but further down a line is lost or extra; mend it, "
            "or save each record on one line.",
        )
    if names == widths:
        lines, above = above[-count:] + lines, above[:-count]
    source.warn(
        "wrapped_rows",
        f"Time starts one line in {count}, so each {count} lines were joined into a row; set "
        "time_axis=0 if each line is a time.",
    )
    parts = (line.rstrip().removesuffix(separator) for line in lines)
    return _rewritten([*above, *map(between.join, batched(parts, count, strict=False))], source)


def check_unwrapped(table: Table, layout: Layout, source: Source) -> None:
    """Without time, wrapped records show only in lines a few apart that resemble each other."""
    if source.options.time_axis is not None or not 1 < table.values.width <= MOST_CELLS:
        return
    rows = table.values.head(COMPARED_LINES).load()
    rows = rows[:, ~np.isnan(rows).all(axis=0)]
    count = next((n for n in range(2, len(rows) // 10) if _interleaves(rows, n)), None)
    if count is None:
        return
    names = _count_names("".join(layout.above[-1:]), layout.separator)
    message = (
        f"Each record seems to be wrapped over {count} lines; save each on one line, or set "
        "time_axis=0 if each line is a time."
    )
    if names == count * rows.shape[1]:
        raise InputError("wrapped_rows", message)
    source.warn("maybe_wrapped", message)


def _interleaves(rows: Floats, count: int) -> bool:
    """Whether the rows are several smooth signals in turn. An exact cycle has no such drift."""
    near, far = np.abs(np.diff(rows, axis=0)), rows[count:] - rows[:-count]
    bends = np.abs(far[count:] - far[:-count]).sum()
    return bool(5 * np.abs(far).sum() < near.sum() and 2 * bends < np.abs(far).sum())


def _lines_in_record(starts: Floats) -> int:
    for count in range(2, max(FEW_LINES, len(starts) // 10) + 1):
        records = starts[: len(starts) // count * count].reshape(-1, count)
        if len(records) >= LEAST_RECORDS and _only_first_is_time(records):
            return count
    return 1


def _only_first_is_time(records: Floats) -> bool:
    """Whether the first line's numbers rise in equal steps, and the others go their own way."""
    if not records[0, 0] < records[1, 0] < records[2, 0]:
        return False
    steps = np.diff(records, axis=0)
    step = np.median(steps[:, 0])
    if not (np.abs(steps[:, 0] - step) < 1e-3 * step).mean() > 0.98:
        return False
    falls_back = (np.diff(records.ravel()) < 0).sum() > len(records) / 2
    # Over two records too, since one may be half a cycle.
    wanders = all(_unsteady(records[lag:, 1:] - records[:-lag, 1:]) > 0.3 for lag in (1, 2))
    # Coarse numbers, and a cycle that drifts or rides on a trend, can rise evenly at one phase.
    is_cycle = np.abs(steps).max() < 1.5 * step and np.ptp(records[:, 0]) < np.ptp(records) / 4
    is_coarse = len(records) < 4 * LEAST_RECORDS and len(np.unique(records)) < 0.7 * records.size
    level = np.nan_to_num(records[:, 1:]).mean(axis=1)
    is_trend = np.std(level - step * np.arange(len(level))) < 0.6 * np.std(level)
    return bool(falls_back and wanders and not (is_cycle or is_coarse or is_trend))


def _unsteady(steps: Floats) -> float:
    """The share of steps that are far from their column's usual one."""
    usual = np.median(steps, axis=0)
    return float((np.abs(steps - usual) > np.abs(usual) / 4).mean())


def _count_names(line: str, separator: str) -> int:
    return sum(kind_of(cell) == "text" for cell in split(line.lstrip("#% "), separator))


def _first_numbers(lines: Iterable[str], separator: str) -> Floats:
    return rough_numbers(cell for line in lines for cell in split(line[:40], separator)[:1])


def _lines(content: bytes) -> list[str]:
    lines = content.decode(errors="replace").splitlines()
    return [line for line in lines if line.strip() and not is_comment(line)]


def _rewritten(lines: Iterable[str], source: Source) -> Source:
    path = source.new_file()
    path.write_text("".join(f"{line}\n" for line in lines), "utf-8")
    return source.at(path, source.name).with_options(time_axis=0, encoding="utf_8")
