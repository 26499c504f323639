"""VTK, legacy and XML. References to other files are resolved here, and never by the library."""

import itertools
import json
import math
import re
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import numpy as np

from attractory.core.arrays import Floats
from attractory.core.errors import InputError
from attractory.formats.readers.archives import outside_upload
from attractory.formats.reading.limits import MOST_MEMBERS, require_at_most
from attractory.formats.reading.source import Source
from attractory.formats.snapshots.snapshot import Snapshot, asked_fields

try:
    from vtkmodules import vtkCommonCore, vtkFiltersCore, vtkFiltersVerdict, vtkIOLegacy, vtkIOXML
    from vtkmodules.util.numpy_support import vtk_to_numpy
except ImportError as error:
    raise InputError(
        "missing_extra", "Reading VTK files needs an extra; install attractory[vtk] on the server."
    ) from error

LEAVES = ("UnstructuredGrid", "PolyData", "StructuredGrid", "RectilinearGrid", "ImageData")
BOOKKEEPING = re.compile(r"(?i)vtk.*|.*(^|[_a-z])ids?|.*_ids?_.*")
HEAD_BYTES = 2**16
POINT_BYTES = 24
END_MARK = "end_of_upload"
TIMES = ("TimeValue", "TIME", "Time", "time")


def xml_kind(path: Path) -> str:
    with path.open("rb") as file:
        match = re.search(rb"<VTKFile[^>]*?\stype\s*=\s*[\"'](\w+)", file.read(4096))
    return match[1].decode() if match else ""


def references(index: Path, root: Path) -> list[tuple[Path, str]]:
    """The files that an index, a multi-block or a parallel file names, each with its time."""
    found = []
    for name, time in _entries(index):
        if name:
            path = (index.parent / name.replace("\\", "/")).resolve()
            if not path.is_relative_to(root.resolve()) and root.is_dir():
                raise outside_upload(name)
            if not (root.is_dir() and path.is_file()):
                raise InputError(
                    "missing_file",
                    f"{name} is named but was not uploaded; upload its folder, or a zip of that.",
                )
            found.append((path, time))
    require_at_most(len(found), MOST_MEMBERS, "files")
    return found


def _entries(index: Path) -> list[tuple[str | None, str]]:
    if index.suffix.lower() == ".series":
        return [
            (file["name"], str(file["time"])) for file in json.loads(index.read_bytes())["files"]
        ]
    return [
        (element.get("file") or element.get("Source"), element.get("timestep", ""))
        for element in ElementTree.parse(index).iter()
    ]


def vtk_snapshot(paths: list[Path], root: Path, source: Source) -> Snapshot:
    """The pieces of one time as one snapshot. Boundary patches beside a volume are left out."""
    pieces = [_read(leaf, source) for path in paths for leaf in _leaves(path, root, depth=2)]
    pieces = [piece for piece in pieces if piece.GetNumberOfPoints()]
    if not pieces:
        raise InputError("no_rows", f"{source.name} holds no points.")
    dimensions = [piece.GetMaxSpatialDimension() for piece in pieces]
    dimension = max(dimensions)
    pieces = [piece for piece, own in zip(pieces, dimensions, strict=True) if own == dimension]
    on_points, on_cells = (
        _joined([_arrays(part) for part in parts])
        for parts in ([p.GetPointData() for p in pieces], [p.GetCellData() for p in pieces])
    )
    asked = source.options.variable
    use_points = (
        all(asked_fields(name, on_points) for name in asked)
        or not any(asked_fields(name, on_cells) for name in asked)
        if asked
        else any(not _is_bookkeeping(*item) for item in on_points.items())
    )
    held, other = (on_points, on_cells) if use_points else (on_cells, on_points)
    if not asked:
        unused = (
            name for name in other if name not in held and not _is_bookkeeping(name, other[name])
        )
        source.skipped(
            "skipped_variables", "fields on the cells (set variable to read them)", unused
        )
    stated = _arrays(pieces[0].GetFieldData())
    return Snapshot(
        source.name,
        np.concatenate([_positions(piece, use_points) for piece in pieces]),
        {name: values for name, values in held.items() if not _is_bookkeeping(name, values)},
        {name: values for name, values in held.items() if _is_bookkeeping(name, values)},
        shape=_shape(pieces[0], use_points) if len(pieces) == 1 else (),
        time=next((float(stated[name][0]) for name in TIMES if len(stated.get(name, ()))), None),
        measure=lambda: (
            np.concatenate([_sizes(p, dimension, use_points) for p in pieces])
            if dimension
            else None
        ),
    )


def _leaves(path: Path, root: Path, depth: int) -> list[Path]:
    if xml_kind(path) in ("", *LEAVES):
        return [path]
    if not depth:
        raise ValueError("its files refer to each other too deeply")
    parts = dict.fromkeys(part for part, _ in references(path, root))
    leaves = dict.fromkeys(leaf for part in parts for leaf in _leaves(part, root, depth - 1))
    return list(leaves)


