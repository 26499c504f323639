"""From a recording to a stored dataset and its summary, in one pass over the values."""

import math
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from attractory.core.arrays import Floats, Ints
from attractory.core.errors import InputError
from attractory.formats.dataset import Columns
from attractory.formats.dataset_files import save_blocks, save_description
from attractory.formats.reading.limits import MOST_ROWS, MOST_WIDTH, require_at_most
from attractory.formats.reading.matrix import Matrix
from attractory.formats.reading.recording import Recording
from attractory.formats.reading.schedule import Schedule, schedule
from attractory.formats.reading.source import Source
from attractory.formats.reading.survey import Survey
from attractory.formats.summary import DatasetSummary, GridSummary, ReadWarning, Trace

MOST_NAMES = 1000
SHORTENED_NAMES = 24
PREVIEW_ROWS = 5
TRACE_ROWS = 400
TRACE_COLUMNS = 6
NEAR_COLUMNS = 1024


def store(recording: Recording, format: str, source: Source, folder: Path) -> DatasetSummary:
    require_at_most(recording.values.rows, MOST_ROWS, "rows")
    require_at_most(recording.values.width, MOST_WIDTH, "values at one time")
    plan = schedule(recording.times, recording.values.rows, source)
    if plan.kept is not None:
        recording = replace(recording, values=recording.values.take(plan.kept))
    survey = _save_values(recording.values, folder)
    if survey.empty.all():
        raise InputError("no_channels", f"Every value in {source.name} is missing.")
    if survey.empty.any() and recording.columns.names and not recording.columns.grid:
        recording = _without_empty(recording, survey, source)
        survey = _save_values(recording.values, folder)
    columns, rows = recording.columns, recording.values.rows
    survey.report(columns, source)
    times = Survey(plan.time)
    save_blocks("time", times.blocks(), (rows,), np.dtype(np.float64), folder)
    save_blocks("segment", _segments(plan), (rows,), np.dtype(np.int32), folder)
    save_description(plan.dt, plan.unit, columns, recording.weights, source.warnings, folder)

    in_full = (columns.grid is None or bool(columns.names)) and columns.width <= MOST_NAMES
    shown = np.arange(columns.width if in_full else min(columns.width, SHORTENED_NAMES))
    live = survey.live if survey.live.size else np.flatnonzero(~survey.empty)
    traced = live[:TRACE_COLUMNS] if in_full else live[_spread(len(live), TRACE_COLUMNS)]
    moments = _spread(rows, TRACE_ROWS)
    return DatasetSummary(
        format=format,
        rows=rows,
        width=columns.width,
        columns=[columns.name(n) for n in range(len(shown))],
        units=list(columns.units[: len(shown)]) or [""] * len(shown),
        dt=plan.dt,
        time_unit=plan.unit,
        start=float(times.low[0]),
        stop=float(times.high[0]),
        clock_start=recording.times.clock_start if recording.times else "",
        segments=survey.segments(plan.breaks, is_field=columns.grid is not None),
        has_weights=recording.weights is not None,
        grid=columns.grid and GridSummary.of(columns.grid),
        preview=_with_nulls(
            _cells(folder / "values.npy", np.arange(min(rows, PREVIEW_ROWS)), shown)
        ),
        trace=Trace(
            time=_cells(folder / "time.npy", moments, np.zeros(1, int))[:, 0].tolist(),
            columns=[columns.name(n) for n in traced],
            values=_with_nulls(_cells(folder / "values.npy", moments, traced).T),
        ),
        warnings=[ReadWarning(code=w.code, message=w.message) for w in source.warnings],
    )


def _save_values(values: Matrix, folder: Path) -> Survey:
    survey = Survey(values)
    save_blocks("values", survey.blocks(), (values.rows, values.width), values.dtype, folder)
    return survey


def _without_empty(recording: Recording, survey: Survey, source: Source) -> Recording:
    """An empty channel would make every row a missing one."""
    columns, kept = recording.columns, np.flatnonzero(~survey.empty)
    source.skipped(
        "empty_columns", "empty columns", map(columns.name, np.flatnonzero(survey.empty).tolist())
    )
    names, units = (tuple(held[n] for n in kept if held) for held in (columns.names, columns.units))
    weights = None if recording.weights is None else recording.weights[kept]
    return Recording(
        recording.values.pick(kept), Columns(len(kept), names, units), recording.times, weights
    )


def _segments(plan: Schedule) -> Iterator[Ints]:
    edges, numbers = np.append(plan.breaks, plan.time.rows), np.arange(len(plan.breaks), dtype="i4")
    for span in plan.time.spans():
        yield np.repeat(numbers, np.diff(edges.clip(span.start, span.stop)))


def _spread(count: int, most: int) -> Ints:
    return np.linspace(0, count - 1, min(count, most)).round().astype(int)


def _cells(path: Path, rows: Ints, columns: Ints) -> Floats:
    """Read from the file, since touching a map at scattered places makes much of it resident."""
    stored = np.load(path, mmap_mode="r")
    runs = [columns] if np.ptp(columns) < NEAR_COLUMNS else np.split(columns, len(columns))
    parts = []
    with path.open("rb", buffering=0) as file:
        for run in runs:
            cells, size = [], int(np.ptp(run) + 1) * stored.itemsize
            for place in (rows * stored.strides[0] + run[0] * stored.itemsize).tolist():
                file.seek(stored.offset + place)
                cells.append(file.read(size))
            held = np.frombuffer(b"".join(cells), stored.dtype).reshape(len(rows), -1)
            parts.append(held[:, run - run[0]])
    return np.hstack(parts)


def _with_nulls(block: Floats) -> list[list[float | None]]:
    # Through text, so that a float32 0.1 shows as 0.1.
    cells = block.astype(str).astype(float) if block.dtype == np.float32 else block
    return [[None if math.isnan(cell) else cell for cell in row] for row in cells.tolist()]
