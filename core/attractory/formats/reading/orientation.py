"""Whether a table with no time column may have been saved with a row for each channel."""

from attractory.core.errors import InputError
from attractory.formats.reading import trends
from attractory.formats.reading.source import Source
from attractory.formats.reading.table import Table

FEW_CHANNELS = 64
# A table of few rows that is this many times wider than long is more often on its side.
WIDE = 10


def check_upright(table: Table, source: Source) -> None:
    rows, width = table.values.rows, table.values.width
    if table.names or not 1 < rows <= FEW_CHANNELS or width < max(2 * rows, WIDE):
        return
    first, second = map(trends.known, table.values.head(2).load())
    if trends.is_even(first) and not trends.is_even(second):
        raise InputError(
            "ambiguous_axis",
            f"The first of the {rows} rows rises in equal steps, as time does; set time_axis=1 if "
            "each row is a channel, or time_axis=0 if each is a time.",
        )
    if width >= WIDE * rows:
        source.warn(
            "time_axis_assumed",
            f"The table was read as {rows} times of {width:,} values; set time_axis=1 if each "
            "row is a channel.",
        )
