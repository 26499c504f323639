"""Files that are damaged, too large, or that point outside the upload."""

import gzip
import io
import tarfile
from contextlib import suppress

import h5py
import numpy as np
import polars as pl
import pytest
import scipy.io
import xlsxwriter

from attractory.core.errors import InputError
from attractory.formats.readers import archives
from attractory.formats.reading import limits
from tests.support import files
from tests.support.files import TIME, VALUES, hdf5, npy, npz, pvd, sampled, tarred, vtu, zipped

TABLE = files.text(TIME, *VALUES.T, header="time,a,b,c")
SERIES = {f"{n}/p.raw": sampled(row) for n, row in enumerate(VALUES[:4])}
SAMPLES = {
    "text": TABLE.encode,
    "utf-16": lambda: TABLE.encode("utf-16"),
    "gzip": lambda: gzip.compress(TABLE.encode(), mtime=0),
    "lvm": lambda: files.lvm(("10:00:00", 0, VALUES[:, :2])).encode(),
    "tecplot": files.TECPLOT.encode,
    "npy": lambda: npy(VALUES),
    "npz": lambda: npz(t=TIME, u=VALUES),
    "mat7": lambda: files.mat("v7", t=TIME, u=VALUES),
    "mat73": lambda: files.mat("v7.3", t=TIME, u=VALUES),
    "hdf5": lambda: hdf5({"t": TIME, "u": VALUES}),
    "netcdf3": lambda: files.netcdf({"u": (["time", "x"], VALUES, {})}, "NETCDF3_CLASSIC"),
    "netcdf4": lambda: files.netcdf({"u": (["time", "x"], VALUES, {})}),
    "tdms": lambda: files.tdms(*(("g", n, c.copy()) for n, c in zip("abc", VALUES.T, strict=True))),
    "parquet": lambda: files.written(pl.DataFrame(VALUES).write_parquet),
    "xlsx": lambda: files.xlsx(log=VALUES.tolist()),
    "zip": lambda: zipped(SERIES),
    "tar": lambda: tarred(SERIES, "w"),
    "vtk": files.LEGACY_VTK.encode,
    "vtu": lambda: vtu(range(6)).encode(),
}


@pytest.mark.parametrize("kind", SAMPLES)
def test_a_cut_file_is_refused_or_gives_only_true_rows(read, kind):
    content = SAMPLES[kind]()
    whole = read(content).values
    for size in np.linspace(0.4 * len(content), len(content) - 1, 15).astype(int):
        with suppress(InputError):
            found = read(content[:size]).values
            # Only a text's very last number can lose digits unseen.
            assert set(found.ravel()[:-1]) <= set(whole.ravel())


@pytest.mark.parametrize("kind", SAMPLES)
def test_a_garbled_file_is_read_or_refused_by_name(read, kind):
    content = np.frombuffer(SAMPLES[kind](), np.uint8)
    random = np.random.default_rng(0)
    for count in (1, 3, 10, 100) * 4:
        garbled = content.copy()
        garbled[random.integers(len(content), size=count)] = random.integers(256, size=count)
        try:
            assert read(garbled.tobytes()).rows
        except InputError as error:
            assert error.code and str(error).isprintable() and str(read.folder) not in str(error)


@pytest.mark.parametrize("size", [10, 1000, 100_000])
def test_random_bytes_are_refused(read, size):
    with pytest.raises(InputError):
        read(np.random.default_rng(size).bytes(size))


def test_pickles_are_never_loaded(read):
    objects = np.array([{"a": 1}], object)
    read.refusal(npy(objects), "pickled")
    read.refusal(npz(values=VALUES, about=objects), "pickled")


@pytest.mark.parametrize("pack", [zipped, tarred])
def test_archive_paths_stay_inside(read, pack, tmp_path):
    for name in ("../escaped", "a/../../escaped", "..\\escaped", str(tmp_path / "escaped")):
        read.refusal(pack({name: TABLE}), "outside_upload")
    assert not list(tmp_path.iterdir())


def test_links_are_not_followed(read, tmp_path):
    (outside := tmp_path / "outside").write_text(TABLE)
    for kind in (tarfile.SYMTYPE, tarfile.LNKTYPE):
        link = tarfile.TarInfo("table")
        link.type, link.linkname = kind, str(outside)
        read.refusal(tarred({}, extra=[link]), "outside_upload")
    (folder := tmp_path / "folder").mkdir()
    (folder / "table").symlink_to(outside)
    read.refusal(folder, "outside_upload")


