"""A backup is a folder: each table as JSON lines, the stored files, and a manifest written last.

It does not depend on the kind of database or storage, so it also moves one kind to another.
"""

import itertools
import json
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from sqlalchemy import Connection, MetaData, Table, insert, select, update

from attractory.store.bundles import State, intact_folder
from attractory.store.database import Now
from attractory.store.errors import SetupError
from attractory.store.storage import size_of
from attractory.store.store import Store
from attractory.store.tables import Status, bundles, installation, jobs, metadata

MANIFEST = "manifest.json"
HOLD_SECONDS = 6 * 3600
# These describe the running installation, not what users stored.
NOT_KEPT = ("installation", "workers", "alembic_version")


def back_up(store: Store, folder: Path, format: str) -> dict[str, Any]:
    """Safe while jobs run. Returns the manifest, which names any bundle that had `lost` files."""
    if folder.exists() and any(folder.iterdir()):
        raise SetupError(f"{folder} is not empty; back up into a new folder.")
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    _keep_files(store, HOLD_SECONDS)
    lost = []
    try:
        with store.database.snapshot() as snapshot:
            counts = {table.name: _dump(snapshot, table, folder) for table in _kept(metadata)}
        for number, bundle in enumerate(_rows(folder, bundles.name)):
            if number % 100 == 0:
                _keep_files(store, HOLD_SECONDS)
            if source := intact_folder(store, bundle["key"]):
                shutil.copytree(source, folder / "files" / bundle["key"])
            else:
                lost.append(bundle["key"])
    finally:
        _keep_files(store, 0)
    manifest = {"format": format, "rows": counts, "lost": lost}
    (folder / MANIFEST).write_text(json.dumps(manifest, indent=2))
    return manifest


def read_manifest(folder: Path) -> dict[str, Any]:
    if not (folder / MANIFEST).is_file():
        raise SetupError(f"{folder} has no {MANIFEST}, so it is not a finished backup.")
    manifest: dict[str, Any] = json.loads((folder / MANIFEST).read_text())
    return manifest


def restore_files(store: Store, folder: Path) -> None:
    lost = set(read_manifest(folder)["lost"])
    for bundle in _rows(folder, bundles.name):
        if bundle["key"] in lost:
            continue
        source = folder / "files" / bundle["key"]
        if not source.is_dir() or size_of(source) < bundle["bytes"]:
            raise SetupError(f"The backup is damaged: {source} is missing or cut short.")
        with store.storage.scratch() as scratch:
            store.storage.remove(bundle["key"])
            store.storage.put(bundle["key"], shutil.copytree(source, scratch / "bundle"))


def restore_rows(transaction: Connection, folder: Path) -> None:
    """Fill empty tables that have the backup's format, which may be older than this code's."""
    found = MetaData()
    found.reflect(transaction)
    for table in _kept(found):
        count = 0
        for batch in itertools.batched(_rows(folder, table.name), 500, strict=False):
            transaction.execute(insert(table), batch)
            count += len(batch)
        if count != read_manifest(folder)["rows"][table.name]:
            raise SetupError(f"The backup is damaged: rows of {table.name} are missing.")
    running = jobs.c.status == Status.RUNNING
    transaction.execute(update(jobs).where(running).values(status=Status.QUEUED, stage="queued"))


def _kept(tables: MetaData) -> list[Table]:
    ours = set(metadata.tables) - set(NOT_KEPT)
    return [table for table in tables.sorted_tables if table.name in ours]


def _dump(snapshot: Connection, table: Table, folder: Path) -> int:
    """Reads by key ranges, so that memory does not grow with the table."""
    key = table.primary_key.columns[0]
    wanted = [bundles.c.state == State.ATTACHED] if table is bundles else []
    keys = snapshot.scalars(select(key).where(*wanted).distinct().order_by(key)).all()
    count = 0
    with (folder / f"{table.name}.jsonl").open("w") as file:
        for batch in itertools.batched(keys, 500, strict=False):
            for row in snapshot.execute(select(table).where(key.in_(batch))):
                file.write(json.dumps(row._asdict()) + "\n")
                count += 1
    return count


def _rows(folder: Path, table: str) -> Iterator[dict[str, Any]]:
    with (folder / f"{table}.jsonl").open() as file:
        yield from map(json.loads, file)


def _keep_files(store: Store, seconds: float) -> None:
    with store.database.connection() as connection:
        connection.execute(update(installation).values(keep_files_until=Now() + seconds))
