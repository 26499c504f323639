"""What solvers write besides one plain series: restarts, indexes, cell data and old versions."""

import json

import numpy as np
import pytest
import scipy.io

from tests.support.files import TIME, VALUES, netcdf, sampled, text, vtu, written, zipped


def test_a_log_goes_on_in_the_folder_of_each_restart(read):
    def log(rows, shift):
        return text(TIME[rows], VALUES[rows, 0] + shift, header="# Time Cd", separator=" ")

    logs = {"forces/0/c.dat": log(slice(20), 0), "forces/2.5/c.dat": log(slice(10, None), 1)}
    found = read(zipped(logs))
    np.testing.assert_array_equal(found.time, TIME)
    np.testing.assert_allclose(found.values[:, 0], VALUES[:, 0] + (TIME >= 2.5))


def test_dates_in_file_names_are_times(read):
    stamps = ["20240229_235940", "20240229_235950", "20240301_000000", "20240301_000010"]
    found = read(zipped({f"p_{s}.raw": sampled(VALUES[n]) for n, s in enumerate(stamps)}))
    assert (found.dt, found.time_unit, found.segments) == (10, "s", 1)
    np.testing.assert_array_equal(found.values, VALUES[:4])


@pytest.mark.parametrize("numbers", [[1, 2, 3, 5], [100, 200, 300]])
def test_frame_numbers_after_a_date_are_no_clock(read, numbers):
    frames = {f"p_20240229_{n:04}.raw": sampled(VALUES[k]) for k, n in enumerate(numbers)}
    assert read(zipped(frames)).time_unit == "sample"


def test_a_vtk_series_index_gives_the_times_and_stays_inside(read):
    def upload(*names):
        entries = [{"name": name, "time": 0.5 * n} for n, name in enumerate(names)]
        index = {"run.vtu.series": json.dumps({"files": entries})}
        return zipped(index | {"a.vtu": vtu(range(6)), "b.vtu": vtu(range(1, 7))})

    found = read(upload("b.vtu", "a.vtu"))
    assert (found.dt, found.values[:, 0].tolist()) == (0.5, [1, 0])
    read.refusal(upload("a.vtu", "../b.vtu"), "outside_upload")


def test_a_cells_number_and_volume_are_no_fields(read):
    header = "cellnumber, x-coordinate, y-coordinate, cell-volume, pressure"
    cells = [1, 2, 3], [0.5, 1.5, 2.5], [0.5, 0.25, 0.5], [0.5, 2, 4]
    found = read(zipped({f"run-{n}": text(*cells, VALUES[n], header=header) for n in range(3)}))
    np.testing.assert_array_equal(found.values, VALUES[:3])
    np.testing.assert_array_equal(found.dataset.weights, [0.5, 2, 4])


@pytest.mark.parametrize(
    ("mesh", "cells"),
    [
        ("I=3, J=2, VARLOCATION=([4]=CELLCENTERED)", ""),
        ("I=3, J=2, VARLOCATION=(NODAL, NODAL, NODAL, CELLCENTERED)", ""),
        (
            "N=6, E=2, ZONETYPE=FEQUADRILATERAL, VARLOCATION=([1-3]=NODAL, [4]=CELLCENTERED)",
            "1 2 5 4\n2 3 6 5\n",
        ),
    ],
)
def test_tecplot_variables_in_cells(read, mesh, cells):
    found = read(
        f'VARIABLES = "X" "Y" "u" "p"\nZONE {mesh}, DATAPACKING=BLOCK\n'
        f"0 1 3 0 1 3\n0 0 0 2 2 2\n1 2 3 5 6 7\n10 20\n{cells}"
    )
    np.testing.assert_array_equal(found.values, [[3.5, 4.5, 10, 20]])
    np.testing.assert_array_equal(found.dataset.columns.grid.points, [[0.5, 1], [2, 1]])
    assert "for u." in found.notes["cell_means"]


def test_matlab_4(read):
    content = written(
        lambda path: scipy.io.savemat(path, {"t": TIME, "u": VALUES}, format="4"), ".mat"
    )
    found = read(content)
    assert (found.format, found.dt) == ("MATLAB", 0.25)
    np.testing.assert_array_equal(found.values, VALUES)
    read.refusal(content[:-40], "damaged_file")


def test_a_garbled_count_in_64_bit_netcdf_is_refused_at_once(read):
    content = netcdf({"u": (["time", "x"], VALUES, {"units": "m"})}, "NETCDF3_64BIT_DATA")
    np.testing.assert_array_equal(read(content).values, VALUES)
    huge = (2**31 - 1).to_bytes(8)
    read.refusal(content[:16] + huge + content[24:], "too_large")
    read.refusal(content[:24] + huge + content[32:], "damaged_file")
