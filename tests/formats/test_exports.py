import csv
import json
import tracemalloc
from dataclasses import replace

import numpy as np
import pytest
import scipy.io
import xarray as xr

from attractory.analyses.catalog import analyses
from attractory.analyses.perform import perform
from attractory.analyses.seam import FinishedPoint
from attractory.core.errors import InputError
from attractory.core.flows.convection import convection
from attractory.core.flows.wakes import wakes
from attractory.core.timeline import Timeline
from attractory.formats.dataset import Grid
from attractory.formats.exports import arrays, matlab
from attractory.formats.exports.arrays import write_array
from attractory.formats.exports.results import write_result
from attractory.formats.fields import as_json
from tests.support.octave import octave
from tests.support.workbench import Workbench

HOSTILE = ("=1+1", 'a,"b"\nc', "T (°C) ε 渦", "x;@SUM(A1)", "<b>\0/", " -2")
EVERYTHING = slice(None)


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    bench = Workbench(tmp_path_factory.mktemp("exports"))
    flow, fields = convection(2_000), wakes(3, 40, 60)
    data = bench.add(flow.values, flow.timeline, names=flow.columns, units=["K"] * 24)
    grid = Grid(fields.points, ("u",), fields.shape, "m")
    runs = [
        bench.add(run.values, run.timeline, name=name, grid=grid, weights=fields.areas)
        for run, name in zip(fields.runs, HOSTILE, strict=False)
    ]
    embedding = bench.keep(bench.run("diffusion-map", input=data, landmarks=400))
    requests = {name: {"input": data} for name in analyses() if name != "sweep"} | {
        "diffusion-map": {"input": data, "landmarks": 400},
        "transition-matrix": {"input": embedding},
        "langevin": {"input": embedding},
        "koopman": {"input": embedding},
        "ring-fit": {"input": data, "rings": 3},
        "mao": {"inputs": runs, "clusters": 4, "restarts": 2},
        "pod": {"inputs": runs, "rank": 3},
    }
    found = {name: bench.run(name, **request) for name, request in requests.items()}
    sweep = analyses()["sweep"]
    points = [
        FinishedPoint("=a", "job_1", found["langevin"].values, ""),
        FinishedPoint("b", "job_2", None, "Too few rows."),
    ]
    given = sweep.parameters(analysis="langevin", each=[data, data], against="case")
    return found | {"sweep": perform(sweep, given, replace(bench.context, points=points))}


def as_served(saved):
    source = {"id": "ds_1", "name": HOSTILE[2], "options": {}, "provenance": None}
    return {
        "job": "job_0",
        "analysis": saved.analysis,
        "values": saved.values,
        "arrays": as_json(saved.array_info),
        "warnings": as_json(saved.warnings),
        "provenance": {
            "inputs": [source, source],
            "parameters": saved.parameters,
            "versions": {"mat-io": "1.0", "3d": "2"},
        },
    }


def exported(saved, format, folder):
    path = folder / f"result.{format}"
    write_result(saved, as_served(saved), format, path, analyses()[saved.analysis].result)
    return path


@pytest.mark.parametrize("name", analyses())
def test_netcdf_holds_every_array_with_its_dims_and_unit(results, name, tmp_path):
    saved = results[name]
    found = xr.load_dataset(exported(saved, "nc", tmp_path))
    for info in saved.array_info:
        np.testing.assert_array_equal(found[info.name], saved.arrays[info.name], strict=True)
        assert found[info.name].dims == info.dims
        assert found[info.name].attrs.get("units", "") == info.unit
    assert json.loads(found.attrs["result_json"]) == as_served(saved)
    assert json.loads(found.attrs["provenance"])["parameters"] == saved.parameters


@pytest.mark.parametrize("name", analyses())
def test_npz_loads_without_pickle(results, name, tmp_path):
    saved = results[name]
    with np.load(exported(saved, "npz", tmp_path), allow_pickle=False) as file:
        found = dict(file)
    for key, array in saved.arrays.items():
        np.testing.assert_array_equal(found[key], array, strict=True)
    assert json.loads(found["result_json"].item()) == as_served(saved)


