"""Workbooks. A sheet is written out as text, and so is read by the same rules as any table."""

import re
import zipfile
from dataclasses import replace
from typing import IO

import fastexcel
import polars as pl

from attractory.core.errors import InputError
from attractory.core.threads import in_parallel
from attractory.formats.readers.archives import COPY_BYTES, check_zip
from attractory.formats.readers.delimited import read_delimited
from attractory.formats.readers.excel_days import with_days_as_seconds
from attractory.formats.reading.names import listed
from attractory.formats.reading.recording import Recording
from attractory.formats.reading.source import Source

# A sheet with this many times fewer numbers than the fullest holds notes or settings.
MINOR = 10
CELL_BYTES = 32
# All the rows of a sheet fit the least allowance if it ends by column Z.
_FAR_COLUMN = re.compile(rb'c r="([A-Z]{2,3})\d{1,9}"[^>/]{0,100}>')
_LAST_ROW = re.compile(rb'(?s).*c r="[A-Z]{1,3}(\d{1,9})"[^>/]{0,100}>')
_LONG_SPAN = re.compile(rb'time-value="PT0*(?:2[4-9]|[3-9]\d|[1-9]\d\d+)H')
NUMBER = r"^\s*[-+]?[\d.,]+([eE][-+]?\d+)?\s*$"
MIDNIGHT = " 00:00:00"
DATE = r"^\d{4}-\d\d-\d\d \d\d:"
# A time of day, or a duration, is saved as a date at the very start of the calendar.
SPAN = r"^(1899|1900|1904)-\d\d-\d\d \d\d:"


def read_excel(source: Source) -> Recording:
    content, is_ods = source.path.read_bytes(), False
    if zipfile.is_zipfile(source.path):
        with zipfile.ZipFile(source.path) as archive:
            for member in check_zip(archive, source):
                if "worksheets/" in member.filename:
                    with archive.open(member) as sheet:
                        _check_span(sheet, source)
                elif member.filename == "content.xml":
                    is_ods = True
                    _refuse_long_spans(archive.read(member), source)
    book = fastexcel.read_excel(content)
    asked = [name for name in source.options.variable if name in book.sheet_names]
    sheets = {name: _cells(content, name, is_ods) for name in asked or book.sheet_names}
    counts = {name: count for name, (_, count) in sheets.items()}
    most = max(counts.values(), default=0)
    if not most:
        raise InputError("no_rows", f"{source.name} has no sheet with rows of numbers.")
    full = asked or [name for name, count in counts.items() if count * MINOR > most]
    if len(full) > 1:
        raise InputError(
            "ambiguous_variable",
            f"{source.name} has several sheets of numbers; set variable to one of "
            f"{listed(full, 40)}.",
        )
    source.skipped(
        "skipped_variables", "other sheets", (name for name in sheets if name != full[0])
    )
    path = source.new_file()
    cells, _ = sheets[full[0]]
    cells.write_csv(path, separator="\t", include_header=False, quote_style="never")
    columns = [name for name in source.options.variable if name not in asked]
    as_text = source.with_options(variable=columns, separator="tab", encoding="utf_8")
    recording = read_delimited(replace(as_text, path=path))
    return replace(recording, times=with_days_as_seconds(recording.times, source))


def _refuse_long_spans(content: bytes, source: Source) -> None:
    """The library takes them for empty cells."""
    if _LONG_SPAN.search(content):
        raise InputError(
            "unsupported", f"{source.name} holds durations of 24 hours or more; save it as .xlsx."
        )


def _check_span(sheet: IO[bytes], source: Source) -> None:
    """The library lays out every cell up to the farthest, and aborts if it has no room for them."""
    rows, letters = 0, {b"Z"}
    while block := sheet.read(COPY_BYTES):
        letters.update(_FAR_COLUMN.findall(block))
        if cell := _LAST_ROW.match(block):
            rows = max(rows, int(cell[1]))
    last = max(letters, key=lambda column: (len(column), column))
    columns = sum(26**n * (letter - ord("@")) for n, letter in enumerate(reversed(last)))
    if CELL_BYTES * rows * columns > source.allowance:
        raise InputError(
            "too_large",
            f"A sheet of {source.name} reaches to cell {last.decode()}{rows}, and is mostly empty; "
            "delete the stray cells far from the table.",
        )


def _cells(content: bytes, sheet: str, is_ods: bool) -> tuple[pl.DataFrame, int]:
    """Every cell as text, and how many are numbers. The library's own text would round those."""

    def load(kind: fastexcel.DType) -> pl.DataFrame:
        book = fastexcel.read_excel(content)
        return book.load_sheet(sheet, header_row=None, dtypes=kind).to_polars()

    kinds: list[fastexcel.DType] = ["string", "float"]
    texts, numbers = in_parallel(load, kinds)
    if texts.is_empty():
        return texts, 0
    # One long column costs the same however wide the sheet is.
    number = pl.concat(numbers.get_columns())
    cells = number.cast(pl.String).str.strip_suffix(".0")
    places = number.is_null().arg_true()
    words = pl.concat(texts.get_columns())[places].str.replace_all(r'[\t\r\n"]+', " ")
    # An .ods file's times of day have no text at all.
    if (is_span := words.str.contains(SPAN).fill_null(is_ods)).any():
        spans = pl.concat(load("duration").get_columns())[places]
        words = _as_hours(spans).zip_with(is_span, words)
    words = _without_midnight(words, places // len(texts))
    cells = cells.scatter(places, words)
    columns = {
        name: cells.slice(n * len(texts), len(texts)) for n, name in enumerate(texts.columns)
    }
    return pl.DataFrame(columns), number.count() + int(words.str.contains(NUMBER).sum())


def _without_midnight(words: pl.Series, columns: pl.Series) -> pl.Series:
    """A column of dates alone must not look like one with times, which may be in the next."""
    word = pl.col("word")
    only_dates = (word.str.contains(DATE) == word.str.ends_with(MIDNIGHT)).all().over("column")
    dated = pl.when(only_dates).then(word.str.strip_suffix(MIDNIGHT)).otherwise(word)
    return pl.DataFrame({"word": words, "column": columns}).select(dated).to_series()


def _as_hours(spans: pl.Series) -> pl.Series:
    milliseconds = spans.dt.total_milliseconds()
    rest = (milliseconds % 3_600_000).cast(pl.Datetime("ms")).dt.to_string(":%M:%S%.3f")
    return (milliseconds // 3_600_000).cast(pl.String) + rest
