"""The commands that work on the database directly, for whoever runs the server."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from attractory.store.store import Store


@contextmanager
def _store(*, with_admin: bool = True) -> Iterator[Store]:
    from attractory.cli import wiring

    with wiring.plain_errors():
        store = wiring.open_store()
        if with_admin:
            wiring.ensure_first_user(store)
        yield store


@click.group()
def user() -> None:
    """Add users, and manage their tokens and quotas."""


@user.command("add")
@click.argument("name")
@click.option("--admin", is_flag=True, help="May cancel and delete anyone's work.")
def add_user(name: str, admin: bool) -> None:
    """Create a user and print their token."""
    from attractory.store import users

    with _store() as store:
        click.echo(users.add_user(store, name, admin=admin))


@user.command("token")
@click.argument("name")
def add_token(name: str) -> None:
    """Print a further token for a user."""
    from attractory.store import users

    with _store() as store:
        click.echo(users.add_token(store, name))


@user.command()
@click.argument("name_or_token_id")
def revoke(name_or_token_id: str) -> None:
    """Revoke all of a user's tokens, or one by its ID."""
    from attractory.store import users

    with _store() as store:
        click.echo(f"Revoked {users.revoke(store, name_or_token_id)} token(s).")


@user.command()
@click.argument("name")
@click.argument("gigabytes", type=click.FloatRange(0, 1e9))
def quota(name: str, gigabytes: float) -> None:
    """Set how much a user may store."""
    from attractory.store import users

    if math.isnan(gigabytes):
        raise click.BadParameter("it must be a number", param_hint="GIGABYTES")
    with _store() as store:
        users.set_quota(store, name, int(gigabytes * 1e9))


@user.command("list")
def list_users() -> None:
    """List users, their use of storage, and their tokens' IDs."""
    from attractory.store import users

    with _store() as store:
        tokens = users.list_tokens(store)
        for found in users.list_users(store):
            used = f"{found.stored_bytes / 1e9:.3f} of {found.quota_bytes / 1e9:g} GB"
            click.echo(f"{found.name}{' (admin)' * found.admin}: {used}")
            for token in (token for token in tokens if token.user == found.name):
                click.echo(f"  {token.id}  {token.created}{'  revoked' * token.revoked}")


@click.command()
def migrate() -> None:
    """Create the database's tables, or upgrade them to this version's format."""
    from attractory.migrations.schema import FORMAT

    with _store(with_admin=False):
        click.echo(f"The database has format {FORMAT}.")


@click.command()
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path))
def backup(folder: Path) -> None:
    """Copy the database and all stored files into a new folder; safe while jobs run."""
    from attractory.migrations.schema import FORMAT
    from attractory.store.backup import back_up

    with _store(with_admin=False) as store:
        manifest = back_up(store, folder, FORMAT)
    rows = manifest["rows"]
    click.echo(f"Backed up {rows['datasets']:,} datasets and {rows['jobs']:,} jobs to {folder}.")
    if lost := manifest["lost"]:
        raise click.ClickException(
            f"The storage has lost files of {len(lost):,} folder(s), such as {lost[0]}, so the "
            "backup lacks those; its manifest.json lists them."
        )


@click.command()
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
def restore(folder: Path) -> None:
    """Load a backup into a new home, or into an empty database and its storage."""
    from attractory.cli import wiring
    from attractory.client.home import Home
    from attractory.migrations import schema
    from attractory.store import users

    with wiring.plain_errors():
        schema.restore(store := wiring.new_store(), folder)
        wiring.ensure_first_user(store)
        # The backup has only hashes, and the local command line needs a token in a new home.
        if not store.settings.token and not (home := Home(store.settings.home)).token():
            home.keep_token(users.add_token(store, users.FIRST_USER))
    click.echo(f"Restored {folder}. Tokens work as before.")
