"""The quick ways to parse a chunk, which give up at the first fault."""

import io
from dataclasses import dataclass

import numpy as np
import polars as pl

from attractory.core.arrays import Bools, Floats
from attractory.formats.text.layout import Layout

SUMMARY = (
    r"(?i)^(grand )?(totals?|sum|summe|mean|mittelwert|median|average|avg|min(imum)?|max(imum)?"
    r"|std?\.? ?(dev)?|standard deviation|variance|rms|count)[.:]?$"
)
SMALL_BYTES = 2**17
WIDE_COLUMNS = 1000
_NO_WORDS = pl.DataFrame()
_SPACES = bytes.maketrans(b"\t\r()", b"    ")


@dataclass(frozen=True)
class Rows:
    """`blank` marks rows with no value at all; `words` holds the columns that are not numbers."""

    numbers: Floats
    words: pl.DataFrame
    blank: Bools


def clean_rows(chunk: bytes, layout: Layout) -> Rows | bytes:
    """The rows, or else the chunk, with single spaces if those part its cells."""
    if rows := _by_numpy(chunk, layout):
        return rows
    if layout.separator == " ":
        chunk = _single_spaced(chunk)
    return _by_polars(chunk, layout) or chunk


def _by_numpy(chunk: bytes, layout: Layout) -> Rows | None:
    """Polars pays for each call and each column, so NumPy reads small and wide tables."""
    width = len(layout.kinds)
    is_short = len(chunk) < SMALL_BYTES or width > WIDE_COLUMNS
    if not is_short or layout.wordy or width == 1 or layout.decimal == "comma":
        return None
    separator = layout.separator.strip(" ") or None
    try:
        numbers = np.loadtxt(io.BytesIO(chunk), comments=None, delimiter=separator, ndmin=2)
    except ValueError:
        return None
    fits = numbers.shape[1] == width
    return Rows(numbers, _NO_WORDS, np.zeros(len(numbers), bool)) if fits else None


def _by_polars(chunk: bytes, layout: Layout) -> Rows | None:
    is_comma = layout.decimal == "comma" or (layout.decimal == "either" and b"." not in chunk)
    if is_comma and b"." in chunk:
        return None
    # Lines may leave out a last column of remarks.
    cells = chunk.count(layout.separator.encode(), 0, chunk.find(b"\n")) + 1
    width = len(layout.kinds) - (layout.kinds[cells:] == ("text",))
    kinds = {str(n): pl.Float64 for n in range(width)}
    try:
        frame = pl.read_csv(
            chunk,
            has_header=False,
            separator=layout.separator,
            schema=kinds | {name: pl.String for name in layout.wordy if name in kinds},
            decimal_comma=is_comma,
            encoding="utf8-lossy" if layout.wordy else "utf8",
        )
    except pl.exceptions.PolarsError:
        return None
    nothing = pl.Series(dtype=pl.String).extend_constant(None, len(frame))
    words = pl.DataFrame({name: frame.get_column(name, default=nothing) for name in layout.wordy})
    if any(cells.str.contains(f"\n|^#|{SUMMARY}").any() for cells in words):
        return None
    numeric = frame.drop(layout.wordy, strict=False) if layout.wordy else frame
    numbers = numeric.to_numpy() if layout.numeric else np.empty((len(frame), 0))
    # Between spaces, a short line shifts its cells; elsewhere, only a blank one is no row.
    last = max(layout.columns_of("number", "clock"), default=0)
    if frame.to_series(-1 if layout.separator == " " else last).has_nulls() and (
        layout.separator == " " or np.isnan(numbers).all(axis=1).any()
    ):
        return None
    return Rows(numbers, words, np.zeros(len(frame), bool))


def _single_spaced(chunk: bytes) -> bytes:
    """Cells parted by one space each, with none at either end of a line."""
    text = np.frombuffer(chunk.translate(_SPACES) + b"\n", np.uint8)
    kept = text[:-1] != ord(" ")
    kept |= (text[1:] != ord(" ")) & (text[1:] != ord("\n"))
    return bytes(text[:-1][kept].data).replace(b"\n ", b"\n").removeprefix(b" ")
