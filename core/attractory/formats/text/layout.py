"""How a text table is laid out, judged from its first lines."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice

from attractory.core.errors import InputError
from attractory.formats.reading.limits import MOST_TABLE_COLUMNS, require_at_most
from attractory.formats.reading.names import TimeHint, tidy, time_hint
from attractory.formats.reading.source import Source
from attractory.formats.text.cells import Decimal, Kind, decimal_mark, kind_of
from attractory.formats.text.numbered import ROWS_BELOW, is_numbered_header
from attractory.formats.text.splitting import SEPARATORS, find_separator, is_comment, split

HEAD_LINES = 1000
SAMPLE_LINES = 24
SAMPLE_CELLS = 1000
_MARKUP = re.compile(rb'\s*(<[?!a-zA-Z]|\{\s*"|\[\s*[-\d\[{"])')
_LINE = re.compile(rb"[^\n]*\n|[^\n]+")


@dataclass(frozen=True)
class Layout:
    """`above` holds the lines before the first row of data, which starts at byte `start`.

    `spacers` are the columns whose cells are blank in the first lines.
    """

    separator: str
    decimal: Decimal
    kinds: tuple[Kind, ...]
    above: tuple[str, ...] = ()
    start: int = 0
    spacers: frozenset[int] = frozenset()

    def columns_of(self, *kinds: Kind) -> list[int]:
        return [n for n, kind in enumerate(self.kinds) if kind in kinds]

    @cached_property
    def numeric(self) -> list[int]:
        return self.columns_of("number", "missing")

    @cached_property
    def wordy(self) -> list[str]:
        """The other columns, by their names in a parsed frame."""
        return [str(n) for n in self.columns_of("clock", "text")]


def find_layout(chunk: bytes, source: Source) -> Layout:
    head = dict(_head(chunk))
    lines = {
        at: line for at, line in head.items() if re.search(r"\w", line) and not is_comment(line)
    }
    separator = _separator(list(lines.values()), source)
    rows = _sample_rows(list(lines.values()), separator)
    if not rows or _MARKUP.match(chunk):
        raise InputError(
            "no_rows",
            f"{source.name} holds no rows of numbers, and is in no other known format; check that "
            "it was saved in full.",
        )
    width = max(Counter(map(len, rows)).items(), key=lambda entry: entry[::-1])[0]
    require_at_most(width, MOST_TABLE_COLUMNS, "columns of text")
    if separator != " ":
        width = _with_sparse_columns(width, list(lines.values()), separator)
    rows = [row + [""] * (width - len(row)) for row in rows if len(row) <= width]
    rows = rows[-max(SAMPLE_CELLS // width, 3) :] if width * len(rows) > 4 * SAMPLE_CELLS else rows
    kinds = tuple(_column_kind(column) for column in zip(*rows, strict=True))
    if separator == " " and len(rows) < SAMPLE_LINES // 2 and 2 * kinds.count("text") > width:
        raise InputError("no_rows", f"{source.name} holds sentences, not a table of numbers.")
    start = _first_row(lines, separator, kinds, rows, source)
    numbers = (
        cell
        for row in rows
        for cell, kind in zip(row[:SAMPLE_CELLS], kinds, strict=False)
        if kind == "number" and kind_of(cell) == "number"
    )
    decimal = source.options.decimal or decimal_mark(numbers, separator)
    above = tuple(head[at] for at in head if at < start)
    spacers = frozenset(n for n in range(width) if not any(row[n] for row in rows))
    return Layout(separator, decimal, kinds, above, start, spacers)


def reused_layout(layout: Layout, chunk: bytes) -> Layout | None:
    """The layout for another file, if its lines above the table differ only in their digits."""
    count = len(layout.above)
    head = list(islice(_head(chunk), count + 1))
    above = tuple(line for _, line in head[:count])
    if len(head) <= count or above[-1:] != layout.above[-1:]:
        return None
    start, first = head[count]
    alike = re.sub(r"\d", "", "".join(above)) == re.sub(r"\d", "", "".join(layout.above))
    fits = len(split(first, layout.separator)) == len(layout.kinds)
    return replace(layout, above=above, start=start) if alike and fits else None


def _head(chunk: bytes) -> Iterator[tuple[int, str]]:
    """The first lines with their places. Comments do not count, as there can be thousands."""
    count = 0
    for match in _LINE.finditer(chunk):
        line = match[0].decode(errors="replace").rstrip("\r\n")
        yield match.start(), line
        count += 0 if is_comment(line) else 1 + min(len(line) // 200, HEAD_LINES // 20)
        if count > HEAD_LINES:
            return


def _separator(lines: list[str], source: Source) -> str:
    options = source.options
    if options.separator:
        return SEPARATORS[options.separator]
    numeric = [line for line in lines if re.search(r"\d", line)]
    if options.decimal == "comma" and all(kind_of(line) == "number" for line in numeric[-9:]):
        return "\t"
    # Words in titles and names must not outvote the few rows of a short file.
    rows = [line for line in numeric if re.match(r'[\s"(,;|]*[-+−.]?\d', line)]
    return find_separator(lines, (rows if len(rows) > len(numeric) / 4 else numeric)[-8:])


def _sample_rows(lines: list[str], separator: str) -> list[list[str]]:
    """The last few lines that hold values, less those at the top that hold fewer than the rest."""
    rows: list[tuple[list[str], int]] = []
    for line in reversed(lines):
        cells = split(line, separator)
        kinds = [kind_of(cell) for cell in cells[:SAMPLE_CELLS]]
        if "number" in kinds or "clock" in kinds:
            rows.append((cells, kinds.count("text")))
        if len(rows) == SAMPLE_LINES or (
            len(rows) >= 3 and len(rows) * len(cells) > 8 * SAMPLE_CELLS
        ):
            break
    rows.reverse()
    if len(rows) > 1:
        wordiest = max(texts for _, texts in rows[-2:])
        while rows[0][1] > wordiest or len(rows[0][0]) < len(rows[-1][0]) == len(rows[-2][0]):
            del rows[0]
    return [cells for cells, _ in rows]


def _with_sparse_columns(width: int, lines: list[str], separator: str) -> int:
    """Rows may leave out their last cells, which then only the header shows."""
    for line in lines[:SAMPLE_LINES]:
        cells = split(line, separator)
        kinds = [kind_of(cell) for cell in cells[:SAMPLE_CELLS]]
        if width < len(cells) <= 2 * width + 1 and "number" not in kinds and "text" in kinds:
            longest = max(line.count(separator) + 1 for line in lines[len(lines) // 2 :])
            if longest <= len(cells) and _is_last_text(line, lines, separator):
                return len(cells)
    return width


def _is_last_text(line: str, lines: list[str], separator: str) -> bool:
    """Whether only a row of units can lie between this line and the data."""
    width = line.count(separator)
    for below in lines[lines.index(line) + 1 :][:3]:
        if any(kind_of(cell) in ("number", "clock") for cell in split(below, separator)):
            return True
        if below.count(separator) != width:
            break
    return False


def _column_kind(cells: Sequence[str]) -> Kind:
    found = list(map(kind_of, cells))
    if len(set(found)) == 1:
        return found[0]
    kinds = Counter(found)
    if kinds["clock"] and kinds["clock"] >= max(kinds["number"], kinds["text"]):
        return "clock"
    if kinds["number"] and 2 * kinds["number"] >= kinds["text"]:
        return "number"
    return "text" if kinds["text"] else "missing"


def _first_row(
    lines: dict[int, str],
    separator: str,
    kinds: Sequence[Kind],
    sample: list[list[str]],
    source: Source,
) -> int:
    """The place of the first line that is data, and not a title, a setting or a header."""
    places = list(lines)
    named = False
    for n, at in enumerate(places):
        cells = split(lines[at], separator)
        values, words = _fit(cells, kinds)
        is_whole = len(cells) >= min(map(_filled, sample)) and _filled(cells) <= len(kinds)
        starts_as_names = time_hint(cells[0] if cells else "") >= TimeHint.LIKELY
        is_sideways = starts_as_names and kinds[0] == "text" and values > 1 and not words
        if is_sideways and source.options.time_axis is None:
            raise InputError(
                "ambiguous_axis",
                f"Time seems to run along the line that starts with {tidy(cells[0])}; set "
                "time_axis=1 if so, or else time_axis=0.",
            )
        # A row with one spoilt cell is data, but a row such as x,0.1,0.2 holds names.
        is_spoilt = is_whole and values > words > 0 and bool(re.search(r"\d\.\d", cells[0]))
        if values and (named or is_spoilt) and values >= words and not starts_as_names:
            return at
        if is_whole and not (values or words) and re.search(r"(?i)nan|inf|n/a|#", lines[at]):
            return at
        if values and is_whole and not words:
            later = places[n + 1 : n + 1 + (ROWS_BELOW if "0" in cells[:9] else 2)]
            below = [split(lines[place], separator) for place in later]
            if named or not any(_is_header(row, kinds) for row in below[:2]):
                is_names = not named and below and is_numbered_header(cells, below, source)
                return places[n + 1] if is_names else at
        named = _is_header(cells, kinds) or (named and not values)
    raise InputError(
        "no_rows",
        f"No line of {source.name} fits a table of numbers (the last looked at is "
        f"{tidy(lines[places[-1]][:60])!r}); set separator, or save it as a plain table.",
    )


def _filled(cells: Sequence[str]) -> int:
    return next((n + 1 for n in reversed(range(len(cells))) if cells[n]), 0)


def _fit(cells: Sequence[str], kinds: Sequence[Kind]) -> tuple[int, int]:
    """How many cells hold the value that their column does, and how many hold something else."""
    pairs = [
        (kind_of(cell), kind)
        for cell, kind in zip(cells[:SAMPLE_CELLS], kinds, strict=False)
        if kind in ("number", "clock")
    ]
    values = sum(found == kind for found, kind in pairs)
    return values, sum(found != "missing" for found, _ in pairs) - values


def _is_header(cells: Sequence[str], kinds: Sequence[Kind]) -> bool:
    values, words = _fit(cells, kinds)
    expected = sum(kind in ("number", "clock") for kind in kinds[:SAMPLE_CELLS])
    return not values and words >= max(expected - 1, min(expected, 2), 1)
