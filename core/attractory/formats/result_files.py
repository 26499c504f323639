"""A result as it is stored: a JSON record, and a folder with one .npy file for each array."""

from dataclasses import fields
from pathlib import Path
from typing import Any

import numpy as np

from attractory.core.results import Caveat
from attractory.formats.dataset_files import open_columns, save_columns
from attractory.formats.fields import as_json
from attractory.formats.saved import ArrayInfo, PartIndex, Saved


def save_result(saved: Saved, folder: Path) -> dict[str, Any]:
    """Write the arrays, and return the record that goes with them."""
    for name, array in saved.arrays.items():
        np.save(folder / f"{name}.npy", array, allow_pickle=False)
    if saved.columns:
        save_columns(saved.columns, folder)
    plain = [field.name for field in fields(saved) if field.name not in ("arrays", "columns")]
    record = {name: as_json(getattr(saved, name)) for name in plain}
    return record | {"has_columns": saved.columns is not None}


def open_result(record: dict[str, Any], folder: Path) -> Saved:
    info = tuple(
        ArrayInfo(**entry | {"shape": tuple(entry["shape"]), "dims": tuple(entry["dims"])})
        for entry in record["array_info"]
    )
    return Saved(
        analysis=record["analysis"],
        parameters=record["parameters"],
        values=record["values"],
        arrays={
            entry.name: np.asarray(np.load(folder / f"{entry.name}.npy", mmap_mode="r"))
            for entry in info
        },
        array_info=info,
        warnings=_caveats(record),
        dt=record["dt"],
        time_unit=record["time_unit"],
        columns=open_columns(folder) if record["has_columns"] else None,
        parts={
            key: PartIndex(part["arrays"], _caveats(part)) for key, part in record["parts"].items()
        },
    )


def _caveats(holder: dict[str, Any]) -> tuple[Caveat, ...]:
    return tuple(Caveat(**warning) for warning in holder["warnings"])
