import datetime
import json

import numpy as np
import pandas as pd
import polars as pl
import pytest
import scipy.io

from attractory.core.errors import InputError
from attractory.formats.dataset_files import open_dataset
from attractory.formats.ingest import ingest
from attractory.formats.options import ReadOptions
from attractory.formats.reading import matrix, variable
from tests.support.files import TIME, VALUES, hdf5, mat, netcdf, npy, npz, tdms, written, xlsx

A, B, C = VALUES.T
FIELD = np.random.default_rng(2).normal(size=(30, 4, 5))
X, Y = np.linspace(0, 2, 5), np.linspace(-1, 0, 4)
MESH_X, MESH_Y = np.meshgrid(X, Y)
POINTS = np.column_stack([MESH_X.ravel(), MESH_Y.ravel()])
WRITERS = {
    "npz": lambda held: npz(**held),
    "hdf5": hdf5,
    "mat5": lambda held: written(lambda path: scipy.io.savemat(path, held), ".mat"),
    "mat73": lambda held: mat("v7.3", **held),
}
containers = pytest.mark.parametrize("write", WRITERS.values(), ids=WRITERS)


@pytest.mark.parametrize(
    "array",
    [
        VALUES,
        VALUES.astype("f4"),
        VALUES.astype(">f8"),
        np.asfortranarray(VALUES),
        VALUES.T,
        A,
        A[None],
        A > 0,
    ],
)
def test_an_arrays_rows_are_time(read, array):
    found = read(npy(array))
    np.testing.assert_array_equal(found.values, array.reshape(len(array), -1))
    assert found.values.dtype == (np.float32 if array.dtype == "f4" else np.float64)
    assert (found.dt, found.time_unit) == (1, "sample")
    assert list(found.notes) == ["time_axis_assumed"] * (array.shape == VALUES.T.shape)


def test_records_complex_numbers_and_a_time_column(read):
    assert read(npy(np.rec.fromarrays([TIME, A], names="t,a"))).columns == ["a"]
    np.testing.assert_array_equal(read(npy(A + 1j * B)).values, VALUES[:, :2])
    assert read(npy(np.column_stack([TIME, A]))).dt == 0.25
    assert read(npy(np.column_stack([TIME, A])), time="none").width == 2
    read.refusal(npy(np.empty((0, 3))), "no_channels")


def test_names_units_and_weights_beside_a_matrix(read):
    content = npz(
        time=TIME, values=VALUES, columns=list("abc"), units=list("KKV"), weights=[1, 2, 3]
    )
    found = read(content)
    assert (found.columns, found.units, found.dt, found.notes) == (
        list("abc"),
        list("KKV"),
        0.25,
        {},
    )
    assert found.dataset.weights.tolist() == [1, 2, 3]
    assert read(npz(time=TIME, values=VALUES, columns=list("abc")), variable=["c"]).width == 1
    read.refusal(npz(values=VALUES, weights=[1, -2, 3]), "bad_weights")
    assert read(npz(weights=[1.0, 2, 3])).preview == [[1], [2], [3]]


@containers
@pytest.mark.parametrize(
    "held",
    [
        {"t": TIME, "data": VALUES},
        {"time": TIME, "data": VALUES.T, "gain": np.eye(2)},
        {"t": TIME, "x": A, "y": B, "z": C},
        {"dt": np.array(0.25), "data": VALUES},
        {"Fs": np.array(4.0), "a": A, "b": B, "c": C, "range": np.array([0.0, 5])},
    ],
)
def test_plain_files_need_no_option(read, write, held):
    found = read(write(held))
    np.testing.assert_array_equal(found.values, VALUES)
    np.testing.assert_array_equal(found.time, TIME)


@containers
def test_rival_variables_are_listed(read, write):
    content = write({"t": TIME, "u": VALUES, "v": -VALUES})
    assert "u (30 × 3), v (30 × 3)" in read.refusal(content, "ambiguous_variable")
    np.testing.assert_array_equal(read(content, variable=["v"]).values, -VALUES)
    assert read(content, variable=["v", "u"]).columns[::3] == ["v_1", "u_1"]
    read.refusal(content, "unknown_variable", variable=["w"])
    read.refusal(content, "unknown_variable", variable=["u"], time="clock")
    read.refusal(write({"t": TIME[:7], "u": VALUES}), "bad_time")


@pytest.mark.parametrize("kind", ["hdf5", "mat5", "mat73"])
def test_a_matrix_is_never_transposed_by_guess(read, kind):
    content = WRITERS[kind]({"data": VALUES.T})
    assert "time_axis" in read.refusal(content, "ambiguous_axis")
    np.testing.assert_array_equal(read(content, time_axis=-1).values, VALUES)
    read.refusal(WRITERS[kind]({"t": TIME[:3], "data": VALUES[:3]}), "ambiguous_axis")


