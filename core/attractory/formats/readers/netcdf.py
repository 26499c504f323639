"""NetCDF, classic and 4, with the CF conventions for time, packing and missing values."""

from collections.abc import Iterator
from typing import Any

import netCDF4
import numpy as np
import scipy

from attractory.formats.reading.container import record_variables
from attractory.formats.reading.matrix import float_type
from attractory.formats.reading.recording import Recording
from attractory.formats.reading.source import Source
from attractory.formats.reading.variable import Lazy, Variable

REFERRING = ("coordinates", "bounds", "grid_mapping", "cell_measures", "ancillary_variables")


def read_netcdf(source: Source) -> Recording:
    file = source.closing.enter_context(netCDF4.Dataset(source.path))
    variables = list(_variables(file))
    if file.data_model.startswith("NETCDF3"):
        _require_whole(file, source)
    return record_variables(variables, source, "mostly")


def _require_whole(file: Any, source: Source) -> None:
    """The NetCDF library reads zeros past the end of a classic file that was cut short."""
    needed = sum(held.size * held.dtype.itemsize for held in file.variables.values())
    if source.path.stat().st_size < needed:
        raise EOFError("it is shorter than its variables")
    if file.data_model != "NETCDF3_64BIT_DATA":
        scipy.io.netcdf_file(source.path, mmap=True).close()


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
            labels = Lazy(lambda _, held=held: netCDF4.chartostring(np.ma.filled(held[:], b"")))
            yield Variable(path, held.shape[:1], np.dtype(object), labels, dims=held.dimensions[:1])
            continue
        is_packed = "scale_factor" in about
        chunks = held.chunking()
        yield Variable(
            path,
            held.shape,
            float_type(np.float64 if is_packed else dtype) if dtype.kind in "fiu" else dtype,
            Lazy(lambda key, held=held: _unmasked(held[key or ...])),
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


def _unmasked(block: Any) -> np.ndarray:
    if not np.ma.is_masked(block):
        return np.asarray(block)
    return np.asarray(np.ma.filled(block.astype(float_type(block.dtype)), np.nan))
