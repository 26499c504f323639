"""One array of a result or a dataset, as a file."""

import csv
import math
import re
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
from pydantic_core import to_json

from attractory.core.errors import InputError
from attractory.core.threads import blocks
from attractory.formats.dataset import Dataset
from attractory.formats.saved import Saved

BLOCK_CELLS = 2**19
# A frame pays for each of its columns, so wider rows are joined into one column of text.
WIDEST_FRAME = 1_000
MOST_JSON_CELLS = 20_000_000
# Where a spreadsheet would start a formula, whichever separator its locale has.
FORMULA_START = re.compile(r"(?:^|(?<=[;\t\r\n]))(?=[\s\"]*[=+\-@])")

type Headings = Callable[[], list[str]]


def write_array(source: Dataset | Saved, name: str, rows: slice, format: str, path: Path) -> None:
    """A dataset has the arrays `values` and `time`."""
    if isinstance(source, Dataset):
        array = {"values": source.values, "time": source.timeline.time}[name]
    else:
        array = source.arrays[name]
    WRITERS[format](array[rows], lambda: _headings(source, name, array.shape), path)


def labels_along(source: Dataset | Saved, dim: str, size: int) -> list[str]:
    """The names of the places along a dimension, or nothing if they have none."""
    if dim == "column" and source.columns and source.columns.width == size:
        return [source.columns.name(column) for column in range(size)]
    named = source.values.get(f"{dim}s") if isinstance(source, Saved) else None
    fits = isinstance(named, list) and len(named) == size
    return named if named and fits and all(isinstance(label, str) for label in named) else []


def _headings(source: Dataset | Saved, name: str, shape: tuple[int, ...]) -> list[str]:
    dims = source.info(name).dims if isinstance(source, Saved) else ("row", "column")
    labels = labels_along(source, dims[1], shape[1]) if len(shape) == 2 else []
    return labels or [
        "_".join([name, *(str(index + 1) for index in place)]) for place in np.ndindex(shape[1:])
    ]


def _row_blocks(array: np.ndarray) -> Iterator[np.ndarray]:
    height = max(BLOCK_CELLS // max(math.prod(array.shape[1:]), 1), 1)
    return (array[block] for block in blocks(len(array), height))


def _write_npy(array: np.ndarray, _: Headings, path: Path) -> None:
    header = {"descr": array.dtype.str, "fortran_order": False, "shape": array.shape}
    with path.open("wb") as file:
        np.lib.format.write_array_header_1_0(file, header)
        file.writelines(np.ascontiguousarray(block) for block in _row_blocks(array))


def _write_csv(array: np.ndarray, headings: Headings, path: Path) -> None:
    """A missing cell is `NaN`, since readers skip the empty lines of a single column."""
    import polars as pl

    with path.open("w", encoding="utf-8", errors="replace", newline="") as text:
        csv.writer(text).writerow(FORMULA_START.sub("'", heading) for heading in headings())
    with path.open("ab") as file:
        for block in _row_blocks(array) if array.size else ():
            cells = (block.view(np.int8) if block.dtype == bool else block).reshape(len(block), -1)
            if cells.shape[1] <= WIDEST_FRAME:
                lines = pl.DataFrame(cells, orient="row")
            else:
                texts = pl.Series(cells.ravel()).cast(pl.String)
                lines = texts.reshape(cells.shape).arr.join(",").to_frame()
            lines.write_csv(file, include_header=False, quote_style="never", line_terminator="\r\n")


def _write_json(array: np.ndarray, _: Headings, path: Path) -> None:
    if array.size > MOST_JSON_CELLS:
        raise InputError(
            "too_large",
            f"JSON is limited to {MOST_JSON_CELLS:,} numbers and these rows hold {array.size:,}; "
            "ask for .npy or .csv, or for fewer rows with start, stop and step.",
        )
    with path.open("wb") as file:
        file.write(b"[")
        for number, block in enumerate(_row_blocks(array)):
            file.write(b"," * (number > 0) + to_json(block.tolist(), inf_nan_mode="null")[1:-1])
        file.write(b"]")


WRITERS: dict[str, Callable[[np.ndarray, Headings, Path], None]] = {
    "npy": _write_npy,
    "csv": _write_csv,
    "json": _write_json,
}
