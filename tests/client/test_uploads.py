import hashlib
import tracemalloc

import numpy as np
import pandas as pd
import polars as pl
import pytest
import xarray as xr

from attractory.client import InvalidInputError, NotFoundError
from attractory.client.client import ReadOptions as ClientOptions
from attractory.client.payloads import payload_of
from attractory.formats.options import ReadOptions

VALUES = np.random.default_rng(0).normal(size=(50, 2))
A, B = VALUES.T
STEPS = np.arange(50)
CLOCK = pd.date_range("2024-03-31 01:50", periods=50, freq="30s", tz="Europe/Berlin")
FRAME = pd.DataFrame({"a": A, "b": B})


def test_every_read_option_is_typed():
    assert {*ClientOptions.__annotations__, "time", "weights"} == set(ReadOptions.model_fields)


def test_a_file_arrives_as_it_is(client, tmp_path):
    path = tmp_path / "run & 1 #ü.csv"
    path.write_text("t;a\n0;1,5\n0,5;2,5\n1;0\n")
    seen = []
    data = client.upload(
        path, attributes={"drag": 3.17, "law": "a=b&c"}, progress=lambda *step: seen.append(step)
    )
    assert (data.name, data.sha256) == (path.name, hashlib.sha256(path.read_bytes()).hexdigest())
    assert data.attributes == {"drag": "3.17", "law": "a=b&c"}
    assert (data.dt, data.arrays["values"].tolist()) == (0.5, [[1.5], [2.5], [0]])
    assert seen == [(1, f"reading {path.name}")]


def test_a_large_file_is_streamed(client, tmp_path):
    np.save(path := tmp_path / "large.npy", np.random.default_rng(0).random((50_000, 100)))
    tracemalloc.start()
    data = client.upload(path)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert data.rows == 50_000
    assert peak < path.stat().st_size / 4
    data.delete()


def test_a_folder_is_a_series_and_hashes_the_same_again(client, tmp_path):
    for step in (1, 2, 10):
        (folder := tmp_path / "case" / f"0.{step:02}").mkdir(parents=True)
        rows = "".join(f"{x} {y} 0 {step + x}\n" for x in range(3) for y in range(2))
        (folder / "p_wall.raw").write_text("# p POINT_DATA 6\n# x y z p\n" + rows)
    first = client.upload(tmp_path / "case")
    assert (first.name, first.width) == ("case", 6)
    assert first.arrays["time"].tolist() == [0.01, 0.02, 0.1]

    (folder / "p_wall.raw").touch()
    (tmp_path / "case" / ".env").write_text("not for the server")
    assert client.upload(folder / "..").sha256 == first.sha256

    (folder / "link").symlink_to(tmp_path)
    with pytest.raises(InvalidInputError, match="is a link"):
        client.upload(tmp_path / "case")


def test_a_log_that_grows_is_cut_and_one_that_shrinks_is_refused(tmp_path):
    (path := tmp_path / "log").write_bytes(b"1\n2\n")
    payload = payload_of(path)
    path.write_bytes(b"1\n2\n3\n")
    assert b"".join(payload.chunks()) == b"1\n2\n"
    path.write_bytes(b"1\n")
    with pytest.raises(InvalidInputError, match="shrank"):
        list(payload.chunks())


def test_an_array_with_all_that_describes_it(client):
    def upload():
        about = {"columns": ["a", "b"], "units": ["K", "m/s"], "weights": [1, 3]}
        return client.upload(VALUES.astype("f4"), time=5 + STEPS / 4, time_unit="ms", **about)

    data = upload()
    assert (data.columns, data.units, data.has_weights) == (["a", "b"], ["K", "m/s"], True)
    assert (data.start, data.dt, data.time_unit) == (5, 0.25, "ms")
    np.testing.assert_array_equal(data.arrays["values"], VALUES.astype("f4"), strict=True)
    assert data.to_xarray().sel(column="b").unit == "m/s"
    assert upload().sha256 == data.sha256


def test_masked_cells_are_missing(client):
    data = client.upload(np.ma.masked_equal([[1, 5], [-999, 2], [4, 3]], -999), dt=np.float32(2))
    np.testing.assert_array_equal(data.arrays["values"], [[1, 5], [np.nan, 2], [4, 3]])
    assert data.dt == 2


def test_rows_are_time_whatever_else_fits(client):
    wide = client.upload(VALUES.T, dt=1)
    square = client.upload(VALUES[:2], columns=["a", "b"], weights=[1, 2])
    np.testing.assert_array_equal(wide.arrays["values"], VALUES.T)
    np.testing.assert_array_equal(square.arrays["values"], VALUES[:2])


