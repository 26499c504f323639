"""The database and the storage that belong together."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import psutil
from sqlalchemy import URL, Connection, insert, select

from attractory.store.database import Database
from attractory.store.errors import SetupError
from attractory.store.settings import GIGABYTE, Settings
from attractory.store.storage import BucketStorage, FolderStorage, Storage
from attractory.store.tables import installation, new_id

NETWORK_SHARES = "nfs nfs4 cifs smb3 smbfs afs lustre gpfs beegfs ceph glusterfs sshfs"


@dataclass(frozen=True)
class Store:
    settings: Settings
    database: Database
    storage: Storage

    @classmethod
    def from_settings(cls, settings: Settings) -> Self:
        home = settings.home
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
        given = settings.database_url
        database = Database(given.get_secret_value() if given else _embedded(home))
        return cls(settings, database, _storage(settings))

    def pair(self, connection: Connection) -> None:
        """Mark a new database's storage as its own."""
        if connection.scalar(select(installation.c.id)):
            return
        id = new_id("")
        with self.storage.scratch() as scratch:
            (marker := scratch / "marker").mkdir()
            (marker / "id").write_text(id)
            self.storage.put(f"installations/{id}", marker)
        connection.execute(insert(installation).values(id=id))

    def check_pairing(self) -> None:
        """A worker that wrote results where the server cannot read them would lose them."""
        with self.database.connection() as connection:
            id = connection.scalar(select(installation.c.id))
        if not self.storage.holds(f"installations/{id}"):
            raise SetupError(
                f"The storage at {self.settings.storage_url or self.storage.root} is not the one "
                "that this database uses; give the server and every worker the same "
                "ATTRACTORY_STORAGE_URL."
            )


def _embedded(home: Path) -> URL:
    """SQLite's locks do not reach other machines, so two that shared a home would corrupt it."""
    kinds = {Path(mount.mountpoint): mount.fstype for mount in psutil.disk_partitions(all=True)}
    place = home.resolve()
    kind = next((kinds[folder] for folder in (place, *place.parents) if folder in kinds), "")
    if kind.removeprefix("fuse.") in NETWORK_SHARES.split():
        raise SetupError(
            f"{home} is on a network share ({kind}), where the embedded database is not safe; set "
            "ATTRACTORY_HOME to a folder on a local disk."
        )
    return URL.create("sqlite", database=str(home / "attractory.sqlite"))


def _storage(settings: Settings) -> Storage:
    url = settings.storage_url or str(settings.home / "files")
    if url.startswith("s3://"):
        # Without keys the library would go and ask a cloud's metadata service for some.
        if not (os.environ.get("AWS_ACCESS_KEY_ID") and os.environ.get("AWS_SECRET_ACCESS_KEY")):
            raise SetupError("S3 storage needs AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY.")
        return BucketStorage(url, settings.home / "cache", int(settings.cache_gb * GIGABYTE))
    if url.startswith("file://"):
        return FolderStorage(Path.from_uri(url))
    if "://" in url:
        raise SetupError("ATTRACTORY_STORAGE_URL must be a folder or start with s3://.")
    return FolderStorage(Path(url).expanduser().absolute())
