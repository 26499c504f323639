"""Checks a request's inputs, and works out what follows from them."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Any

from sqlalchemy import Connection, select

from attractory.analyses.parameters import MOST_ITEMS, Parameters, Reference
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
    """`fingerprint` is equal for inputs that must give equal results.

    A dataset has a `span`: its first and last time.
    """

    parameter: str
    name: str
    fingerprint: str
    sizes: list[Size]
    sources: set[str]
    ready: bool
    span: tuple[float, float] | None = None


@dataclass(frozen=True)
class Resolver:
    """Looks each input up once, however many points of a sweep share it."""

    connection: Connection
    known: dict[Reference, Input] = field(default_factory=dict)

    def __call__(self, parameters: Parameters) -> list[Input]:
        given = dict(parameters)
        inputs = [_selected(self._whole(one), given) for one in parameters.references()]
        if sum(len(i.sizes) for i in inputs) > MOST_ITEMS:
            raise InputError(
                "bad_parameter", f"The inputs stand for over {MOST_ITEMS:,} datasets; give fewer."
            )
        return inputs

    def _whole(self, reference: Reference) -> Input:
        if reference not in self.known:
            look_up = _dataset if reference.id.startswith(DATASET_PREFIX) else _job
            self.known[reference] = look_up(self.connection, reference)
        return self.known[reference]


def joined_name(inputs: Sequence[Input]) -> str:
    return ", ".join(dict.fromkeys(i.name for i in inputs if i.parameter in MAIN_INPUTS))[:2000]


def _dataset(connection: Connection, reference: Reference) -> Input:
    row = dataset_row(connection, reference.id)
    _check_kind(reference, "dataset")
    identity: list[Any] = [row.sha256, row.options, row.reader_version]
    if reference.parameter != "input":
        # Results over several runs are labelled with their names and attributes.
        identity += [row.name, list(map(asdict, attributes_of(connection, [row.id])[row.id]))]
    sizes = [Size(row.summary["rows"], row.summary["width"])]
    span = row.summary["start"], row.summary["stop"]
    return Input(reference.parameter, row.name, digest(identity), sizes, {row.id}, True, span)


def _job(connection: Connection, reference: Reference) -> Input:
    id, part = split_part(reference.id)
    row = job_row(connection, id)
    ready = row.status not in UNFINISHED
    if ready:
        result_row(connection, reference.id)
    _check_kind(reference, part.replace("_", "-") or row.analysis)
    sources = {id, *connection.scalars(select(links.c.source).where(links.c.job == id))}
    sizes = [Size(*size) for size in row.sizes]
    # Equal requests may have run on other versions, so only one computation counts as the same.
    computation = f"{row.reused_from or id}.{part}"
    return Input(reference.parameter, row.name, computation, sizes, sources, ready)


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


def _selected(whole: Input, given: dict[str, Any]) -> Input:
    """With a dataset's size cut down to about what the request selects."""
    if whole.span is None:
        return whole
    (first, last), [size] = whole.span, whole.sizes
    start = first if given.get("start") is None else max(given["start"], first)
    stop = last if given.get("stop") is None else min(given["stop"], last)
    share = max(stop - start, 0) / (last - first) if last > first else 1
    rows = int(size.rows * share / given.get("stride", 1))
    return replace(whole, sizes=[Size(max(rows, 1), len(given.get("columns") or ()) or size.width)])
