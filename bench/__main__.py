"""`python -m bench [MODULE…] [--scale small|usual|large]` prints a Markdown table of ratios."""

import importlib
import pkgutil
import tempfile
from pathlib import Path

import click

import bench.cases
from bench.harness import Comparison, Scale

MODULES = [module.name for module in pkgutil.iter_modules(bench.cases.__path__)]
HEADER = "| Work | Through | Ours | Peer | Peer's | Ratio | Target | Answers |\n" + "|---" * 8 + "|"


def cost(seconds: float, megabytes: float | None) -> str:
    return f"{seconds:.3g} s" + (f", {megabytes:,.0f} MB" if megabytes else "")


def table_row(row: Comparison) -> str:
    ratio = row.peer_seconds / row.seconds
    cells = (
        row.work,
        row.interface,
        cost(row.seconds, row.megabytes),
        row.peer,
        cost(row.peer_seconds, row.peer_megabytes),
        f"{ratio:.3g}×",
        f"{row.target:.3g}×" + ("" if ratio >= row.target else " **missed**"),
        row.agreement,
    )
    return f"| {' | '.join(cells)} |"


@click.command()
@click.argument("modules", nargs=-1, type=click.Choice(MODULES))
@click.option("--scale", type=click.Choice(["small", "usual", "large"]), default="usual")
def main(modules: tuple[str, ...], scale: Scale) -> None:
    click.echo(HEADER)
    for name in modules or MODULES:
        for case in importlib.import_module(f"bench.cases.{name}").CASES:
            with tempfile.TemporaryDirectory(prefix="attractory-bench-") as folder:
                for row in case(Path(folder), scale):
                    click.echo(table_row(row))


main()
