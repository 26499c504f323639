"""Puts the store, the workers and the API together."""

import multiprocessing
import threading
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack, contextmanager
from typing import Any

import click
from pydantic import ValidationError
from sqlalchemy.exc import ArgumentError, DBAPIError

from attractory.analyses.parameters import explained
from attractory.api.service import Service
from attractory.cli.logs import configure_logs
from attractory.client.home import Home
from attractory.core.errors import InputError
from attractory.migrations import schema
from attractory.store import users
from attractory.store.errors import SetupError
from attractory.store.settings import Settings
from attractory.store.store import Store
from attractory.worker.errands import Errands
from attractory.worker.local import local_workers
from attractory.worker.sweeper import sweeping


@contextmanager
def plain_errors() -> Iterator[None]:
    """Turn what an operator can put right into a message without a traceback."""
    try:
        yield
    except ValidationError as error:
        named = [e | {"loc": (f"ATTRACTORY_{e['loc'][0]}".upper(),)} for e in error.errors()]
        raise click.ClickException(explained(named)) from None
    except DBAPIError as error:
        cause = str(error.orig).splitlines()[0]
        raise click.ClickException(f"The database cannot be used: {cause}") from None
    except ArgumentError:
        message = "ATTRACTORY_DATABASE_URL must look like postgresql://user:password@host/name."
        raise click.ClickException(message) from None
    except (SetupError, InputError, OSError) as error:
        raise click.ClickException(str(error)) from None


def read_settings(**overrides: Any) -> Settings:
    given = {name: value for name, value in overrides.items() if value is not None}
    return Settings(home=Home.default().folder, **given)


def new_store() -> Store:
    """The store that the environment names, without touching its database."""
    return Store.from_settings(read_settings())


def open_store() -> Store:
    schema.prepare(store := new_store())
    return store


def prepare_apart() -> None:
    """Prepare the store in another process: once this one has used S3, its forks would hang."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("fork")) as apart:
        apart.submit(_prepare).result()


def _prepare() -> None:
    with plain_errors():
        open_store()


def ensure_first_user(store: Store) -> None:
    with store.database.transaction() as transaction:
        if users.has_users(transaction):
            return
        home = Home(store.settings.home)
        if given := store.settings.token:
            secret = given.get_secret_value()
        else:
            home.keep_token(secret := home.token() or users.new_secret())
        users.add_first_user(transaction, secret)


@contextmanager
def running_service(store: Store, warm: bool = True) -> Iterator[Service]:
    """With `warm`, children get ready for any request while they are idle."""
    with ExitStack() as stack:
        errands = Errands(store, warm)
        stack.callback(errands.close)
        stack.enter_context(sweeping(store))
        if store.settings.broker_url:
            from attractory.worker.broker import Announcer

            announcer = stack.enter_context(Announcer(store.settings))
            yield Service(store, errands, announcer, {"broker": announcer.check})
        else:
            yield Service(store, errands, stack.enter_context(local_workers(store, warm)))


@contextmanager
def private_server() -> Iterator[str]:
    """The local home, served on a free loopback port for the length of one command."""
    configure_logs("ERROR")
    with ExitStack() as stack:
        with plain_errors():
            store = open_store()
            ensure_first_user(store)
            service = stack.enter_context(running_service(store, warm=False))
            from attractory.api.server import Server  # late, so that the children start meanwhile

            server = Server(service, "127.0.0.1", 0)
        (listening := threading.Thread(target=server.listen, daemon=True)).start()
        try:
            yield server.address
        finally:
            server.should_exit = True
            # Python can crash if it exits while uvloop is running in another thread.
            listening.join(10)
