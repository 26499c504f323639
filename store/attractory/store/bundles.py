"""The life of stored files: written, attached to a row, released, and at last removed."""

import uuid
from contextlib import suppress
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

from sqlalchemy import ColumnElement, Connection, delete, exists, insert, select, update

from attractory.store.database import Now
from attractory.store.storage import size_of
from attractory.store.store import Store
from attractory.store.tables import bundles, datasets, installation, results

# A write that has not been attached by then belongs to a process that died.
WRITE_SECONDS = 24 * 3600
# The digest of a bundle that has lost files, so that no upload or request matches it again.
DAMAGED = ""


class State(StrEnum):
    WRITING = "writing"
    ATTACHED = "attached"
    DOOMED = "doomed"


class BundleGoneError(Exception):
    """The bundle was released between being found and being attached."""


@dataclass(frozen=True)
class Bundle:
    key: str
    bytes: int


def write(store: Store, kind: str, digest: str, folder: Path) -> Bundle:
    """The row comes first, so that files which never get attached are still found and removed."""
    store.storage.must_have_room()
    bundle = Bundle(f"{kind}/{digest}-{uuid.uuid4().hex[:12]}", size_of(folder))
    row = {"key": bundle.key, "digest": digest, "bytes": bundle.bytes, "state": State.WRITING}
    with store.database.connection() as connection:
        connection.execute(insert(bundles).values(**row, created=Now()))
    store.storage.put(bundle.key, folder)
    return bundle


def find(connection: Connection, digest: str) -> Bundle | None:
    wanted = (bundles.c.digest == digest) & (bundles.c.state == State.ATTACHED)
    row = connection.execute(select(bundles.c.key, bundles.c.bytes).where(wanted)).first()
    return Bundle(*row) if row else None


def intact_folder(store: Store, key: str) -> Path | None:
    """The bundle's files, for reading; None if some are missing or cut short."""
    with store.database.connection() as connection:
        written = connection.scalar(select(bundles.c.bytes).where(bundles.c.key == key))
    with suppress(FileNotFoundError):
        if written is not None and size_of(folder := store.storage.folder(key)) >= written:
            return folder
    with store.database.connection() as connection:
        connection.execute(update(bundles).where(bundles.c.key == key).values(digest=DAMAGED))
    return None


def attach(transaction: Connection, bundle: Bundle) -> None:
    alive = (bundles.c.key == bundle.key) & (bundles.c.state != State.DOOMED)
    if not transaction.execute(update(bundles).where(alive).values(state=State.ATTACHED)).rowcount:
        raise BundleGoneError(bundle.key)


def release(transaction: Connection, *keys: str) -> None:
    """Doom those of the bundles that no dataset or result uses."""
    _doom(transaction, bundles.c.key.in_(keys))


def collect(store: Store) -> None:
    """Remove doomed bundles' files, unless a backup is copying them."""
    abandoned = (bundles.c.state == State.WRITING) & (bundles.c.created < Now() - WRITE_SECONDS)
    no_backup = exists().where(installation.c.keep_files_until < Now())
    with store.database.connection() as connection:
        _doom(connection, abandoned)
        doomed = select(bundles.c.key).where(bundles.c.state == State.DOOMED, no_backup)
        for key in connection.scalars(doomed.limit(1000)).all():
            store.storage.remove(key)
            connection.execute(delete(bundles).where(bundles.c.key == key))


def _doom(connection: Connection, which: ColumnElement[bool]) -> None:
    users = (datasets.c.original, datasets.c.parsed, results.c.bundle)
    unused = [~exists().where(column == bundles.c.key) for column in users]
    connection.execute(update(bundles).where(which, *unused).values(state=State.DOOMED))
