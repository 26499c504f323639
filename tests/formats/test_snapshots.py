import sys

import numpy as np
import pytest

from tests.support.files import (
    LEGACY_VTK,
    TECPLOT,
    TIME,
    VALUES,
    pvd,
    sampled,
    tarred,
    text,
    vtu,
    zipped,
)

X, Y = [0, 1, 2, 0, 1, 2], [5, 5, 5, 6, 6, 6]
U, V = [1.5, 2.5, 1.25, 4, 0.5, 3], [0.5, -1, 0.25, 2, 1, -3]


@pytest.mark.parametrize("pack", [zipped, tarred])
@pytest.mark.parametrize(
    ("names", "time", "unit"),
    [
        (["5e-05/p.raw", "9.5/p.raw", "10/p.raw"], [5e-5, 9.5, 10], "s"),
        (["p_t0.9.raw", "p_t1.raw", "p_t1.1.raw"], [0.9, 1, 1.1], "s"),
        (["run2_9.raw", "run2_10.raw", "run2_12.raw"], [0, 1, 3], "sample"),
        (["run1.0009.raw", "run1.0010.raw", "run1.0011.raw"], [0, 1, 2], "sample"),
    ],
)
def test_files_are_ordered_by_time_and_not_by_spelling(read, pack, names, time, unit):
    files = {f"case/{name}": sampled(row) for name, row in zip(names, VALUES, strict=False)}
    found = read(pack(dict(sorted(files.items())) | {"case/.DS_Store": "x", "README.txt": "x"}))
    np.testing.assert_array_equal(found.values, VALUES[:3])
    assert (found.time.tolist(), found.time_unit, found.grid.fields) == (time, unit, ["p"])


def test_a_folder_with_a_file_for_each_field(read, tmp_path):
    for time, row in zip(("0.1", "0.2"), VALUES, strict=False):
        (tmp_path / time).mkdir()
        (tmp_path / time / "p_wall.raw").write_text(sampled(row))
        (tmp_path / time / "T_wall.raw").write_text(sampled(-row, "T"))
    np.testing.assert_array_equal(read(tmp_path).values, np.c_[-VALUES, VALUES][:2])
    assert read(tmp_path, variable=["p"]).grid.fields == ["p"]
    assert read(tmp_path, variable=["T_wall"]).grid.fields == ["T"]


def test_points_in_another_order_are_matched(read):
    points = [(0, 0, 0), (1, 0.5, 0), (2, 0.25, 0)]
    files = {
        "1/p": sampled([1, 2, 3], points=points),
        "2/p": sampled([6, 5, 4], points=points[::-1]),
    }
    assert read(zipped(files)).preview == [[1, 2, 3], [4, 5, 6]]
    files["3/p"] = sampled([1, 2], points=points[:2])
    assert "3/p (2 points)" in read.refusal(zipped(files), "unequal_snapshots")


@pytest.mark.parametrize(
    ("names", "code"),
    [
        ([f"{run}/f_{n}" for run in ("left", "right") for n in (1, 2)], "ambiguous_series"),
        ([f"run{run}/f_{n}" for run in (1, 2) for n in (1, 2)], "ambiguous_series"),
        ([f"cam{run}_{n}" for run in (1, 2) for n in (1, 2)], "ambiguous_series"),
    ],
)
def test_several_runs_are_never_mixed(read, names, code):
    read.refusal(zipped({name: sampled(VALUES[0]) for name in names}), code)


@pytest.mark.parametrize("header", ["time,x,y", None])
def test_time_series_are_not_snapshots(read, header):
    files = {f"run{n}.csv": text(TIME, *(n * VALUES.T[:2]), header=header) for n in (1, 2)}
    read.refusal(zipped(files), "not_snapshots")
    assert read(zipped(files), variable=["run2.csv"]).rows == 30


@pytest.mark.parametrize(
    ("header", "separator", "flags"),
    [
        (
            "PIVlab by W.Th., ASCII chart\nFRAME: 1\nx [m],y [m],u [m/s],v [m/s],Vector type [-]",
            ",",
            [1, 0, 1, 1, 1, 1],
        ),
        (
            '#DaVis 10.1\n"x [m]";"y [m]";"Velocity u [m/s]";"Velocity v [m/s]";"isValid"',
            ";",
            [1, 0, 1, 1, 1, 1],
        ),
        (
            'TITLE="a" VARIABLES="X m", "Y m", "U m/s", "V m/s", "CHC", ZONE I=3, J=2, F=POINT',
            ", ",
            [1, -1, 1, 1, 2, 1],
        ),
        ("# x\ty\tu\tv\tmask", "\t", [0, 1, 0, 0, 0, 0]),
        (None, " ", [0, 1, 0, 0, 0, 0]),
    ],
)
def test_invalid_vectors_are_missing(read, header, separator, flags):
    frames = {
        f"B{n}.txt": text(X, Y, n * np.array(U), V, flags, header=header, separator=separator)
        for n in (1, 2)
    }
    found = read(zipped(frames))
    expected = np.array([*U, *V], float)
    expected[[1, 7]] = np.nan
    np.testing.assert_array_equal(found.values[0], expected)
    np.testing.assert_array_equal(found.dataset.columns.grid.points, np.c_[X, Y])
    assert (found.rows, found.grid.shape, found.segments) == (2, [2, 3], 1)


def test_an_empty_column_of_flags_masks_nothing(read):
    assert read(text(X, Y, U, V, [""] * 6, header="x,y,u,v,mask")).preview == [[*U, *V]]


def test_a_path_in_x_and_y_is_no_snapshot(read):
    assert read(text(*VALUES.T, header="x,y,z")).columns == ["x", "y", "z"]


def test_tecplot_zones_are_times(read):
    found = read(TECPLOT)
    np.testing.assert_array_equal(found.values, np.arange(1, 13).reshape(2, 6))
    assert (found.time.tolist(), found.grid.shape, found.grid.fields) == ([2, 2.5], [2, 3], ["U"])


@pytest.mark.parametrize(
    ("on", "weights"), [("Cell", [1, 2]), ("Point", [0.25, 0.75, 0.5, 0.25, 0.75, 0.5])]
)
def test_weights_come_from_the_mesh(read, on, weights):
    values = np.arange(2.0 * len(weights)).reshape(2, -1)
    index = pvd([(7.5, "parts/a.vtu"), (2.5, "parts/b.vtu")])
    found = read(
        zipped(
            {"run.pvd": index, "parts/b.vtu": vtu(values[0], on), "parts/a.vtu": vtu(values[1], on)}
        )
    )
    np.testing.assert_array_equal(found.values, values)
    np.testing.assert_allclose(found.dataset.weights, weights)
    assert found.time.tolist() == [2.5, 7.5]


def test_legacy_vtk(read):
    found = read(LEGACY_VTK)
    assert (found.preview, found.grid.shape) == ([[1, 2, 3, 4, 5, 6]], [2, 3])
    assert found.dataset.weights.sum() == pytest.approx(4)
    read.refusal(LEGACY_VTK[:-5], "damaged_file")


def test_the_error_names_the_extra(read, monkeypatch):
    monkeypatch.delitem(sys.modules, "attractory.formats.readers.vtk_files", raising=False)
    monkeypatch.setitem(sys.modules, "vtkmodules", None)
    assert "attractory[vtk]" in read.refusal(LEGACY_VTK, "missing_extra")
