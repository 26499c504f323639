"""A result's values as a few small tables."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

from attractory.client.display import Section

type Json = dict[str, Any]

MOST_ITEMS = 6
MOST_RUNS = 12
MOST_QUANTITIES = 4
NOT_FOR_READING = ("findings", "fingerprints")


def number(value: float | None, digits: int = 6) -> str:
    if value is None:
        return "–"
    is_large = 10**digits <= abs(value) < 1e12
    return f"{value:,.0f}" if isinstance(value, int) or is_large else f"{value:.{digits}g}"


def shortened(texts: Sequence[str], most: int = MOST_ITEMS, total: int = 0) -> str:
    left_out = max(total, len(texts)) - len(texts[:most])
    return ", ".join(texts[:most]) + (f" and {left_out:,} more" if left_out else "")


def value_sections(values: Json) -> list[Section]:
    """Where findings sum up a result's parts, only the parts' estimates are repeated."""
    if "quantities" in values:
        return [_sweep(values)]
    estimates, others, tables = [], [], []
    for path, held in _leaves(values, ()):
        name = " ".join(path).replace("_", " ")
        if _is_estimate(held):
            value, interval = _rounded(held)
            estimates.append((name, f"{value} {held['unit']}", interval))
        elif path[0] in NOT_FOR_READING or ("findings" in values and len(path) > 1):
            continue
        elif path == ("distance",) and len(held) <= MOST_RUNS:
            tables.append(_distances(held, values["labels"]))
        elif _is_list_of(dict, held):
            rows = [list(map(_cell, item.values())) for item in held[:MOST_ITEMS]]
            more = f" (the first {MOST_ITEMS} of {len(held)})" if len(held) > MOST_ITEMS else ""
            headings = [key.replace("_", " ") for key in held[0]]
            tables.append(Section(name.capitalize() + more, rows=rows, headings=headings))
        elif held is not None or "findings" not in values:
            others.append((name, _cell(held)))
    return [
        Section("Estimates", rows=estimates, headings=("", "value", "95% interval")),
        *tables,
        Section("Values", rows=others),
    ]


def _leaves(held: Any, path: tuple[str, ...]) -> Iterator[tuple[tuple[str, ...], Any]]:
    if isinstance(held, dict) and not _is_estimate(held):
        for key, item in held.items():
            yield from _leaves(item, (*path, key))
    elif _is_list_of(dict, held) and _is_estimate(held[0]):
        yield from (((*path, str(place)), item) for place, item in enumerate(held, 1))
    else:
        yield path, held


def _is_estimate(held: Any) -> bool:
    return isinstance(held, dict) and held.keys() == {"value", "low", "high", "unit"}


def _is_list_of(kind: type, held: Any) -> bool:
    return isinstance(held, list) and bool(held) and all(isinstance(item, kind) for item in held)


def _rounded(estimate: Json) -> tuple[str, str]:
    """The value and the interval, with digits enough to tell its ends apart."""
    value, low, high = estimate["value"], estimate["low"], estimate["high"]
    digits = 3
    if value and None not in (low, high) and high > low:
        digits = max(digits, math.ceil(math.log10(abs(value) / (high - low))) + 2)
    return number(value, digits), f"{number(low, digits)} to {number(high, digits)}"


def _cell(held: Any) -> str:
    match held:
        case bool():
            return "yes" if held else "no"
        case str():
            return held
        case {"value": _, "low": _, "high": _}:
            return "{} ({})".format(*_rounded(held))
        case dict():
            return ", ".join(f"{key} {_cell(item)}" for key, item in held.items())
        case [list() as first, *_]:
            return f"{len(held)} × {len(first)} numbers"
        case list():
            return shortened([_cell(item) for item in held]) or "none"
    return number(held)


def _distances(matrix: list[list[float]], labels: list[str]) -> Section:
    rows = [
        [f"{place} {label}", *(number(cell, 3) for cell in row)]
        for place, (label, row) in enumerate(zip(labels, matrix, strict=True))
    ]
    return Section("Distances", rows=rows, headings=["", *map(str, range(len(labels)))])


def _sweep(values: Json) -> Section:
    """The quantities with intervals come first, then those that change along the sweep."""

    def dullness(quantity: Json) -> tuple[bool, bool]:
        return set(quantity["low"]) == {None}, len(set(quantity["value"]) - {None}) < 2

    def at(quantity: Json, point: int) -> str:
        cell = {key: quantity[key][point] for key in ("value", "low", "high")}
        return _cell(cell["value"] if cell["low"] is None else cell)

    axis = values["headings"][0]
    others = [quantity for quantity in values["quantities"] if quantity["name"] != axis]
    shown = sorted(others, key=dullness)[:MOST_QUANTITIES]
    rows = [[_cell(x), *(at(q, n) for q in shown)] for n, x in enumerate(values["x"])]
    headings = [q["name"] + (q["unit"] and f" ({q['unit']})") for q in shown]
    return Section("Points, with 95% intervals", rows=rows, headings=[axis, *headings])
