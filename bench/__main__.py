"""`python -m bench [MODULE…] [--scale small|usual|large]…` prints a Markdown table of ratios."""

import importlib
import itertools
import pkgutil
import sys
import traceback
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import get_args

import click

import bench.cases
from attractory.worker import warmup
from bench import table
from bench.harness import Bench, Scale
from bench.served import Server

MODULES = [module.name for module in pkgutil.iter_modules(bench.cases.__path__)]
SCALES = get_args(Scale.__value__)


@click.command()
@click.argument("modules", nargs=-1, type=click.Choice(MODULES))
@click.option("--scale", "scales", type=click.Choice(SCALES), multiple=True, default=SCALES)
@click.option("--case", "only", multiple=True, help="Only the case functions of this name.")
def main(modules: tuple[str, ...], scales: tuple[Scale, ...], only: tuple[str, ...]) -> None:
    cases = [
        case
        for name in modules or MODULES
        for case in importlib.import_module(f"bench.cases.{name}").CASES
        if not only or case.__name__ in only
    ]
    # On a new installation, compiling would pass for a long run, which is timed only once.
    for rehearse in warmup.STEPS["jobs"]:
        rehearse()
    click.echo(table.header())
    failed = False
    with TemporaryDirectory(prefix="attractory-bench-") as root, Server(Path(root)) as server:
        for case, scale in itertools.product(cases, scales):
            with TemporaryDirectory(dir=root) as folder:
                try:
                    for compared in case(Bench(scale, Path(folder), server)):
                        click.echo(table.row(compared))
                except Exception:
                    # An hour's other rows are still worth having.
                    traceback.print_exc()
                    failed = True
            server.empty()
    sys.exit(failed)


main()
