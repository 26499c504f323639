"""A table in text, whose rows are times, or else the points of one snapshot."""

from dataclasses import replace
from itertools import zip_longest

import numpy as np

from attractory.formats.reading import trends
from attractory.formats.reading.channels import record_table
from attractory.formats.reading.recording import Recording
from attractory.formats.reading.source import Source
from attractory.formats.reading.table import Table
from attractory.formats.snapshots.point_tables import is_point_table, point_snapshot
from attractory.formats.snapshots.snapshot import record_snapshots
from attractory.formats.text.decoding import chunks
from attractory.formats.text.layout import find_layout
from attractory.formats.text.splitting import is_comment, split
from attractory.formats.text.table import read_text_table


def read_delimited(source: Source) -> Recording:
    if source.options.time_axis in (1, -1):
        source = _transposed(source)
    text = read_text_table(source)
    table, layout = text.table, text.layout
    is_snapshot = not source.options.time and is_point_table(table, layout.above)
    if is_snapshot and (snapshot := point_snapshot(source.name, table, layout.above)):
        return record_snapshots([snapshot], None, source)
    return record_table(_without_size_line(table, source), source)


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


def _transposed(source: Source) -> Source:
    """A table with a line for each channel, written out with a line for each time."""
    content = b"".join(chunks(source))
    layout = find_layout(content, source)
    lines = content.decode(errors="replace").splitlines()
    rows = [split(line, layout.separator) for line in lines if not is_comment(line)]
    columns = zip_longest(*(row for row in rows if len(row) > len(layout.kinds) / 2), fillvalue="")
    path = source.new_folder() / "transposed"
    path.write_text("".join("\t".join(cells) + "\n" for cells in columns), "utf-8")
    decimal = None if layout.decimal == "either" else layout.decimal
    options = {"time_axis": 0, "separator": "tab", "encoding": "utf_8", "decimal": decimal}
    return source.at(path, source.name).with_options(**options)
