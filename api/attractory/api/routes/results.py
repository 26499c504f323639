"""A finished job's result, and the files that are made from results and datasets."""

from contextlib import ExitStack
from functools import partial
from typing import Annotated, Any, Literal

from anyio import to_thread
from fastapi import APIRouter, Query, Response
from fastapi.responses import FileResponse, JSONResponse
from pydantic import BaseModel, ConfigDict, Field
from starlette.types import Receive, Scope, Send

from attractory.api.problems import documented
from attractory.api.schemas import any_result
from attractory.api.service import Lab, Service
from attractory.store import datasets, results
from attractory.store.errors import NotFoundError

router = APIRouter(prefix="/v1", tags=["Results"], responses=documented(404, 409, 429, 507))

BINARY = "application/octet-stream"
MEDIA_TYPES = {
    "nc": "application/x-netcdf",
    "mat": BINARY,
    "npz": BINARY,
    "npy": BINARY,
    "csv": "text/csv",
    "json": "application/json",
    "png": "image/png",
    "svg": "image/svg+xml",
    "pdf": "application/pdf",
    "html": "text/html",
}
SHOWN_IN_BROWSER = ("json", "png", "svg", "pdf", "html")
NO_SCRIPTS = "default-src 'none'; img-src data:; style-src 'unsafe-inline'; frame-ancestors 'none'"

type ArrayFormat = Literal["npy", "csv", "json"]
type RowNumber = Annotated[int, Field(ge=-(2**53), le=2**53)]


class Rows(BaseModel):
    model_config = ConfigDict(extra="forbid")

    start: RowNumber | None = Field(
        None, description="The first row, from 0; negative from the end."
    )
    stop: RowNumber | None = Field(None, description="The row after the last.")
    step: int = Field(1, ge=1, le=2**53, description="Every n-th row.")


class MadeFile(FileResponse):
    """A file in a scratch folder, which goes once it is sent, or once sending fails."""

    cleanup: ExitStack
    # Each chunk costs a trip to a thread.
    chunk_size = 2**20

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        # Each request makes the file anew, so ranges of two replies might not fit together.
        self.headers["accept-ranges"] = "none"
        whole = [header for header in scope["headers"] if header[0] != b"range"]
        with self.cleanup:
            await super().__call__({**scope, "headers": whole}, receive, send)


def _files(*formats: str) -> dict[str, Any]:
    content: dict[str, Any] = {MEDIA_TYPES[format]: {} for format in formats}
    return {"response_class": Response, "responses": {200: {"content": content}}}


@router.get("/jobs/{id}/result", response_model=any_result())
async def get_result(id: str, lab: Lab) -> Response:
    """Here and below, `<job>.<part>` stands for one part of an `explore` job."""
    return JSONResponse(await lab.read(results.get_result, id))


@router.get("/jobs/{id}/result.{format}", **_files("nc", "mat", "npz"))
async def export_result(id: str, format: Literal["nc", "mat", "npz"], lab: Lab) -> Response:
    """All values, arrays and provenance in one file."""
    result = await lab.read(results.get_result, id)
    return await _made(lab, "export", f"{id}.{format}", result=result, format=format)


@router.get("/jobs/{id}/report.html", **_files("html"))
async def get_report(id: str, lab: Lab) -> Response:
    """Findings, figures, warnings, method and provenance in one file."""
    return await _made(lab, "report", f"{id}.html", result=await lab.read(results.get_result, id))


@router.get("/jobs/{id}/figures/{name}.{format}", **_files("png", "svg", "pdf"))
async def get_figure(
    id: str, name: str, format: Literal["png", "svg", "pdf"], lab: Lab
) -> Response:
    _require("figure", name, (await lab.read(results.get_result, id))["figures"])
    return await _made(lab, "figure", f"{name}.{format}", job=id, name=name, format=format)


@router.get("/jobs/{id}/arrays/{name}.{format}", **_files("npy", "csv", "json"))
async def get_array(
    id: str, name: str, format: ArrayFormat, rows: Annotated[Rows, Query()], lab: Lab
) -> Response:
    """As JSON it is nested lists, with null for what is missing."""
    result = await lab.read(results.get_result, id)
    _require("array", name, [entry["name"] for entry in result["arrays"]])
    return await _array(lab, id, name, format, rows)


@router.get("/datasets/{id}/arrays/{name}.{format}", **_files("npy", "csv", "json"))
async def get_dataset_array(
    id: str,
    name: Literal["values", "time"],
    format: ArrayFormat,
    rows: Annotated[Rows, Query()],
    lab: Lab,
) -> Response:
    """The dataset as it was read."""
    await lab.read(datasets.dataset_row, id)
    return await _array(lab, id, name, format, rows)


def _require(what: str, name: str, there: list[str]) -> None:
    if name not in there:
        raise NotFoundError(what, name, f"this result has {', '.join(there) or 'none'}")


async def _array(lab: Service, id: str, name: str, format: str, rows: Rows) -> Response:
    window = [rows.start, rows.stop, rows.step]
    return await _made(
        lab, "array", f"{name}.{format}", source=id, name=name, rows=window, format=format
    )


async def _made(lab: Service, task: str, file_name: str, /, **arguments: Any) -> Response:
    format = file_name.rpartition(".")[2]
    with ExitStack() as stack:
        scratch = stack.enter_context(lab.store.storage.scratch())
        out = scratch / f"out.{format}"
        make = partial(lab.errand, task, scratch, out=str(out), **arguments)
        await to_thread.run_sync(make, limiter=lab.drawers if task == "figure" else lab.writers)
        response = MadeFile(
            out,
            headers={"Content-Security-Policy": NO_SCRIPTS} if format in ("html", "svg") else None,
            media_type=MEDIA_TYPES[format],
            filename=file_name,
            content_disposition_type="inline" if format in SHOWN_IN_BROWSER else "attachment",
        )
        response.cleanup = stack.pop_all()
        return response
