"""A table's rows: a chunk that is not clean is parsed cell by cell, and its faults counted."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from itertools import chain, islice

import numpy as np
import polars as pl

from attractory.core.errors import InputError
from attractory.core.threads import thread_count
from attractory.formats.reading.names import counted, tidy
from attractory.formats.reading.source import Source
from attractory.formats.text.cells import MISSING, as_numbers
from attractory.formats.text.clean import SUMMARY, Rows, clean_rows
from attractory.formats.text.layout import Layout
from attractory.formats.text.splitting import COMMENT

SUMMARY_LINES = 10
MOST_BAD_SHARE = 0.02
MOST_THREADS = 8
_UNIT_SEPARATOR = "\x1f"
_COMMENT_LINES = re.compile(rf"\n *{COMMENT}[^\n]*".encode())
_COMMENT_ENDS = re.compile(rb"[ \t]+# [^\n\"]*(?=\n)")
_BLANK_LINES = re.compile(rb"\n *(?=\n)")


@dataclass
class Tally:
    count: int = 0
    example: str = ""

    def add(self, count: int, example: str) -> None:
        self.count += count
        self.example = self.example or tidy(example[:60])


@dataclass
class Body:
    """Parses chunks of one table, and counts what was wrong with them."""

    layout: Layout
    source: Source
    rows: int = 0
    bad_lines: Tally = field(default_factory=Tally)
    text_lines: Tally = field(default_factory=Tally)
    bad_numbers: Tally = field(default_factory=Tally)
    word_cells: Tally = field(default_factory=Tally)

    def parse(self, chunks: Iterable[bytes]) -> Iterator[Rows]:
        for tried in self._tried(iter(chunks)):
            rows = self._cell_by_cell(tried) if isinstance(tried, bytes) else tried
            self.rows += len(rows.blank)
            yield rows

    def _tried(self, chunks: Iterator[bytes]) -> Iterator[Rows | bytes]:
        """Polars keeps about one core busy with a chunk, so the next few are started early."""
        attempt = partial(clean_rows, layout=self.layout)
        if len(first := list(islice(chunks, 2))) < 2:
            yield from map(attempt, first)
            return
        threads = min(thread_count(), MOST_THREADS)
        with ThreadPoolExecutor(threads) as pool:
            yield from pool.map(attempt, chain(first, chunks), buffersize=threads + 1)

    def report(self) -> None:
        allowed = max(MOST_BAD_SHARE * self.rows, 2)
        if self.bad_lines.count > allowed:
            raise InputError(
                "ragged_rows",
                f"{self.bad_lines.count:,} lines, such as {self.bad_lines.example!r}, do not have "
                f"the {len(self.layout.kinds)} cells of the rest; correct them, put each record "
                "on one line, or set separator.",
            )
        if self.bad_numbers.count > allowed:
            raise InputError(
                "bad_numbers",
                f"{self.bad_numbers.count:,} cells, such as {self.bad_numbers.example!r}, are not "
                "plain numbers; correct them, or set decimal or separator.",
            )
        for code, tally, noun, what in (
            ("bad_lines", self.bad_lines, "line", "with too few or too many cells"),
            ("text_lines", self.text_lines, "line", "of text among or below the rows"),
            ("bad_cells", self.bad_numbers, "cell", "with a garbled number"),
            ("text_cells", self.word_cells, "cell", "with text among numbers"),
        ):
            if tally.count:
                self.source.warn(
                    code, f"Left out {counted(tally.count, noun)} {what}, as in {tally.example!r}."
                )

    def _cell_by_cell(self, chunk: bytes) -> Rows:
        frame = self._cells(chunk)
        width, count = len(self.layout.kinds), len(frame)
        # One long column costs the same however wide the table is.
        stacked = pl.concat(frame.get_columns(), rechunk=True).str.strip_chars().fill_null("")
        parsed = as_numbers(stacked, self.layout.decimal)

        def table(cells: pl.Series) -> np.ndarray:
            return cells.to_numpy(writable=True).reshape(width + 1, count).T

        def line(row: int) -> str:
            return self.layout.separator.join(cell or "" for cell in frame.row(row)[:20])

        values, filled, is_number = table(parsed), table(stacked != ""), table(parsed.is_not_null())
        rest = (parsed.is_null() & (stacked != "")).arg_true()

        def unparsed(pattern: str) -> np.ndarray:
            flags = np.zeros(len(stacked), bool)
            flags[rest] = stacked[rest].str.contains(pattern)
            return flags.reshape(width + 1, count).T

        is_word = filled & ~is_number & ~unparsed(f"^(?:{MISSING})$")
        has_digits, is_summary = unparsed(r"^\W*\d"), unparsed(SUMMARY)

        sure = self.layout.columns_of("number")
        clocks = self.layout.columns_of("clock")
        any_value = is_number[:, self.layout.numeric].any(axis=1) | has_digits[
            :, sure + clocks
        ].any(axis=1)
        is_text = ~any_value & is_word.any(axis=1)
        if not is_summary[:-SUMMARY_LINES, 0].any():
            is_text |= is_summary[:, 0]
        is_bad = filled[:, width] & ~is_text
        if self.layout.separator == " ":
            is_bad |= ~filled[:, max(sure, default=0)] & any_value & ~is_text
        for row in np.flatnonzero(is_text & is_word[:, sure].all(axis=1)).tolist():
            if any_value[row:].any() and not is_bad[row]:
                self._refuse_other_header(frame.row(row)[:width], line(row))
        for tally, marked in ((self.text_lines, is_text), (self.bad_lines, is_bad)):
            if marked.any():
                tally.add(int(marked.sum()), line(int(marked.argmax())))
        dropped = is_text | is_bad
        is_word[dropped] = is_word[:, np.setdiff1d(np.arange(width + 1), sure)] = False
        for tally, marked in ((self.bad_numbers, has_digits), (self.word_cells, ~has_digits)):
            if (places := np.argwhere(is_word & marked)).size:
                tally.add(len(places), frame[int(places[0, 0]), int(places[0, 1])])
        values[dropped] = np.nan
        words = frame.select(pl.when(pl.Series(~dropped)).then(name) for name in self.layout.wordy)
        return Rows(values[:, self.layout.numeric], words, dropped | ~filled.any(axis=1))

    def _cells(self, chunk: bytes) -> pl.DataFrame:
        """Every cell as text, and one more column for lines that have too many."""
        separator, width = self.layout.separator, len(self.layout.kinds)
        if b"\r" in chunk:
            chunk = chunk.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
        chunk = _COMMENT_LINES.sub(b"", b"\n" + chunk + (b"" if chunk.endswith(b"\n") else b"\n"))
        if b"# " in chunk:
            chunk = _COMMENT_ENDS.sub(b"", chunk)
        # In a single column, a blank line is how a missing value is saved.
        if width > 1 or chunk.count(b"\n\n") > chunk.count(b"\n") / 3:
            chunk = _BLANK_LINES.sub(b"", chunk)
        if b'"' in chunk:
            chunk, separator = _unquoted(chunk, separator), _UNIT_SEPARATOR
        return pl.read_csv(
            (separator * width).encode() + chunk,
            has_header=False,
            separator=separator,
            quote_char=None,
            schema=dict.fromkeys(map(str, range(width + 1)), pl.String),
            truncate_ragged_lines=True,
            encoding="utf8-lossy",
        )[1:]

    def _refuse_other_header(self, cells: tuple[str | None, ...], line: str) -> None:
        """The same header may come again, as when a logger restarts, but no other."""
        letters = re.sub(r"[\W_]", "", "".join(cell or "" for cell in cells))
        known = (re.sub(r"[\W_]", "", above) for above in self.layout.above)
        if (
            len(self.layout.columns_of("number")) > 1
            and self.layout.separator != " "
            and letters not in known
        ):
            raise InputError(
                "several_tables",
                f"A second table starts at the line {tidy(line[:60])!r}; save it in its own file.",
            )


def _unquoted(chunk: bytes, separator: str) -> bytes:
    """The cells without their quotes. Python's parser bears with a stray one, as in 5" of rain."""
    lines = io.StringIO(chunk.decode(errors="replace"))
    rows = csv.reader(lines, delimiter=separator, skipinitialspace=separator != " ")
    hidden_row = re.compile(rf"\n.*\d.*{re.escape(separator)}.*\d")
    joined = []
    try:
        for row in rows:
            line = _UNIT_SEPARATOR.join(row)
            if "\n" in line and any(map(hidden_row.search, row)):
                raise csv.Error
            joined.append(line.replace("\n", " "))
    except csv.Error as error:
        raise InputError(
            "open_quote", "A quotation mark is not closed, and hides rows; remove it."
        ) from error
    return "\n".join([*joined, ""]).encode()
