"""The names and units of a table's columns, from the lines above it."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from attractory.core.errors import InputError
from attractory.formats.reading.names import TimeHint, counted, is_unit, tidy, time_hint
from attractory.formats.reading.source import Source
from attractory.formats.text.layout import Layout
from attractory.formats.text.splitting import is_comment, split, words

NEAREST_LINES = 8
COMPONENTS = {
    1: [""],
    3: ["x", "y", "z"],
    6: ["xx", "xy", "xz", "yy", "yz", "zz"],
    9: [a + b for a in "xyz" for b in "xyz"],
}


@dataclass(frozen=True)
class Header:
    names: Sequence[str] = ()
    units: Sequence[str] = ()


def find_header(layout: Layout, source: Source) -> Header:
    if source.options.header is not False:
        for dialect in DIALECTS:
            if (header := dialect(layout)) and len(header.names) == len(layout.kinds):
                return header
    return _usual_header(layout, source)


def _campbell(layout: Layout) -> Header | None:
    above = [split(line, layout.separator) for line in layout.above]
    return Header(above[1], above[2]) if len(above) > 2 and above[0][:1] == ["TOA5"] else None


def _openfoam_probes(layout: Layout) -> Header | None:
    probes = [m[1] for line in layout.above if (m := re.match(r"#\s*Probe\s+(\d+)\s", line))]
    if not probes:
        return None
    if re.match(r"#\s*Probe(\s+\d+)+\s*$", layout.above[-2:][0]) and len(layout.above) > 2:
        probes = re.findall(r"\d+", layout.above[-2])
    parts = COMPONENTS.get((len(layout.kinds) - 1) // len(probes), [])
    return Header(["Time", *(f"probe_{n}_{part}".rstrip("_") for n in probes for part in parts)])


def _openfoam_vectors(layout: Layout) -> Header | None:
    """`Time forces(pressure viscous)`, or `Time (total_x total_y total_z)`."""
    match = re.fullmatch(r"#\s*Time\s+(.*\))\s*", layout.above[-1] if layout.above else "")
    if not match:
        return None
    names = [
        f"{group}_{name}".lstrip("_")
        for group, inside, bare in re.findall(r"(\w*)\(([^()]*)\)|(\w+)", match[1])
        for name in re.findall(r"\w+", inside or bare)
    ]
    if len(match[1].split()) + 1 == len(layout.kinds) and re.search(r"\w\(", match[1]):
        return None
    parts = COMPONENTS.get((len(layout.kinds) - 1) // max(len(names), 1), [])
    return Header(["Time", *(f"{name}_{part}".rstrip("_") for name in names for part in parts)])


def _grace(layout: Layout) -> Header | None:
    """The .xvg files of GROMACS name their columns in a plot's commands."""
    commands = "\n".join(layout.above)
    if not (axis := re.search(r'(?m)^@\s+xaxis\s+label\s+"(.*)"', commands)):
        return None
    names = [axis[1], *re.findall(r'(?m)^@\s+s\d+\s+legend\s+"(.*)"', commands)]
    return Header(names + [""] * (len(layout.kinds) - len(names)))


DIALECTS: tuple[Callable[[Layout], Header | None], ...] = (
    _campbell,
    _openfoam_probes,
    _openfoam_vectors,
    _grace,
)


def _usual_header(layout: Layout, source: Source) -> Header:
    lines = [line for line in layout.above if re.search(r"^(?!sep=).*[^\s#%=*_,;|\"-]", line)]
    nearest = [] if source.options.header is False else lines[-NEAREST_LINES:]
    fitting = {line: cells for line in nearest if (cells := _fitted(line, layout))}
    rows = list(fitting.values())
    header = Header()
    if full := [cells for cells in rows if _names_most(cells, layout)]:
        names = max(reversed(full), key=_likeness_to_names)
        below = rows[rows.index(names) + 1 :]
        units = max(below, key=_share_of_units, default=[])
        if not (_share_of_units(units) or len(below) == 1):
            units = []
        lines = [line for line in lines if fitting.get(line) not in (names, units)]
        # Below names on several levels, a data frame gives its index's name a line of its own.
        if units and not names[0] and not any(units[1:]):
            names, units = [units[0], *names[1:]], []
        header = Header(names, [unit.strip("[]() ") for unit in units])
    elif nearest and not rows:
        _refuse_short_header(nearest[-1], layout)
    if skipped := [line for line in lines if not is_comment(line)]:
        source.warn(
            "skipped_lines",
            f"Left out {counted(len(skipped), 'line')} above the table, from "
            f"{tidy(skipped[0][:60])!r}.",
        )
    return header


def _fitted(line: str, layout: Layout) -> list[str] | None:
    """The line as one cell for each column, if some usual way of splitting it gives that."""
    text = re.sub(r"^ *(#! FIELDS|#+|%+|//|!)(?![,;\t])", "", line)
    if re.fullmatch(r'\s*\(".*"\)\s*', text):
        text = text.strip()[1:-1]
    if is_comment(line) and re.search(r"[:=]\s", text):
        return None
    ways = [split(text, layout.separator)] if layout.separator != " " else []
    if layout.separator == " " or is_comment(line):
        with_units = re.findall(r'"[^"]*"|[^\s"]+(?: (?:\[[^\]]*\]|\([^)]*\)))?', text)
        ways += [[name.strip('"') for name in with_units], words(text.replace(", ", " "))]
        ways += [re.split(r"\s*\t\s*|\s{2,}", text.strip()), split(text, ",")]
    kinds = layout.kinds
    width = len(kinds)
    needed = max(layout.columns_of("number", "clock"), default=0) + 1
    for cells in ways:
        if needed <= len(cells) and not any(cells[width:]):
            return (cells + [""] * width)[:width]
    for cells in ways:
        # R leaves the column of row names unnamed, and a space splits a time stamp in two.
        if len(cells) == width - 1 and (kinds[0] == "text" or kinds[:2] == ("clock", "clock")):
            return ["", *cells] if kinds[0] == "text" else [cells[0], *cells]
        if len(cells) == width - 1 and line.startswith('"') and layout.separator == " ":
            return ["", *cells]
    return None


def _names_most(cells: Sequence[str], layout: Layout) -> bool:
    """A spreadsheet pads a title with empty cells, and a data frame leaves its index unnamed."""
    named = [bool(cells[n]) for n in layout.columns_of("number", "clock")]
    return 2 * sum(named) > len(named) or (not cells[0] and any(named))


def _share_of_units(cells: Sequence[str]) -> float:
    filled = [cell for cell in cells[:1000] if cell]
    units = sum(is_unit(cell) or cell[0] + cell[-1] in ("[]", "()") for cell in filled)
    return units / max(len(filled), 1)


def _likeness_to_names(cells: Sequence[str]) -> tuple[bool, bool, bool, bool]:
    cells = cells[:1000]
    is_setting = cells[0].endswith((":", "=")) or (len(cells) == 2 and cells[1][:1].isdigit())
    return (
        sum(map(bool, cells)) >= max(len(cells) - 1, min(len(cells), 2)) and not is_setting,
        any(time_hint(cell) >= TimeHint.LIKELY for cell in cells),
        _share_of_units(cells) <= 0.5,
        len(set(cells)) == len(cells),
    )


def _refuse_short_header(line: str, layout: Layout) -> None:
    names = len(split(line, layout.separator))
    if layout.separator != " " and not is_comment(line) and 1 < names < len(layout.kinds):
        raise InputError(
            "bad_header",
            f"The header has {names} names but the rows have {len(layout.kinds)} cells, as when "
            "numbers hold the separator; save it with another one, or set header=false.",
        )
