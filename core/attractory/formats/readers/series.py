"""A folder with a file for each time, or several files that each hold some of the fields."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from attractory.core.errors import InputError
from attractory.formats.readers import registry
from attractory.formats.readers.tecplot import tecplot_snapshots
from attractory.formats.reading.channels import record_table
from attractory.formats.reading.matrix import Spool
from attractory.formats.reading.names import listed
from attractory.formats.reading.recording import Recording
from attractory.formats.reading.source import Source
from attractory.formats.reading.table import Table
from attractory.formats.snapshots.ordering import in_time_folder, in_time_order, series_key
from attractory.formats.snapshots.point_tables import point_snapshot
from attractory.formats.snapshots.snapshot import Snapshot, record_snapshots
from attractory.formats.text.table import read_text_table

VTK_COLLECTIONS = (".pvd", ".series")
VTK_INDEXES = (*VTK_COLLECTIONS, ".vtm", ".pvtu", ".pvtp", ".pvts", ".pvtr", ".pvti")
_LOG_HEADER = re.compile(rb"\A# Probe 0 |(?m:^#\s*Time\s+[A-Za-z(])")


def read_series(source: Source) -> Recording:
    root = source.path
    groups = _groups([Path(_inside(root, path)) for path in registry.files_in(root)])
    asked = {
        name: [key for key in groups if _is_called(key, name)] for name in source.options.variable
    }
    chosen = [key for keys in asked.values() for key in keys] or _longest(groups)
    source.skipped("skipped_files", "other files", (key for key in groups if key not in chosen))
    source = source.with_options(variable=[name for name, keys in asked.items() if not keys])
    first = groups[chosen[0]]
    if len(chosen) == 1 and first[0].suffix.lower() in VTK_COLLECTIONS and len(first) == 1:
        return _read_collection(root / first[0], root, source)
    ordered = [in_time_order(groups[key], source) for key in dict.fromkeys(chosen)]
    if len(ordered) == 1 and (log := _continued([root / path for path in ordered[0][0]], source)):
        return record_table(log, source)
    times = [None if named is None else named.values.load().tolist() for _, named in ordered]
    if len({len(paths) for paths, _ in ordered}) > 1 or any(other != times[0] for other in times):
        raise _several_series(chosen, source)
    series = [_snapshots([root / path for path in paths], root, source) for paths, _ in ordered]
    snapshots = (_combined(parts, chosen, source) for parts in zip(*series, strict=True))
    return record_snapshots(snapshots, ordered[0][1], source)


def read_vtk(source: Source) -> Recording:
    """A file that was uploaded alone. With no folder for a root, it can refer to no other."""
    from attractory.formats.readers.vtk_files import vtk_snapshot

    return record_snapshots([vtk_snapshot([source.path], source.path, source)], None, source)


def _inside(root: Path, path: Path) -> str:
    """Many times faster than `relative_to`, which counts among thousands of small files."""
    return "/".join(path.parts[len(root.parts) :])


def _continued(paths: list[Path], source: Source) -> Table | None:
    """OpenFOAM goes on with a log of probes or forces in a new folder at each restart."""
    members = [source.at(path, _inside(source.path, path)) for path in paths]
    if not all(in_time_folder(m.path) and _LOG_HEADER.search(m.start) for m in members):
        return None
    tables = [read_text_table(member).table for member in members]
    if len({(tuple(table.names), table.values.width) for table in tables}) > 1:
        raise _not_snapshots(members[0])
    blocks = (block for table in tables for block in table.values.blocks())
    return replace(tables[0], values=Spool.copy(blocks, source))


def _groups(paths: list[Path]) -> dict[str, list[Path]]:
    """Where index files list the pieces, only those count."""
    for suffix in VTK_INDEXES:
        if indexes := [path for path in paths if path.suffix.lower() == suffix]:
            paths = indexes
            break
    groups: dict[str, list[Path]] = {}
    for path in paths:
        key = str(path) if path.suffix.lower() in VTK_COLLECTIONS else series_key(path)
        groups.setdefault(key, []).append(path)
    return groups


def _is_called(key: str, name: str) -> bool:
    """By its pattern, its file name, or a folder that it lies in."""
    path = Path(key)
    return name in (key, path.name, path.stem, *path.parent.parts)


def _longest(groups: dict[str, list[Path]]) -> list[str]:
    most = max(map(len, groups.values()))
    return [key for key, paths in groups.items() if len(paths) > max(most / 2, min(most - 1, 1))]


def _several_series(keys: list[str], source: Source) -> InputError:
    return InputError(
        "ambiguous_series",
        f"{source.name} holds files that are not one series on one grid; set variable to one of "
        f"{listed(keys, 40)}.",
    )


def _combined(parts: tuple[Snapshot, ...], keys: list[str], source: Source) -> Snapshot:
    whole: Snapshot | None = parts[0]
    for part in parts[1:]:
        whole = whole and whole.with_fields_of(part)
    if whole is None:
        raise _several_series(keys, source)
    return whole


def _read_collection(index: Path, root: Path, source: Source) -> Recording:
    from attractory.formats.readers.vtk_files import references, vtk_snapshot

    moments: dict[float, list[Path]] = {}
    for path, time in references(index, root):
        moments.setdefault(float(time or 0), []).append(path)
    snapshots = (
        replace(vtk_snapshot(paths, root, source.at(paths[0], paths[0].name)), time=time)
        for time, paths in sorted(moments.items())
    )
    return record_snapshots(snapshots, None, source)


def _snapshots(paths: list[Path], root: Path, source: Source) -> Iterator[Snapshot]:
    names: list[str] = []
    text = None
    for path in paths:
        member, format = registry.identify(source.at(path, _inside(root, path)))
        if format.name == "VTK":
            from attractory.formats.readers.vtk_files import vtk_snapshot

            yield vtk_snapshot([member.path], root, member)
        elif format.name == "Tecplot":
            first, *others = tecplot_snapshots(member)
            if others:
                raise _not_snapshots(member)
            yield first
        elif format.name == "text":
            text = read_text_table(member, text)
            table, layout = text.table, text.layout
            snapshot = None if table.has_time else point_snapshot(member.name, table, layout.above)
            if snapshot is None and not table.names and not table.clocks:
                names = names or _guessed_names(table, paths[-1], member)
                snapshot = point_snapshot(member.name, replace(table, names=names), ())
            if snapshot is None:
                raise _not_snapshots(member)
            yield snapshot
        else:
            raise _not_snapshots(member)


def _not_snapshots(member: Source) -> InputError:
    return InputError(
        "not_snapshots",
        f"{member.name} is not one snapshot of a field, with coordinates x and y; upload such "
        "files one at a time.",
    )


def _guessed_names(table: Table, last: Path, member: Source) -> list[str]:
    """In files with no header, the coordinates are the first columns that stay the same."""
    here, there = (
        table.values.load(),
        read_text_table(member.at(last, last.name)).table.values.load(),
    )
    if here.shape != there.shape:
        raise _not_snapshots(member)
    same = (here == there).all(axis=0)[:3].tolist()
    axes = [*same, False].index(False)
    # One shared column could as well be the time of several runs; OpenFOAM's lines end in .xy.
    if axes < (1 if last.suffix == ".xy" else 2) or axes == here.shape[1]:
        raise _not_snapshots(member)
    rest = here.shape[1] - axes
    fields = [f"{last.stem if last.suffix == '.xy' else 'field'}_{n + 1}" for n in range(rest)]
    if axes == 2 and rest in (2, 3, 4):
        is_flag = np.isin(np.stack([here, there])[..., 4:], (0, 1)).all(axis=(0, 1))
        if rest == 2 or is_flag[-1]:
            fields = [
                "u",
                "v",
                *(["flags" if is_flag[0] else "quality"] if rest == 4 else []),
                "mask",
            ][:rest]
    names = [*"xyz"[:axes], *fields]
    member.warn("names_guessed", f"The files name no columns, which were read as {listed(names)}.")
    return names
