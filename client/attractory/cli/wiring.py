"""Puts the store, the workers and the API together."""

import socket
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import click
import uvicorn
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


def new_store(**settings: Any) -> Store:
    """The store that the environment names, without touching its database."""
    given = {name: value for name, value in settings.items() if value is not None}
    return Store.from_settings(Settings(home=Home.default().folder, **given))


def open_store(**settings: Any) -> Store:
    store = new_store(**settings)
    schema.prepare(store)
    return store


def ensure_first_user(store: Store) -> None:
    with store.database.transaction() as transaction:
        if users.has_users(transaction):
            return
        given = store.settings.token
        secret = given.get_secret_value() if given else users.new_secret()
        users.add_first_user(transaction, secret)
        Home(store.settings.home).keep_token(secret)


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


class Server(uvicorn.Server):
    """Listens from the moment it is made, so its address can be used at once."""

    def __init__(self, service: Service, host: str, port: int) -> None:
        # Imported late, so that the children start up meanwhile.
        from attractory.api.app import create_app

        self._app = create_app(service)
        config = uvicorn.Config(
            self._app,
            log_config=None,
            access_log=False,
            lifespan="off",
            ws="none",
            timeout_graceful_shutdown=5,
            timeout_keep_alive=75,
        )
        super().__init__(config)
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        try:
            self._socket = socket.create_server((host, port), family=family, backlog=2048)
        except OSError as error:
            raise SetupError(f"Cannot listen on {host}:{port}: {error.strerror}.") from None
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        near = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
        self.address = (
            f"http://{f'[{near}]' if ':' in near else near}:{self._socket.getsockname()[1]}"
        )

    def listen(self) -> None:
        self.run([self._socket])

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        self._app.state.waiting.release_all()
        await super().shutdown(sockets)


@contextmanager
def private_server() -> Iterator[str]:
    """The local home, served on a free loopback port for the length of one command."""
    configure_logs("ERROR")
    with ExitStack() as stack:
        with plain_errors():
            store = open_store()
            ensure_first_user(store)
            server = Server(stack.enter_context(running_service(store, warm=False)), "127.0.0.1", 0)
        threading.Thread(target=server.listen, daemon=True).start()
        try:
            yield server.address
        finally:
            server.should_exit = True
