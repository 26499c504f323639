"""LabVIEW's .lvm: a header, then segments that each have a header of their own."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

import numpy as np
import polars as pl

from attractory.core.arrays import Floats
from attractory.core.errors import InputError
from attractory.formats.reading.channels import record_table
from attractory.formats.reading.matrix import Matrix, Spool
from attractory.formats.reading.names import listed
from attractory.formats.reading.recording import Recording, Times
from attractory.formats.reading.source import Source
from attractory.formats.reading.table import Table
from attractory.formats.text.body import Body
from attractory.formats.text.cells import Decimal, Kind
from attractory.formats.text.clock import clock_times
from attractory.formats.text.decoding import chunks
from attractory.formats.text.layout import Layout
from attractory.formats.text.splitting import split
from attractory.formats.text.table import without_cut_line

X_VALUE = "X_Value"
_HEADER_LINE = re.compile(rb"\n([A-Za-z*][^\n]*)")


@dataclass
class Segment:
    """`about` maps each key of the header to its cells, which line up with the columns."""

    about: dict[str, list[str]] = field(default_factory=dict)
    rows: int = 0

    def cell(self, key: str, column: int) -> str:
        cells = self.about.get(key, [])
        return cells[column] if column < len(cells) else ""

    def number(self, key: str, column: int) -> float:
        return float(self.cell(key, column).replace(",", ".") or "nan")


def read_labview(source: Source) -> Recording:
    segments, values = _read_segments(source)
    names = segments[0].about[X_VALUE][: values.width]
    channels = [n for n, name in enumerate(names) if name != X_VALUE]
    units = [segments[0].cell("Y_Unit_Label", n) for n in channels]
    table = Table(values.pick(channels), [names[n] for n in channels], units)
    asked = [channels[table.find(name, "variable")] for name in source.options.variable]
    filled = ~np.isnan(values.head(1).load()[0])
    used = asked or [n for n in channels if filled[n]] or channels
    if len({tuple(s.cell("Delta_X", n) for s in segments) for n in used}) > 1:
        raise InputError(
            "unequal_variables",
            f"The channels {listed(names[n] for n in used)} are sampled at different rates; choose "
            "some with variable.",
        )
    x_column = max(n for n in range(used[0]) if names[n] == X_VALUE)
    times = _times(segments, values.column(x_column), used[0], source)
    return record_table(replace(table, times=times), source)


def _read_segments(source: Source) -> tuple[list[Segment], Matrix]:
    is_comma = re.search(rb"Separator[,\t]Comma", source.start.replace(b"\0", b""))
    separator = "," if is_comma else "\t"
    segments, spool, body = [Segment()], Spool(source), None
    for item in _lines_and_rows(source):
        segment = segments[-1]
        if isinstance(item, str):
            cells = split(item, separator)
            if cells[0] == "Channels" and segment.rows:
                segments.append(segment := Segment())
            segment.about[cells[0]] = cells
        elif names := segment.about.get(X_VALUE):
            if names != segments[0].about[X_VALUE]:
                raise InputError(
                    "several_tables",
                    "The segments hold different channels; save each in its own file.",
                )
            if body is None:
                kinds: list[Kind] = ["number"] * (len(names) - (names[-1] == "Comment"))
                decimal: Decimal = "point" if is_comma else "either"
                body = Body(Layout(separator, decimal, (*kinds, "text")), source)
            for piece in without_cut_line([item], body.layout, source):
                [parsed] = body.parse([piece])
                spool.add(parsed.numbers[~parsed.blank])
                segment.rows += int((~parsed.blank).sum())
    if not (body and spool.rows):
        raise InputError("no_rows", f"{source.name} holds no rows of numbers.")
    body.report()
    return [segment for segment in segments if segment.rows], spool.matrix()


def _lines_and_rows(source: Source) -> Iterator[str | bytes]:
    """Each line of a header as text, and the runs of rows between them as bytes."""
    in_special = False
    for chunk in chunks(source):
        parts = _HEADER_LINE.split(b"\n" + chunk)
        for n, part in enumerate(parts):
            if n % 2:
                in_special = part.startswith(b"***Start_Special") or (
                    in_special and not part.startswith(b"***End_Special")
                )
                if not in_special:
                    yield part.decode(errors="replace").rstrip("\r")
            elif part.strip() and not in_special:
                yield part[1:] + (b"\n" if n < len(parts) - 1 else b"")


def _times(segments: list[Segment], x_values: Matrix, channel: int, source: Source) -> Times | None:
    dimension = segments[0].cell("X_Dimension", channel)
    if dimension not in ("", "Time"):
        source.warn("not_time", f"The rows run along {dimension}, which was read as time.")
    edges = np.cumsum([0, *(segment.rows for segment in segments)])
    time = x_values.load()[:, 0]
    if np.isnan(time).all():
        time = np.concatenate(
            [
                np.nan_to_num(s.number("X0", channel))
                + s.number("Delta_X", channel) * np.arange(s.rows)
                for s in segments
            ]
        )
    if np.isnan(time).all():
        return None
    firsts = time[edges[:-1]]
    if len(segments) > 1 and (firsts == firsts[0]).all():
        time += np.repeat(_starts(segments, channel, source), np.diff(edges))
    return Times(Matrix.of(time), segments[0].cell("X_Unit_Label", channel) or "s", is_clock=True)


def _starts(segments: list[Segment], channel: int, source: Source) -> Floats:
    """Where each segment counts from 0, its clock says when it began."""
    stamps = pl.Series([f"{s.cell('Date', channel)} {s.cell('Time', channel)}" for s in segments])
    clock = clock_times(stamps, source)
    return np.nan_to_num(clock.values.load()[:, 0]) if clock else np.zeros(len(segments))
