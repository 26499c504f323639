"""The `attractory` command."""

import click

from attractory.cli import admin, serving


@click.group(
    commands=[serving.serve, serving.worker, admin.user, admin.migrate, admin.backup, admin.restore]
)
@click.version_option(package_name="attractory")
def main() -> None:
    """Find the states of a system, how it moves between them, and how runs differ."""