@containers
@pytest.mark.parametrize(
    "held",
    [
        {"u": FIELD, "x": X, "y": Y},
        {"u": np.moveaxis(FIELD, 0, -1), "x": X, "y": Y},
        {"u": FIELD, "x": MESH_X, "y": MESH_Y},
        {"u": FIELD.reshape(30, -1), "x": POINTS[:, 0], "y": POINTS[:, 1]},
        {"u": FIELD.reshape(30, -1).T, "points": POINTS},
    ],
)
def test_coordinates_become_the_grid(read, write, held):
    found = read(write({"time": TIME, "weights": 1 + MESH_X, **held}))
    grid = found.dataset.columns.grid
    np.testing.assert_array_equal(found.values, FIELD.reshape(30, -1))
    np.testing.assert_array_equal(grid.points, POINTS)
    np.testing.assert_array_equal(found.dataset.weights, 1 + POINTS[:, 0])
    assert (grid.fields, grid.shape, found.notes) == (("u",), (4, 5), {})


@pytest.mark.parametrize("axis", [1, -1])
def test_a_vector_fields_components_follow_each_other(read, axis):
    found = read(npz(u=np.stack([FIELD, -FIELD], axis), x=X, y=Y))
    np.testing.assert_array_equal(found.values, np.stack([FIELD, -FIELD], 1).reshape(30, -1))
    assert found.grid.fields == ["u_1", "u_2"]


def test_groups_are_channels_or_separate_runs(read):
    assert read(hdf5({"t": TIME, "ch1/data": A, "ch2/data": B})).columns == ["ch1/data", "ch2/data"]
    runs = hdf5({"run1/t": TIME, "run1/p": A, "run2/t": 2 * TIME, "run2/p": B})
    assert "run2/p" in read.refusal(runs, "ambiguous_variable")
    assert (read(runs, variable=["run2"]).dt, read(runs, variable=["run2/p"]).dt) == (0.5, 0.5)


def test_hdf5_attributes(read):
    def describe(file):
        file["data"].attrs.update(columns=list("abc"), units="mV", scale_factor=0.5, _FillValue=-1)
        file.attrs["dt"] = 0.1

    found = read(hdf5({"data": np.array([[2, 4, -1]] + [[6, 2, 8]] * 4, "i2")}, describe))
    assert (found.columns, found.units[0], found.dt) == (list("abc"), "mV", 0.1)
    assert found.preview[0] == [1, 2, None]


@pytest.mark.parametrize("version", ["v7", "v7.3"])
def test_matlab_structs_and_timetables(read, version):
    found = read(mat(version, run={"time": TIME, "p": A, "q": B}))
    assert (found.columns, found.dt) == (["p", "q"], 0.25)
    table = pd.DataFrame({"p": A, "q": B}, index=pd.to_timedelta(TIME, unit="s"))
    found = read(mat(version, log=table))
    np.testing.assert_array_equal(np.column_stack([found.time, found.values]), np.c_[TIME, A, B])


@pytest.mark.parametrize("format", ["NETCDF4", "NETCDF3_CLASSIC", "NETCDF3_64BIT_DATA"])
def test_netcdf_conventions(read, format):
    packed = np.arange(18, dtype="i2").reshape(3, 2, 3)
    variables = {
        "hour": (["hour"], np.array([6.0, 12, 18]), {"units": "hours since 2024-01-01"}),
        "y": (["y"], np.array([0.0, 5]), {"units": "m"}),
        "x": (["x"], np.array([1.0, 2, 3]), {"units": "m"}),
        "u": (
            ["y", "x", "hour"],
            np.moveaxis(packed, 0, -1),
            {"scale_factor": 0.5, "missing_value": np.int16(1), "units": "K"},
        ),
    }
    found = read(content := netcdf(variables, format))
    np.testing.assert_array_equal(
        found.values, np.where(packed == 1, np.nan, packed / 2).reshape(3, 6)
    )
    assert (found.dt, found.time_unit, found.units[0], found.grid.shape) == (6, "h", "K", [2, 3])
    assert found.dataset.columns.grid.points[1].tolist() == [2, 0]
    read.refusal(content[:-30], "damaged_file")


def test_tdms_waveforms(read):
    fast, slow = {"wf_increment": 0.01, "unit_string": "V"}, {"wf_increment": 0.5}
    content = tdms(("rig", "a", A.copy(), fast), ("rig", "b", B.copy(), fast), segments=2)
    found = read(content)
    np.testing.assert_array_equal(found.values, np.tile(VALUES[:, :2], (2, 1)))
    assert (found.dt, found.units) == (0.01, ["V", "V"])
    cut = read(content[:-80])
    assert (cut.width, cut.rows, "cut_short" in cut.notes) == (2, 50, True)
    mixed = tdms(("rig", "a", A.copy(), fast), ("rig", "b", B.copy(), slow))
    read.refusal(mixed, "ambiguous_variable")
    read.refusal(mixed, "unequal_variables", variable=["a", "b"])


