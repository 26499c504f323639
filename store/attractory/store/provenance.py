"""The record from which a result can be traced and computed again."""

from typing import Any

from sqlalchemy import Connection, select

from attractory.analyses.catalog import analyses
from attractory.store.database import Now, timestamp
from attractory.store.results import input_provenance
from attractory.store.search import AnyRow
from attractory.store.versions import versions


def inputs_of(connection: Connection, job: AnyRow) -> list[dict[str, Any]]:
    parameters = analyses()[job.analysis].parameters.model_validate(job.parameters)
    return [input_provenance(connection, reference.id) for reference in parameters.references()]


def provenance(
    connection: Connection,
    job: AnyRow,
    parameters: dict[str, Any],
    inputs: list[dict[str, Any]] | None = None,
) -> dict[str, Any]:
    """A run passes the `inputs` that it noted at its start, as they may be deleted meanwhile."""
    return {
        "inputs": inputs_of(connection, job) if inputs is None else inputs,
        "parameters": parameters,
        "seed": parameters["seed"],
        "versions": versions(),
        "user": job.owner,
        "worker": job.worker,
        "started": timestamp(job.started),
        "finished": timestamp(connection.scalar(select(Now()))),
        "reused_from": job.reused_from,
        "rerun_of": job.rerun_of,
    }