def test_fields_as_a_dict_or_as_xarray(client):
    u = np.random.default_rng(0).random((5, 3, 4))
    axes = {"time": np.arange(5) / 2, "y": np.arange(3.0), "x": np.arange(4.0)}
    for given in ({"u": u, **axes}, xr.DataArray(u, axes, name="u").transpose("y", "x", "time")):
        data = client.upload(given)
        assert (data.dt, data.grid["shape"]) == (0.5, [3, 4])
        np.testing.assert_array_equal(data.arrays["values"], u.reshape(5, -1))


@pytest.mark.parametrize(
    ("frame", "options", "dt", "unit"),
    [
        (FRAME, {}, 1, "sample"),
        (FRAME, {"dt": 0.2}, 0.2, "s"),
        (FRAME, {"time": STEPS / 8}, 0.125, "s"),
        (FRAME.set_axis(CLOCK), {}, 30, "s"),
        (FRAME.set_axis(CLOCK), {"time": "none"}, 1, "sample"),
        (FRAME.set_axis(CLOCK - CLOCK[0]), {}, 30, "s"),
        (FRAME.set_axis(pd.period_range("2024", periods=50, freq="h")), {}, 3600, "s"),
        (FRAME.set_axis(STEPS / 2), {}, 0.5, "s"),
        (FRAME.set_axis(pd.Index(STEPS * 4, name="t_ms")), {}, 4, "ms"),
        (FRAME.set_axis(pd.Index(STEPS * 4, name="x")), {"time": "x"}, 4, "s"),
        (FRAME.set_axis(STEPS[::-1] ** 2), {}, 1, "sample"),
        (FRAME.assign(when=CLOCK), {}, 30, "s"),
        (FRAME.assign(time=STEPS / 4).set_axis(STEPS * 2.0), {}, 0.25, "s"),
        (FRAME.assign(x=STEPS * 3), {"time": "x"}, 3, "s"),
        (FRAME.assign(u=CLOCK, v=CLOCK[0] + 2 * (CLOCK - CLOCK[0])), {"time": "v"}, 60, "s"),
        (FRAME.assign(c=1, t=STEPS / 4), {"variable": ["a", "b"]}, 0.25, "s"),
        (FRAME.astype("Float64"), {}, 1, "sample"),
        (pl.DataFrame({"a": A, "Time (min)": STEPS * 2, "b": B}), {}, 2, "min"),
        (pl.DataFrame({"a": A, "b": B, "on": CLOCK.to_numpy("M8[us]")}).lazy(), {}, 30, "s"),
    ],
)
def test_a_frame_finds_its_time(client, frame, options, dt, unit):
    data = client.upload(frame, units="K", **options)
    assert (data.columns, data.dt, data.time_unit, data.segments) == (["a", "b"], dt, unit, 1)
    assert data.units == ["K", "K"]
    np.testing.assert_array_equal(data.arrays["values"], VALUES)


def test_rows_dropped_from_a_frame_are_a_gap(client):
    data = client.upload(FRAME.drop(range(20, 30)), dt=0.5)
    assert (data.columns, data.segments, data.stop) == (["a", "b"], 2, 24.5)


def test_missing_cells_of_frames(client):
    cells = {"a": [1, None, 7, 2], "b": [True, False, None, True]}
    for frame in (pd.DataFrame(cells).convert_dtypes(), pl.DataFrame(cells)):
        found = client.upload(frame).arrays["values"]
        np.testing.assert_array_equal(found, [[1, 1], [np.nan, 0], [7, np.nan], [2, 1]])


@pytest.mark.parametrize(
    ("data", "options", "cause"),
    [
        (VALUES, {"columns": ["a"]}, "columns has 1 entries and the data 2 columns"),
        (VALUES.T, {"time": STEPS}, "time has 50 entries and the data 2 rows"),
        (VALUES, {"weights": [1, 2, 3]}, "weight"),
        (VALUES, {"dt": -1}, "dt"),
        (VALUES, {"step": 1}, "step is not a known"),
        ([[1, 2], [3]], {}, "rows of one length"),
        ("text".encode, {}, "array of numbers"),
        (FRAME.assign(label="x"), {}, "neither numbers nor dates: label"),
        (FRAME.assign(u=CLOCK, v=CLOCK), {}, "any of u, v"),
        (FRAME.set_axis(CLOCK.astype(str)), {}, "The index holds neither"),
        (FRAME, {"units": ["K", "K", "K"]}, "units has 3 entries"),
        (FRAME, {"time": "tim"}, "tim"),
        (FRAME, {"columns": ["a"]}, "variable="),
        (__file__, {"columns": ["a"]}, "variable="),
    ],
)
def test_what_cannot_be_read_is_refused_with_the_cause(client, data, options, cause):
    with pytest.raises(InvalidInputError, match=cause):
        client.upload(data, **options)


def test_a_missing_file(client):
    with pytest.raises(NotFoundError, match=r"no file or folder nothing\.csv"):
        client.upload("nothing.csv")
