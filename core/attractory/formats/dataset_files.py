"""A dataset as it is stored: a folder of .npy and JSON files, which open memory-mapped."""

import json
import math
from collections import deque
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict
from itertools import chain, groupby
from pathlib import Path
from typing import Any

import numpy as np

from attractory.core.arrays import Floats
from attractory.core.errors import InputError
from attractory.core.results import Caveat
from attractory.core.timeline import Timeline
from attractory.formats.dataset import Attribute, Columns, Dataset, Grid

LAYOUT_VERSION = 1
OVERLAPPED_CELLS = 2**20


def open_dataset(folder: Path, name: str, attributes: Iterable[Attribute] = ()) -> Dataset:
    about = _read_json(folder / "dataset.json")
    if about["layout"] > LAYOUT_VERSION:
        raise InputError(
            "newer_layout",
            f"{name} was stored by a newer attractory (layout {about['layout']}, and this one "
            f"reads up to {LAYOUT_VERSION}); upgrade attractory.",
        )
    time, segment = (np.asarray(_mapped(folder / f"{part}.npy")) for part in ("time", "segment"))
    return Dataset(
        name,
        _mapped(folder / "values.npy"),
        Timeline(time, about["dt"], segment, about["time_unit"]),
        open_columns(folder),
        np.asarray(_mapped(folder / "weights.npy")) if about["weights"] else None,
        tuple(attributes),
        tuple(Caveat(**warning) for warning in about["warnings"]),
    )


def save_blocks(
    name: str, blocks: Iterable[np.ndarray], shape: tuple[int, ...], dtype: np.dtype, folder: Path
) -> None:
    """Plain writes, as the pages of a growing memory map would all count as resident.

    In a large array, a block is written while the next is read.
    """
    with (folder / f"{name}.npy").open("wb") as file, ThreadPoolExecutor(1) as writer:
        header = {"descr": dtype.str, "fortran_order": False, "shape": shape}
        np.lib.format.write_array_header_1_0(file, header)
        plain = (np.ascontiguousarray(block, dtype).data for block in blocks)
        if math.prod(shape) < OVERLAPPED_CELLS:
            file.writelines(plain)
        else:
            deque(writer.map(file.write, plain, buffersize=2), maxlen=0)


def save_description(
    dt: float,
    time_unit: str,
    columns: Columns,
    weights: Floats | None,
    warnings: Sequence[Caveat],
    folder: Path,
) -> None:
    """All but `values`, `time` and `segment`, which are saved in blocks."""
    if weights is not None:
        np.save(folder / "weights.npy", weights)
    save_columns(columns, folder)
    about = {
        "layout": LAYOUT_VERSION,
        "dt": dt,
        "time_unit": time_unit,
        "weights": weights is not None,
        "warnings": [asdict(warning) for warning in warnings],
    }
    (folder / "dataset.json").write_text(json.dumps(about), "ascii")


def save_columns(columns: Columns, folder: Path) -> None:
    """Write `columns.json`, and `grid_points.npy` if there is a grid."""
    # A field has one unit for millions of columns.
    runs = [(unit, len(list(run))) for unit, run in groupby(columns.units)]
    about: dict[str, Any] = {"width": columns.width, "names": columns.names, "unit_runs": runs}
    if grid := columns.grid:
        np.save(folder / "grid_points.npy", grid.points)
        shape = [int(size) for size in grid.shape]
        about["grid"] = {"fields": grid.fields, "shape": shape, "unit": grid.unit}
    (folder / "columns.json").write_text(json.dumps(about), "ascii")


def open_columns(folder: Path) -> Columns:
    about = _read_json(folder / "columns.json")
    grid = None
    if held := about.get("grid"):
        points = np.asarray(_mapped(folder / "grid_points.npy"))
        grid = Grid(points, tuple(held["fields"]), tuple(held["shape"]), held["unit"])
    units = tuple(chain.from_iterable([unit] * count for unit, count in about["unit_runs"]))
    return Columns(about["width"], tuple(about["names"]), units, grid)


def _read_json(path: Path) -> Any:
    return json.loads(path.read_bytes())


def _mapped(path: Path) -> np.ndarray:
    mapped: np.ndarray = np.load(path, mmap_mode="r", allow_pickle=False)
    return mapped
