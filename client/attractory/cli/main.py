"""The `attractory` command. Its modules import little until they run, so help comes at once."""

import atexit
import gc

import click

from attractory.cli import admin, browsing, managing, reading, running, serving
from attractory.cli.exits import Program


@click.group(
    cls=Program,
    commands=[
        *(running.run, reading.inspect, reading.upload),
        *(browsing.datasets, browsing.jobs, browsing.show, browsing.wait, browsing.fetch),
        *(managing.cancel, managing.rerun, managing.delete),
        *(serving.serve, serving.worker, admin.user, admin.migrate, admin.backup, admin.restore),
    ],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(package_name="attractory")
@click.pass_context
def main(ctx: click.Context) -> None:
    """Find the states of a system, how it moves between them, and how runs differ.

    Start with: attractory run explore FILE

    Commands use the server at ATTRACTORY_URL if that is set, else the local home.
    """
    if ctx.invoked_subcommand not in ("serve", "worker"):
        # A short command's imports make many objects and no garbage; looking costs a sixth more.
        gc.set_threshold(100_000)
        atexit.register(gc.freeze)
