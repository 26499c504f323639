"""Accepting jobs. A job is stored, with all that it rests on, before anyone hears of it."""

from dataclasses import dataclass, replace
from typing import Any

from sqlalchemy import Connection, func, insert, select

from attractory.analyses.catalog import analyses
from attractory.analyses.parameters import Parameters, checked
from attractory.analyses.seam import Analysis, Point
from attractory.core.errors import InputError
from attractory.store import presence
from attractory.store.bundles import DAMAGED
from attractory.store.database import Now
from attractory.store.datasets import attributes_of
from attractory.store.errors import BusyError, ConflictError, NotFoundError
from attractory.store.inputs import MAIN_INPUTS, Input, Resolver, joined_name
from attractory.store.jobs import Job, get_job, job_row
from attractory.store.provenance import provenance
from attractory.store.results import split_part
from attractory.store.search import AnyRow
from attractory.store.settings import GIGABYTE
from attractory.store.store import Store
from attractory.store.tables import UNFINISHED, Status, bundles, jobs, links, new_id, results
from attractory.store.users import user_named
from attractory.store.versions import digest, versions


@dataclass(frozen=True)
class Submission:
    analysis: Analysis[Any, Any]
    parameters: Parameters
    owner: str
    reuse: bool = True
    idempotency_key: str | None = None
    rerun_of: str = ""
    sweep: str = ""


def submit(store: Store, request: Submission) -> tuple[Job, list[str]]:
    """The job, and the IDs of those that this queued."""
    with store.database.transaction() as transaction:
        if earlier := _submitted_before(transaction, request):
            return get_job(transaction, earlier), []
        user_named(store, transaction, request.owner).must_have_room(1)
        id, _ = _add(transaction, request, Resolver(transaction))
        _check_queue(store, transaction, request.owner)
        new = ((jobs.c.id == id) | (jobs.c.sweep == id)) & (jobs.c.status == Status.QUEUED)
        return get_job(transaction, id), list(transaction.scalars(select(jobs.c.id).where(new)))


def rerun_submission(connection: Connection, id: str, owner: str, key: str | None) -> Submission:
    """The recorded parameters, with every automatic choice, to be computed afresh."""
    job = job_row(connection, id)
    record = connection.scalar(select(results.c.provenance).where(results.c.job == id))
    analysis = analyses()[job.analysis]
    parameters = checked(analysis.parameters, record["parameters"] if record else job.parameters)
    return Submission(analysis, parameters, owner, reuse=False, idempotency_key=key, rerun_of=id)


def _submitted_before(transaction: Connection, request: Submission) -> str | None:
    if request.idempotency_key is None:
        return None
    mine = (jobs.c.owner == request.owner) & (jobs.c.idempotency_key == request.idempotency_key)
    row = transaction.execute(select(jobs).where(mine)).first()
    asked = (request.analysis.name, request.parameters.model_dump(mode="json"), request.rerun_of)
    if row and (row.analysis, row.parameters, row.rerun_of) != asked:
        raise InputError(
            "idempotency_key_reused",
            f"This Idempotency-Key was used for a different request, job {row.id}; use a new key.",
        )
    return row.id if row else None


def _check_queue(store: Store, transaction: Connection, owner: str) -> None:
    waiting = select(func.count()).where(jobs.c.status.in_(UNFINISHED), jobs.c.owner == owner)
    if transaction.execute(waiting).scalar_one() > store.settings.queued_jobs:
        raise BusyError(
            "queue_full",
            f"One user may have {store.settings.queued_jobs:,} unfinished jobs; wait for some to "
            "end, or cancel them.",
        )


def _add(transaction: Connection, request: Submission, resolve: Resolver) -> tuple[str, set[str]]:
    """The new job's ID, and all that it rests on."""
    id, analysis, parameters = new_id("job_"), request.analysis, request.parameters
    inputs = resolve(parameters)
    sizes = [size for i in inputs if i.parameter in MAIN_INPUTS for size in i.sizes]
    sources = {source for i in inputs for source in i.sources}
    given = parameters.model_dump(mode="json")
    row: dict[str, Any] = {
        "name": joined_name(inputs),
        "fingerprint": _fingerprint(analysis.name, given, inputs),
        "sizes": [(size.rows, size.width) for size in sizes],
        "memory": min(int(analysis.memory(parameters, sizes)), 2**62),
        "status": Status.QUEUED,
        "stage": "queued" if all(i.ready for i in inputs) else "waiting for its input",
    }
    own_inputs = {i.parameter: given[i.parameter] for i in inputs if not analysis.points}
    twin = None
    if analysis.points:
        row["points"] = _add_points(transaction, request, id, sources, resolve)
    elif request.reuse and all(i.ready for i in inputs):
        twin = _finished_twin(transaction, row["fingerprint"])
    if twin and not _rests_on(analysis, twin.provenance["parameters"] | own_inputs, sources):
        twin = None
    if twin:
        row |= {"status": Status.SUCCEEDED, "progress": 1, "stage": "reused an identical result"}
        row |= {"reused_from": twin.job, "started": Now(), "finished": Now()}
    else:
        _check_memory(transaction, row["memory"])
    _insert(transaction, request, id, given, row)
    if sources:
        transaction.execute(insert(links), [{"job": id, "source": source} for source in sources])
    if twin:
        _take_over(transaction, id, twin, own_inputs)
    return id, sources


