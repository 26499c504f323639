"""A result as a flat list of named arrays, for formats that have no nesting."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from attractory.core.results import Value
from attractory.formats.descriptions import described_values, filled_unit
from attractory.formats.exports.arrays import labels_along
from attractory.formats.saved import Saved
from attractory.formats.tables import is_estimate


@dataclass(frozen=True)
class Variable:
    name: str
    data: np.ndarray
    dims: tuple[str, ...]
    unit: str = ""
    description: str = ""


def stored_variables(saved: Saved) -> list[Variable]:
    """The result's arrays, with the labels and the grid that give their columns a meaning."""
    found = [
        Variable(info.name, saved.arrays[info.name], info.dims, info.unit, info.description)
        for info in saved.array_info
    ]
    sizes = sizes_of(found)
    grid = saved.columns.grid if saved.columns and "column" in sizes else None
    if grid:
        about = f"Where the columns lie: every point of {', then of '.join(grid.fields)}."
        found.append(
            Variable("grid_points", grid.points, ("grid_point", "grid_axis"), grid.unit, about)
        )
        del sizes["column"]
    return found + [
        Variable(dim, np.array(labels), (dim,))
        for dim, size in sizes.items()
        if dim not in saved.arrays and (labels := labels_along(saved, dim, size))
    ]


def all_variables(saved: Saved, kind: type) -> list[Variable]:
    """Those, and every value that makes an array. `kind` is the class that describes the values.

    Nested names are joined with `_`, and a name that an array has taken gets `value_` before it.
    """
    stored = stored_variables(saved)
    found, described, sizes = {v.name: v for v in stored}, described_values(kind), sizes_of(stored)
    for path, held, unit in _leaves(saved.values, ()):
        if (data := as_array(held)) is None:
            continue
        owner = next((path[:n] for n in range(len(path), 0, -1) if path[:n] in described), path)
        about = described.get(owner, Value(""))
        name = "_".join(path)
        # The fields of a list of records share the list's dimension.
        dims = about.dims or (f"{'_'.join(_list_on(path, saved.values))}_index",)
        pairs = zip(dims, data.shape, strict=True)
        if len(dims) != data.ndim or any(sizes.get(dim, size) != size for dim, size in pairs):
            dims = tuple(f"{name}_axis_{axis + 1}" for axis in range(data.ndim))
        while name in found or name in sizes or name in dims:
            name = f"value_{name}"
        unit = unit or filled_unit(about.unit, saved.time_unit, saved.data_unit)
        found[name] = Variable(name, data, dims, unit, about.description)
        sizes |= sizes_of([found[name]])
    return [
        replace(v, name=f"value_{v.name}") if v.name in sizes and not v.dims else v
        for v in found.values()
    ]


def sizes_of(variables: list[Variable]) -> dict[str, int]:
    return {dim: size for v in variables for dim, size in zip(v.dims, v.data.shape, strict=True)}


def as_array(held: Any) -> np.ndarray | None:
    """JSON as an array of text, of truth values or of numbers (null is NaN), if it makes one."""
    cells = np.array(held, object)
    kinds = set(map(type, cells.flat))
    if kinds in ({str}, {bool}, {int}):
        return np.array(held)
    return cells.astype(float) if kinds <= {int, float, type(None)} else None


def _list_on(path: tuple[str, ...], held: Any) -> tuple[str, ...]:
    """The path as far as the first value on it that is no record."""
    if not (path and isinstance(held, dict)):
        return ()
    return (path[0], *_list_on(path[1:], held[path[0]]))


def _leaves(held: Any, path: tuple[str, ...]) -> Iterator[tuple[tuple[str, ...], Any, str]]:
    """Each innermost value with its path and unit. A list of records gives a list for each key."""
    if isinstance(held, list) and any(isinstance(item, dict) for item in held):
        keys = dict.fromkeys(key for item in held for key in item or ())
        held = {key: [(item or {}).get(key) for item in held] for key in keys}
    if not isinstance(held, dict):
        yield path, held, ""
    elif is_estimate(held) and len(units := {*np.ravel(held["unit"])} - {None}) == 1:
        unit = str(units.pop())
        yield path, held["value"], unit
        yield from (((*path, bound), held[bound], unit) for bound in ("low", "high"))
    else:
        for key, item in held.items():
            yield from _leaves(item, (*path, key))
