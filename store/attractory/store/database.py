"""Connections that behave alike on SQLite and Postgres."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from datetime import UTC, datetime
from typing import Any

from sqlalchemy import URL, Connection, Double, create_engine, event, make_url
from sqlalchemy.ext.compiler import compiles
from sqlalchemy.sql.expression import FunctionElement

POSTGRES_OPTIONS = {
    "connect_timeout": 3,
    "keepalives_idle": 10,
    "tcp_user_timeout": 15_000,
    "client_encoding": "utf8",
}
# The time-out frees the lock when its holder freezes or drops off the network.
POSTGRES_LOCK = (
    "BEGIN; SET LOCAL idle_in_transaction_session_timeout = '60s';"
    "SELECT pg_advisory_xact_lock(hashtext('attractory'))"
)


class Now(FunctionElement[float]):
    """Seconds since 1970 on the database's clock, the one clock that all machines share."""

    type = Double()
    inherit_cache = True


@compiles(Now, "postgresql")
def _postgres_now(*_: Any, **__: Any) -> str:
    return "date_part('epoch', clock_timestamp())"


@compiles(Now, "sqlite")
def _sqlite_now(*_: Any, **__: Any) -> str:
    return "((julianday('now') - 2440587.5) * 86400)"


def timestamp(seconds: float | None) -> str:
    if seconds is None:
        return ""
    return datetime.fromtimestamp(seconds, UTC).isoformat(timespec="milliseconds")


class Database:
    def __init__(self, url: str | URL) -> None:
        url = make_url(url)
        self.is_sqlite = url.get_backend_name() == "sqlite"
        self.engine = create_engine(
            url if self.is_sqlite else url.set(drivername="postgresql+psycopg"),
            isolation_level="AUTOCOMMIT",
            connect_args={"timeout": 60} if self.is_sqlite else POSTGRES_OPTIONS,
            pool_pre_ping=not self.is_sqlite,
            pool_size=10,
            hide_parameters=True,
        )
        if self.is_sqlite:
            event.listen(self.engine, "connect", _prepare_sqlite)

    def connection(self) -> Connection:
        """For reads, and for changes that are one statement."""
        return self.engine.connect()

    def transaction(self) -> AbstractContextManager[Connection]:
        """One at a time across all processes, so that what it read still holds when it writes."""
        return self._begun("BEGIN IMMEDIATE" if self.is_sqlite else POSTGRES_LOCK)

    def snapshot(self) -> AbstractContextManager[Connection]:
        """Reads that all see one moment, and hold up no writer."""
        return self._begun("BEGIN" if self.is_sqlite else "BEGIN ISOLATION LEVEL REPEATABLE READ")

    @contextmanager
    def _begun(self, statement: str) -> Iterator[Connection]:
        with self.engine.begin() as connection:
            connection.exec_driver_sql(statement)
            yield connection


def _prepare_sqlite(connection: Any, _: Any) -> None:
    for pragma in ("journal_mode = WAL", "synchronous = FULL", "foreign_keys = ON"):
        connection.execute(f"PRAGMA {pragma}")
