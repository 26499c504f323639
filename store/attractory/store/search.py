"""Filters and pages for lists."""

from datetime import UTC, datetime, time, timedelta
from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field
from sqlalchemy import Connection, Row, Select, Table, select

from attractory.store.tables import attributes

type Phrase = Annotated[str, Field(max_length=1000)]
type AnyRow = Row[*tuple[Any, ...]]


class Search(BaseModel):
    model_config = ConfigDict(extra="forbid")

    name: Phrase = Field("", description="Part of the name, in any letter case.")
    attribute: list[Phrase] = Field(
        [], max_length=20, description="`name` or `name=value`, of a dataset or a job's dataset."
    )
    user: Phrase = Field("", description="The owner.")
    since: datetime | None = Field(None, description="Made at or after this; UTC unless it says.")
    until: datetime | None = Field(None, description="Made up to this; a bare day is included.")
    limit: int = Field(50, ge=1, le=1000)
    cursor: Phrase = Field("", description="The `next` of the page before.")


class Page[T](BaseModel):
    items: list[T]
    next: str = Field(description="The `cursor` of the next page; empty on the last.")


def datasets_with(attribute: str) -> Select[str]:
    name, has_value, value = attribute.partition("=")
    found = select(attributes.c.dataset).where(attributes.c.name == name)
    return found.where(attributes.c.value == value) if has_value else found


def page_of(
    connection: Connection, table: Table, search: Search, query: Select[*tuple[Any, ...]]
) -> tuple[list[AnyRow], str]:
    """The query's rows that match the search, newest first, and the cursor after them."""
    if search.name:
        query = query.where(table.c.name.icontains(search.name, autoescape=True))
    if search.user:
        query = query.where(table.c.owner == search.user)
    if search.since:
        query = query.where(table.c.created >= _seconds(search.since))
    if search.until:
        whole_day = timedelta(days=search.until.time() == time.min).total_seconds()
        query = query.where(table.c.created <= _seconds(search.until) + whole_day)
    if search.cursor:
        query = query.where(table.c.id < search.cursor)
    rows = list(connection.execute(query.order_by(table.c.id.desc()).limit(search.limit + 1)))
    return rows[: search.limit], rows[-2].id if len(rows) > search.limit else ""


def _seconds(moment: datetime) -> float:
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
