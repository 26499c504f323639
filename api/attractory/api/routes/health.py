"""Routes for whoever watches the server."""

from collections.abc import Callable, Mapping
from typing import Literal

from fastapi import APIRouter, Request, Response
from fastapi.responses import PlainTextResponse
from prometheus_client import CONTENT_TYPE_LATEST
from pydantic import BaseModel
from sqlalchemy.exc import SQLAlchemyError

from attractory.api.problems import documented, problem
from attractory.api.service import Lab
from attractory.store import presence
from attractory.store.errors import SetupError

router = APIRouter(tags=["Health"])


class Health(BaseModel):
    status: Literal["ok"]


@router.get("/health")
async def get_health() -> Health:
    """Answers once requests can be served."""
    return Health(status="ok")


@router.get("/ready", response_model=Health, responses=documented(503))
def get_readiness(lab: Lab) -> Health | Response:
    """Checks the database, the storage, the broker and the workers, and names what is down."""
    store = lab.store

    def check_workers() -> None:
        with store.database.connection() as connection:
            if not presence.count(connection):
                raise ConnectionError

    down = _down({"database": lambda: store.database.connection().close()})
    if not down:  # these two are known through the database
        down = _down({"storage": store.check_pairing, "workers": check_workers})
    if down := down + _down(lab.checks):
        return problem(503, "not_ready", f"Down: {', '.join(down)}.")
    return Health(status="ok")


@router.get("/metrics", response_class=PlainTextResponse, responses=documented(401, 503))
async def get_metrics(request: Request, lab: Lab) -> Response:
    """For Prometheus, which must send a token."""
    return Response(await lab.read(request.app.state.metrics.text), media_type=CONTENT_TYPE_LATEST)


def _down(checks: Mapping[str, Callable[[], object]]) -> list[str]:
    down = []
    for part, check in checks.items():
        try:
            check()
        except SQLAlchemyError, OSError, SetupError:
            down.append(part)
    return down
