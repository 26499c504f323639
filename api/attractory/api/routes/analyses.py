"""The list of analyses, and a typed route to submit each."""

from collections.abc import Awaitable, Callable
from functools import cache
from typing import Annotated, Any

from fastapi import APIRouter, Body, Query, Request
from pydantic import BaseModel, Field

from attractory.analyses.catalog import analyses
from attractory.analyses.seam import Analysis
from attractory.api.problems import documented
from attractory.api.routes.jobs import Delivery, IdempotencyKey, accept
from attractory.api.service import Caller, Lab
from attractory.store.errors import NotFoundError
from attractory.store.jobs import Job
from attractory.store.search import Page
from attractory.store.submission import Submission

router = APIRouter(prefix="/v1/analyses", tags=["Analyses"])


class ReusingDelivery(Delivery):
    reuse: bool = Field(True, description="Take over the result of an identical job, if any.")


class FigureInfo(BaseModel):
    name: str
    caption: str


class AnalysisInfo(BaseModel):
    name: str
    summary: str
    parameters: dict[str, Any] = Field(description="A JSON Schema.")
    figures: list[FigureInfo]


@cache
def _described() -> list[AnalysisInfo]:
    return [
        AnalysisInfo(
            name=analysis.name,
            summary=analysis.summary,
            parameters=analysis.parameters.model_json_schema(),
            figures=[FigureInfo(name=plot.name, caption=plot.caption) for plot in analysis.plots],
        )
        for analysis in analyses().values()
    ]


@router.get("")
async def list_analyses() -> Page[AnalysisInfo]:
    return Page[AnalysisInfo](items=_described(), next="")


def _submitter(analysis: Analysis[Any, Any]) -> Callable[..., Awaitable[Job]]:
    body = Body(openapi_examples={"usual": {"value": dict(analysis.example)}})

    async def submit(
        parameters: Annotated[analysis.parameters, body],  # type: ignore[name-defined]
        request: Request,
        lab: Lab,
        user: Caller,
        delivery: Annotated[ReusingDelivery, Query()],
        idempotency_key: IdempotencyKey = None,
    ) -> Job:
        submission = Submission(analysis, parameters, user.name, delivery.reuse, idempotency_key)
        return await accept(request, lab, submission, delivery.wait)

    return submit


for _name, _analysis in analyses().items():
    router.add_api_route(
        f"/{_name}",
        _submitter(_analysis),
        methods=["POST"],
        name=f"submit_{_name.replace('-', '_')}",
        description=_analysis.summary,
        status_code=202,
        responses=documented(404, 409, 429, 507),
    )


@router.post("/{name}", include_in_schema=False)
async def submit_unknown(name: str) -> None:
    raise NotFoundError("analysis", name, f"there are {', '.join(analyses())}")
