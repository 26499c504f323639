"""Every change of a stored job's state. The attempt number fences all that a worker does."""

from functools import cache
from typing import Any

from sqlalchemy import ColumnElement, Connection, Update, exists, func, insert, select, update

from attractory.store import bundles, presence
from attractory.store.bundles import Bundle
from attractory.store.database import Now
from attractory.store.jobs import Job, get_job, job_row
from attractory.store.search import AnyRow
from attractory.store.store import Store
from attractory.store.tables import UNFINISHED, Status, jobs, links, results, users
from attractory.store.users import User, charge


def claim(store: Store, worker: str) -> AnyRow | None:
    """Start the job whose owner has the fewest running, and was served the longest ago."""
    start = _start_of_fairest(worker, store.settings.job_memory, store.settings.lease_seconds)
    with store.database.connection() as connection:
        if job := connection.execute(start).first():
            served = update(users).where(users.c.name == job.owner).values(last_served=Now())
            connection.execute(served)
        return job


@cache
def _start_of_fairest(worker: str, memory: int, lease_seconds: float) -> Update:
    """Kept, as building it takes longer than running it."""
    queued, source, running = jobs.alias(), jobs.alias(), jobs.alias()
    waits = exists().where(
        links.c.job == queued.c.id, links.c.source == source.c.id, source.c.status.in_(UNFINISHED)
    )
    load = (
        select(running.c.owner, func.count().label("jobs"))
        .where(running.c.status == Status.RUNNING)
        .group_by(running.c.owner)
        .subquery()
    )
    # A job too large for every worker is taken all the same, so that it ends with that reason.
    fits = (queued.c.memory <= memory) | (queued.c.memory > presence.largest_memory())
    fairest = (
        select(queued.c.id)
        .join(users, users.c.name == queued.c.owner)
        .outerjoin(load, load.c.owner == queued.c.owner)
        .where(queued.c.status == Status.QUEUED, fits, ~waits)
        .order_by(func.coalesce(load.c.jobs, 0), users.c.last_served, queued.c.id)
        .limit(1)
        .with_for_update(skip_locked=True, of=queued)
    )
    return (
        update(jobs)
        .where(jobs.c.id == fairest.scalar_subquery(), jobs.c.status == Status.QUEUED)
        .values(status=Status.RUNNING, attempts=jobs.c.attempts + 1, worker=worker)
        .values(started=Now(), lease_until=Now() + lease_seconds, progress=0, stage="starting")
        .returning(jobs)
    )


def heartbeat(store: Store, job: AnyRow, progress: float, stage: str) -> bool:
    """Renew the lease. False means that the job was cancelled, deleted or given to another."""
    with store.database.connection() as connection:
        until = Now() + store.settings.lease_seconds
        return _change(connection, _held(job), lease_until=until, progress=progress, stage=stage)


def succeed(
    store: Store, job: AnyRow, bundle: Bundle, result: dict[str, Any], verdict: str
) -> bool:
    """Store the result if the attempt still holds the job. It is safe to call this again."""
    with store.database.transaction() as transaction:
        if held := _end(transaction, _held(job), Status.SUCCEEDED, progress=1, reproduced=verdict):
            bundles.attach(transaction, bundle)
            files = {"bundle": bundle.key, "bytes": bundle.bytes}
            transaction.execute(insert(results).values(job=job.id, **files, **result))
            charge(transaction, job.owner, bundle.bytes)
        else:
            bundles.release(transaction, bundle.key)
        return held


def fail(store: Store, job: AnyRow, code: str, message: str) -> None:
    with store.database.connection() as connection:
        _end(connection, _held(job), Status.FAILED, error_code=code, error=message)


def release(store: Store, job: AnyRow) -> None:
    """Hand the job back at no cost to it, because its worker is shutting down."""
    with store.database.connection() as connection:
        _change(connection, _held(job), status=Status.QUEUED, progress=0, stage="queued")


def interrupt(store: Store, job: AnyRow, cause: str) -> None:
    _retry_or_fail(store, _held(job), cause)


def requeue_expired(store: Store) -> bool:
    expired = (jobs.c.status == Status.RUNNING) & (jobs.c.lease_until < Now())
    return _retry_or_fail(store, expired, "its worker stopped answering")


def cancel(store: Store, user: User, id: str) -> Job:
    """A job that has ended stays as it is. A sweep's points are cancelled with it."""
    with store.database.transaction() as transaction:
        user.must_own(job_row(transaction, id).owner, id)
        stop(transaction, user, id)
        return get_job(transaction, id)


def stop(transaction: Connection, user: User, id: str) -> None:
    which = ((jobs.c.id == id) | (jobs.c.sweep == id)) & jobs.c.status.in_(UNFINISHED)
    message = f"It was cancelled by {user.name}."
    _end(transaction, which, Status.CANCELLED, error_code="cancelled", error=message)


def _retry_or_fail(store: Store, which: ColumnElement[bool], cause: str) -> bool:
    most = store.settings.interruptions
    spent = jobs.c.interruptions + 1 >= most
    message = f"The job was interrupted {most} times, the last time because {cause}."
    with store.database.connection() as connection:
        _end(connection, which & spent, Status.FAILED, error_code="interrupted", error=message)
        again = {"interruptions": jobs.c.interruptions + 1, "stage": f"queued again: {cause}"}
        return _change(connection, which & ~spent, status=Status.QUEUED, progress=0, **again)


def _held(job: AnyRow) -> ColumnElement[bool]:
    held: ColumnElement[bool] = (jobs.c.id == job.id) & (jobs.c.attempts == job.attempts)
    return held & (jobs.c.status == Status.RUNNING)


def _end(connection: Connection, which: ColumnElement[bool], status: Status, **more: Any) -> bool:
    return _change(connection, which, status=status, stage=status, finished=Now(), **more)


def _change(connection: Connection, which: ColumnElement[bool], **values: Any) -> bool:
    return connection.execute(update(jobs).where(which).values(values)).rowcount > 0
