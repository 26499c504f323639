"""A result as MATLAB variables, shaped as `jsondecode` shapes the result's JSON."""

import os
import re
from pathlib import Path
from typing import Any

import numpy as np

from attractory.core.errors import InputError
from attractory.formats.exports.variables import as_array, stored_variables
from attractory.formats.saved import Saved

MOST_BYTES = 2_000_000_000  # a variable of this format ends at 2 GiB


def write_mat(saved: Saved, result: dict[str, Any], path: Path) -> None:
    """`array_info` is what the JSON says of the `arrays`, and `names` labels their columns."""
    from matio import save_to_mat
    from scipy.io import savemat

    arrays = {variable.name: _as_matrix(variable.data) for variable in stored_variables(saved)}
    names = {name: arrays.pop(name) for name in list(arrays) if arrays[name].dtype == object}
    if (size := sum(array.nbytes for array in arrays.values())) > MOST_BYTES:
        raise InputError(
            "too_large",
            f"A .mat file holds {MOST_BYTES / 1e9:g} GB of arrays and this result has "
            f"{size / 1e9:.1f} GB; fetch result.nc, which MATLAB reads with ncread.",
        )
    plain = _decoded(result) | {"names": names}
    plain["array_info"] = plain.pop("arrays")
    # SciPy writes text as UTF-8, which Octave cuts short; this writes UTF-16, as MATLAB does.
    save_to_mat(path, plain, version="v7", do_compression=False)
    # Numbers are left to SciPy, which copies each array once and not twice.
    with path.open("r+b") as file:
        file.seek(0, os.SEEK_END)
        savemat(file, {"arrays": arrays}, long_field_names=True)


def _as_matrix(array: np.ndarray) -> np.ndarray:
    """Whole numbers become doubles, as MATLAB rounds every sum or quotient with an integer."""
    kind, array = array.dtype.kind, array[:, None] if array.ndim == 1 else array
    return array.astype(object) if kind == "U" else array.astype(float) if kind in "iu" else array


def _decoded(held: Any) -> Any:
    match held:
        case None | []:
            return np.zeros((0, 0))
        case str():
            return held
        case dict():
            return {_field_name(key): _decoded(item) for key, item in held.items()}
    if (array := as_array(held)) is not None and array.dtype.kind != "U":
        return _as_matrix(array)
    items = [_decoded(item) for item in held]
    keys = {tuple(item) if isinstance(item, dict) else () for item in items}
    if len(keys) == 1 and (names := keys.pop()):
        records = [tuple(item.values()) for item in items]
        return np.array(records, [(name, object) for name in names])[:, None]
    return np.fromiter(items, object)[:, None]


def _field_name(key: str) -> str:
    return re.sub(r"^(?![A-Za-z])", "x", re.sub(r"[^A-Za-z0-9]", "_", key))[:63]
