"""A table in text, whose rows are times, or else the points of one snapshot."""

from itertools import zip_longest

from attractory.formats.reading.channels import record_table
from attractory.formats.reading.recording import Recording
from attractory.formats.reading.source import Source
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
    return record_table(table, source)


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
    options = {"time_axis": None, "separator": "tab", "encoding": "utf_8", "decimal": decimal}
    return source.at(path, source.name).with_options(**options)
