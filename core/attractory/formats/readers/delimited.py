"""A table in text, whose rows are times, or else the points of one snapshot."""

from attractory.formats.reading.channels import record_table
from attractory.formats.reading.recording import Recording
from attractory.formats.reading.source import Source
from attractory.formats.text.table import read_text_table


def read_delimited(source: Source) -> Recording:
    table, layout = read_text_table(source)
    return record_table(table, source)
