"""MATLAB v5 to v7.3: matrices, structs, cells, tables and timetables."""

import struct
import zlib
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import matio
import numpy as np
import pandas as pd

from attractory.formats.readers.hdf5 import open_hdf5
from attractory.formats.reading.container import record_variables
from attractory.formats.reading.limits import MOST_VARIABLES, require_at_most
from attractory.formats.reading.recording import Recording
from attractory.formats.reading.source import Source
from attractory.formats.reading.variable import Lazy, Variable

COMPRESSED = 15


def read_matlab(source: Source) -> Recording:
    variables, rest = _lazy_matrices(source) if source.start[512:516] == b"\x89HDF" else ([], None)
    if source.start[124:128] in (b"\x00\x01IM", b"\x01\x00MI"):
        source.require_room(sum(_unpacked_sizes(source)))
    if rest != []:
        held = matio.load_from_mat(source.path, variable_names=rest, add_table_attrs=True)
        for name, value in held.items():
            if not name.startswith("__"):
                variables += _variables(name, value)
    return record_variables(variables, source, "none")


def _unpacked_sizes(source: Source) -> Iterator[int]:
    """The bytes of each variable in a v5 to v7 file, which a packed one states at its start."""
    tag = struct.Struct("<II" if source.start[126:128] == b"IM" else ">II")
    with source.path.open("rb") as file:
        place = file.seek(128)
        while len(start := file.read(1024)) > tag.size:
            kind, size = tag.unpack_from(start)
            place = file.seek(place + tag.size + size)
            if kind == COMPRESSED:
                _, size = tag.unpack(zlib.decompressobj().decompress(start[tag.size :], tag.size))
            yield size


def _lazy_matrices(source: Source) -> tuple[list[Variable], list[str] | None]:
    """A v7.3 file's real matrices, which can exceed memory, and the names of all else in it."""
    file, datasets = open_hdf5(source)
    matrices = {
        name: held
        for name, held in datasets.items()
        if "/" not in name and held.dtype.kind == "f" and "MATLAB_empty" not in held.attrs
    }
    source.require_room(sum(held.nbytes for name, held in datasets.items() if name not in matrices))
    variables = [
        Variable(
            name,
            held.shape[::-1],
            held.dtype,
            Lazy(partial(_transposed, held)),
            chunks=(held.chunks or ())[::-1],
            is_fortran=True,
        )
        for name, held in matrices.items()
    ]
    return variables, [name for name in file if name not in matrices and not name.startswith("#")]


def _transposed(held: Any, key: tuple[slice, ...]) -> Any:
    """MATLAB's axes are HDF5's in reverse."""
    return held[key[::-1]].T


def _variables(path: str, value: Any) -> Iterator[Variable]:
    if isinstance(value, pd.DataFrame):
        yield from _table(path, value)
    elif not isinstance(value, np.ndarray):
        return
    elif value.dtype.names:
        require_at_most(value.size, MOST_VARIABLES, "structs")
        for n, record in enumerate(value.ravel(order="F"), 1):
            owner = path if value.size == 1 else f"{path}/{n}"
            for name in value.dtype.names:
                yield from _variables(f"{owner}/{name}", record[name])
    elif value.dtype != object:
        yield Variable.of(path, value)
    else:
        cells = value.ravel(order="F")
        if all(isinstance(c, np.ndarray) and c.dtype.kind in "UT" and c.size <= 1 for c in cells):
            yield Variable.of(path, np.array(["".join(cell.ravel()) for cell in cells], str))
            return
        require_at_most(value.size, MOST_VARIABLES, "cells")
        for n, cell in enumerate(cells, 1):
            yield from _variables(f"{path}/{n}/{path.rpartition('/')[2]}", cell)


def _table(path: str, table: Any) -> Iterator[Variable]:
    units = table.attrs.get("VariableUnits") or table.attrs.get("varUnits") or []
    if table.index.dtype.kind in "Mm":
        yield Variable.of(f"{path}/{table.index.name or 'Time'}", table.index.to_numpy())
    for n, name in enumerate(table.columns):
        column = Variable.of(f"{path}/{str(name).replace('/', '∕')}", table[name].to_numpy())
        yield replace(column, unit=units[n]) if len(units) == table.shape[1] else column
