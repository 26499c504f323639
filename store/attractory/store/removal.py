"""Deleting datasets and jobs. With `force`, what rests on them stays, but cannot be rerun."""

from sqlalchemy import Connection, delete, func, select, update

from attractory.store import bundles, lifecycle
from attractory.store.datasets import dataset_row
from attractory.store.errors import ConflictError
from attractory.store.jobs import job_row
from attractory.store.store import Store
from attractory.store.tables import UNFINISHED, Status, datasets, jobs, links, results
from attractory.store.users import User, charge

MOST_NAMED = 20


def delete_dataset(store: Store, user: User, id: str, *, force: bool) -> None:
    with store.database.transaction() as transaction:
        row = dataset_row(transaction, id)
        _check_removable(transaction, user, row.owner, id, force)
        transaction.execute(delete(datasets).where(datasets.c.id == id))
        bundles.release(transaction, row.original, row.parsed)
        charge(transaction, row.owner, -row.bytes)


def delete_job(store: Store, user: User, id: str, *, force: bool) -> None:
    with store.database.transaction() as transaction:
        owner = job_row(transaction, id).owner
        _check_removable(transaction, user, owner, id, force)
        lifecycle.stop(transaction, user, id)
        result = transaction.execute(select(results).where(results.c.job == id)).first()
        transaction.execute(delete(jobs).where(jobs.c.id == id))
        # A sweep's points stay, and must not be hidden behind a sweep that is gone.
        transaction.execute(update(jobs).where(jobs.c.sweep == id).values(sweep=""))
        if result:
            bundles.release(transaction, result.bundle)
            charge(transaction, owner, -result.bytes)


def _check_removable(transaction: Connection, user: User, owner: str, id: str, force: bool) -> None:
    user.must_own(owner, id)
    if force:
        return
    dependants = transaction.execute(
        select(jobs.c.id, jobs.c.analysis, func.count().over().label("total"))
        .join(links)
        .where(links.c.source == id, jobs.c.status.in_([*UNFINISHED, Status.SUCCEEDED]))
        .order_by(jobs.c.id)
        .limit(MOST_NAMED)
    ).all()
    if dependants:
        named = ", ".join(f"{row.id} ({row.analysis})" for row in dependants)
        if more := dependants[0].total - len(dependants):
            named += f" and {more:,} more"
        raise ConflictError(
            "has_dependants",
            f"{id} is needed by {named}; delete those first, or add force=true, which keeps "
            "their results but leaves them impossible to rerun.",
        )
