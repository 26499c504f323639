"""The schema. Times are seconds since 1970 on the database's clock; IDs sort by age."""

import uuid
from enum import StrEnum
from typing import Any

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    Dialect,
    Double,
    ForeignKey,
    Index,
    Integer,
    MetaData,
    Table,
    Text,
    TypeDecorator,
)

DATASET_PREFIX = "ds_"


class Status(StrEnum):
    QUEUED = "queued"
    RUNNING = "running"
    SUCCEEDED = "succeeded"
    FAILED = "failed"
    CANCELLED = "cancelled"


UNFINISHED = (Status.QUEUED, Status.RUNNING)


def new_id(prefix: str) -> str:
    return prefix + uuid.uuid7().hex


class CleanText(TypeDecorator[str]):
    """Text without the NULs and lone surrogates that a database would refuse."""

    impl = Text
    cache_ok = True

    def process_bind_param(self, value: str | None, dialect: Dialect) -> str | None:
        return value and value.replace("\0", "?").encode(errors="replace").decode()


def required(name: str, kind: Any, *rest: Any, **options: Any) -> Column[Any]:
    return Column(name, kind, *rest, nullable=False, **options)


metadata = MetaData(
    naming_convention={
        "pk": "pk_%(table_name)s",
        "fk": "fk_%(table_name)s_%(column_0_name)s",
        "ix": "ix_%(table_name)s_%(column_0_N_name)s",
    }
)

installation = Table(
    "installation",
    metadata,
    Column("id", CleanText, primary_key=True),
    required("keep_files_until", Double, default=0),
)

users = Table(
    "users",
    metadata,
    Column("name", CleanText, primary_key=True),
    required("admin", Boolean),
    Column("quota_bytes", BigInteger),
    required("stored_bytes", BigInteger, default=0),
    required("last_served", Double, default=0),
)

tokens = Table(
    "tokens",
    metadata,
    Column("id", CleanText, primary_key=True),
    required("sha256", CleanText, index=True, unique=True),
    required("owner", CleanText, ForeignKey("users.name")),
    required("created", Double),
    required("revoked", Boolean, default=False),
)

# A bundle is a folder of files that never changes. Every write gets a new key, so removing an
# old copy cannot harm a new upload of the same bytes.
bundles = Table(
    "bundles",
    metadata,
    Column("key", CleanText, primary_key=True),
    required("digest", CleanText, index=True),
    required("bytes", BigInteger),
    required("state", CleanText, index=True),
    required("created", Double),
)

datasets = Table(
    "datasets",
    metadata,
    Column("id", CleanText, primary_key=True),
    required("name", CleanText),
    required("owner", CleanText, ForeignKey("users.name")),
    required("created", Double),
    required("sha256", CleanText),
    required("options", JSON),
    required("reader_version", CleanText),
    required("summary", JSON),
    required("original", CleanText, ForeignKey("bundles.key"), index=True),
    required("parsed", CleanText, ForeignKey("bundles.key"), index=True),
    required("bytes", BigInteger),
    Index(None, "owner", "id"),
)

attributes = Table(
    "attributes",
    metadata,
    Column("dataset", CleanText, ForeignKey("datasets.id", ondelete="CASCADE"), primary_key=True),
    Column("position", Integer, primary_key=True),
    required("name", CleanText, index=True),
    required("value", CleanText),
)

jobs = Table(
    "jobs",
    metadata,
    Column("id", CleanText, primary_key=True),
    required("analysis", CleanText),
    required("name", CleanText),
    required("owner", CleanText, ForeignKey("users.name")),
    required("parameters", JSON),
    required("fingerprint", CleanText, index=True),
    required("sizes", JSON),
    required("memory", BigInteger),
    required("points", JSON, default=[]),
    required("sweep", CleanText, default=""),
    required("status", CleanText),
    required("progress", Double, default=0),
    required("stage", CleanText, default=""),
    required("attempts", Integer, default=0),
    required("interruptions", Integer, default=0),
    required("error", CleanText, default=""),
    required("error_code", CleanText, default=""),
    required("worker", CleanText, default=""),
    required("reused_from", CleanText, default=""),
    required("rerun_of", CleanText, default=""),
    required("reproduced", CleanText, default=""),
    required("created", Double, index=True),
    Column("started", Double),
    Column("finished", Double),
    Column("lease_until", Double),
    Column("idempotency_key", CleanText),
    Index(None, "status", "id"),
    Index(None, "owner", "id"),
    Index(None, "analysis", "id"),
    Index(None, "sweep", "id"),
    Index(None, "owner", "idempotency_key", unique=True),
)

# Every dataset and job that a job rests on, directly or not.
links = Table(
    "links",
    metadata,
    Column("job", CleanText, ForeignKey("jobs.id", ondelete="CASCADE"), primary_key=True),
    Column("source", CleanText, primary_key=True),
    Index(None, "source", "job"),
)

results = Table(
    "results",
    metadata,
    Column("job", CleanText, ForeignKey("jobs.id", ondelete="CASCADE"), primary_key=True),
    required("bundle", CleanText, ForeignKey("bundles.key"), index=True),
    required("bytes", BigInteger),
    required("record", JSON),
    required("views", JSON),
    required("provenance", JSON),
)

workers = Table(
    "workers",
    metadata,
    Column("name", CleanText, primary_key=True),
    required("memory", BigInteger),
    required("present_until", Double),
)
