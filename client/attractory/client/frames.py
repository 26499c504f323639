"""A pandas or polars data frame as plain arrays. Neither library is imported for it."""

from typing import Any

import numpy as np

from attractory.client.errors import InvalidInputError
from attractory.core.wording import listed
from attractory.formats.reading.names import TimeHint, time_hint

ROW_NUMBERS = "index"  # a name that the reader knows as a counter

type Column = tuple[str, np.ndarray]


def arrays_of_frame(frame: Any, time: Any) -> tuple[dict[str, Any], str | None]:
    """The arrays `values`, `columns` and maybe `time`, and the name of a column that holds time.

    Time is what the user gave; else dates in the index or in a column; else a column called time;
    else an index of numbers. Failing those, the reader looks at the columns as it does in a file.
    """
    frame = frame.collect() if type(frame).__name__ == "LazyFrame" else frame
    frame = frame.to_frame() if type(frame).__name__ in ("Series", "Index") else frame
    is_pandas = type(frame).__module__.startswith("pandas")
    if is_pandas:
        columns = [(str(name), _from_pandas(column)) for name, column in frame.items()]
    else:
        columns = [(column.name, _from_polars(column)) for column in frame]
    wanted = time if isinstance(time, str) else None
    if is_pandas and (time is None or wanted == frame.index.name is not None):
        columns, wanted = _with_index(frame.index, columns, wanted)

    arrays: dict[str, Any] = {}
    clocks = [column for column in columns if column[1].dtype.kind in "Mm"]
    named = [column for column in clocks if column[0] == wanted]
    if clock := named or (clocks if time is None and len(clocks) == 1 else []):
        arrays["time"], wanted = clock[0][1], None
    elif time is None and clocks:
        raise InvalidInputError(
            "ambiguous_time",
            f"Time could be any of {listed([name for name, _ in clocks])}; set time= to one.",
        )
    columns = [column for column in columns if column[1].dtype.kind not in "Mm"]
    if others := [name for name, cells in columns if cells.dtype.kind not in "fiub"]:
        raise InvalidInputError(
            "not_numbers",
            f"These hold neither numbers nor dates: {listed(others)}; convert or drop them.",
        )
    if not columns:
        raise InvalidInputError("no_channels", "The data frame has no column of numbers.")
    names, cells = zip(*columns, strict=True)
    return arrays | {"values": np.column_stack(cells), "columns": names}, wanted


def is_time(name: str) -> bool:
    return time_hint(name) >= TimeHint.LIKELY


def _with_index(
    index: Any, columns: list[Column], wanted: str | None
) -> tuple[list[Column], str | None]:
    cells, name = _from_pandas(index), str(index.name or "time")
    has_time = any(is_time(other) or held.dtype.kind in "Mm" for other, held in columns)
    if wanted or cells.dtype.kind in "Mm":
        is_a_column = any(name == other for other, _ in columns)
        return (columns if wanted and is_a_column else [(name, cells), *columns]), name
    if has_time:
        return columns, None
    if cells.dtype.kind not in "fiu":
        raise InvalidInputError(
            "bad_time",
            "The index holds neither numbers nor dates; convert it, or set time= to the times or "
            "to 'none'.",
        )
    if cells.dtype.kind == "f" or index.name:
        return [(name, cells), *columns], name
    # Row numbers are no time, but after a filter they show where rows were left out.
    steps = np.diff(cells.astype(np.int64))
    has_gaps = steps.size and steps.min() > 0 and steps.min() != steps.max()
    return [(ROW_NUMBERS, cells), *columns] if has_gaps else columns, None


def _from_pandas(column: Any) -> np.ndarray:
    if hasattr(column.dtype, "freq"):  # periods, which an index and a column convert differently
        column = column.array.to_timestamp()
    kind = column.dtype.kind
    if kind == "M":
        return np.asarray(column.to_numpy("datetime64[ns]"))  # in UTC: summer time makes no gap
    if kind in "fiub" and not isinstance(column.dtype, np.dtype):
        return np.asarray(column.to_numpy(float, na_value=np.nan))
    return np.asarray(column)


def _from_polars(column: Any) -> np.ndarray:
    is_wrapped = column.dtype.is_decimal() or column.dtype.to_python() is bool
    cells = np.asarray((column.cast(float) if is_wrapped else column).to_numpy())
    return cells if cells.ndim == 1 else cells.astype(object)
