"""HDF5, and the check that every format built on it passes first."""

import re
from dataclasses import replace
from typing import Any

import h5py
import numpy as np

from attractory.formats.readers.archives import outside_upload
from attractory.formats.reading.choice import NAMES, RATES, STEPS
from attractory.formats.reading.container import record_variables
from attractory.formats.reading.limits import MOST_VARIABLES, require_at_most
from attractory.formats.reading.matrix import float_type
from attractory.formats.reading.recording import Recording
from attractory.formats.reading.source import Source
from attractory.formats.reading.variable import Lazy, Variable, fields_of


def read_hdf5(source: Source) -> Recording:
    file, datasets = open_hdf5(source)
    paths = sorted(datasets, key=_by_number)
    variables = [field for path in paths for field in fields_of(as_variable(path, datasets[path]))]
    holders = dict.fromkeys([file, *(d.parent for d in datasets.values()), *datasets.values()])
    settings = {v.path: v for holder in holders for v in _settings(holder)}
    variables += [v for path, v in settings.items() if path not in datasets]
    return record_variables(variables, source, "mostly")


def is_netcdf(source: Source) -> bool:
    file, datasets = open_hdf5(source)
    return "_NCProperties" in file.attrs or any(
        "_Netcdf4Dimid" in d.attrs for d in datasets.values()
    )


def open_hdf5(source: Source) -> tuple[h5py.File, dict[str, h5py.Dataset]]:
    """The file and its datasets by path, once it is sure that none leads to another file."""
    file = source.closing.enter_context(h5py.File(source.path, "r"))
    links: dict[str, Any] = {}

    def note(path: str, link: Any) -> bool | None:
        links[path] = link
        return len(links) > MOST_VARIABLES or None

    file.visititems_links(note)
    require_at_most(len(links), MOST_VARIABLES, "variables")
    for path, link in links.items():
        if not isinstance(link, h5py.HardLink | h5py.SoftLink):
            raise outside_upload(path)
    held = {path: file[path] for path, link in links.items() if isinstance(link, h5py.HardLink)}
    datasets = {path: item for path, item in held.items() if isinstance(item, h5py.Dataset)}
    checked = set(held.values())
    for path, dataset in datasets.items():
        if dataset.is_virtual or dataset.external:
            raise outside_upload(path)
    for path, dataset in datasets.items():
        # A reference can reach a dataset that no link names, and so that was not checked.
        if h5py.check_ref_dtype(dataset.dtype) and dataset.shape:
            source.require_room(dataset.nbytes)
            if any(ref and file[ref] not in checked for ref in np.ravel(dataset[()])):
                raise outside_upload(path)
    return file, datasets


def as_variable(path: str, dataset: h5py.Dataset) -> Variable:
    shape = dataset.shape if dataset.shape is not None else (0,)
    attributes = dataset.attrs
    labels = [_text(label) for label in np.ravel(attributes.get("DIMENSION_LABELS", []))]
    variable = Variable(
        path,
        shape,
        dataset.dtype,
        dataset,
        unit=_text(attributes.get("units", attributes.get("unit", ""))),
        dims=tuple(labels) if len(labels) == len(shape) and all(labels) else (),
        chunks=dataset.chunks or (),
    )
    packing = [attributes.get(name) for name in ("_FillValue", "scale_factor", "add_offset")]
    if not variable.is_numeric or all(number is None for number in packing):
        return variable
    fill, scale, offset = (
        np.ravel(usual if number is None else number)[0]
        for number, usual in zip(packing, (np.nan, 1, 0), strict=True)
    )

    def read(key: tuple[slice, ...]) -> np.ndarray:
        stored = dataset[key]
        return np.asarray(np.where(stored == fill, np.nan, stored) * scale + offset)

    return replace(variable, dtype=float_type(dataset.dtype), data=Lazy(read))


def _by_number(path: str) -> str:
    """HDF5 lists ch10 before ch2."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), path)


def _settings(holder: h5py.Group | h5py.Dataset) -> list[Variable]:
    """Attributes such as `dt` and `columns`, as variables beside the data."""
    group = (holder if isinstance(holder, h5py.Group) else holder.parent).name
    return [
        Variable.of(f"{group}/{name}".strip("/"), np.asarray(holder.attrs[name]), is_support=True)
        for name in holder.attrs
        if name.lower() in (*NAMES, *STEPS, *RATES, "time_unit")
    ]


def _text(value: Any) -> str:
    cells = np.ravel(value).tolist()
    text = cells[0] if len(cells) == 1 else ""
    return text.decode(errors="replace") if isinstance(text, bytes) else str(text)
