"""One table from each format to a writer, and to the least that a script must do to load it."""

import io
import zipfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import fastexcel
import h5py
import netCDF4
import nptdms
import numpy as np
import polars as pl
import scipy.io
from vtkmodules import vtkCommonDataModel, vtkFiltersCore, vtkIOXML
from vtkmodules.util.numpy_support import numpy_to_vtk, vtk_to_numpy

from attractory.core.arrays import Floats

DT = 0.01
DIGITS = 8
TDMS_SEGMENT_ROWS = 1000
LATTICE_COLUMNS = 100


@dataclass(frozen=True)
class FileKind:
    """`usual` is the rows and the width. A `load` that only copies memory has to save, too."""

    name: str
    usual: tuple[int, int]
    write: Callable[[Path, Floats], object]
    loader: str
    load: Callable[[Path], object]
    only_copies: bool = False


def times(values: Floats) -> Floats:
    return np.arange(len(values)) * DT


def _frame(values: Floats) -> pl.DataFrame:
    return pl.DataFrame(values, orient="row").insert_column(0, pl.Series("time", times(values)))


def _text(frame: pl.DataFrame, separator: str) -> str:
    return frame.write_csv(separator=separator, include_header=False, float_precision=DIGITS)


def write_csv(path: Path, values: Floats) -> None:
    _frame(values).write_csv(path, float_precision=DIGITS)


def write_clocked(path: Path, values: Floats) -> None:
    milliseconds = 1_710_000_000_000 + (pl.col("time") * 1000).round().cast(pl.Int64)
    _frame(values).with_columns(time=milliseconds.cast(pl.Datetime("ms"))).write_csv(
        path, float_precision=DIGITS, datetime_format="%d/%m/%Y %H:%M:%S%.3f"
    )


def load_clocked(path: Path) -> pl.DataFrame:
    stamps = pl.col("time").str.to_datetime("%d/%m/%Y %H:%M:%S%.3f")
    return pl.read_csv(path).with_columns(stamps)


def write_spaced(path: Path, values: Floats) -> None:
    path.write_text(_text(_frame(values), " ").replace(" ", "  ").replace("  -", " -"))


def write_lvm(path: Path, values: Floats) -> None:
    frame, width = _frame(values), values.shape[1]
    lines = [
        "LabVIEW Measurement\t\nSeparator\tTab\n***End_of_Header***\t",
        f"Channels\t{width}\nDelta_X" + f"\t{DT}" * width + "\n***End_of_Header***\t",
        "\t".join(["X_Value", *frame.columns[1:], "Comment"]),
    ]
    path.write_text("\n".join([*lines, _text(frame, "\t")]))


def load_lvm(path: Path) -> pl.DataFrame:
    return pl.read_csv(path, separator="\t", skip_lines=7, has_header=False)


def write_tdms(path: Path, values: Floats) -> None:
    with nptdms.TdmsWriter(path) as writer:
        for start in range(0, len(values), TDMS_SEGMENT_ROWS):
            about = {} if start else {"wf_increment": DT}
            channels = enumerate(values[start : start + TDMS_SEGMENT_ROWS].T.copy())
            writer.write_segment(
                [nptdms.ChannelObject("rig", f"ai{n}", held, about) for n, held in channels]
            )


def load_tdms(path: Path) -> Floats:
    return np.array([channel[:] for channel in nptdms.TdmsFile.read(path)["rig"].channels()])


def write_matlab(path: Path, values: Floats) -> None:
    scipy.io.savemat(path, {"t": times(values), "u": values}, appendmat=False)


def write_hdf5(path: Path, values: Floats) -> None:
    with h5py.File(path, "w") as file:
        file["time"], file["u"] = times(values), values


def load_hdf5(path: Path) -> Floats:
    with h5py.File(path) as file:
        return file["u"][:]


def write_netcdf(path: Path, values: Floats) -> None:
    """Time is the unlimited dimension, as in a model's output."""
    with netCDF4.Dataset(path, "w") as file:
        file.createDimension("time"), file.createDimension("height", values.shape[1])
        file.createVariable("time", "f8", ["time"])[:] = times(values)
        file.createVariable("u", "f8", ["time", "height"])[:] = values


