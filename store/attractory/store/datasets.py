"""Datasets: keeping an upload, and finding it again."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import Field
from sqlalchemy import Connection, insert, select

from attractory.formats.dataset import Attribute
from attractory.formats.options import READER_VERSION, ReadOptions
from attractory.formats.summary import DatasetSummary
from attractory.store import bundles, users
from attractory.store.bundles import Bundle
from attractory.store.database import Now, timestamp
from attractory.store.errors import NotFoundError
from attractory.store.search import AnyRow, Page, Search, datasets_with, page_of
from attractory.store.storage import flushing_meanwhile
from attractory.store.store import Store
from attractory.store.tables import DATASET_PREFIX, attributes, datasets, new_id
from attractory.store.versions import digest

ORIGINAL_FILE = "upload"

type Reader = Callable[[Path, str, ReadOptions, Path], dict[str, Any]]


class Dataset(DatasetSummary):
    id: str
    name: str
    sha256: str = Field(description="Of the uploaded bytes.")
    attributes: list[Attribute]
    options: dict[str, Any] = Field(description="The options that it was read with.")
    reader_version: str
    bytes: int = Field(description="What it counts against its owner's quota.")
    user: str
    created: str


@dataclass(frozen=True)
class Upload:
    """A received file. It lies alone, as `ORIGINAL_FILE`, in a folder inside a scratch folder."""

    folder: Path
    sha256: str
    name: str
    options: ReadOptions
    attributes: Sequence[Attribute]


def add_dataset(store: Store, owner: str, upload: Upload, read: Reader) -> Dataset:
    """Read and keep the upload; bytes and readings that are stored already are shared."""
    options = upload.options.model_dump(mode="json", exclude_defaults=True)
    identity = {"sha256": upload.sha256, "options": options, "reader_version": str(READER_VERSION)}
    original_file = upload.folder / ORIGINAL_FILE
    written: dict[str, Bundle] = {}

    def kept(kind: str, content: str, fill: Callable[[Path], object]) -> Bundle:
        if kind in written:
            return written[kind]
        with store.database.connection() as connection:
            stored = bundles.find(connection, content)
        if stored and bundles.intact_folder(store, stored.key):
            return stored
        (folder := upload.folder.with_name(kind)).mkdir()
        fill(folder)
        written[kind] = bundles.write(store, kind, content, folder)
        return written[kind]

    summary: dict[str, Any] = {}

    def parse(folder: Path) -> None:
        with flushing_meanwhile(upload.folder, folder):
            summary.update(read(original_file, upload.name, upload.options, folder))

    def link(folder: Path) -> None:
        (folder / ORIGINAL_FILE).hardlink_to(original_file)

    try:
        while True:
            parsed = kept("datasets", digest(identity), parse)
            original = kept("uploads", upload.sha256, link)
            try:
                return _record(store, owner, upload, identity, summary, original, parsed)
            except bundles.BundleGoneError as gone:
                # Its last user was deleted meanwhile, so the next round writes a new copy.
                if any(bundle.key in gone.args for bundle in written.values()):
                    raise
    except Exception:
        if written:
            with store.database.transaction() as transaction:
                bundles.release(transaction, *(bundle.key for bundle in written.values()))
        raise


def _record(
    store: Store,
    owner: str,
    upload: Upload,
    identity: dict[str, Any],
    summary: dict[str, Any],
    original: Bundle,
    parsed: Bundle,
) -> Dataset:
    id, size = new_id(DATASET_PREFIX), original.bytes + parsed.bytes
    twin = select(datasets.c.summary).where(datasets.c.parsed == parsed.key).limit(1)
    with store.database.transaction() as transaction:
        users.user_named(store, transaction, owner).must_have_room(size)
        bundles.attach(transaction, original)
        bundles.attach(transaction, parsed)
        transaction.execute(
            insert(datasets).values(
                id=id,
                name=upload.name,
                owner=owner,
                created=Now(),
                summary=summary or transaction.scalar(twin),
                original=original.key,
                parsed=parsed.key,
                bytes=size,
                **identity,
            )
        )
        for position, attribute in enumerate(upload.attributes):
            transaction.execute(
                insert(attributes).values(dataset=id, position=position, **vars(attribute))
            )
        users.charge(transaction, owner, size)
        return get_dataset(transaction, id)


def dataset_row(connection: Connection, id: str) -> AnyRow:
    if row := connection.execute(select(datasets).where(datasets.c.id == id)).first():
        return row
    raise NotFoundError("dataset", id)


def get_dataset(connection: Connection, id: str) -> Dataset:
    return _described(connection, [dataset_row(connection, id)])[0]


def list_datasets(connection: Connection, search: Search) -> Page[Dataset]:
    having = [datasets.c.id.in_(datasets_with(attribute)) for attribute in search.attribute]
    rows, cursor = page_of(connection, datasets, search, select(datasets).where(*having))
    return Page[Dataset](items=_described(connection, rows), next=cursor)


def attributes_of(connection: Connection, ids: Sequence[str]) -> dict[str, list[Attribute]]:
    found: dict[str, list[Attribute]] = {id: [] for id in ids}
    query = select(attributes).where(attributes.c.dataset.in_(ids)).order_by("position")
    for row in connection.execute(query):
        found[row.dataset].append(Attribute(row.name, row.value))
    return found


def _described(connection: Connection, rows: Sequence[AnyRow]) -> list[Dataset]:
    found = attributes_of(connection, [row.id for row in rows])
    own = ("id", "name", "sha256", "options", "reader_version", "bytes")
    return [
        Dataset.model_validate(
            row.summary
            | {name: getattr(row, name) for name in own}
            | {"attributes": found[row.id], "user": row.owner, "created": timestamp(row.created)}
        )
        for row in rows
    ]
