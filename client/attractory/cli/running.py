"""`attractory run`, with one command for each analysis."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import click

from attractory.cli import flags, session
from attractory.cli.schemas import Field, schemas

MAIN_INPUTS = ("input", "inputs")


class Analyses(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(schemas()["analyses"])

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in schemas()["analyses"]:
            if Path(cmd_name).is_file():
                ctx.fail(f"Name the analysis first, as in: attractory run explore {cmd_name}")
            there = ", ".join(self.list_commands(ctx))
            ctx.fail(f"There is no analysis {cmd_name!r}; there are {there}.")
        return _command(cmd_name)


@click.group(cls=Analyses, subcommand_metavar="ANALYSIS INPUT… [OPTIONS]", options_metavar="")
def run() -> None:
    """Run an analysis on files, folders or IDs, and print what it finds."""


def _command(analysis: str) -> click.Command:
    about = schemas()["analyses"][analysis]
    fields = about["fields"]
    main = _main_input(fields)
    hint = fields[main]["description"] if main else "The datasets, or the one input of all points."
    command = flags.ReadingCommand(
        analysis,
        callback=partial(_run, analysis),
        help=f"{about['summary']}\n\nINPUT: {hint}",
        params=[
            click.Argument(["sources"], nargs=-1, required=bool(main), metavar="INPUT…"),
            *(
                flags.flag(name, field, flags.RARE if field["is_advanced"] else flags.USUAL)
                for name, field in fields.items()
                if name != main
            ),
        ],
    )
    for option in (
        session.json_flag,
        click.option(
            "--out",
            multiple=True,
            type=click.Path(dir_okay=False, path_type=Path),
            help="Save the result (.nc .mat .npz .json), its report (.html) or its first figure "
            "(.png .svg .pdf). May repeat.",
        ),
        click.option("--no-reuse", is_flag=True, help="Compute even if an identical job has."),
        click.option("--detach", is_flag=True, help="Print the job's ID, and do not wait."),
    ):
        option(command)
    return command


def _run(
    analysis: str,
    /,
    *,
    sources: Sequence[str],
    as_json: bool,
    out: Sequence[Path],
    no_reuse: bool,
    detach: bool,
    attributes: Sequence[str],
    **given: Any,
) -> None:
    from attractory.client.result import FIGURE_FORMATS, RESULT_FORMATS

    options = flags.read_options(given)
    request = {name: value for name, value in given.items() if value is not None}
    request = _with_sources(analysis, request, sources)
    files = _files_in(analysis, request)
    records = [path for path, is_record in files if is_record]
    if (options or attributes) and not records:
        raise click.UsageError("Read options and attributes apply to files, and no input is one.")
    if out and detach:
        raise click.UsageError("--out needs the result, so it cannot go with --detach.")
    labels = iter(flags.attributes_of_files(attributes, len(records)))
    for path in out:
        session.check_output(path, RESULT_FORMATS + FIGURE_FORMATS, [file for file, _ in files])

    with session.connected(needs_server="--detach" * detach) as lab:

        def upload(path: Path, is_record: bool) -> str:
            if is_record:
                return lab.upload(path, attributes=next(labels), **options).id
            return lab.upload(path).id

        job = lab.submit(analysis, reuse=not no_reuse, **_with_ids(analysis, request, upload))
        if detach:
            session.show(as_json, job.json, job.id)
            return
        session.finish(job)
        result = job.result()
        try:
            for path in out:
                session.save(result, path)
        finally:  # the job's ID is in it, so a file that failed can be fetched later
            session.show_record(as_json, result)


def _fields(analysis: str) -> Mapping[str, Field]:
    """Empty for an unknown analysis, which the server then refuses."""
    about = schemas()["analyses"].get(analysis)
    return about["fields"] if about else {}


def _main_input(fields: Mapping[str, Field]) -> str | None:
    return next((name for name in MAIN_INPUTS if name in fields), None)


def _with_sources(analysis: str, request: dict[str, Any], sources: Sequence[str]) -> dict[str, Any]:
    """The arguments as the analysis's input; for a sweep, as `each` or as its points' input."""
    if main := _main_input(_fields(analysis)):
        if main == "input" and len(sources) > 1:
            raise click.UsageError(
                f"{analysis} takes one input, and {sources[1]!r} is a second; write a flag's list "
                "with commas and no spaces, or use a sweep for several inputs."
            )
        return request | {main: sources[0] if main == "input" else list(sources)}
    if not sources:
        return request
    if "vary" in request and _fields(inner := request["analysis"]):
        return request | {
            "parameters": _with_sources(inner, request.get("parameters", {}), sources)
        }
    return request | {"each": [*request.get("each", []), *sources]}


def _files_in(analysis: str, request: dict[str, Any]) -> list[tuple[Path, bool]]:
    """What `_with_ids` will ask to have stored."""
    files: list[tuple[Path, bool]] = []
    _with_ids(analysis, request, lambda *file: files.append(file))
    return files


def _with_ids(
    analysis: str, request: dict[str, Any], store: Callable[[Path, bool], str | None]
) -> dict[str, Any]:
    """`store` gives each file's ID. It is told which files are records, unlike weights."""
    from attractory.client import NotFoundError
    from attractory.client.client import ID

    def id_of(source: Any, name: str) -> Any:
        if isinstance(source, list):
            return [id_of(item, name) for item in source]
        if not isinstance(source, str) or ID.fullmatch(source):
            return source
        if "dataset" not in (accepts := fields[name]["accepts"]):
            raise click.UsageError(f"{name} must be the ID of a {' or '.join(accepts)} job.")
        if not source or not Path(source).exists():
            raise NotFoundError("no_such_file", f"{name}: {source!r} is neither a file nor an ID.")
        return store(Path(source), name in (*MAIN_INPUTS, "each"))

    fields = _fields(analysis)
    found = {n: id_of(request[n], n) for n in fields if fields[n]["accepts"] and n in request}
    if "parameters" in fields and "parameters" in request:
        found["parameters"] = _with_ids(request["analysis"], request["parameters"], store)
    return request | found