def test_hdf5_reads_no_other_file(read, tmp_path):
    (outside := tmp_path / "outside").write_bytes(hdf5({"u": VALUES}))
    layout = h5py.VirtualLayout(VALUES.shape, "f8")
    layout[:] = h5py.VirtualSource(str(outside), "u", VALUES.shape)
    for change in (
        lambda file: file.__setitem__("u", h5py.ExternalLink(str(outside), "u")),
        lambda file: file.create_dataset("u", (9, 2), "u1", external=[(str(outside), 0, 18)]),
        lambda file: file.create_virtual_dataset("u", layout),
    ):
        read.refusal(hdf5({}, change), "outside_upload")


def test_vtk_reads_no_other_file(read, tmp_path):
    (outside := tmp_path / "outside.vtu").write_text(vtu(range(6)))
    parallel = f'<VTKFile type="PUnstructuredGrid"><Piece Source="{outside}"/></VTKFile>'
    (folder := tmp_path / "folder").mkdir()
    (folder / "a.vtu").write_text(vtu(range(6)))
    (folder / "b.vtu").write_text(parallel)
    for name in (outside, "../outside.vtu", "b.vtu"):
        (folder / "run.pvd").write_text(pvd([(0, "a.vtu"), (1, name)]))
        read.refusal(folder, "outside_upload")
    read.refusal(pvd([(0, outside)]), "missing_file")
    read.refusal(parallel, "missing_file")


def test_a_stray_cell_in_a_sheets_far_corner(read):
    def workbook(stray):
        with xlsxwriter.Workbook(buffer := io.BytesIO()) as book:
            sheet = book.add_worksheet()
            sheet.write_column("A1", VALUES[:, 0])
            sheet.write("XFD1048576", stray, book.add_format({"bold": True}))
        return buffer.getvalue()

    assert "XFD1048576" in read.refusal(workbook(1), "too_large")
    assert read(workbook(None)).rows == len(VALUES)


@pytest.mark.parametrize(
    "content",
    [
        '<VTKFile type="ImageData"><ImageData><Piece Extent="0 2000 0 2000 0 2000"/>',
        '<VTKFile type="PolyData"><PolyData><Piece NumberOfPoints="2000000000"/>',
        "# vtk DataFile Version 2.0\nx\nASCII\nDATASET POLYDATA\nPOINTS 2000000000 double\n1 2 3",
        "# vtk DataFile Version 2.0\nx\nASCII\nDATASET STRUCTURED_POINTS\nDIMENSIONS 999 999 999",
    ],
)
def test_a_small_vtk_file_that_announces_a_huge_mesh(read, content):
    read.refusal(content, "too_large")


def test_matlab_data_is_measured_before_it_is_unpacked(read, monkeypatch):
    held = {"u": VALUES, "unused": np.zeros(2**20)}
    scipy.io.savemat(buffer := io.BytesIO(), held, do_compression=True)
    assert read(buffer.getvalue(), variable=["u"]).rows == len(VALUES)
    monkeypatch.setattr(limits, "ALWAYS_ALLOWED_BYTES", 2**20)
    read.refusal(buffer.getvalue(), "too_large", variable=["u"])


def test_sizes_past_the_limits(read, monkeypatch):
    read.refusal(hdf5({}, lambda file: file.create_dataset("u", (10**9, 9), "f8")), "too_large")
    read.refusal(",".join(["1"] * (limits.MOST_TABLE_COLUMNS + 1)), "too_large")
    nested = TABLE.encode()
    for _ in range(12):
        nested = gzip.compress(nested)
    read.refusal(nested, "too_large")
    monkeypatch.setattr(limits, "ALWAYS_ALLOWED_BYTES", 2**20)
    read.refusal(gzip.compress(bytes(2**23)), "too_large")
    read.refusal(zipped({"zeros": bytes(2**23)}), "too_large")
    monkeypatch.setattr(archives, "MOST_MEMBERS", 3)
    read.refusal(zipped(SERIES), "too_large")
    read.refusal(tarred(SERIES), "too_large")
