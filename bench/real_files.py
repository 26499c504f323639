"""The public data's files, and how a script that knows each one's layout would load its numbers."""

import io
import tarfile
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

import fastexcel
import matio
import netCDF4
import nptdms
import numpy as np
import polars as pl
import polars.selectors as cs
from vtkmodules.util.numpy_support import vtk_to_numpy
from vtkmodules.vtkIOLegacy import vtkDataSetReader
from vtkmodules.vtkIOXML import vtkXMLUnstructuredGridReader


@dataclass(frozen=True)
class RealFile:
    pattern: str
    load: Callable[[Path], Any]
    options: dict[str, Any] = field(default_factory=dict)


def _tarred(path: Path) -> list[np.ndarray]:
    with tarfile.open(path) as archive:
        return [np.loadtxt(archive.extractfile(member)) for member in archive if member.isfile()]


def _lvm(path: Path) -> pl.DataFrame:
    rows = path.read_text("cp1252").partition("\nX_Value")[2].replace(",", ".").encode()
    return pl.read_csv(b"X_Value" + rows, separator="\t").cast(pl.Float64, strict=False)


def _frames(folder: Path, change: tuple[str, str]) -> list[np.ndarray]:
    texts = (path.read_text("cp1252").replace(*change) for path in folder.iterdir())
    return [np.loadtxt(io.StringIO(text), skiprows=1) for text in texts]


def _meshes(folder: Path, reader: Any, name: str) -> list[np.ndarray]:
    meshes = (reader(file_name=str(path))() for path in folder.glob("*.vt?"))
    return [vtk_to_numpy(mesh.GetPointData().GetArray(name)) for mesh in meshes]


def _tdms(path: Path) -> np.ndarray:
    groups = nptdms.TdmsFile.read(path).groups()
    return np.concatenate([channel[:] for group in groups for channel in group.channels()])


def _netcdf(path: Path) -> np.ndarray:
    with netCDF4.Dataset(path) as file:
        return file["Tperturb"][:]


def _matlab(path: Path, name: str) -> np.ndarray:
    return np.real(matio.load_from_mat(path, variable_names=[name])[name])


def _excel(path: Path) -> pl.DataFrame:
    return fastexcel.read_excel(path).load_sheet(0).to_polars().select(cs.numeric())


def _campbell(path: Path) -> pl.DataFrame:
    rows = pl.read_csv(path, skip_rows=4, has_header=False, try_parse_dates=True, null_values="NAN")
    return rows.select(cs.numeric())


REAL_FILES = [
    RealFile("cylinder/*.dat", np.loadtxt),
    RealFile("cylinder/*.tar.gz", _tarred),
    RealFile("wake/*.dat", np.loadtxt),
    RealFile("wake/*.mat", partial(_matlab, name="alpha")),
    RealFile("mast/*.nc", _netcdf),
    RealFile("mast/*.dat", _campbell),
    RealFile("formats/lvm/*", _lvm),
    RealFile("formats/tdms/*", _tdms),
    RealFile("formats/mat/burgers.mat", partial(_matlab, name="usol")),
    RealFile(
        "formats/mat/tables*",
        partial(_matlab, name="table_numeric"),
        {"variable": ["table_numeric"]},
    ),
    RealFile("formats/fluent/*", partial(np.loadtxt, skiprows=3)),
    RealFile("formats/openfoam/*", np.loadtxt),
    RealFile("formats/piv/davis", partial(_frames, change=(",", "."))),
    RealFile("formats/piv/tsi", partial(_frames, change=(",", " "))),
    RealFile("formats/piv/*.txt", np.loadtxt),
    RealFile(
        "formats/vtk/series",
        partial(_meshes, reader=vtkXMLUnstructuredGridReader, name="pressure"),
        {"variable": ["pressure"]},
    ),
    RealFile(
        "formats/vtk/legacy",
        partial(_meshes, reader=vtkDataSetReader, name="Pressure"),
        {"variable": ["Pressure"]},
    ),
    RealFile("formats/xlsx/*", _excel),
]