def test_values_become_variables_with_dims_and_units(results, tmp_path):
    comparison = xr.load_dataset(exported(results["mao"], "nc", tmp_path))
    assert comparison.distance.dims == ("from_run", "to_run")
    assert comparison.distance.values.tolist() == results["mao"].values["distance"]
    assert comparison.labels.values.tolist() == list(HOSTILE[:3])
    assert (comparison.grid_points.shape, comparison.grid_points.units) == ((60, 2), "m")

    fit, drift = (
        xr.load_dataset(exported(results["langevin"], "nc", tmp_path)),
        results["langevin"].values["drift"],
    )
    assert (fit.drift, fit.drift_low, fit.drift.units) == (drift["value"], drift["low"], "rad/s")
    assert fit.diffusion_ungated.units == "rad²/s"
    assert fit.angle.time.units == "s"

    modes = xr.load_dataset(exported(results["dmd"], "nc", tmp_path))
    assert modes.modes_real.values.tolist() == [m["real"] for m in results["dmd"].values["modes"]]
    assert modes.modes_real.dims == modes.modes_imag.dims
    assert modes.column.values[0] == "top_1"


def test_null_is_nan_and_hostile_text_opens(results, tmp_path):
    saved = results["ring-fit"]
    saved = replace(
        saved,
        values={"gone": None, "some": [1, None], "none": [], "time": 2.5, "texts": list(HOSTILE)},
        array_info=tuple(replace(info, unit="s since the start") for info in saved.array_info),
    )
    found = xr.load_dataset(exported(saved, "nc", tmp_path))
    assert np.isnan(found.gone)
    np.testing.assert_array_equal(found.some, [1, np.nan])
    assert (found.none.size, found.value_time) == (0, 2.5)
    assert found.texts.values.tolist() == [text.replace("\0", "\ufffd") for text in HOSTILE]


SAME_AS_JSON = """
function same(a, b)
  assert(class(a), class(b));
  if isstruct(a) && isempty([fieldnames(a); fieldnames(b)]), return, end
  assert(size(a), size(b));
  if isstruct(a)
    assert(fieldnames(a), fieldnames(b));
    cellfun(@same, struct2cell(a), struct2cell(b));
  elseif iscell(a)
    cellfun(@same, a, b);
  elseif isfloat(a)
    assert(a, b, -1e-14);
  else
    assert(a, b);
  end
end
"""


def test_octave_loads_the_struct_that_it_decodes_from_the_json(results, tmp_path):
    for name, saved in results.items():
        exported(saved, "mat", tmp_path).rename(tmp_path / f"{name}.mat")
        (tmp_path / f"{name}.json").write_text(json.dumps(as_served(saved)))
    code = """
    for file = dir('*.mat')'
      r = load(file.name);
      j = jsondecode(fileread(strrep(file.name, '.mat', '.json')));
      same(r.values, j.values); same(r.warnings, j.warnings); same(r.provenance, j.provenance);
      same(r.array_info, j.arrays);
      disp(r.analysis);
    end
    """
    assert sorted(octave(f"1;{SAME_AS_JSON}{code}", tmp_path).split()) == sorted(analyses())


@pytest.mark.parametrize("name", analyses())
def test_mat_holds_every_array_as_matlab_computes_with_it(results, name, tmp_path):
    saved = results[name]
    found = scipy.io.loadmat(exported(saved, "mat", tmp_path), mat_dtype=True)["arrays"][0, 0]
    for key, array in saved.arrays.items():
        np.testing.assert_array_equal(found[key], array[:, None] if array.ndim == 1 else array)
        assert found[key].dtype.kind in "fb"


def test_octave_reads_the_arrays_beside_their_names(results, tmp_path):
    saved = results["dmd"]
    names = (HOSTILE[2], *saved.columns.names[1:])
    exported(replace(saved, columns=replace(saved.columns, names=names)), "mat", tmp_path)
    code = "load result.mat; printf('%s|%.17g', names.column{1}, arrays.shapes_real(1, 2))"
    name, number = octave(code, tmp_path).split("|")
    assert (name, float(number)) == (HOSTILE[2], saved.arrays["shapes_real"][0, 1])


