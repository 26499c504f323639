"""A table in text, whose rows are times, or else the points of one snapshot."""

from attractory.formats.reading.channels import record_table
from attractory.formats.reading.recording import Recording
from attractory.formats.reading.source import Source
from attractory.formats.snapshots.point_tables import is_point_table, point_snapshot
from attractory.formats.snapshots.snapshot import record_snapshots
from attractory.formats.text.table import read_text_table


def read_delimited(source: Source) -> Recording:
    text = read_text_table(source)
    table, layout = text.table, text.layout
    is_snapshot = not source.options.time and is_point_table(table, layout.above)
    if is_snapshot and (snapshot := point_snapshot(source.name, table, layout.above)):
        return record_snapshots([snapshot], None, source)
    return record_table(table, source)
