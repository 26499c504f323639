"""Exports beside the call that a script would make, with the same content."""

import json
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
import scipy.io
import xarray as xr

from attractory.core.explore.result import Exploration
from attractory.formats.exports.arrays import write_array
from attractory.formats.exports.results import write_result
from attractory.formats.exports.variables import all_variables
from bench.cases.dmd import RECORD_ROWS
from bench.harness import Bench, Comparison, Peer, Run, measured
from bench.served import Served
from bench.stored import Stored, explored

# Most of these end in the same library call as their peers.
LEVEL = 1 / 2

type Writer = Callable[[Path], object]

READERS: dict[str, Callable[[Path], Any]] = {
    "nc": xr.load_dataset,
    "mat": lambda path: scipy.io.loadmat(path, variable_names=["arrays"])["arrays"][0, 0],
    "npz": np.load,
    "npy": np.load,
    "csv": lambda path: pl.read_csv(path).to_numpy(),
    "json": lambda path: np.array(json.loads(path.read_bytes()), float),
}


def explore_result(bench: Bench) -> Iterator[Comparison]:
    rows = bench.sized(*RECORD_ROWS)
    job = explored(bench, rows)
    arrays, variables = job.saved.arrays, all_variables(job.saved, Exploration)
    named = {v.name: v.data for v in variables}
    labelled = {v.name: (v.dims, v.data, {"units": v.unit}) for v in variables}
    struct = _without_null(job.result) | {"arrays": arrays}
    results: dict[str, tuple[str, Writer]] = {
        "nc": ("xarray", lambda path: xr.Dataset(labelled).to_netcdf(path)),
        "mat": ("SciPy", lambda path: scipy.io.savemat(path, struct, long_field_names=True)),
        "npz": ("NumPy", lambda path: np.savez(path, json=json.dumps(job.result), **named)),
    }
    for format, peer in results.items():
        ours = partial(write_result, job.saved, job.result, format, kind=Exploration)
        work = f"result.{format} of explore, {rows:,} rows"
        yield _compared(bench, job, work, f"result.{format}", ours, peer, arrays)

    # The embedding of the longest record has more numbers than JSON is offered for.
    xi, sizes = arrays["embedding"], arrays["ring_fit_amplitude"]
    singles: dict[str, tuple[str, Writer]] = {
        "embedding.npy": ("NumPy", lambda path: np.save(path, xi)),
        "embedding.csv": ("polars", lambda path: pl.DataFrame(xi).write_csv(path)),
        "ring_fit_amplitude.json": ("json", lambda p: p.write_text(json.dumps(sizes.tolist()))),
    }
    for file, peer in singles.items():
        name, format = file.split(".")
        ours = partial(write_array, job.saved, name, slice(None), format)
        work = f"An array as .{format}, {rows:,} × {arrays[name].shape[1]}"
        yield _compared(bench, job, work, f"arrays/{file}", ours, peer, {name: arrays[name]}, name)


def _compared(
    bench: Bench,
    job: Stored,
    work: str,
    route: str,
    ours: Writer,
    peer: tuple[str, Writer],
    wanted: Mapping[str, np.ndarray],
    array: str = "",
) -> Comparison:
    path = bench.folder / Path(route).name

    def afresh(write: Writer) -> None:
        path.unlink(missing_ok=True)  # the file system flushes a file that is overwritten
        write(path)

    def checked(run: Run) -> Run:
        found = READERS[path.suffix[1:]](path)
        for name, numbers in wanted.items():
            read = np.reshape(np.asarray(found if array else found[name]), numbers.shape)
            assert np.array_equal(read, numbers, equal_nan=True), f"{name} changed in {route}"
        path.unlink()
        return run

    def download(path: Path) -> None:
        url = f"/v1/jobs/{job.id}/{route}"
        with bench.server.lab.http.stream("GET", url) as reply, path.open("wb") as file:
            file.writelines(reply.raise_for_status().iter_bytes())

    runs = bench.sized(3, 3, 1)
    theirs = measured(partial(afresh, peer[1]), 10)
    library = checked(measured(partial(afresh, ours), 10))
    http = checked(bench.server.http(partial(afresh, download), runs + 1))
    flags = ["--array", array] if array else []
    command = checked(bench.server.command("fetch", job.id, "--out", path, *flags, most_runs=runs))
    against = Peer(peer[0], theirs.seconds, theirs.megabytes)
    return Comparison(work, library, against, "read back exactly", Served(http, command), LEVEL)


def _without_null(held: Any) -> Any:
    match held:
        case dict():
            return {key: _without_null(item) for key, item in held.items()}
        case list():
            return list(map(_without_null, held))
    return np.nan if held is None else held


CASES = [explore_result]
