"""An outline as text for a terminal, or as HTML for a notebook. Users' text stays text in both."""

import html
import re
import shutil
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass

# What steers a terminal or turns the direction of writing, and bytes that are no text.
UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]+")
WIDEST_PROSE = 100
CELL_STYLE = "text-align: left; vertical-align: top"


@dataclass(frozen=True)
class Section:
    """A title over a list of `sentences`, or over a table of `rows` that may have `headings`."""

    title: str = ""
    sentences: Sequence[str] = ()
    rows: Sequence[Sequence[str]] = ()
    headings: Sequence[str] = ()
    note: str = ""


def printable(text: str) -> str:
    return UNPRINTABLE.sub(" ", text)


def as_text(outline: Sequence[Section]) -> str:
    return "\n\n".join(map(_text, _filled(outline)))


def as_html(outline: Sequence[Section]) -> str:
    return f"<div>{''.join(map(_html, _filled(outline)))}</div>"


def _filled(outline: Sequence[Section]) -> list[Section]:
    return [section for section in outline if section.sentences or section.rows]


def _text(section: Section) -> str:
    width = min(shutil.get_terminal_size((WIDEST_PROSE, 0)).columns, WIDEST_PROSE)
    indent = "  " if section.title else ""
    lines = [printable(section.title)] if section.title else []
    for sentence in map(printable, section.sentences):
        lines += _wrapped(sentence, f"{indent}- ", width)
    table = [list(map(printable, row)) for row in [section.headings, *section.rows] if row]
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    for *first, last in table:
        start = indent + "".join(f"{c:<{w}}  " for c, w in zip(first, widths, strict=False))
        # A row under headings stays on one line, for grep and cut.
        lines += [(start + last).rstrip()] if section.headings else _wrapped(last, start, width)
    if section.note:
        lines += _wrapped(printable(section.note), indent, width)
    return "\n".join(lines)


def _wrapped(text: str, start: str, width: int) -> list[str]:
    room = max(width - len(start), 40)
    lines = textwrap.wrap(text, room, break_long_words=False, break_on_hyphens=False) or [""]
    return [start + lines[0], *(" " * len(start) + line for line in lines[1:])]


def _html(section: Section) -> str:
    def cells(tag: str, row: Sequence[str]) -> str:
        inner = "".join(f'<{tag} style="{CELL_STYLE}">{_escaped(cell)}</{tag}>' for cell in row)
        return f"<tr>{inner}</tr>" if row else ""

    title = f"<p><strong>{_escaped(section.title)}</strong></p>" if section.title else ""
    items = "".join(f"<li>{_escaped(sentence)}</li>" for sentence in section.sentences)
    rows = cells("th", section.headings) + "".join(cells("td", row) for row in section.rows)
    body = (items and f"<ul>{items}</ul>") + (rows and f"<table>{rows}</table>")
    body += section.note and f"<p>{_escaped(section.note)}</p>"
    # Notebooks typeset whatever stands between dollar signs, outside these classes.
    return f'<div class="tex2jax_ignore mathjax_ignore">{title}{body}</div>'


def _escaped(text: str) -> str:
    return html.escape(printable(text))
