"""Following, cancelling, repeating and deleting jobs."""

from typing import Annotated

from anyio import to_thread
from fastapi import APIRouter, Header, Query, Request
from pydantic import BaseModel, ConfigDict, Field

from attractory.api.problems import documented
from attractory.api.routes.datasets import Force
from attractory.api.schemas import Deleted
from attractory.api.service import Caller, Lab, Service
from attractory.api.waiting import Waiting
from attractory.store import jobs, lifecycle, removal
from attractory.store.jobs import Job, JobSearch
from attractory.store.search import Page
from attractory.store.submission import Submission, rerun_submission, submit

router = APIRouter(prefix="/v1/jobs", tags=["Jobs"])

Wait = Annotated[
    float,
    Field(ge=0, le=3600, description="Hold the reply until the job ends, up to these seconds."),
]
IdempotencyKey = Annotated[
    str | None,
    Header(min_length=1, max_length=255, description="A retry with this key gets the same job."),
]


class Delivery(BaseModel):
    """Strict, so that a parameter put in the query instead of the body is not passed over."""

    model_config = ConfigDict(extra="forbid")

    wait: Wait = 0


async def accept(request: Request, lab: Service, submission: Submission, wait: float) -> Job:
    job, queued = await to_thread.run_sync(submit, lab.store, submission, limiter=lab.submitters)
    request.state.job = job.id
    for id in queued:
        lab.announce(id)
    return await _ended(request, job, wait)


@router.get("")
async def list_jobs(search: Annotated[JobSearch, Query()], lab: Lab) -> Page[Job]:
    """Newest first."""
    return await lab.read(jobs.list_jobs, search)


@router.get("/{id}", responses=documented(404))
async def get_job(id: str, request: Request, lab: Lab, wait: Wait = 0) -> Job:
    return await _ended(request, await lab.read(jobs.get_job, id), wait)


@router.delete("/{id}", responses=documented(404, 409))
def delete_job(id: str, request: Request, lab: Lab, user: Caller, force: Force = False) -> Deleted:
    """For its owner or an admin. A job that has not ended is stopped."""
    removal.delete_job(lab.store, user, id, force=force)
    request.state.job = id
    return Deleted(id=id, deleted=True)


@router.post("/{id}/cancel", responses=documented(404))
def cancel_job(id: str, request: Request, lab: Lab, user: Caller) -> Job:
    """For its owner or an admin. A job that has ended stays as it is."""
    job = lifecycle.cancel(lab.store, user, id)
    request.state.job = id
    lab.announce(id)  # so that the jobs which wait for it end too
    return job


@router.post("/{id}/rerun", status_code=202, responses=documented(404, 409, 429, 507))
async def rerun_job(
    id: str,
    request: Request,
    lab: Lab,
    user: Caller,
    delivery: Annotated[Delivery, Query()],
    idempotency_key: IdempotencyKey = None,
) -> Job:
    """Compute it again from its record. The new job's `reproduced` says if the numbers match."""
    submission = await lab.read(rerun_submission, id, user.name, idempotency_key)
    return await accept(request, lab, submission, delivery.wait)


async def _ended(request: Request, job: Job, wait: float) -> Job:
    waiting: Waiting = request.app.state.waiting
    return await waiting.until_ended(job, wait)
