"""Arrays and data frames, written as a file that the server reads."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from attractory.client.errors import InvalidInputError
from attractory.client.frames import arrays_of_frame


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
        beside = _for_all_columns(beside, arrays["columns"], column)
    else:
        arrays = dict(data) if isinstance(data, Mapping) else {"values": data}
    arrays = {str(name): _as_array(held, name) for name, held in (arrays | beside).items()}
    if "values" in arrays:
        _fit_to_values(arrays, options.get("time_axis") or 0)
    with path.open("wb") as file:
        np.savez(file, allow_pickle=False, **arrays)
    return options


def _for_all_columns(
    beside: dict[str, Any], names: tuple[str, ...], time: str | None
) -> dict[str, Any]:
    """Users give the channels' units, and the reader wants one for a column of times too."""
    added = [n for n, name in enumerate(names) if name == time or (n, name) == (0, "index")]
    if "units" not in beside or not added:
        return beside
    given = beside["units"]
    units = [given] * (len(names) - 1) if isinstance(given, str) else list(given)
    if len(units) == len(names) - 1:
        units.insert(added[0], "")
    return beside | {"units": units}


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


def _fit_to_values(arrays: dict[str, np.ndarray], time_axis: int) -> None:
    """The reader passes over names that do not fit, since in a file they may be for other data."""
    shape = arrays["values"].shape
    if not -len(shape) <= time_axis < len(shape) or not shape[time_axis]:
        return
    rows = shape[time_axis]
    width = arrays["values"].size // rows
    if "units" in arrays and arrays["units"].size == 1:
        arrays["units"] = arrays["units"].repeat(width)
    for name, count, each in (
        ("time", rows, "row"),
        *((n, width, "column") for n in ("columns", "units")),
    ):
        if name in arrays and arrays[name].size != count:
            raise InvalidInputError(
                "bad_shape",
                f"{name} has {arrays[name].size:,} entries and the data {count:,} {each}s; give "
                f"one for each {each}, with time down the rows.",
            )
