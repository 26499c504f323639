"""Jobs as users see them."""

from collections.abc import Collection
from typing import Any, Literal

from pydantic import BaseModel, Field
from sqlalchemy import ColumnElement, Connection, func, select

from attractory.store.database import timestamp
from attractory.store.errors import NotFoundError
from attractory.store.search import AnyRow, Page, Phrase, Search, datasets_with, page_of
from attractory.store.tables import UNFINISHED, Status, jobs, links


class Job(BaseModel):
    id: str
    analysis: str
    name: str = Field(description="The names of the datasets behind it.")
    status: Status
    progress: float = Field(description="From 0 to 1.")
    stage: str
    attempts: int
    error: str = Field(description="Why it failed, or empty.")
    error_code: str
    user: str
    created: str
    started: str
    finished: str
    sweep: str = Field(description="The sweep that it is a point of, or empty.")
    reused_from: str = Field(description="The identical job whose result it took over, or empty.")
    rerun_of: str = Field(description="The job that it repeats, or empty.")
    reproduced: Literal["", "identical", "close", "different"] = Field(
        description="How a rerun's numbers compare; `close` is within a millionth of their scale."
    )


SHOWN = [column for column in jobs.c if column.name in {*Job.model_fields, "owner"}]


class JobSearch(Search):
    analysis: Phrase = ""
    status: Status | None = None
    input: Phrase = Field("", description="A dataset or job that it rests on, directly or not.")
    sweep: Phrase | None = Field(None, description="A sweep's ID, or empty for jobs outside one.")


def job_row(connection: Connection, id: str) -> AnyRow:
    if row := connection.execute(select(jobs).where(jobs.c.id == id)).first():
        return row
    raise NotFoundError("job", id)


def get_job(connection: Connection, id: str) -> Job:
    return _described(connection, job_row(connection, id))


def list_jobs(connection: Connection, search: JobSearch) -> Page[Job]:
    sources: list[ColumnElement[bool]] = [
        links.c.source.in_(datasets_with(attribute)) for attribute in search.attribute
    ]
    if search.input:
        sources.append(links.c.source == search.input)
    filters: list[ColumnElement[bool]] = [
        jobs.c.id.in_(select(links.c.job).where(source)) for source in sources
    ]
    if search.analysis:
        filters.append(jobs.c.analysis == search.analysis)
    if search.status:
        filters.append(jobs.c.status == search.status)
    if search.sweep is not None:
        filters.append(jobs.c.sweep == search.sweep)
    rows, cursor = page_of(connection, jobs, search, select(*SHOWN).where(*filters))
    return Page[Job](items=[_described(connection, row) for row in rows], next=cursor)


def unfinished_among(connection: Connection, ids: Collection[str]) -> set[str]:
    query = select(jobs.c.id).where(jobs.c.id.in_(ids), jobs.c.status.in_(UNFINISHED))
    return set(connection.scalars(query))


def count_by_status(connection: Connection) -> dict[str, int]:
    counted = connection.execute(select(jobs.c.status, func.count()).group_by(jobs.c.status))
    return dict.fromkeys(Status, 0) | dict(counted.all())


def _described(connection: Connection, row: AnyRow) -> Job:
    fields: dict[str, Any] = dict(zip(row._fields, row, strict=True))
    fields["user"] = fields["owner"]
    for name in ("created", "started", "finished"):
        fields[name] = timestamp(fields[name])
    if fields["analysis"] == "sweep" and fields["status"] == Status.QUEUED:
        points = select(func.count(), func.count(jobs.c.finished)).where(jobs.c.sweep == row.id)
        total, done = connection.execute(points).one()
        fields |= {"progress": done / (total + 1), "stage": f"{done} of {total} points done"}
    return Job.model_validate(fields)
