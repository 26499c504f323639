"""A text file as a table."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import chain, pairwise

import numpy as np
import polars as pl

from attractory.core.errors import InputError
from attractory.formats.reading.matrix import Spool
from attractory.formats.reading.names import TimeHint, tidy, time_hint
from attractory.formats.reading.recording import Times
from attractory.formats.reading.source import Source
from attractory.formats.reading.table import Table
from attractory.formats.text.body import Body
from attractory.formats.text.clock import clock_times
from attractory.formats.text.decoding import chunks
from attractory.formats.text.header import Header, find_header
from attractory.formats.text.layout import Layout, find_layout, reused_layout
from attractory.formats.text.reshaping import unwrapped
from attractory.formats.text.splitting import is_comment, split

LAST_LINES = 8


@dataclass(frozen=True)
class TextTable:
    table: Table
    layout: Layout
    header: Header


def read_text_table(source: Source, sibling: TextTable | None = None) -> TextTable:
    """A file of a series is laid out as its `sibling` is, if it starts with the same lines."""
    pieces = chunks(source)
    first = next(pieces, b"")
    if sibling and (layout := reused_layout(sibling.layout, first)):
        header = sibling.header
    else:
        layout = find_layout(first, source)
        if joined := unwrapped(first, layout, source):
            return read_text_table(joined)
        header = find_header(layout, source)
    body = without_cut_line(chain([first[layout.start :]], pieces), layout, source)
    return TextTable(_parse_table(body, layout, header, source), layout, header)


def _parse_table(pieces: Iterable[bytes], layout: Layout, header: Header, source: Source) -> Table:
    body, spool, words, rows = Body(layout, source), Spool(source), [], 0
    # A blank column only spaces others, but one that says NaN holds its place in a snapshot.
    is_spacer = np.array([n in layout.spacers for n in layout.numeric], bool)
    for parsed in body.parse(pieces):
        if not parsed.blank.all():
            rows = body.rows - int(np.argmin(parsed.blank[::-1]))
        spool.add(parsed.numbers)
        words.append(parsed.words)
        is_spacer[is_spacer] = np.isnan(parsed.numbers[:, is_spacer]).all(axis=0)
    body.report()
    if not rows:
        raise InputError("no_rows", f"{source.name} holds no whole row of numbers.")
    names = header.names or [""] * len(layout.kinds)
    labels = [name or f"column_{n + 1}" for n, name in enumerate(names)]
    text = pl.concat(words)[:rows] if layout.wordy else words[0]
    clocks, spent = _clocks(text, layout, labels, source)
    unused = (labels[n] for n in layout.columns_of("text") if n not in spent)
    source.skipped("skipped_columns", "columns of text", unused)
    for n in layout.columns_of("text"):
        if time_hint(names[n]) == TimeHint.PLAIN:
            clocks.setdefault(labels[n], partial(_refuse_spelling, text[str(n)], names[n], source))
    kept = [k for k, n in enumerate(layout.numeric) if names[n] or not is_spacer[k]]
    columns = [layout.numeric[k] for k in kept]
    if not columns:
        raise InputError(
            "no_channels",
            f"{source.name} has no column of plain numbers; save units and words apart from them.",
        )
    return Table(
        spool.matrix().head(rows).pick(kept),
        [names[n] for n in columns] if header.names else (),
        [header.units[n] for n in columns] if header.units else (),
        clocks=clocks,
        numbers=[n + 1 for n in columns],
    )


def without_cut_line(pieces: Iterable[bytes], layout: Layout, source: Source) -> Iterator[bytes]:
    for piece, following in pairwise(chain(pieces, [None])):
        assert piece is not None
        if following is None and (cut := _cut_line(piece, layout)):
            source.warn(
                "cut_line", f"Left out the last line, which is cut short: {_end(piece, cut)!r}."
            )
            piece = piece[:cut]
        yield piece


def _end(piece: bytes, start: int) -> str:
    return tidy(piece[start:].decode(errors="replace")[-60:])


def _cut_line(piece: bytes, layout: Layout) -> int | None:
    """Where the last line starts, if it has fewer cells or digits than all those before it."""
    ended = piece.endswith(b"\n")
    starts = [len(piece) + (not ended)]
    while len(starts) <= LAST_LINES and starts[-1] > 0:
        starts.append(piece.rfind(b"\n", 0, starts[-1] - 1) + 1)
    lines = [piece[start:end].decode(errors="replace") for end, start in pairwise(starts)]
    if len(lines) < 2 or not re.match(r'[\s"(]*[-+.\d]', lines[0]) or any(map(is_comment, lines)):
        return None
    last, *earlier = (split(line.rstrip("\r\n"), layout.separator) for line in lines)
    earlier = [row for row in earlier if any(row)]
    if earlier and len(last) < min(map(len, earlier)):
        needed = max(layout.columns_of("number", "clock"), default=0) + 1
        return starts[1] if len(last) < needed + (not ended and last[-1:] != [""]) else None
    if ended or not earlier:
        return None
    # Without its line end, the last number may have lost digits, which a fixed format shows.
    shapes = {_shape(row[-1]) for row in earlier}
    is_fixed = len(shapes) == 1 and len(earlier) > 3 and layout.kinds[-1] == "number"
    is_bare = all(row[-1] for row in earlier) and re.fullmatch(r"|[-+]|.*\d[eE][-+]?", last[-1])
    return (
        starts[1] if is_bare or (is_fixed and len(_shape(last[-1])) < len(shapes.pop())) else None
    )


def _shape(cell: str) -> str:
    """What follows a number's whole part, with 0 for each digit and sign."""
    return re.sub(r"[-+\d]", "0", cell.lstrip("-+0123456789"))


def _clocks(
    text: pl.DataFrame, layout: Layout, labels: list[str], source: Source
) -> tuple[dict[str, Callable[[], Times | None]], list[int]]:
    """Each column of dates or times by name; a date and a time of day make one clock."""
    columns = layout.columns_of("clock")
    firsts = {n: text[str(n)].drop_nulls().first() for n in range(len(labels)) if str(n) in text}
    dates = [n for n in columns if not re.search(r"\d:\d", str(firsts[n]))]
    hours = [n for n in columns if re.match(r"\s*\d+:", str(firsts[n]))]
    groups = [[n] for n in columns]
    if dates and hours:
        groups = [[dates[0], hours[0]], *([n] for n in columns if n not in (dates[0], hours[0]))]
    clocks: dict[str, Callable[[], Times | None]] = {}
    for group in groups:
        if str(firsts.get(group[-1] + 1)).upper() in ("AM", "PM"):
            group.append(group[-1] + 1)
        parse = partial(_joined_clock, text.select(map(str, group)), source)
        clocks |= {labels[n]: parse for n in group if labels[n] not in clocks}
    return clocks, [n for group in groups for n in group]


def _refuse_spelling(cells: pl.Series, name: str, source: Source) -> None:
    """A column of text that is called time is the file's clock, which must not be lost unseen."""
    spelt = cells.filter(cells.str.contains(r"\d"))
    if spelt.n_unique() > 1 and not source.options.dt:
        raise InputError(
            "bad_time",
            f"{tidy(name)} holds times in an unknown spelling, such as {tidy(spelt[0])!r}; set dt "
            "if the rows are evenly spaced, or save times as 2024-03-04 23:50:00.",
        )


def _joined_clock(parts: pl.DataFrame, source: Source) -> Times | None:
    joined = pl.concat_str(pl.all().str.strip_chars(), separator=" ")
    return clock_times(parts.select(joined).to_series(), source)
