"""Which workers are alive, and how large a job each can take."""

from sqlalchemy import Connection, ScalarSelect, delete, func, insert, select, update

from attractory.store.database import Now
from attractory.store.store import Store
from attractory.store.tables import workers

PRESENT = workers.c.present_until > Now()


def check_in(store: Store, name: str) -> None:
    until = Now() + store.settings.lease_seconds
    with store.database.connection() as connection:
        renewal = update(workers).where(workers.c.name == name).values(present_until=until)
        if not connection.execute(renewal).rowcount:
            connection.execute(delete(workers).where(~PRESENT))
            memory = store.settings.job_memory
            connection.execute(
                insert(workers).values(name=name, memory=memory, present_until=until)
            )


def check_out(store: Store, name: str) -> None:
    with store.database.connection() as connection:
        connection.execute(delete(workers).where(workers.c.name == name))


def count(connection: Connection, prefix: str = "") -> int:
    named = workers.c.name.startswith(prefix, autoescape=True)
    return connection.execute(select(func.count()).where(PRESENT, named)).scalar_one()


def largest_memory() -> ScalarSelect[int]:
    return select(func.coalesce(func.max(workers.c.memory), 0)).where(PRESENT).scalar_subquery()


def most_memory(connection: Connection) -> int:
    """0 when no worker is there."""
    return connection.execute(select(largest_memory())).scalar_one()
