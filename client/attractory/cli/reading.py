"""The commands that read files: `inspect` and `upload`."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click

from attractory.cli import flags, session

PATH = click.Path(readable=False, path_type=Path)


@click.command(cls=flags.ReadingCommand)
@click.argument("file", type=PATH)
@session.json_flag
def inspect(file: Path, as_json: bool, attributes: Sequence[str], **given: Any) -> None:
    """Show how a file or folder would be read. Nothing is stored."""
    import hashlib
    import tempfile

    from attractory.analyses.parameters import checked
    from attractory.client.client import ID
    from attractory.client.display import as_text
    from attractory.client.outlines import dataset_outline
    from attractory.client.payloads import name_of, payload_of
    from attractory.formats.ingest import ingest
    from attractory.formats.options import READER_VERSION, ReadOptions

    if ID.fullmatch(str(file)):
        raise click.UsageError(f"inspect reads files; for an ID, write: attractory show {file}")
    options = checked(ReadOptions, flags.read_options(given))
    [labels] = flags.attributes_of_files(attributes, 1)
    payload, sha256 = payload_of(file), hashlib.sha256()
    for chunk in payload.chunks() if as_json else ():
        sha256.update(chunk)
    with tempfile.TemporaryDirectory() as scratch:
        (folder := Path(scratch, "dataset")).mkdir()
        summary = ingest(file, name_of(file), options, folder)
        size = payload.size + sum(part.stat().st_size for part in folder.iterdir())
    dataset = summary.model_dump(mode="json") | {
        "id": "",
        "name": name_of(file),
        "sha256": sha256.hexdigest(),
        "attributes": [{"name": name, "value": value} for name, value in labels.items()],
        "options": options.model_dump(mode="json", exclude_defaults=True),
        "reader_version": str(READER_VERSION),
        "bytes": size,
        "user": "",
        "created": "",
    }
    session.show(as_json, dataset, as_text(dataset_outline(dataset)))


@click.command(cls=flags.ReadingCommand)
@click.argument("files", nargs=-1, required=True, type=PATH)
@click.option("--name", help="What to call the dataset; else the file's name.")
@session.json_flag
def upload(
    files: Sequence[Path], name: str | None, as_json: bool, attributes: Sequence[str], **given: Any
) -> None:
    """Store files or folders as datasets, and print their IDs."""
    from attractory.client.payloads import payload_of

    options, labels = flags.read_options(given), flags.attributes_of_files(attributes, len(files))
    for file in files:
        payload_of(file)  # so that a mistyped name stops it before anything is stored
    stored = []
    with session.connected() as lab:
        for file, its in zip(files, labels, strict=True):
            dataset = lab.upload(file, name=name, attributes=its, **options)
            stored.append(dataset.json)
            size = f"{dataset.rows:,} × {dataset.width:,}"
            session.note(f"{dataset.name}: {size}, step {dataset.dt:g} {dataset.time_unit}")
            for warning in dataset.warnings:
                session.note(f"  {warning['message']}")
            if not as_json:
                click.echo(dataset.id)
    session.show(as_json, stored, "")
