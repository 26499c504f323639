"""Finished results, their provenance, and the files behind an ID."""

from dataclasses import asdict
from typing import Any

from sqlalchemy import Connection, select

from attractory.store.bundles import intact_folder
from attractory.store.datasets import attributes_of, dataset_row
from attractory.store.errors import ConflictError, NotFoundError
from attractory.store.jobs import job_row
from attractory.store.search import AnyRow
from attractory.store.store import Store
from attractory.store.tables import DATASET_PREFIX, UNFINISHED, jobs, results


def split_part(id: str) -> tuple[str, str]:
    """`<job>.<part>` names one part of a job's result."""
    job, _, part = id.partition(".")
    return job, part


def result_row(connection: Connection, id: str) -> AnyRow:
    job_id, part = split_part(id)
    row = connection.execute(select(results).where(results.c.job == job_id)).first()
    if row is None:
        job = job_row(connection, job_id)
        if job.status in UNFINISHED:
            message = f"Job {job_id} is still {job.status}; wait for it with ?wait=SECONDS."
            raise ConflictError("not_finished", message)
        raise ConflictError("no_result", f"Job {job_id} has no result: {job.error}")
    if part not in row.views:
        raise NotFoundError(
            "part", part, f"{job_id} has {', '.join(filter(None, row.views)) or 'none'}"
        )
    return row


def get_result(connection: Connection, id: str) -> dict[str, Any]:
    row = result_row(connection, id)
    return {"job": id, **row.views[split_part(id)[1]], "provenance": row.provenance}


def input_provenance(connection: Connection, id: str) -> dict[str, Any]:
    """Datasets and jobs get the same keys, so that MATLAB reads a list of them as one struct."""
    if id.startswith(DATASET_PREFIX):
        row = dataset_row(connection, id)
        identity = {name: getattr(row, name) for name in ("sha256", "options", "reader_version")}
        return {"id": id, "name": row.name, "analysis": "", **identity, "provenance": None}
    job = job_row(connection, split_part(id)[0])
    return {
        "id": id,
        "name": job.name,
        "analysis": job.analysis,
        "sha256": "",
        "options": {},
        "reader_version": "",
        "provenance": result_row(connection, id).provenance,
    }


def locate(store: Store, id: str) -> dict[str, Any]:
    """What a process without the database needs to open this dataset or result."""
    with store.database.connection() as connection:
        if id.startswith(DATASET_PREFIX):
            row = dataset_row(connection, id)
            found = attributes_of(connection, [id])[id]
            key, rest = row.parsed, {"name": row.name, "attributes": list(map(asdict, found))}
        else:
            row = result_row(connection, id)
            # A reused result's files are shared, but its parameters name its own inputs.
            record = row.record | {"parameters": row.provenance["parameters"]}
            key, rest = row.bundle, {"record": record, "part": split_part(id)[1]}
    if not (folder := intact_folder(store, key)):
        remedy = "upload the file again" if id.startswith(DATASET_PREFIX) else "rerun the job"
        raise ConflictError(
            "files_lost", f"The stored files of {id} are missing or cut short; {remedy}."
        )
    return {"folder": str(folder), **rest}


def finished_points(connection: Connection, sweep: AnyRow) -> list[dict[str, Any]]:
    """Each point of a sweep, with its job's values and warnings, or the reason why it has none."""
    query = select(jobs.c.id, jobs.c.error, results.c.record).outerjoin(results)
    found = {row.id: row for row in connection.execute(query.where(jobs.c.sweep == sweep.id))}
    return [
        point
        | {
            "values": row.record["values"] if row and row.record else None,
            "warnings": row.record["warnings"] if row and row.record else [],
            "time_unit": row.record["time_unit"] if row and row.record else "",
            "error": row.error if row else "The job was deleted.",
        }
        for point in sweep.points
        for row in [found.get(point["job"])]
    ]
