"""LabVIEW's .lvm: a header, then segments that each have a header of their own."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import chain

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
from attractory.formats.text.cells import Kind
from attractory.formats.text.clock import clock_times
from attractory.formats.text.decoding import chunks
from attractory.formats.text.layout import Layout
from attractory.formats.text.splitting import split
from attractory.formats.text.table import without_cut_line

X_VALUE = "X_Value"
_NO_ROW = re.compile(rb"\n(?![-\d])([A-Za-z*#%/!][^\n]*|[\t, \r]*+(?=\n|\Z))")


@dataclass
class Segment:
    """`about` maps each key of the header to its cells, which line up with the columns."""

    separator: str = "\t"
    about: dict[str, list[str]] = field(default_factory=dict)
    rows: int = 0

    def note(self, line: str) -> None:
        if re.match(r"Separator[,\t]Comma", line):
            self.separator = ","
        cells = split(line, self.separator)
        self.about[cells[0]] = cells

    def takes(self, run: bytes) -> bool:
        """Count these lines, each led by its line feed, if they lie below the names."""
        if X_VALUE in self.about:
            self.rows += run.count(b"\n")
        elif re.search(rb"\n[-\d.]*[\t,]-?\d", run):
            raise ValueError(f"rows come before their line of names, which starts with {X_VALUE}")
        return X_VALUE in self.about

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
    """The rows of all segments are parsed as one table, since there can be thousands."""
    segments = [Segment()]
    pieces = filter(None, _rows(segments, source))
    if (first := next(pieces, None)) is None:
        raise InputError("no_rows", f"{source.name} holds no rows of numbers.")
    names, separator = segments[0].about[X_VALUE], segments[0].separator
    kinds: list[Kind] = ["number"] * (len(names) - (names[-1] == "Comment"))
    layout = Layout(separator, "point" if separator == "," else "either", (*kinds, "text"))
    body = Body(layout, source)
    parsed = body.parse(without_cut_line(chain([first], pieces), layout, source))
    values = Spool.copy((rows.numbers for rows in parsed), source)
    body.report()
    segments = [segment for segment in segments if segment.rows]
    if any(segment.about[X_VALUE] != names for segment in segments):
        raise InputError(
            "several_tables", "The segments hold different channels; save each in its own file."
        )
    # Only the last line can have been left out.
    segments[-1].rows -= sum(segment.rows for segment in segments) - values.rows
    return [segment for segment in segments if segment.rows], values


def _rows(segments: list[Segment], source: Source) -> Iterator[bytes]:
    """The rows in each chunk. The headers between them go into `segments`."""
    in_special = False
    for chunk in chunks(source):
        runs = []
        parts = _NO_ROW.split(b"\n" + chunk.replace(b'"', b""))
        for line, run in zip([b"", *parts[1::2]], parts[::2], strict=True):
            if line.startswith((b"***Start_Special", b"***End_Special")):
                in_special = line.startswith(b"***Start")
            if line.startswith(b"Channels") and segments[-1].rows and not in_special:
                segments.append(Segment(segments[0].separator))
            if not in_special:
                segments[-1].note(line.decode(errors="replace"))
            if run and not in_special and segments[-1].takes(run):
                runs.append(run)
        yield b"".join([*runs, b"\n" * (not parts[-1])])[1:]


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
