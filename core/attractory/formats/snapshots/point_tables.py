"""Tables with a row for each point: PIV vectors, and OpenFOAM's sampled surfaces and lines."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from attractory.core.arrays import Bools, Floats
from attractory.formats.reading.grids import lattice_shape
from attractory.formats.reading.names import distinct, plain, split_unit
from attractory.formats.reading.table import Table
from attractory.formats.snapshots.snapshot import Snapshot

_COORDINATE = re.compile(
    r"(?:coordinate|points?|position) ?([xyz012])|([xyz])(?: coordinate| position)?"
)
_VELOCITY = re.compile(
    r"[uvw]|[uv][xyz]|(velocity [uvw]|[xyz] (velocity|displacement)|[uvw] velocity)"
)
_MEASURE = re.compile(r"area( [xyz])?|cell volume|face area magnitude")
_NUMBERING = re.compile(r"(node|cell|point|element) ?(number|id|index)|id|index")
_WITH_UNIT = re.compile(r"([XYZUVW]) (pixel|px|mm|m|m/s|mm/s)")
_SAMPLED = re.compile(r"#.*\b(POINT|FACE)_DATA\b|#DaVis|PIVlab")


def is_point_table(table: Table, above: Sequence[str]) -> bool:
    """Whether a single file is one snapshot. A path in x and y that is traced in time is not."""
    if any(_SAMPLED.match(line) for line in above[:3]):
        return True
    axes = coordinate_columns(table.names)
    if len(axes) < 2 or len(axes) == table.values.width or table.has_time:
        return False
    return bool(lattice_shape(table.values.pick(axes).load()))


def _with_known_names(table: Table, above: Sequence[str]) -> Table:
    """DaVis 7 and 8 name no columns, but give their units in the first line."""
    if not (above and above[0].startswith("#DaVis")) or coordinate_columns(table.names):
        return table
    names = {4: "xyuv", 5: "xyuvw", 6: "xyzuvw"}.get(table.values.width, "")
    units = [*re.findall(r'"([^"]*)"', above[0])[1::2], ""]
    return replace(
        table, names=list(names), units=[units[0 if n in "xyz" else -2 :][0] for n in names]
    )


def point_snapshot(name: str, table: Table, above: Sequence[str]) -> Snapshot | None:
    """None if the table names no coordinates."""
    table = _with_known_names(table, above)
    axes = coordinate_columns(table.names)
    if not axes:
        return None
    values = table.values.load()
    if not np.isfinite(values).all() and (placed := np.isfinite(values[:, axes]).all(axis=1)).any():
        values = values[placed]
    labels = [_name_and_unit(table, n) for n in range(table.values.width)]
    names = distinct(label for label, _ in labels)
    held = {names[n]: values[:, n] for n in range(len(names)) if n not in axes}
    flags = {key: held.pop(key) for key in list(held) if plain(key) in VALIDITY}
    area = [held.pop(key) for key in list(held) if _MEASURE.fullmatch(plain(key))]
    numbers = {key: held.pop(key) for key in list(held) if _NUMBERING.fullmatch(plain(key))}
    velocity = [key for key in held if _VELOCITY.fullmatch(plain(key))]
    is_davis = bool(above) and above[0].startswith("#DaVis")
    is_piv = bool(velocity) and (bool(flags) or is_davis)
    invalid = np.zeros(len(values), bool)
    for key, flag in flags.items():
        if not np.isnan(flag).all():
            invalid |= ~VALIDITY[plain(key)](flag)
    if is_davis and not flags:
        invalid = np.all([held[key] == 0 for key in velocity], axis=0)
    if invalid.any():
        held = {key: np.where(invalid, np.nan, column) for key, column in held.items()}
    return Snapshot(
        name,
        values[:, axes].astype(np.float64),
        {key: held[key] for key in (velocity if is_piv else held)},
        numbers | {key: held[key] for key in held if is_piv and key not in velocity},
        units={key: unit for key, (_, unit) in zip(names, labels, strict=True)},
        unit=labels[axes[0]][1],
        measure=lambda: np.linalg.norm(area, axis=0) if area else None,
    )


def _is_zero(flag: Floats) -> Bools:
    return np.asarray(flag == 0)


def _is_positive(flag: Floats) -> Bools:
    return np.asarray(flag > 0)


VALIDITY: dict[str, Callable[[Floats], Bools]] = {
    "chc": _is_positive,  # TSI
    "is valid": _is_positive,  # DaVis
    "isvalid": _is_positive,
    "flags": _is_zero,  # OpenPIV
    "mask": _is_zero,
    "vector type": lambda kind: (kind == 1) | (kind == 3),  # PIVlab: first and second peaks
}


def _name_and_unit(table: Table, column: int) -> tuple[str, str]:
    if match := _WITH_UNIT.fullmatch(table.name(column)):
        return match[1], match[2]
    return split_unit(table.name(column))[0], table.unit(column)


def coordinate_columns(names: Sequence[str]) -> list[int]:
    found: dict[str, int] = {}
    for n, name in enumerate(names[:100]):
        stem = match[1] if (match := _WITH_UNIT.fullmatch(name)) else name
        if match := _COORDINATE.fullmatch(plain(stem)):
            found.setdefault(match[1] or match[2], n)
    return [found[axis] for axis in sorted(found)]
