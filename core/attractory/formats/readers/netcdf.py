"""NetCDF, classic and 4, with the CF conventions for time, packing and missing values."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import netCDF4
import numpy as np
import scipy

from attractory.formats.reading.container import record_variables
from attractory.formats.reading.limits import MOST_VARIABLES, require_at_most
from attractory.formats.reading.matrix import float_type
from attractory.formats.reading.recording import Recording
from attractory.formats.reading.source import Source
from attractory.formats.reading.variable import Lazy, Variable

REFERRING = ("coordinates", "bounds", "grid_mapping", "cell_measures", "ancillary_variables")
TYPE_BYTES = dict(enumerate((1, 1, 2, 4, 4, 8, 1, 2, 4, 8, 8), 1))


def read_netcdf(source: Source) -> Recording:
    # The NetCDF library reads zeros past the end of a classic file that was cut short, though not
    # past the end of a buffer, and it trusts the counts in a garbled header, which SciPy does not.
    memory = None
    if source.start[:4] in (b"CDF\x01", b"CDF\x02"):
        with scipy.io.netcdf_file(source.path, mmap=True) as checked:
            if not checked.variables:
                raise ValueError("its header lists no variables")
    elif source.start[:3] == b"CDF":
        memory = np.memmap(source.path, mode="r").data
        _Header(memory).check()
    file = source.closing.enter_context(netCDF4.Dataset(source.path, memory=memory))
    return record_variables(list(_variables(file)), source, "mostly")


@dataclass
class _Header:
    """A walk through the header of the 64-bit-data variant, which SciPy cannot read."""

    content: memoryview
    at: int = 12

    def check(self) -> None:
        for _ in self._named_entries():
            self._number(8)
        self._skip_attributes()
        for _ in self._named_entries():
            self._skip(8 * self._number(8))
            self._skip_attributes()
            self._skip(20)

    def _named_entries(self) -> Iterator[None]:
        self._skip(4)
        count = self._number(8)
        require_at_most(count, MOST_VARIABLES, "entries in its header")
        for _ in range(count):
            self._skip(self._number(8))
            yield

    def _skip_attributes(self) -> None:
        for _ in self._named_entries():
            size = TYPE_BYTES[self._number(4)]
            self._skip(size * self._number(8))

    def _number(self, size: int) -> int:
        self._skip(size)
        return int.from_bytes(self.content[self.at - size : self.at])

    def _skip(self, size: int) -> None:
        self.at += size + -size % 4
        if self.at > len(self.content):
            raise EOFError("its header runs past its end")


def _variables(group: Any) -> Iterator[Variable]:
    attributes = {
        name: {key: str(held.getncattr(key)) for key in held.ncattrs()}
        for name, held in group.variables.items()
    }
    referred = {
        word
        for about in attributes.values()
        for key in REFERRING
        for word in about.get(key, "").split()
    }
    for name, held in group.variables.items():
        about, path = attributes[name], f"{group.path}/{name}".strip("/")
        unit = about.get("units", "")
        dtype = np.dtype(object if held.dtype is str else held.dtype)
        if dtype.kind == "S" and held.ndim == 2:
            held.set_auto_chartostring(False)
            labels = Lazy(partial(_labels, held))
            yield Variable(path, held.shape[:1], np.dtype(object), labels, dims=held.dimensions[:1])
            continue
        is_packed = "scale_factor" in about
        chunks = held.chunking()
        yield Variable(
            path,
            held.shape,
            float_type(np.float64 if is_packed else dtype) if dtype.kind in "fiu" else dtype,
            Lazy(partial(_unmasked, held)),
            unit=unit,
            dims=held.dimensions,
            chunks=tuple(chunks) if isinstance(chunks, list) else (),
            is_time=" since " in unit
            or about.get("axis") == "T"
            or about.get("standard_name") == "time",
            is_support=name in referred or held.dimensions == (name,),
        )
    for inner in group.groups.values():
        yield from _variables(inner)


def _labels(held: Any, _: object) -> np.ndarray:
    return np.asarray(netCDF4.chartostring(np.ma.filled(held[:], b"")))


def _unmasked(held: Any, key: tuple[slice, ...]) -> np.ndarray:
    block = held[key or ...]
    if not np.ma.is_masked(block):
        return np.asarray(block)
    return np.asarray(np.ma.filled(block.astype(float_type(block.dtype)), np.nan))