def _insert(
    transaction: Connection,
    request: Submission,
    id: str,
    given: dict[str, Any],
    row: dict[str, Any],
) -> None:
    transaction.execute(
        insert(jobs).values(
            id=id,
            analysis=request.analysis.name,
            parameters=given,
            owner=request.owner,
            idempotency_key=request.idempotency_key,
            rerun_of=request.rerun_of,
            sweep=request.sweep,
            created=Now(),
            **row,
        )
    )


def _fingerprint(analysis: str, given: dict[str, Any], inputs: list[Input]) -> str:
    settings = given | dict.fromkeys(i.parameter for i in inputs)
    return digest([analysis, settings, [(i.parameter, i.fingerprint) for i in inputs], versions()])


def _check_memory(transaction: Connection, needed: int) -> None:
    if (most := presence.most_memory(transaction)) and needed > most:
        raise InputError(
            "too_much_memory",
            f"This job needs about {needed / GIGABYTE:.3g} GB of memory and a worker has "
            f"{most / GIGABYTE:.3g} GB; select fewer rows or columns, or use a stride.",
        )


def _finished_twin(transaction: Connection, fingerprint: str) -> AnyRow | None:
    intact = select(results).join(jobs).join(bundles).where(bundles.c.digest != DAMAGED)
    same = intact.where(jobs.c.fingerprint == fingerprint)
    twin = transaction.execute(same.order_by(jobs.c.id).limit(1)).first()
    return twin if twin and twin.provenance["versions"] == versions() else None


def _rests_on(analysis: Analysis[Any, Any], recorded: dict[str, Any], sources: set[str]) -> bool:
    """A run may have chosen an ID, as `mao` takes on the weights of an earlier comparison."""
    return all(split_part(r.id)[0] in sources for r in analysis.parameters.references_in(recorded))


def _take_over(transaction: Connection, id: str, twin: AnyRow, own_inputs: dict[str, Any]) -> None:
    """Share the twin's files. The record keeps where and when the numbers were computed."""
    computed = twin.provenance
    record = provenance(transaction, job_row(transaction, id), computed["parameters"] | own_inputs)
    record |= {name: computed[name] for name in ("worker", "started", "finished")}
    shared = twin._asdict() | {"job": id, "bytes": 0, "provenance": record}
    transaction.execute(insert(results).values(shared))


def _add_points(
    transaction: Connection, sweep: Submission, id: str, sources: set[str], resolve: Resolver
) -> list[dict[str, Any]]:
    """Submit each point as an ordinary job. One that is refused is stored as failed."""
    assert sweep.analysis.points
    ids = [reference.id for reference in sweep.parameters.references()]
    points: list[Point] = sweep.analysis.points(sweep.parameters, attributes_of(transaction, ids))
    added, refusals = [], []
    for point in points:
        analysis = analyses()[point.analysis]
        request = replace(sweep, analysis=analysis, idempotency_key=None, rerun_of="", sweep=id)
        try:
            request = replace(request, parameters=checked(analysis.parameters, point.parameters))
            job, behind = _add(transaction, request, resolve)
        except NotFoundError, ConflictError:
            raise
        except InputError as refusal:
            refusals.append(refusal)
            job, behind = new_id("job_"), set()
            row = {"name": "", "fingerprint": "", "sizes": [], "memory": 0, "finished": Now()}
            row |= {"status": Status.FAILED, "error": str(refusal), "error_code": refusal.code}
            _insert(transaction, request, job, point.parameters, row)
        added.append({"x": point.x, "job": job})
        sources |= {job, *behind}
    if len(refusals) == len(points):
        raise refusals[0]
    return added
