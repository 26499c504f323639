"""Checks a request's inputs, and works out what follows from them."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

from sqlalchemy import Connection, select

from attractory.analyses.parameters import Parameters, Reference
from attractory.analyses.seam import Size
from attractory.core.errors import InputError
from attractory.store.datasets import attributes_of, dataset_row
from attractory.store.jobs import job_row
from attractory.store.results import result_row, split_part
from attractory.store.tables import DATASET_PREFIX, UNFINISHED, links
from attractory.store.versions import digest

MAIN_INPUTS = ("input", "inputs", "each")


@dataclass(frozen=True)
class Input:
    """`fingerprint` is equal for inputs that must give equal results."""

    parameter: str
    name: str
    fingerprint: str
    sizes: list[Size]
    sources: set[str]
    ready: bool


def resolve(connection: Connection, parameters: Parameters) -> list[Input]:
    return [
        _dataset(connection, reference, parameters)
        if reference.id.startswith(DATASET_PREFIX)
        else _job(connection, reference)
        for reference in parameters.references()
    ]


def joined_name(inputs: Sequence[Input]) -> str:
    return ", ".join(dict.fromkeys(i.name for i in inputs if i.parameter in MAIN_INPUTS))[:2000]


def _dataset(connection: Connection, reference: Reference, parameters: Parameters) -> Input:
    row = dataset_row(connection, reference.id)
    _check_kind(reference, "dataset")
    identity: list[Any] = [row.sha256, row.options, row.reader_version]
    if reference.parameter != "input":
        # Results over several runs are labelled with their names and attributes.
        identity += [row.name, list(map(asdict, attributes_of(connection, [row.id])[row.id]))]
    size = _selected_size(row.summary, parameters.model_dump())
    return Input(reference.parameter, row.name, digest(identity), [size], {row.id}, ready=True)


def _job(connection: Connection, reference: Reference) -> Input:
    id, part = split_part(reference.id)
    row = job_row(connection, id)
    ready = row.status not in UNFINISHED
    if ready:
        result_row(connection, reference.id)
    _check_kind(reference, part.replace("_", "-") or row.analysis)
    sources = {id, *connection.scalars(select(links.c.source).where(links.c.job == id))}
    sizes = [Size(*size) for size in row.sizes]
    return Input(reference.parameter, row.name, row.fingerprint + part, sizes, sources, ready)


def _check_kind(reference: Reference, kind: str) -> None:
    if kind not in reference.accepts:
        raise InputError(
            "wrong_input",
            f"{reference.parameter} takes the ID of {' or '.join(map(_a, reference.accepts))}, "
            f"and {reference.id} is {_a(kind)}.",
        )


def _a(kind: str) -> str:
    article = "an" if kind.startswith(tuple("aeiou")) else "a"
    return f"{article} {kind}" + ("" if kind == "dataset" else " job")


def _selected_size(summary: dict[str, Any], given: dict[str, Any]) -> Size:
    first, last = summary["start"], summary["stop"]
    start = first if given.get("start") is None else max(given["start"], first)
    stop = last if given.get("stop") is None else min(given["stop"], last)
    share = max(stop - start, 0) / (last - first) if last > first else 1
    rows = int(summary["rows"] * share / given.get("stride", 1))
    return Size(max(rows, 1), len(given.get("columns") or ()) or summary["width"])
