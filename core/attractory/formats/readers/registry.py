"""The one table from formats to readers. A file is known by its content, never by its name."""

import importlib
import os
import re
import stat
import zipfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from attractory.core.errors import InputError
from attractory.formats.readers import archives
from attractory.formats.reading.limits import MOST_MEMBERS, MOST_PACKINGS, require_at_most
from attractory.formats.reading.recording import Recording
from attractory.formats.reading.source import Source

type Test = Callable[[Source], bool]

NOT_ASCII = bytes([0, *range(128, 256)])
CLUTTER = re.compile(
    r"(?i)\..*|__MACOSX|thumbs\.db|desktop\.ini|readme.*|.*\.(tdms_index|png|jpe?g|pdf|md|docx?|py|m|sh)"
)


@dataclass(frozen=True)
class Format:
    """`reader` is `module.function` in this package, imported when a file needs it."""

    name: str
    recognises: Test
    reader: str

    def read(self, source: Source) -> Recording:
        module, function = self.reader.split(".")
        read = getattr(importlib.import_module(f"{__package__}.{module}"), function)
        recording: Recording = read(source)
        return recording


def starts(pattern: bytes) -> Test:
    return lambda source: bool(re.match(pattern, source.start, re.DOTALL))


def says(pattern: bytes) -> Test:
    """Text that starts so, in any encoding."""
    return lambda source: bool(re.match(pattern, source.start.translate(None, NOT_ASCII)))


def zip_of(holds: Callable[[list[str]], bool]) -> Test:
    def test(source: Source) -> bool:
        if not source.start.startswith(b"PK\x03\x04"):
            return False
        with zipfile.ZipFile(source.path) as archive:
            return holds(archive.namelist())

    return test


def is_netcdf_4(source: Source) -> bool:
    if not is_hdf5(source):
        return False
    from attractory.formats.readers.hdf5 import is_netcdf

    return is_netcdf(source)


is_hdf5 = starts(rb"(.{512}|.{1024}|.{2048})?\x89HDF\r\n")
# Version 4 has no signature: a type, two sizes, whether it is complex, and the first name.
is_matlab_4 = starts(rb"[\x00-\x34]\x00{3}.{8}[\x00\x01]\x00{3}[\x02-\x40]\x00{3}[A-Za-z]\w*\x00")
is_npz = zip_of(lambda names: all(name.endswith(".npy") for name in names))
is_workbook = zip_of(
    lambda names: any(re.fullmatch(r"xl/workbook\.\w+|content\.xml", n) for n in names)
)

SERIES = Format("snapshot series", lambda source: source.path.is_dir(), "series.read_series")
FORMATS = (
    SERIES,
    Format("NumPy", starts(rb"\x93NUMPY"), "numpy_files.read_npy"),
    Format("NumPy", is_npz, "numpy_files.read_npz"),
    Format("Excel", is_workbook, "excel.read_excel"),
    Format("Excel", starts(rb"\xd0\xcf\x11\xe0"), "excel.read_excel"),
    Format("MATLAB", starts(rb".{124}(\x00[\x01\x02]IM|[\x01\x02]\x00MI)"), "matlab.read_matlab"),
    Format("MATLAB", is_matlab_4, "matlab.read_matlab"),
    Format("NetCDF", starts(rb"CDF[\x01\x02\x05]"), "netcdf.read_netcdf"),
    Format("NetCDF", is_netcdf_4, "netcdf.read_netcdf"),
    Format("HDF5", is_hdf5, "hdf5.read_hdf5"),
    Format("TDMS", starts(rb"TDSm"), "tdms.read_tdms"),
    Format("Parquet", starts(rb"PAR1[\x00-\x1f]"), "parquet.read_parquet"),
    Format("VTK", says(rb"(?is)# vtk DataFile|\s*<.{0,1000}VTKFile"), "series.read_vtk"),
    Format("LabVIEW", says(rb"LabVIEW Measurement"), "labview.read_labview"),
    Format(
        "Tecplot",
        says(rb'(?is)(\s|#[^\n]*\n)*+(TITLE|FILETYPE|VARIABLES)\s*=(?=.*?(?:"|ZONE))'),
        "tecplot.read_tecplot",
    ),
    Format("text", lambda _: True, "delimited.read_delimited"),
)
PACKINGS = (
    (starts(rb"\x1f\x8b|BZh\d1AY|\xfd7zXZ"), archives.decompress),
    (starts(rb"PK(\x03\x04|\x05\x06)"), archives.unzip),
    (starts(rb".{257}ustar(\x0000|  \x00)"), archives.untar),
)


def identify(source: Source) -> tuple[Source, Format]:
    """The format of what is left after unpacking. A folder with one file is that file."""
    for _ in range(MOST_PACKINGS + 1):
        if source.path.is_dir():
            files = files_in(source.path)
            if len(named := [file for file in files if file.name in source.options.variable]) == 1:
                others = [name for name in source.options.variable if name != named[0].name]
                files, source = named, source.with_options(variable=others)
            if len(files) > 1:
                return source, SERIES
            if not files:
                raise InputError("empty_file", f"{source.name} holds no files.")
            source = source.at(files[0], source.name)
        if not source.start:
            raise InputError("empty_file", f"{source.name} is empty; save or copy it again.")
        format = format_of(source)
        unpack = next((unpack for test, unpack in PACKINGS if test(source)), None)
        if not unpack or format.name in ("NumPy", "Excel"):
            return source, format
        folder = source.new_folder()
        unpack(source, folder)
        source = source.at(folder, source.name)
    raise InputError("too_large", f"{source.name} is packed too many times over; unpack it.")


def format_of(source: Source) -> Format:
    return next(format for format in FORMATS if format.recognises(source))


def files_in(folder: Path) -> list[Path]:
    files = []
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if not CLUTTER.fullmatch(name)]
        found = [Path(parent, name) for name in names if not CLUTTER.fullmatch(name)]
        for path in [*found, *(Path(parent, name) for name in folders)]:
            if stat.S_IFMT(path.lstat().st_mode) not in (stat.S_IFREG, stat.S_IFDIR):
                raise archives.outside_upload(path.name)
        files += found
        require_at_most(len(files), MOST_MEMBERS, "files")
    return sorted(files, key=lambda path: path.parts)
