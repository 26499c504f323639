"""A whole result in one file: its values, arrays, warnings and provenance."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from attractory.formats.exports.matlab import write_mat
from attractory.formats.exports.variables import Variable, all_variables, sizes_of
from attractory.formats.saved import Saved

type Json = dict[str, Any]


def write_result(saved: Saved, result: Json, format: str, path: Path, kind: type) -> None:
    """`result` is the JSON that the API serves; `kind`, its class, describes the values."""
    WRITERS[format](saved, result, kind, path)


def _texts(result: Json) -> dict[str, str]:
    return {
        "job": result["job"],
        "analysis": result["analysis"],
        "warnings": json.dumps(result["warnings"]),
        "provenance": json.dumps(result["provenance"]),
        "result_json": json.dumps(result),
    }


def _write_npz(saved: Saved, result: Json, kind: type, path: Path) -> None:
    arrays = {variable.name: variable.data for variable in all_variables(saved, kind)}
    with path.open("wb") as file:
        np.savez(file, allow_pickle=False, **arrays | _texts(result))


def _write_netcdf(saved: Saved, result: Json, kind: type, path: Path) -> None:
    import netCDF4

    variables = all_variables(saved, kind)
    with netCDF4.Dataset(path, "w") as file:
        file.setncatts(_texts(result))
        for dim, size in sizes_of(variables).items():
            file.createDimension(dim, size)
        # Writing between two definitions would make the library flush all that came before.
        contents = {}
        for variable in variables:
            data, attributes = variable.data, _attributes(variable, "time" in saved.arrays)
            is_text = data.dtype.kind == "U"
            if is_text:
                data = np.vectorize(_without_nul, [object])(data)
            elif data.dtype == bool:
                data, attributes["dtype"] = data.view(np.int8), "bool"
            made = file.createVariable(
                variable.name, str if is_text else data.dtype, variable.dims, fill_value=False
            )
            made.setncatts(attributes)
            contents[variable.name] = data
        for name, data in contents.items():
            file[name][...] = data


def _attributes(variable: Variable, has_time: bool) -> dict[str, str]:
    along_time = has_time and "row" in variable.dims and variable.name != "time"
    attributes = {
        # Readers take any unit with "since" for a calendar, and refuse the file if it is none.
        "units": _without_nul(variable.unit).replace("since", "from"),
        "description": _without_nul(variable.description),
        "coordinates": "time" if along_time else "",
    }
    return {name: text for name, text in attributes.items() if text}


def _without_nul(text: str) -> str:
    return text.replace("\0", "\ufffd")


WRITERS: dict[str, Callable[[Saved, Json, type, Path], None]] = {
    "nc": _write_netcdf,
    "npz": _write_npz,
    "mat": lambda saved, result, _, path: write_mat(saved, result, path),
}
