"""Every error leaves as RFC 9457 JSON."""

import errno
import json
from http import HTTPStatus
from typing import Any

import structlog
from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel, Field
from sqlalchemy import exc
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from attractory.analyses.parameters import explained
from attractory.core.errors import InputError
from attractory.store import errors

MEDIA_TYPE = "application/problem+json"
STATUS_OF_ERROR: dict[type, int] = {
    errors.UnauthorizedError: 401,
    errors.ForbiddenError: 403,
    errors.NotFoundError: 404,
    errors.ConflictError: 409,
    errors.TooLargeError: 413,
    errors.BusyError: 429,
}
STATUS_OF_CODE = {"internal_error": 500, "disk_full": 507}
HEADERS = {
    401: {"WWW-Authenticate": "Bearer"},
    429: {"Retry-After": "5"},
    503: {"Retry-After": "2"},
}
NOT_JSON = 'The body must be one flat JSON object, such as {"input": "ds_…"}.'


class Problem(BaseModel):
    title: str
    status: int
    code: str = Field(description="A fixed name for the kind of error.")
    detail: str = Field(description="The cause, and what to do.")


def documented(*statuses: int) -> dict[int | str, dict[str, Any]]:
    content = {MEDIA_TYPE: {"schema": {"$ref": "#/components/schemas/Problem"}}}
    return {s: {"description": HTTPStatus(s).phrase, "content": content} for s in statuses}


def problem(status: int, code: str, detail: str) -> Response:
    body = {"title": HTTPStatus(status).phrase, "status": status, "code": code, "detail": detail}
    return Response(json.dumps(body), status, HEADERS.get(status), MEDIA_TYPE)


def as_problem(error: Exception) -> Response:
    match error:
        case InputError(code=code):
            status = STATUS_OF_ERROR.get(type(error)) or STATUS_OF_CODE.get(code, 422)
            return problem(status, code, str(error))
        case HTTPException(__cause__=InputError() as cause):
            return as_problem(cause)
        case RequestValidationError():
            return _invalid(error)
        case HTTPException():
            return _from_router(error)
        case ClientDisconnect():
            return problem(422, "cut_short", "The connection closed before the body was complete.")
        case OSError(errno=errno.ENOSPC | errno.EDQUOT):
            return problem(507, "disk_full", "The server's disk is full; free space and try again.")
        case exc.OperationalError() if _is_full(error):
            return problem(507, "disk_full", "The database's disk is full; free space and retry.")
        case exc.OperationalError() | exc.TimeoutError():
            structlog.get_logger().warning("database is down", cause=str(error).splitlines()[0])
            return problem(503, "database_down", "The database does not answer; try again shortly.")
        case ConnectionError():
            structlog.get_logger().warning("storage is down", cause=str(error))
            return problem(
                503, "storage_down", "The file storage does not answer; try again shortly."
            )
    structlog.get_logger().error("request failed", exc_info=error)
    return problem(500, "internal_error", "A fault in attractory stopped the request; see its log.")


def install(app: FastAPI) -> None:
    """Replace FastAPI's own two handlers. All other errors reach the gate."""

    async def handle(_: Request, error: Exception) -> Response:
        return as_problem(error)

    app.add_exception_handler(RequestValidationError, handle)
    app.add_exception_handler(HTTPException, handle)


def _invalid(error: RequestValidationError) -> Response:
    found = [entry | {"loc": entry["loc"][1:]} for entry in error.errors()]
    if found[0]["type"] == "json_invalid":
        return problem(
            422, "bad_json", f"{NOT_JSON} The fault is at character {found[0]['loc'][0]}."
        )
    if not found[0]["loc"] and found[0]["type"] != "value_error":
        return problem(422, "bad_json", NOT_JSON)
    return problem(422, "bad_parameter", explained(found))


def _from_router(error: HTTPException) -> Response:
    match error.status_code:
        case 404:
            return problem(404, "not_found", "There is no such route; /docs lists them.")
        case 405:
            response = problem(405, "wrong_method", "This route takes another method; see /docs.")
            response.headers.update(error.headers or {})
            return response
        case 400 if isinstance(error.__cause__, ValueError | RecursionError):
            return problem(422, "bad_json", NOT_JSON)
    return problem(422, "bad_request", f"{error.detail.rstrip('.')}.")


def _is_full(error: exc.OperationalError) -> bool:
    is_sqlite_full = getattr(error.orig, "sqlite_errorname", "") == "SQLITE_FULL"
    return is_sqlite_full or getattr(error.orig, "sqlstate", "") == "53100"
