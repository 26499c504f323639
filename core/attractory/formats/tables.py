"""A result's values as tables of text, rounded and with their units.

The client shows these too, so this reads only the result's JSON and imports no numerical library.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from attractory.core.explore.phrases import quantity, with_interval
from attractory.core.results import Estimate, Value
from attractory.core.wording import label, listed

MOST_ROWS = 50
MOST_COLUMNS = 50
KEY_ROWS = 10
MOST_LISTED = 16
MOST_SWEPT = 9
HEADINGS = ("Quantity", "Value", "Meaning")
NOT_FOUND = "not found"
# Shown elsewhere, or of use only to programs.
LEFT_OUT = {"findings", "fingerprints", "labels"}
SPELLINGS = {"dmd": "DMD", "mao": "MAO", "pod": "POD", "koopman": "Koopman", "shannon": "Shannon"}
# Clusters are numbered from 0, as in the arrays; all else from 1.
FIRST_NUMBER = {"centroid": 0}


@dataclass(frozen=True)
class Table:
    """The first cell of each row names it."""

    title: str
    headings: Sequence[str]
    rows: Sequence[Sequence[str]]
    note: str = ""


@dataclass(frozen=True)
class Entry:
    path: tuple[str, ...]
    about: Value
    held: Any

    @property
    def estimated(self) -> bool:
        return is_estimate(self._first)

    @property
    def quoted(self) -> bool:
        if self.path[-1] == "drift_sign_known":
            return not self.held  # else the drift's size would pass for its signed value
        depth = len(self.path)
        return (self.estimated and depth <= 2) or bool(self.about.unit and depth == 1)

    @property
    def tabular(self) -> bool:
        return isinstance(self._first, dict | list) and not self.estimated

    @property
    def _first(self) -> Any:
        return next(iter(self.held), None) if isinstance(self.held, list) else self.held


def key_tables(result: dict[str, Any]) -> list[Table]:
    """What a paper would quote: estimates, times and rates, and the result's own first table."""
    if result["analysis"] == "sweep":
        return [_sweep_table(result["values"])]
    entries = list(_entries(result))
    own = [entry for entry in entries if len(entry.path) == 1]
    quoted = [entry for entry in entries if entry.quoted]
    first = [_table(entry, result, KEY_ROWS) for entry in own if entry.tabular][:1]
    if not quoted and not first:
        quoted = own
    note = "Intervals are 95%." if any(entry.estimated for entry in quoted) else ""
    return [Table("", HEADINGS, _rows(quoted), note)] * bool(quoted) + first


def brief_tables(result: dict[str, Any]) -> list[Table]:
    """The key tables, and then the result's own small values that they leave out."""
    tables = key_tables(result)
    if result["analysis"] == "sweep":
        return tables
    shown = {row for table in tables if table.headings == HEADINGS for row in table.rows}
    own = [e for e in _entries(result) if len(e.path) == 1 and not e.tabular and e.held is not None]
    return [*tables, Table("Other values", HEADINGS, [r for r in _rows(own) if r not in shown])]


def all_tables(result: dict[str, Any]) -> list[Table]:
    if result["analysis"] == "sweep":
        return []
    parts: dict[tuple[str, ...], list[Entry]] = {}
    for entry in _entries(result):
        parts.setdefault(entry.path[:-1], []).append(entry)
    tables = []
    for part, entries in parts.items():
        plain = [entry for entry in entries if not entry.tabular]
        tables += [Table(titled(*part), HEADINGS, _rows(plain, len(part)))] * bool(plain)
        tables += [_table(entry, result, MOST_ROWS) for entry in entries if entry.tabular]
    return tables


def titled(*names: str) -> str:
    """Such as "Transition matrix: lifetimes"."""
    spaced = (name.replace("_", " ").replace("-", " ").split() for name in names)
    text = ": ".join(" ".join(SPELLINGS.get(word, word) for word in words) for words in spaced)
    return text[:1].upper() + text[1:]


def _entries(result: dict[str, Any]) -> Iterator[Entry]:
    described = {
        tuple(info["name"].split(".")): Value(info["description"], info["unit"], info["dims"])
        for info in result["value_info"]
    }
    containers = {path[:-1] for path in described}
    for path, about in described.items():
        holder = result["values"]
        for name in path[:-1]:
            holder = holder.get(name) if isinstance(holder, dict) else None
        if not isinstance(holder, dict) or path[-1] not in holder or path[-1] in LEFT_OUT:
            continue
        # A record's fields are entries of their own, but a list of records is one table.
        if path not in containers or isinstance(holder[path[-1]], list):
            yield Entry(path, about, holder[path[-1]])


