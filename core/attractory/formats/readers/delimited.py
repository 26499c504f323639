"""A table in text, whose rows are times, or else the points of one snapshot."""

from dataclasses import replace

import numpy as np

from attractory.formats.reading import trends
from attractory.formats.reading.channels import record_table
from attractory.formats.reading.recording import Recording
from attractory.formats.reading.source import Source
from attractory.formats.reading.table import Table
from attractory.formats.snapshots.point_tables import is_point_table, point_snapshot
from attractory.formats.snapshots.snapshot import record_snapshots
from attractory.formats.text.reshaping import check_unwrapped, transposed
from attractory.formats.text.table import read_text_table


def read_delimited(source: Source) -> Recording:
    if source.options.time_axis in (1, -1):
        source = transposed(source)
    text = read_text_table(source)
    table, layout = text.table, text.layout
    is_snapshot = not source.options.time and is_point_table(table, layout.above)
    if is_snapshot and (snapshot := point_snapshot(source.name, table, layout.above)):
        return record_snapshots([snapshot], None, source)
    recording = record_table(_without_size_line(table, source), source)
    if recording.times is None:
        check_unwrapped(table, layout, source)
    return recording


def _without_size_line(table: Table, source: Source) -> Table:
    """Programs in C and Fortran often write a table's number of rows and columns first."""
    rows, width = table.values.rows - 1, table.values.width
    if table.names or table.clocks or width > 2 or rows < trends.LEAST_RISING_ROWS:
        return table
    first, *below = table.values.head(trends.LEAST_RISING_ROWS).load()
    if first.tolist() != [rows, width][:width] or trends.is_whole(np.array(below)):
        return table
    source.warn("skipped_lines", "Left out the first line, which gives the table's size.")
    return replace(table, values=table.values.take(np.arange(1, rows + 1)))
