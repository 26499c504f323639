"""What the commands share: the server that they use, and how they print."""

import json
import os
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

if TYPE_CHECKING:
    from attractory.client import Client, Dataset, Job, Result

json_flag = click.option("--json", "as_json", is_flag=True, help="Print JSON, and nothing else.")


@contextmanager
def connected(*, needs_server: str = "") -> Iterator[Client]:
    """A client of ATTRACTORY_URL, else of the home's server, else of one that this starts."""
    from attractory.client import Client
    from attractory.client.home import Home

    home = Home.default()
    with ExitStack() as stack:
        if os.environ.get("ATTRACTORY_URL") or home.address():
            yield stack.enter_context(Client())
        elif needs_server:
            raise click.UsageError(f"{needs_server} needs a server; start `attractory serve`.")
        else:
            from attractory.cli.wiring import private_server

            address = stack.enter_context(private_server())
            token = os.environ.get("ATTRACTORY_TOKEN") or home.token()
            yield stack.enter_context(Client(address, token))


def show(as_json: bool, data: Any, text: str) -> None:
    if as_json or text:
        click.echo(json.dumps(data, indent=2) if as_json else text)


def show_record(as_json: bool, record: Dataset | Job | Result) -> None:
    show(as_json, record.json, "" if as_json else str(record))


def note(message: str) -> None:
    """For the person, on standard error."""
    from attractory.client.display import printable

    click.echo(printable(message), err=True)


def finish(job: Job) -> None:
    """Wait for a job that this command started. Ctrl-C cancels it."""
    try:
        job.wait()
    except KeyboardInterrupt:
        note(f"Cancelling {job.id}.")
        job.cancel()
        raise


def check_output(path: Path, formats: Sequence[str], inputs: Sequence[Path] = ()) -> None:
    """Refuse now what could not be saved after the work."""
    from attractory.client.record import format_of

    format_of(path, formats)
    if not (path.parent.is_dir() and os.access(path.parent, os.W_OK)):
        raise click.UsageError(f"{path.parent} is not a folder that can be written to.")
    if path.exists() and any(map(path.samefile, inputs)):
        raise click.UsageError(f"{path} is an input; give --out another name.")


def save(result: Result, path: Path) -> None:
    """A picture's ending means the first figure."""
    from attractory.client.result import FIGURE_FORMATS

    (result.figure() if path.suffix[1:].lower() in FIGURE_FORMATS else result).save(path)


def is_dataset(id: str) -> bool:
    return id.startswith("ds_")
