"""Tecplot ASCII, which TSI's PIV software writes too: zones of points, in point or block order."""

import math
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial

import numpy as np
import polars as pl

from attractory.core.arrays import Floats
from attractory.core.errors import InputError
from attractory.core.threads import in_parallel
from attractory.formats.readers.tecplot_zones import Zone, zone_of
from attractory.formats.reading.channels import record_table
from attractory.formats.reading.matrix import Matrix
from attractory.formats.reading.names import tidy
from attractory.formats.reading.recording import Recording
from attractory.formats.reading.source import Source
from attractory.formats.reading.table import Table
from attractory.formats.snapshots.point_tables import point_snapshot
from attractory.formats.snapshots.snapshot import Snapshot, record_snapshots
from attractory.formats.text.cells import as_numbers
from attractory.formats.text.decoding import chunks

type Part = tuple[Zone, Table]

_HEADER = re.compile(rb'\n[ \t]*+([A-Za-z",#](?<![NnIi](?=(?i:an|nf)\b))[^\n]*)')
_ONE_TO_A_LINE = bytes.maketrans(b" \t\r,", b"\n\n\n\n")
_SETTING = re.compile(r'(\w+)\s*=\s*("[^"]*"|\([^)]*\)|[^\s,]+)')
_KEYWORD = r"\b(?:ZONE|DATASETAUXDATA|VARAUXDATA|FILETYPE\s*=|TITLE\s*=)"


def read_tecplot(source: Source) -> Recording:
    zones = list(_zones(source))
    tables = [table for _, table in zones]
    if not tables[0].has_time and _snapshot(zones[0], source):
        return record_snapshots(_snapshots(zones, source), None, source)
    if len(zones) > 1 and not tables[0].has_time:
        raise InputError(
            "several_tables",
            f"{source.name} has several zones and no time; save each in its own file.",
        )
    values = np.concatenate([table.values.load() for table in tables])
    # Zones that cover the same times are separate probes or runs, and none replaces another.
    if len(zones) > 1 and not source.options.restarts:
        source = source.with_options(restarts="keep")
    return record_table(replace(tables[0], values=Matrix.of(values)), source)


def tecplot_snapshots(source: Source) -> list[Snapshot]:
    return _snapshots(list(_zones(source)), source)


def _snapshots(zones: list[Part], source: Source) -> list[Snapshot]:
    """Zones of one time are parts of a snapshot; untimed zones on one grid are a series."""
    moments: list[list[Snapshot]] = []
    for zone in zones:
        part = _snapshot(zone, source)
        if part is None:
            raise InputError(
                "no_coordinates",
                f"{source.name} has no variable X or Y; upload each time series alone.",
            )
        head = moments[-1][0] if moments else None
        if head and head.time == part.time and not np.array_equal(head.points, part.points):
            moments[-1].append(part)
        else:
            moments.append([part])
    return [_merged(parts) for parts in moments]


def _merged(parts: list[Snapshot]) -> Snapshot:
    if len(parts) == 1:
        return parts[0]
    fields = {name: np.concatenate([p.fields[name] for p in parts]) for name in parts[0].fields}
    points = np.concatenate([part.points for part in parts])
    return Snapshot(
        parts[0].name, points, fields, units=parts[0].units, unit=parts[0].unit, time=parts[0].time
    )


def _snapshot(zone: Part, source: Source) -> Snapshot | None:
    layout, table = zone
    snapshot = point_snapshot(source.name, table, ())
    if snapshot is None:
        return None
    shape, settings = layout.shape, layout.settings
    is_whole = len(shape) > 1 and math.prod(shape) == len(snapshot.points)
    time = float(settings["SOLUTIONTIME"]) if "SOLUTIONTIME" in settings else None
    return replace(snapshot, shape=shape if is_whole else (), time=time)


def _zones(source: Source) -> Iterator[Part]:
    _, *parts = _HEADER.split(b"\n" + b"".join(chunks(source)))
    zones: list[tuple[str, list[bytes]]] = []
    header, previous = "", None
    for text, numbers in zip(parts[::2], parts[1::2], strict=True):
        header += "" if text.startswith(b"#") else "\n" + text.decode(errors="replace")
        if not numbers or numbers.isspace():
            continue
        if header.strip() or not zones:
            zones.append((header, [numbers]))
        else:
            zones[-1][1].append(numbers)
        header = ""
    if not zones:
        raise InputError("no_rows", f"{source.name} holds no rows of numbers.")
    names = _names(zones[0][0])
    parsed = in_parallel(lambda zone: _numbers(b"".join(zone[1]), source), zones)
    for (header, _), held in zip(zones, parsed, strict=True):
        settings = {key.upper(): value.strip('"') for key, value in _SETTING.findall(header)}
        previous = zone_of(settings, held, len(names), previous)
        yield previous, Table(Matrix.of(previous.values(names, source)), names)


def _names(header: str) -> list[str]:
    match = re.search(rf'(?is)VARIABLES\s*=((?:"[^"]*"|(?!{_KEYWORD}).)*)', header)
    names = re.findall(r'"([^"]*)"|([^\s,"]+)', match[1] if match else "")
    if not names:
        raise ValueError("it names no variables")
    return [tidy(quoted or bare) for quoted, bare in names]


def _numbers(text: bytes, source: Source) -> Floats:
    read = partial(pl.read_csv, text.translate(_ONE_TO_A_LINE), has_header=False, quote_char=None)
    with suppress(pl.exceptions.PolarsError):
        return read(schema={"number": pl.Float64}).to_series().drop_nulls().to_numpy()
    cells = read(schema={"cell": pl.String}).to_series().drop_nulls()
    repeats = cells.str.extract(r"^(\d{1,9})\*").cast(pl.Int64).fill_null(1).to_numpy()
    source.require_room(8 * int(repeats.sum()))
    numbers = as_numbers(cells.str.replace(r"^\d+\*", ""), "point")
    if numbers.has_nulls():
        raise ValueError(f"{cells.filter(numbers.is_null())[0][:40]} is not a number")
    return np.repeat(numbers.to_numpy(), repeats)
