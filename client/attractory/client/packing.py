"""Arrays and data frames, written as a file that the server reads."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from attractory.client.errors import InvalidInputError
from attractory.client.frames import ROW_NUMBERS, arrays_of_frame, is_time


def pack(data: Any, beside: dict[str, Any], options: dict[str, Any], path: Path) -> dict[str, Any]:
    """Write `data` and the arrays `beside` it. Returns the options to read the file with."""
    library = type(data).__module__.partition(".")[0]
    if library == "xarray" and not beside:
        data.to_netcdf(path)
        return options
    if library == "xarray" or (library in ("pandas", "polars") and "columns" in beside):
        raise InvalidInputError(
            "bad_option", f"A {type(data).__name__} has its own labels; pick with variable=."
        )
    if library in ("pandas", "polars"):
        arrays, column = arrays_of_frame(data, beside.get("time", options.get("time")))
        options = options | {"time": column}
    else:
        arrays = dict(data) if isinstance(data, Mapping) else {"values": data}
    arrays = {str(name): _as_array(held, name) for name, held in (arrays | beside).items()}
    if "values" in arrays:
        _fit_to_values(arrays, options)
    with path.open("wb") as file:
        np.savez(file, allow_pickle=False, **arrays)
    return options


def _as_array(held: Any, name: str) -> np.ndarray:
    if name in ("columns", "units"):
        return np.array([held] if isinstance(held, str) else [str(text) for text in held])
    if np.ma.is_masked(held):
        held = np.ma.filled(held.astype(float), np.nan)
    try:
        array = np.asarray(held)
        return array.astype(float) if array.dtype.hasobject else array
    except TypeError, ValueError:
        raise InvalidInputError(
            "not_numbers", f"{name} must be an array of numbers, with rows of one length."
        ) from None


def _fit_to_values(arrays: dict[str, np.ndarray], options: dict[str, Any]) -> None:
    """The reader passes over labels that do not fit, since in a file they may be for other data."""
    shape, time_axis = arrays["values"].shape, options.get("time_axis") or 0
    if not -len(shape) <= time_axis < len(shape) or not shape[time_axis]:
        return
    rows = shape[time_axis]
    width = arrays["values"].size // rows
    _require_size(arrays, "time", rows, "row")
    _require_size(arrays, "columns", width, "column")
    if (units := arrays.get("units")) is not None and units.size < width:
        # Users give their channels' units, and the reader wants one for a column of times too.
        is_channel = np.ones(width, bool)
        for column, name in enumerate(arrays.get("columns", ())):
            is_channel[column] = name not in (options.get("time"), ROW_NUMBERS) and not is_time(
                name
            )
        if units.size in (1, is_channel.sum()):
            arrays["units"] = np.zeros(width, units.dtype)
            arrays["units"][is_channel] = units
    _require_size(arrays, "units", width, "column")


def _require_size(arrays: dict[str, np.ndarray], name: str, count: int, each: str) -> None:
    if name in arrays and arrays[name].size != count:
        raise InvalidInputError(
            "bad_shape",
            f"{name} has {arrays[name].size:,} entries and the data {count:,} {each}s; give one "
            f"for each {each}, with time down the rows.",
        )