def _read(path: Path, source: Source) -> Any:
    """VTK reports a damaged file only in its log, and returns what it has."""
    source.require_room(POINT_BYTES * _stated_size(path))
    log = vtkCommonCore.vtkStringOutputWindow()
    vtkCommonCore.vtkOutputWindow.SetInstance(log)
    vtkCommonCore.vtkLogger.SetStderrVerbosity(vtkCommonCore.vtkLogger.VERBOSITY_OFF)
    reader: Any
    if kind := xml_kind(path):
        reader = getattr(vtkIOXML, f"vtkXML{kind}Reader")()
    else:
        reader, path = vtkIOLegacy.vtkDataSetReader(), _with_end_mark(path, source)
        for what in ("Scalars", "Vectors", "Tensors", "Fields"):
            getattr(reader, f"ReadAll{what}On")()
    reader.SetFileName(str(path))
    reader.Update()
    if not kind:
        path.unlink()
    complaints = re.findall(
        r"(?m)^(?:ERROR|Warning|Generic).*\n(?:.*?\): )?(.*)", str(log.GetOutput())
    )
    if others := [complaint for complaint in complaints if END_MARK not in complaint]:
        raise ValueError(others[0].replace(str(path), source.name))
    if not (kind or complaints):
        raise EOFError("its numbers end too soon")
    if reader.GetOutput() is None or reader.GetOutput().CheckAttributes():
        raise ValueError("its arrays do not fit its mesh")
    return reader.GetOutput()


def _stated_size(path: Path) -> int:
    """The points or cells that the header announces. VTK aborts if it cannot hold them."""
    with path.open("rb") as file:
        head = file.read(HEAD_BYTES)
    counts = re.findall(rb"\n(?i:POINTS|CELLS|DIMENSIONS) ([\d ]{1,60})", head)
    counts += re.findall(rb"NumberOf\w+=.([\d ]{1,60})", head)
    sizes = [math.prod(map(int, count.split())) for count in counts]
    for extent in re.findall(rb"Extent(?<!\wExtent)=.([-\d ]{1,99})", head):
        ends = itertools.batched(map(int, extent.split()), 2, strict=True)
        sizes.append(math.prod(high - low + 1 for low, high in ends))
    return max(sizes, default=0)


def _with_end_mark(path: Path, source: Source) -> Path:
    """A copy that ends in an unknown word, of which VTK complains only if it gets that far.

    It says nothing of a legacy array that is cut short, and leaves stray memory in it.
    """
    marked = path.copy(source.new_file())
    with marked.open("ab") as file:
        file.write(f"\n{END_MARK}\n".encode())
    return marked


def _as_array(array: Any) -> np.ndarray:
    return np.asarray(vtk_to_numpy(array))  # type: ignore[no-untyped-call]


def _arrays(data: Any) -> dict[str, np.ndarray]:
    arrays = {}
    for n in range(data.GetNumberOfArrays()):
        if (array := data.GetArray(n)) is None:
            continue
        count = array.GetNumberOfComponents()
        values = _as_array(array).reshape(-1, count)
        # VTK orders a symmetric tensor in its own way, so its parts are only numbered.
        parts = {1: [""], 2: "xy", 3: "xyz"}.get(count, map(str, range(count)))
        for part, column in zip(parts, values.T, strict=True):
            arrays[f"{array.GetName()}_{part}" if part else str(array.GetName())] = column
    return arrays


def _joined(parts: list[dict[str, np.ndarray]]) -> dict[str, np.ndarray]:
    shared = [name for name in parts[0] if all(name in part for part in parts)]
    return {name: np.concatenate([part[name] for part in parts]) for name in shared}


def _is_bookkeeping(name: str, values: np.ndarray) -> bool:
    return values.dtype.kind != "f" and bool(BOOKKEEPING.fullmatch(name))


def _filtered(algorithm: Any, piece: Any) -> Any:
    algorithm.SetInputData(piece)
    algorithm.Update()
    return algorithm.GetOutput()


def _positions(piece: Any, on_points: bool) -> Floats:
    if not on_points:
        piece = _filtered(vtkFiltersCore.vtkCellCenters(), _unstructured(piece))
    return np.array(_as_array(piece.GetPoints().GetData()), np.float64)


def _unstructured(piece: Any) -> Any:
    """The mesh with its cells listed, and checked, as filters trust them blindly."""
    mesh = _filtered(vtkFiltersCore.vtkAppendFilter(), piece)
    corners = _as_array(mesh.GetCells().GetConnectivityArray())
    if corners.size and not 0 <= corners.min() <= corners.max() < mesh.GetNumberOfPoints():
        raise ValueError("its cells name points that are not there")
    return mesh


def _shape(piece: Any, on_points: bool) -> tuple[int, ...]:
    if not hasattr(piece, "GetExtent"):
        return ()
    sizes = np.diff(np.reshape(piece.GetExtent(), (3, 2)))[::-1, 0] + on_points
    return tuple(int(size) for size in sizes if size > 1)


def _sizes(piece: Any, dimension: int, on_points: bool) -> Floats:
    """Each cell's length, area or volume, or each point's equal share of its cells'."""
    mesh = _unstructured(piece)
    measured = _filtered(vtkFiltersVerdict.vtkCellSizeFilter(), mesh).GetCellData()
    sizes = np.abs(_as_array(measured.GetArray(("Length", "Area", "Volume")[dimension - 1])))
    if not on_points:
        return np.asarray(sizes)
    counts = np.diff(_as_array(mesh.GetCells().GetOffsetsArray()))
    corners = _as_array(mesh.GetCells().GetConnectivityArray())
    shares = np.repeat(sizes / np.maximum(counts, 1), counts)
    return np.asarray(np.bincount(corners, shares, mesh.GetNumberOfPoints()), np.float64)
