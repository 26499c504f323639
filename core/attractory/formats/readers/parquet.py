"""Parquet, a batch of rows at a time."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np
import polars as pl

from attractory.core.errors import InputError
from attractory.formats.reading.channels import record_table
from attractory.formats.reading.limits import MOST_TABLE_COLUMNS, require_at_most
from attractory.formats.reading.matrix import MOST_BLOCK_CELLS, Spool
from attractory.formats.reading.recording import Recording, Times
from attractory.formats.reading.source import Source
from attractory.formats.reading.table import Table
from attractory.formats.text.clock import clock_times, is_clock


def read_parquet(source: Source) -> Recording:
    scan = pl.scan_parquet(source.path, glob=False, hive_partitioning=False)
    schema = scan.collect_schema()
    require_at_most(len(schema), MOST_TABLE_COLUMNS, "columns")
    places = [
        n for n, kind in enumerate(schema.dtypes()) if kind.is_numeric() or kind == pl.Boolean
    ]
    names = np.array(schema.names())[places].tolist()
    rows = scan.select(pl.len()).collect().item()
    if not (names and rows):
        raise InputError("no_rows", f"{source.name} holds no rows of numbers.")
    source.require_room(8 * rows * len(schema))
    clocks: dict[str, Callable[[], Times | None]] = {}
    others = np.delete(schema.names(), places).tolist()
    for name in others:
        column = scan.select(pl.nth(schema.names().index(name)))
        if schema[name].is_temporal() or (
            schema[name] == pl.String and is_clock(column.head(1).collect().item() or "")
        ):
            clocks[name] = partial(_clock, column, source)
    dates, hours = ([n for n in clocks if schema[n] == kind] for kind in (pl.Date, pl.Time))
    if dates and hours:
        day, hour = (pl.nth(schema.names().index(held[0])) for held in (dates, hours))
        joined = partial(_clock, scan.select(day.dt.combine(hour)), source)
        clocks[dates[0]] = clocks[hours[0]] = joined
    source.skipped(
        "skipped_columns", "columns that are not numbers", (n for n in others if n not in clocks)
    )

    numbers = scan.select(pl.nth(places).cast(pl.Float64))
    batches = numbers.collect_batches(chunk_size=max(MOST_BLOCK_CELLS // 4 // len(names), 1))
    values = Spool.copy((batch.to_numpy() for batch in batches), source)
    table = Table(values, names, clocks=clocks, numbers=[n + 1 for n in places])
    recording = record_table(table, source)
    # Channels in float32 stay so, even beside a time in float64.
    if all(schema.get(name) == pl.Float32 for name in recording.columns.names):
        return replace(recording, values=replace(recording.values, dtype=np.dtype(np.float32)))
    return recording


def _clock(column: pl.LazyFrame, source: Source) -> Times | None:
    cells = column.collect().to_series()
    if cells.dtype == pl.Time:
        cells = cells.dt.to_string("%H:%M:%S%.f")
    if cells.dtype == pl.String:
        return clock_times(cells, source)
    return Times.of_stamps(cells.to_numpy()) if cells.n_unique() > 1 or len(cells) == 1 else None
