"""The commands that find, show and fetch what is stored."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from attractory.cli import session

if TYPE_CHECKING:
    from attractory.client.display import Section

STATUSES = ("queued", "running", "succeeded", "failed", "cancelled")


def _filters[F: Callable[..., None]](command: F) -> F:
    for option in (
        session.json_flag,
        click.option(
            "--limit",
            type=click.IntRange(1, 10**9),
            default=20,
            metavar="N",
            help="The most to list; 20 by default.",
        ),
        click.option("--until", metavar="DATE", help="Made up to this day or time, in UTC."),
        click.option("--since", metavar="DATE", help="Made from this day or time on, in UTC."),
        click.option("--user", help="The owner."),
        click.option("--attribute", multiple=True, metavar="NAME[=VALUE]", help="May repeat."),
        click.option("--name", help="Part of the dataset's name."),
    ):
        option(command)
    return command


@click.command()
@_filters
def datasets(as_json: bool, **filters: Any) -> None:
    """List datasets, newest first."""
    from attractory.client.outlines import datasets_table

    with session.connected() as lab:
        found = [dataset.json for dataset in lab.datasets(**filters)]
    _show_list(as_json, found, datasets_table(found), filters["limit"])


@click.command()
@click.option("--analysis", help="Such as explore.")
@click.option("--status", type=click.Choice(STATUSES))
@click.option("--input", metavar="ID", help="A dataset or job that it rests on.")
@click.option("--sweep", metavar="JOB", help="The sweep that it is a point of.")
@_filters
def jobs(as_json: bool, **filters: Any) -> None:
    """List jobs, newest first."""
    from attractory.client.outlines import jobs_table

    with session.connected() as lab:
        found = [job.json for job in lab.jobs(**filters)]
    _show_list(as_json, found, jobs_table(found), filters["limit"])


def _show_list(as_json: bool, found: list[Any], table: Section, limit: int) -> None:
    from attractory.client.display import as_text

    session.show(as_json, found, as_text([table]))
    if len(found) in (0, limit) and not as_json:
        session.note("There may be more; raise --limit." if found else "Nothing was found.")


@click.command()
@click.argument("id")
@session.json_flag
def show(id: str, as_json: bool) -> None:
    """Show a dataset, a result, or a job that has none."""
    with session.connected() as lab:
        if session.is_dataset(id):
            session.show_record(as_json, lab.dataset(id))
        else:
            job = lab.job(id.partition(".")[0] if id.startswith("job_") else id)
            session.show_record(as_json, lab.result(id) if job.status == "succeeded" else job)


@click.command()
@click.argument("job")
@session.json_flag
def wait(job: str, as_json: bool) -> None:
    """Wait for a job, and show its result. Ctrl-C leaves it running."""
    with session.connected() as lab:
        session.show_record(as_json, lab.job(job).result())


def _rows(_context: click.Context, _option: click.Parameter, text: str | None) -> slice | None:
    if text is None:
        return None
    try:
        start, stop, *step = (int(part) if part else None for part in text.split(":", 2))
    except ValueError:
        raise click.BadParameter("write START:STOP or START:STOP:STEP, such as 0:100.") from None
    return slice(start, stop, *step)


@click.command()
@click.argument("id")
@click.option(
    "--out",
    required=True,
    type=click.Path(dir_okay=False, path_type=Path),
    help="Its ending picks the format: .nc .mat .npz .json, or .html for the report.",
)
@click.option("--figure", metavar="NAME", help="A figure, as .png, .svg or .pdf; else the first.")
@click.option("--array", metavar="NAME", help="One array, as .npy, .csv or .json.")
@click.option("--rows", metavar="START:STOP[:STEP]", callback=_rows, help="Of that array, from 0.")
def fetch(id: str, out: Path, figure: str | None, array: str | None, rows: slice | None) -> None:
    """Save a result, its report, a figure or an array; or a dataset as it was read."""
    from attractory.client.arrays import ALL_ROWS, ARRAY_FORMATS
    from attractory.client.result import FIGURE_FORMATS, RESULT_FORMATS

    array = array or ("values" if session.is_dataset(id) else None)
    if figure and array:
        raise click.UsageError("--figure goes with a job, and without --array.")
    if not array and (rows or out.suffix in (".npy", ".csv")):
        raise click.UsageError(f"Name an array with --array; `attractory show {id}` lists them.")
    formats = FIGURE_FORMATS if figure else RESULT_FORMATS + FIGURE_FORMATS
    session.check_output(out, ARRAY_FORMATS if array else formats)
    with session.connected() as lab:
        if array:
            source = lab.dataset(id) if session.is_dataset(id) else lab.result(id)
            source.arrays.save(array, out, rows or ALL_ROWS)
        elif figure:
            lab.result(id).figure(figure).save(out)
        else:
            session.save(lab.result(id), out)
