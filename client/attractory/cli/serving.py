"""The commands that run a server or a worker."""

import signal
import socket
import sys
import threading
from contextlib import suppress

import click


@click.command()
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option("--port", type=click.IntRange(0, 65535), default=8000, show_default=True)
@click.option("--demo", is_flag=True, help="Load two synthetic flows and analyse them.")
def serve(host: str, port: int, demo: bool) -> None:
    """Serve the API and the web page; without a broker, run the jobs too."""
    from attractory.api.server import Server
    from attractory.cli import wiring
    from attractory.cli.demo import load_demo
    from attractory.cli.logs import configure_logs
    from attractory.client.home import Home

    configure_logs()
    # Uvicorn raises the signal again once it has stopped, and running jobs must be handed back.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with wiring.plain_errors(), suppress(KeyboardInterrupt):
        store = wiring.open_store()
        wiring.ensure_first_user(store)
        home = Home(store.settings.home)
        with wiring.running_service(store) as service:
            server = Server(service, host, port)
            # Only a person at a terminal sees the token: other output may end up in a log.
            if (token := home.token()) and sys.stdout.isatty():
                click.echo(f"Open {server.address}/#token={token}")
            else:
                hint = f" and sign in with the token in {home.token_file}" if token else ""
                click.echo(f"Open {server.address}{hint}")
            if demo:
                threading.Thread(target=load_demo, args=(service,), daemon=True).start()
            with home.serving_at(server.address):
                server.listen()


@click.command()
@click.option("--concurrency", type=click.IntRange(1), help="Jobs at once; one for every 4 cores.")
@click.option("--check", is_flag=True, help="Only test that a worker on this host is alive.")
def worker(concurrency: int | None, check: bool) -> None:
    """Run jobs for a server that has a broker."""
    from attractory.cli import wiring
    from attractory.cli.logs import configure_logs
    from attractory.store import presence
    from attractory.worker.broker import work

    configure_logs()
    with wiring.plain_errors():
        settings = wiring.read_settings(workers=concurrency)
        if not settings.broker_url:
            raise click.ClickException(
                "A worker needs ATTRACTORY_BROKER_URL and the server's ATTRACTORY_DATABASE_URL; "
                "without a broker, attractory serve runs the jobs itself."
            )
        if check:
            with wiring.new_store().database.connection() as connection:
                sys.exit(0 if presence.count(connection, f"{socket.gethostname()}:") else 1)
    wiring.prepare_apart()
    work(settings)
