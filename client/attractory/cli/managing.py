"""The commands that stop, repeat and delete."""

from collections.abc import Sequence

import click

from attractory.cli import session
from attractory.cli.exits import Exit


@click.command()
@click.argument("jobs", nargs=-1, required=True)
def cancel(jobs: Sequence[str]) -> None:
    """Stop jobs. One that has ended stays as it is."""
    with session.connected() as lab:
        for job in [lab.job(id) for id in jobs]:
            click.echo(f"{job.id}  {job.cancel().status}")


@click.command()
@click.argument("job")
@session.json_flag
@click.pass_context
def rerun(ctx: click.Context, job: str, as_json: bool) -> None:
    """Compute a job again, and say whether the numbers match."""
    with session.connected() as lab:
        again = lab.job(job).rerun()
        session.finish(again)
        again.result()  # raises with the reason if there is none
    session.show_record(as_json, again)
    if again.reproduced == "different":
        ctx.exit(Exit.NOT_REPRODUCED)


@click.command()
@click.argument("ids", nargs=-1, required=True)
@click.option("--force", is_flag=True, help="Even if results rest on it; they cannot be rerun.")
def delete(ids: Sequence[str], force: bool) -> None:
    """Delete datasets and jobs."""
    with session.connected() as lab:
        found = [lab.dataset(id) if session.is_dataset(id) else lab.job(id) for id in set(ids)]
        # Newest first, so that a job goes before what it rests on.
        for record in sorted(found, key=lambda record: record.created, reverse=True):
            record.delete(force=force)
            click.echo(f"{record.id}  deleted")
