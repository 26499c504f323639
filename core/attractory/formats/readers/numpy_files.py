"""NumPy's .npy and .npz. Arrays of objects are refused, since loading one runs its pickle."""

from pathlib import Path

import numpy as np

from attractory.core.errors import InputError
from attractory.formats.readers.archives import unzip
from attractory.formats.reading.container import record_variables
from attractory.formats.reading.recording import Recording
from attractory.formats.reading.source import Source
from attractory.formats.reading.variable import Lazy, Variable, fields_of


def read_npy(source: Source) -> Recording:
    return record_variables(_variables(source.path, ""), source, "always")


def read_npz(source: Source) -> Recording:
    folder = source.new_folder()
    variables = [
        variable
        for path in unzip(source, folder)
        for variable in _variables(path, path.relative_to(folder).as_posix().removesuffix(".npy"))
    ]
    return record_variables(variables, source, "always")


def _variables(path: Path, name: str) -> list[Variable]:
    with path.open("rb") as file:
        is_short = np.lib.format.read_magic(file) == (1, 0)
        read = (
            np.lib.format.read_array_header_1_0 if is_short else np.lib.format.read_array_header_2_0
        )
        shape, is_fortran, dtype = read(file)
    if dtype.hasobject:
        raise InputError(
            "pickled",
            f"{name or 'The array'} holds Python objects, which are never loaded; save numbers as "
            "floats and names as strings.",
        )
    if 0 in shape:
        return [Variable.of(name, np.empty(shape, dtype))]
    # Mapped anew for each read, so that its pages do not stay resident.
    data = Lazy(lambda key: np.load(path, mmap_mode="r", allow_pickle=False)[key])
    return fields_of(Variable(name, shape, dtype, data, is_fortran=is_fortran))