@pytest.mark.parametrize("method", ["write_parquet", "write_csv"])
def test_data_frames(read, method):
    start = datetime.datetime(2024, 1, 1, tzinfo=datetime.UTC)
    stamps = [start + datetime.timedelta(seconds=t) for t in TIME]
    frame = pl.DataFrame({"a": A, "when": stamps, "label": ["x"] * 30, "^b$": B, "on": C > 0})
    found = read(written(getattr(frame, method)))
    np.testing.assert_array_equal(np.c_[found.time, found.values], np.c_[TIME, A, B, C > 0])
    assert (found.columns, "label" in found.notes["skipped_columns"]) == (["a", "^b$", "on"], True)


def test_parquet_keeps_float32(read):
    found = read(written(pl.DataFrame({"time": TIME + 3.8e9, "a": A.astype("f4")}).write_parquet))
    assert (found.values.dtype, found.dt) == (np.float32, 0.25)


def test_workbooks_lose_no_digits(read):
    start = datetime.datetime.fromisoformat("2024-01-01T23:59:58")
    rows = [
        [start + datetime.timedelta(seconds=t), a * 1e-12] for t, a in zip(TIME, A, strict=True)
    ]
    content = xlsx(
        notes=[["Operator", "B"], ["Gain", 2]], log=[["Rig 2"], [], ["when", "a"], *rows]
    )
    found = read(content)
    np.testing.assert_allclose(np.c_[found.time, found.values], np.c_[TIME, A * 1e-12], rtol=1e-15)
    both = xlsx(one=VALUES.tolist(), two=(-VALUES).tolist())
    assert "one, two" in read.refusal(both, "ambiguous_variable")
    np.testing.assert_array_equal(read(both, variable=["two"]).values, -VALUES)


def test_durations_in_a_workbook(read):
    rows = [[datetime.timedelta(hours=20 * n), float(a)] for n, a in enumerate(A[:5])]
    assert read(xlsx(log=[["elapsed", "a"], *rows])).time.tolist() == [72_000 * n for n in range(5)]


def test_small_blocks_give_the_same_dataset(read, monkeypatch):
    time = np.r_[0:200, 150:300, 400:500] / 8
    values = np.random.default_rng(3).normal(size=(len(time), 3))
    values[70, 1] = np.inf
    for content in (npz(t=time, u=values), npy(np.c_[time, values][200:])):
        expected = read(content)
        with monkeypatch.context() as patch:
            patch.setattr(matrix, "BLOCK_CELLS", 21)
            patch.setattr(matrix.Spool.__init__, "__defaults__", (0,))
            found = read(content)
        assert found.summary == expected.summary
        np.testing.assert_array_equal(found.values, expected.values)
        np.testing.assert_array_equal(
            found.dataset.timeline.segment, expected.dataset.timeline.segment
        )


@pytest.mark.parametrize("axis", [0, 1, 2])
def test_chunks_that_span_all_times_are_unpacked_in_slabs(read, monkeypatch, axis):
    field = np.random.default_rng(4).normal(size=(30, 7, 5))
    saved = np.moveaxis(field, 0, axis)
    chunks = tuple(30 if size == 30 else 2 for size in saved.shape)
    content = hdf5({"t": TIME}, lambda file: file.create_dataset("u", data=saved, chunks=chunks))
    monkeypatch.setattr(variable, "MOST_BLOCK_CELLS", 400)
    np.testing.assert_array_equal(read(content).values, field.reshape(30, -1))


def test_a_large_tdms_file_goes_through_the_disk(read, monkeypatch):
    monkeypatch.setattr("attractory.formats.readers.tdms.IN_MEMORY_BYTES", 0)
    found = read(tdms(("rig", "a", A.copy(), {}), segments=3))
    np.testing.assert_array_equal(found.values[:, 0], np.tile(A, 3))


def test_a_newer_layout_is_refused(tmp_path):
    (tmp_path / "upload").write_bytes(npy(VALUES))
    (stored := tmp_path / "stored").mkdir()
    ingest(tmp_path / "upload", "run", ReadOptions(), stored)
    about = json.loads((stored / "dataset.json").read_text())
    (stored / "dataset.json").write_text(json.dumps(about | {"layout": about["layout"] + 1}))
    with pytest.raises(InputError, match="newer"):
        open_dataset(stored, "run")