def test_octave_loads_a_result_that_has_no_arrays(results, tmp_path):
    exported(replace(results["mao"], arrays={}, array_info=()), "mat", tmp_path)
    code = "load result.mat; printf('%s %d', class(arrays), numel(fieldnames(arrays)))"
    assert octave(code, tmp_path) == "struct 0"


def test_mat_too_large_names_the_way_out(results, tmp_path, monkeypatch):
    monkeypatch.setattr(matlab, "MOST_BYTES", 100)
    with pytest.raises(InputError, match=r"result\.nc"):
        exported(results["pod"], "mat", tmp_path)


def read_array(source, name, format, folder, rows=EVERYTHING):
    write_array(source, name, rows, format, path := folder / "out")
    if format == "npy":
        return np.load(path)
    if format == "json":
        return json.loads(path.read_text(), parse_constant=pytest.fail)
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.reader(file))


@pytest.mark.parametrize("name", analyses())
@pytest.mark.parametrize("rows", [EVERYTHING, slice(-7, None, 3), slice(5, 5)])
def test_every_array_keeps_its_numbers_in_every_format(results, name, rows, tmp_path, monkeypatch):
    monkeypatch.setattr(arrays, "BLOCK_CELLS", 5_000)
    saved = results[name]
    for key, array in saved.arrays.items():
        wanted = array[rows]
        npy, text, nested = (
            read_array(saved, key, format, tmp_path, rows) for format in ("npy", "csv", "json")
        )
        np.testing.assert_array_equal(npy, wanted, strict=True)
        assert nested == as_json(wanted)
        cells = np.array(text[1:], float).astype(array.dtype).reshape(wanted.shape)
        np.testing.assert_array_equal(cells, wanted)
        assert len(text) == len(wanted) + 1


def test_csv_headings(results, tmp_path):
    def headings(name, key):
        return read_array(results[name], key, "csv", tmp_path)[0]

    assert headings("diffusion-map", "time") == ["time"]
    assert headings("diffusion-map", "embedding")[:2] == ["embedding_1", "embedding_2"]
    assert headings("pod", "modes")[:2] == ["u[0]", "u[1]"]
    assert headings("sweep", "table") == results["sweep"].values["headings"]


def test_users_text_stays_text_in_a_spreadsheet(workbench, tmp_path):
    data = workbench.held[workbench.add([[-1.5, np.nan, 0, 0, 0, 0]], names=HOSTILE)]
    assert read_array(data, "values", "csv", tmp_path) == [
        ["'=1+1", 'a,"b"\nc', "T (°C) ε 渦", "x;'@SUM(A1)", "<b>\0/", "' -2"],
        ["-1.5", "NaN", "0.0", "0.0", "0.0", "0.0"],
    ]


def test_a_dataset_has_values_and_time(workbench, tmp_path):
    data = workbench.held[workbench.add([1, np.nan, np.inf], Timeline.regular(3, 0.5))]
    assert read_array(data, "values", "json", tmp_path) == [[1], [None], [None]]
    assert read_array(data, "time", "csv", tmp_path) == [["time"], ["0.0"], ["0.5"], ["1.0"]]


def test_json_has_a_limit(workbench, tmp_path):
    huge = np.broadcast_to(0.0, (arrays.MOST_JSON_CELLS + 1, 1))
    data = replace(workbench.held[workbench.add([0.0])], values=huge)
    with pytest.raises(InputError, match=r"\.npy"):
        read_array(data, "values", "json", tmp_path)


@pytest.mark.parametrize("format", ["npy", "csv", "json"])
def test_memory_does_not_grow_with_the_array(workbench, tmp_path, monkeypatch, format):
    monkeypatch.setattr(arrays, "BLOCK_CELLS", 2_000)
    data = workbench.held[workbench.add(np.ones((40_000, 10)))]
    write_array(data, "values", slice(1), format, tmp_path / "out")
    tracemalloc.start()
    write_array(data, "values", slice(None, None, 2), format, tmp_path / "out")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < data.values.nbytes / 8
