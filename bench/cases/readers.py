"""Reading files, beside the least that a script must do: load them with the format's library."""

import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path

import h5py
import numpy as np
import polars as pl

from attractory.formats.dataset_files import open_dataset
from attractory.formats.ingest import ingest
from attractory.formats.options import ReadOptions
from bench.harness import Comparison, Scale, fastest
from bench.served import Deployment, peak_megabytes

CSV_ROWS = {"small": 30_000, "usual": 300_000, "large": 3_000_000}
HDF5_SNAPSHOTS = {"small": 400, "usual": 40_000, "large": 40_000}
CHANNELS = 24
SNAPSHOT_WIDTH = 25_000
MOST_MEGABYTES = 500


def write_log(path: Path, rows: int) -> Path:
    values = np.random.default_rng(0).normal(size=(rows, CHANNELS))
    table = pl.DataFrame(values).insert_column(0, pl.Series("time", np.arange(rows) / 100))
    table.write_csv(path, float_precision=8)
    return path


def ingest_seconds(path: Path) -> float:
    """The least time to read and store the file, whose last row must equal polars'."""
    with tempfile.TemporaryDirectory(dir=path.parent) as stored:
        seconds, _ = fastest(lambda: ingest(path, path.name, ReadOptions(), Path(stored)))
        last = pl.scan_csv(path).tail(1).collect().row(0)
        assert tuple(open_dataset(Path(stored), "log").values[-1]) == last[1:]
    return seconds


def text_table(folder: Path, scale: Scale) -> Iterator[Comparison]:
    rows = CSV_ROWS[scale]
    work, peer = f"Read a CSV of {rows:,} × {CHANNELS + 1}", "polars.read_csv"
    path = write_log(folder / "log.csv", rows)
    bare, table = fastest(lambda: pl.read_csv(path))
    yield Comparison(work, "library", ingest_seconds(path), peer, bare, 1 / 3, "equal")

    # Each upload has bytes of its own, so that the server can reuse nothing.
    copies = [path.copy(folder / f"copy{n}.csv") for n in range(4)]
    for n, copy in enumerate(copies):
        with copy.open("a") as file:
            file.write("\n" * n)
    with Deployment(folder) as lab:
        megabytes, _ = peak_megabytes(lab, lambda: lab.upload(copies.pop()))
        seconds, id = fastest(lambda: lab.upload(copies.pop()))
        dataset = lab.http.get(f"/v1/datasets/{id}").json()
    assert (dataset["rows"], tuple(dataset["preview"][0])) == (rows, table.row(0)[1:])
    yield Comparison(
        f"{work}, upload to ready", "HTTP", seconds, peer, bare, 1 / 3, "equal", megabytes
    )


def growth(folder: Path, scale: Scale) -> Iterator[Comparison]:
    rows = min(CSV_ROWS[scale], CSV_ROWS["usual"])
    once = ingest_seconds(write_log(folder / "once.csv", rows))
    tenfold = ingest_seconds(write_log(folder / "tenfold.csv", 10 * rows))
    work = f"Read a CSV of {10 * rows:,} rows"
    yield Comparison(work, "library", tenfold, "our own, on a tenth", once, 1 / 12, "equal")


def large_container(folder: Path, scale: Scale) -> Iterator[Comparison]:
    rows = HDF5_SNAPSHOTS[scale]
    path = folder / "field.h5"
    block = np.random.default_rng(0).normal(size=(400, SNAPSHOT_WIDTH)).astype(np.float32)
    with h5py.File(path, "w") as file:
        file["time"] = np.arange(rows) / 100
        field = file.create_dataset("u", (rows, SNAPSHOT_WIDTH), np.float32)
        for start in range(0, rows, len(block)):
            field[start : start + len(block)] = block
    with Deployment(folder) as lab:
        seconds, (megabytes, id) = fastest(lambda: peak_megabytes(lab, lambda: lab.upload(path)), 1)
        dataset = lab.http.get(f"/v1/datasets/{id}").json()
    assert (dataset["rows"], np.float32(dataset["preview"][0][0])) == (rows, block[0, 0])
    copying, _ = fastest(lambda: shutil.copyfile(path, folder / "copy"), 1)
    memory = "under" if megabytes < MOST_MEGABYTES else "**not under**"
    yield Comparison(
        f"Upload {path.stat().st_size / 1e9:.2g} GB of HDF5",
        "HTTP",
        seconds,
        "a copy of the file",
        copying,
        target=0,
        agreement=f"equal; {memory} {MOST_MEGABYTES} MB",
        megabytes=megabytes,
    )


CASES = (text_table, growth, large_container)
