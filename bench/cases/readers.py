"""Reading files, beside the least that a script must do: load them with the format's library.

We also check the values, find time and store them, so the target is a third of that speed.
"""

import json
import shutil
import uuid
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp

import h5py
import numpy as np

from attractory.formats.dataset import Dataset
from attractory.formats.dataset_files import open_dataset
from attractory.formats.ingest import ingest
from attractory.formats.options import ReadOptions
from bench.harness import Bench, Comparison, Peer, Run, measured
from bench.lab_files import DIGITS, DT, KINDS, FileKind
from bench.real_files import REAL_FILES
from bench.served import Served

TARGET = 1 / 3
HUGE_SHAPE = 40_000, 25_000
MOST_MEGABYTES = 500


def stored(path: Path, bench: Bench, **options: object) -> Dataset:
    folder = Path(mkdtemp(dir=bench.folder))
    ingest(path, path.name, ReadOptions(**options), folder)
    return open_dataset(folder, path.name)


def bare_load(kind: FileKind, path: Path) -> None:
    held = kind.load(path)
    if kind.only_copies:
        np.save(path.with_name(uuid.uuid4().hex), held)


def compared(kind: FileKind, bench: Bench) -> Comparison:
    usual_rows, width = kind.usual
    rows = bench.sized(usual_rows // 10, usual_rows, 10 * usual_rows)
    values = np.random.default_rng(0).normal(size=(rows, width)).round(DIGITS)
    path = bench.folder / "record"
    kind.write(path, values)
    runs = bench.sized(10, 5, 2)
    bare = measured(lambda: bare_load(kind, path), runs)
    ours = measured(lambda: stored(path, bench), runs)
    assert np.array_equal(ours.answer.values, values), kind.name
    assert (ours.answer.timeline.dt, ours.answer.timeline.segment_count) == (DT, 1), kind.name

    def changed_copies(count: int) -> list[Path]:
        """Each has a last value of its own, so that the server can reuse nothing."""
        copies = [path.with_name(f"copy{n}") for n in range(count)]
        for copy in copies:
            values[-1, -1] += 1
            kind.write(copy, values)
        return copies

    lab, copies = bench.server.lab, changed_copies(bench.sized(3, 3, 0)) or [path]
    http = bench.server.http(lambda: lab.upload(copies.pop()), len(copies))
    command = bench.server.command("upload", *changed_copies(1), "--json", most_runs=1)
    for told in lab.http.get(f"/v1/datasets/{http.answer}").json(), *json.loads(command.answer):
        assert (told["rows"], told["width"], told["preview"][0][0]) == (rows, width, values[0, 0])
    bench.server.empty()
    return Comparison(
        f"{kind.name}, {rows:,} × {width:,}, {path.stat().st_size / 1e6:,.1f} MB",
        Run(ours.seconds, ours.megabytes),
        Peer(kind.loader + ", saved" * kind.only_copies, bare.seconds, bare.megabytes),
        "equal",
        Served(http, command),
        TARGET,
    )


def every_format(bench: Bench) -> Iterator[Comparison]:
    for kind in KINDS:
        with TemporaryDirectory(dir=bench.folder) as folder:
            yield compared(kind, replace(bench, folder=Path(folder)))


def real_files(bench: Bench) -> Iterator[Comparison]:
    if not (root := bench.public("")):
        return
    files = [(path, real) for real in REAL_FILES for path in sorted(root.glob(real.pattern))]
    bare = measured(lambda: [real.load(path) for path, real in files], 2)
    ours = measured(lambda: [stored(path, bench, **real.options) for path, real in files], 2)
    for (path, _), theirs, dataset in zip(files, bare.answer, ours.answer, strict=True):
        found = dataset.values[~np.isnan(dataset.values)]
        assert np.isin(found, np.asarray(theirs, found.dtype)).all(), path
    peer = Peer("each format's library", bare.seconds, bare.megabytes)
    yield Comparison(f"{len(files)} real files", ours, peer, "same values", target=TARGET)


def huge_container(bench: Bench) -> Iterator[Comparison]:
    if bench.scale != "large":
        return
    path, (rows, width) = bench.folder / "field.h5", HUGE_SHAPE
    block = np.random.default_rng(0).normal(size=(400, width)).astype(np.float32)
    with h5py.File(path, "w") as file:
        file["time"] = np.arange(rows) * DT
        field = file.create_dataset("u", HUGE_SHAPE, np.float32)
        for start in range(0, rows, len(block)):
            field[start : start + len(block)] = block
    copying = measured(lambda: Path(shutil.copyfile(path, bench.folder / "copy")).unlink(), 1)
    ours = measured(lambda: np.array(stored(path, bench).values[-len(block) :]), 1)
    assert np.array_equal(ours.answer, block)
    http = bench.server.http(lambda: bench.server.lab.upload(path), 1)
    assert bench.server.lab.http.get(f"/v1/datasets/{http.answer}").json()["rows"] == rows
    memory = "under" if http.megabytes < MOST_MEGABYTES else "**not under**"
    yield Comparison(
        f"HDF5, {rows:,} × {width:,}, 4 GB",
        ours,
        Peer("a copy of the file", copying.seconds),
        f"equal; {memory} {MOST_MEGABYTES} MB",
        Served(http),
        TARGET,
    )


# The huge file is first, before the server has loaded every other format's library.
CASES = [huge_container, every_format, real_files]
