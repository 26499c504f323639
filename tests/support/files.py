"""Small files of each format, as bytes."""

import io
import tarfile
import tempfile
import zipfile
from pathlib import Path

import h5py
import matio
import netCDF4
import nptdms
import numpy as np
import xlsxwriter

VALUES = np.random.default_rng(0).normal(size=(30, 3)).round(4)
TIME = np.arange(30) * 0.25


def written(write, suffix=""):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / f"file{suffix}"
        write(path)
        return path.read_bytes()


def text(*columns, header=None, separator=","):
    lines = [separator.join(map(str, row)) for row in zip(*columns, strict=True)]
    return "\n".join([header, *lines] if header else lines) + "\n"


def npy(array):
    return written(lambda path: np.save(path, array), ".npy")


def npz(**arrays):
    return written(lambda path: np.savez(path, **arrays), ".npz")


def mat(version="v7", **variables):
    return written(lambda path: matio.save_to_mat(path, variables, version=version), ".mat")


def hdf5(arrays, change=lambda file: None):
    def write(path):
        with h5py.File(path, "w") as file:
            for name, array in arrays.items():
                file[name] = array
            change(file)

    return written(write)


def netcdf(variables, format="NETCDF4"):
    """`variables` maps a name to its dimensions, values and attributes."""

    def write(path):
        with netCDF4.Dataset(path, "w", format=format) as file:
            for name, (dims, values, attributes) in variables.items():
                for dim, size in zip(dims, values.shape, strict=True):
                    if dim not in file.dimensions:
                        file.createDimension(dim, size)
                held = file.createVariable(name, values.dtype, dims)
                held[:] = values
                held.setncatts(attributes)

    return written(write)


def tdms(*channels, segments=1):
    """Each channel is a group, a name, values and properties."""
    buffer = io.BytesIO()
    with nptdms.TdmsWriter(buffer) as writer:
        for _ in range(segments):
            writer.write_segment([nptdms.ChannelObject(*channel) for channel in channels])
    return buffer.getvalue()


def xlsx(**sheets):
    buffer = io.BytesIO()
    with xlsxwriter.Workbook(buffer, {"default_date_format": "yyyy-mm-dd hh:mm:ss.000"}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
    return buffer.getvalue()


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def tarred(files, mode="w:gz", extra=()):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode=mode) as archive:
        for name, content in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(content.encode())
            archive.addfile(member, io.BytesIO(content.encode()))
        for member in extra:
            archive.addfile(member)
    return buffer.getvalue()


def lvm(*segments, x_column=False):
    """Each segment is its clock, its X0 and its rows of two channels, 0.5 s apart."""
    lines = ["LabVIEW Measurement\t", "Separator\tTab", "***End_of_Header***\t", "\t"]
    for clock, start, rows in segments:
        both = {
            "Date": "2024/03/01",
            "Time": clock,
            "Y_Unit_Label": "V",
            "X0": start,
            "Delta_X": 0.5,
        }
        lines += ["Channels\t2\t\t", *(f"{key}\t{cell}\t{cell}\t" for key, cell in both.items())]
        lines += ["***End_of_Header***\t\t\t", "X_Value\tleft\tright\tComment"]
        for number, (left, right) in enumerate(rows):
            lines.append(f"{start + number / 2 if x_column else ''}\t{left}\t{right}")
        lines.append("\t")
    return "\n".join(lines) + "\n"


def sampled(values, field="p", points=((0, 0, 0), (1, 0.5, 0), (2, 0.25, 0))):
    """A surface as OpenFOAM samples it."""
    rows = [
        " ".join(map(str, [*point, value])) for point, value in zip(points, values, strict=True)
    ]
    return "\n".join([f"# {field}  POINT_DATA {len(rows)}", f"# x  y  z  {field}", *rows]) + "\n"


def vtu(pressure, on="Point"):
    """Two rectangles of areas 1 and 2, side by side."""

    def array(kind, values, more):
        numbers = " ".join(map(str, values))
        return f'<DataArray type="{kind}" {more} format="ascii">{numbers}</DataArray>'

    corners = [c for y in (0, 1) for x in (0, 1, 3) for c in (x, y, 0)]
    return f"""<?xml version="1.0"?>
<VTKFile type="UnstructuredGrid" version="1.0"><UnstructuredGrid>
<Piece NumberOfPoints="6" NumberOfCells="2">
<{on}Data>{array("Float64", pressure, 'Name="p"')}</{on}Data>
<Points>{array("Float64", corners, 'NumberOfComponents="3"')}</Points>
<Cells>{array("Int64", [0, 1, 4, 3, 1, 2, 5, 4], 'Name="connectivity"')}
{array("Int64", [4, 8], 'Name="offsets"')}{array("UInt8", [9, 9], 'Name="types"')}</Cells>
</Piece></UnstructuredGrid></VTKFile>"""


def pvd(files):
    entries = "".join(f'<DataSet timestep="{time}" file="{name}"/>' for time, name in files)
    return f'<VTKFile type="Collection"><Collection>{entries}</Collection></VTKFile>'


LEGACY_VTK = """# vtk DataFile Version 3.0
field
ASCII
DATASET STRUCTURED_POINTS
DIMENSIONS 3 2 1
ORIGIN 0 0 0
SPACING 2 1 1
POINT_DATA 6
SCALARS p float
LOOKUP_TABLE default
1 2 3 4 5 6
"""

TECPLOT = """TITLE = "wake"
VARIABLES = "X", "Y"
"U"
ZONE T="late", I=3, J=2, DATAPACKING=BLOCK, SOLUTIONTIME=2.5
0 1 2 0 1 2
3*0 3*1
7 8 9 10
11 12
ZONE T="early", I=3, J=2, DATAPACKING=POINT
 SOLUTIONTIME=2, VARSHARELIST=([1-2]=1)
1 2 3 4 5 6
"""
