"""Brings a store to the format that this version uses."""

from pathlib import Path

from sqlalchemy import Connection, inspect, text

from attractory.store import backup, users
from attractory.store.errors import SetupError
from attractory.store.store import Store

FORMAT = "1"


def prepare(store: Store) -> None:
    """Create or upgrade the tables. Any number of processes may do this at once."""
    with store.database.transaction() as transaction:
        upgrade(transaction)
        store.pair(transaction)
    store.check_pairing()


def restore(store: Store, folder: Path) -> None:
    """Load a backup into a database that has never been used; all of it, or nothing."""
    format = _known(backup.read_manifest(folder)["format"], "backup")
    with store.database.connection() as connection:
        found = stored_format(connection)
        if found and (found != format or users.has_users(connection)):
            raise SetupError(
                "The database is in use; restore into a new home or an empty database."
            )
    backup.restore_files(store, folder)
    with store.database.transaction() as transaction:
        upgrade(transaction, format)
        backup.restore_rows(transaction, folder)
    prepare(store)


def stored_format(connection: Connection) -> str | None:
    if not inspect(connection).has_table("alembic_version"):
        return None
    return _known(connection.scalar(text("SELECT version_num FROM alembic_version")), "database")


def upgrade(transaction: Connection, format: str = FORMAT) -> None:
    if stored_format(transaction) == format:
        return
    # Alembic is slow to import, and most starts have nothing for it to do.
    from alembic import command
    from alembic.config import Config

    config = Config(attributes={"connection": transaction})
    config.set_main_option("script_location", "attractory.migrations:")
    command.upgrade(config, format)


def _known(format: str, holder: str) -> str:
    if not format.isdigit() or int(format) > int(FORMAT):
        raise SetupError(
            f"The {holder} has format {format}, which is newer than the format {FORMAT} that this "
            "version of attractory knows; upgrade attractory. Nothing was changed."
        )
    return format