def _rows(entries: Sequence[Entry], depth: int = 0) -> list[tuple[str, str, str]]:
    rows = []
    for entry in entries:
        name, meaning = titled(*entry.path[depth:]), entry.about.description
        if entry.estimated and isinstance(entry.held, list):
            rows += [
                (f"{name}, state {state}", _text(held), "" if state else meaning)
                for state, held in enumerate(entry.held)
            ]
        elif entry.held is None and not entry.quoted:
            rows.append((name, "none", meaning))  # it may not have been looked for
        else:
            rows.append((name, _text(entry.held, entry.about.unit), meaning))
    return rows


def _table(entry: Entry, result: dict[str, Any], most_rows: int) -> Table:
    held = entry.held if isinstance(entry.held, list) else [entry.held]
    down, across = entry.about.dims or ("", "")

    def numbers(dimension: str, count: int) -> list[str]:
        return [str(FIRST_NUMBER.get(dimension, 1) + number) for number in range(count)]

    names = numbers(down, len(held))
    if down == "from_run":
        names = list(map(": ".join, zip(names, result["values"]["labels"], strict=True)))
        most_rows = MOST_ROWS
    if isinstance(held[0], dict):
        units = {info["name"]: info["unit"] for info in result["value_info"]}
        headings = [
            label(titled(key), units.get(".".join([*entry.path, key]), "")) for key in held[0]
        ]
        held = [list(record.values()) for record in held]
    else:
        headings = numbers(across, len(held[0]))
    rows = [
        [name, *map(_text, row[:MOST_COLUMNS])]
        for name, row in zip(names, held[:most_rows], strict=False)
    ]
    note = entry.about.description
    if len(held) > most_rows or len(headings) > MOST_COLUMNS:
        note += f" This is the start of {len(held):,} rows by {len(headings):,} columns."
    return Table(titled(*entry.path), ["", *headings[:MOST_COLUMNS]], rows, note)


def _sweep_table(values: dict[str, Any]) -> Table:
    def rank(swept: dict[str, Any]) -> tuple[bool, ...]:
        """Estimates first, then what changes; in each, lists' entries and pure numbers last."""
        constant = len(set(swept["value"]) - {None}) < 2
        return set(swept["low"]) == {None}, constant, "[" in swept["name"], not swept["unit"]

    def cell(swept: dict[str, Any], point: int) -> str:
        value, low, high = (swept[key][point] for key in ("value", "low", "high"))
        if values["errors"][point]:
            return "failed"
        if set(swept["low"]) != {None}:
            return _text({"value": value, "low": low, "high": high, "unit": ""})
        is_count = all(number is None or number % 1 == 0 for number in swept["value"])
        return _text(int(value) if value and is_count else value)

    found = [swept for swept in values["quantities"] if swept["name"] != values["headings"][0]]
    shown = sorted(found, key=rank)[:MOST_SWEPT]
    headings = [label(titled(*swept["name"].split(".")), swept["unit"]) for swept in shown]
    rows = [
        [x if isinstance(x, str) else f"{x:.12g}", *(cell(swept, point) for swept in shown)]
        for point, x in enumerate(values["x"])
    ]
    has_intervals = any(set(swept["low"]) != {None} for swept in shown)
    note = "Intervals are 95%. " * has_intervals + "The array named table holds every quantity."
    return Table("", [values["headings"][0], *headings], rows, note)


def is_estimate(held: Any) -> bool:
    return isinstance(held, dict) and held.keys() == {"value", "low", "high", "unit"}


def _text(held: Any, unit: str = "") -> str:
    match held:
        case None | {"value": None}:
            return NOT_FOUND
        case {"value": value, "low": None, "unit": own} | {
            "value": value,
            "high": None,
            "unit": own,
        }:
            return f"{quantity(value, own, 2)}, with no finite interval"
        case {"value": 0, "low": low, "high": high, "unit": own} if low < high:
            bound = quantity(high, own, 2)
            return f"0 ({quantity(low, digits=2)} to {bound})" if low else f"under {bound}"
        case dict():
            return with_interval(Estimate(**held))
        case bool():
            return "yes" if held else "no"
        case int():
            return f"{held:,}"
        case float():
            return quantity(held, unit) if held or unit else "0"
        case list():
            return listed(held, lambda item: _text(item, unit), MOST_LISTED) or "none"
    return str(held)