def load_netcdf(path: Path) -> Floats:
    with netCDF4.Dataset(path) as file:
        return np.asarray(file["u"][:])


def write_npz(path: Path, values: Floats) -> None:
    with path.open("wb") as file:
        np.savez(file, time=times(values), u=values)


def write_tecplot(path: Path, values: Floats) -> None:
    y, x = np.divmod(np.arange(values.shape[1]), LATTICE_COLUMNS)
    with path.open("w") as file:
        file.write('VARIABLES = "X" "Y" "u"\n')
        for time, row in zip(times(values), values, strict=True):
            file.write(f"ZONE I={x[-1] + 1}, J={y[-1] + 1}, F=POINT, SOLUTIONTIME={time:.2f}\n")
            file.write(_text(pl.DataFrame({"x": x / 8, "y": y / 8, "u": row}), " "))


def load_tecplot(path: Path) -> pl.DataFrame:
    return pl.read_csv(path, separator=" ", skip_lines=1, has_header=False, comment_prefix="ZONE")


def write_vtk_zip(path: Path, values: Floats) -> None:
    image = vtkCommonDataModel.vtkImageData()
    image.SetDimensions(LATTICE_COLUMNS, values.shape[1] // LATTICE_COLUMNS, 1)
    mesh = vtkFiltersCore.vtkAppendFilter()(image)
    writer = vtkIOXML.vtkXMLUnstructuredGridWriter(write_to_output_string=True, input_data=mesh)
    writer.SetCompressorTypeToLZ4()
    with zipfile.ZipFile(path, "w") as archive:
        for time, row in zip(times(values), values, strict=True):
            (field := numpy_to_vtk(row)).SetName("p")
            mesh.GetPointData().AddArray(field)
            writer.Write()
            archive.writestr(f"flow_t{time:.2f}.vtu", writer.GetOutputString())


def load_vtk_zip(path: Path) -> list[Floats]:
    with zipfile.ZipFile(path) as archive, TemporaryDirectory(dir=path.parent) as folder:
        files = (archive.extract(name, folder) for name in archive.namelist())
        meshes = (vtkIOXML.vtkXMLUnstructuredGridReader(file_name=file)() for file in files)
        return [vtk_to_numpy(mesh.GetPointData().GetArray("p")) for mesh in meshes]


def write_excel(path: Path, values: Floats) -> None:
    _frame(values).write_excel(workbook := io.BytesIO())
    path.write_bytes(workbook.getvalue())


def load_excel(path: Path) -> pl.DataFrame:
    return fastexcel.read_excel(path.read_bytes()).load_sheet(0).to_polars()


def write_parquet(path: Path, values: Floats) -> None:
    _frame(values).write_parquet(path)


def load_matlab(path: Path) -> Floats:
    return scipy.io.loadmat(path, appendmat=False)["u"]


KINDS = [
    FileKind("CSV", (300_000, 24), write_csv, "polars", pl.read_csv),
    FileKind("CSV with dates", (400_000, 4), write_clocked, "polars", load_clocked),
    FileKind("Aligned text", (500, 5_000), write_spaced, "NumPy", np.loadtxt),
    FileKind("LabVIEW", (300_000, 8), write_lvm, "polars", load_lvm),
    FileKind("TDMS", (500_000, 8), write_tdms, "npTDMS", load_tdms, True),
    FileKind("Excel", (10_000, 10), write_excel, "fastexcel", load_excel),
    FileKind("MATLAB", (150_000, 24), write_matlab, "SciPy", load_matlab, True),
    FileKind("HDF5", (400, 10_000), write_hdf5, "h5py", load_hdf5, True),
    FileKind("NetCDF", (20_000, 200), write_netcdf, "netCDF4", load_netcdf, True),
    FileKind("NumPy", (1_000_000, 3), write_npz, "NumPy", lambda path: np.load(path)["u"], True),
    FileKind("Parquet", (150_000, 24), write_parquet, "polars", pl.read_parquet),
    FileKind("Tecplot", (100, 5_000), write_tecplot, "polars", load_tecplot),
    FileKind("VTK files in a zip", (100, 5_000), write_vtk_zip, "VTK", load_vtk_zip),
]
