"""What only the web page asks for. These routes change with it, so the schema leaves them out."""

import io
from pathlib import Path
from typing import Any

import numpy as np
from anyio import to_thread
from fastapi import APIRouter, Response

from attractory.analyses.parameters import checked
from attractory.analyses.selection import Selection, select
from attractory.api.routes.results import BINARY
from attractory.api.service import Lab
from attractory.core.errors import InputError
from attractory.formats.dataset_files import open_dataset
from attractory.report.outline import Outline, outline
from attractory.store import jobs, results
from attractory.store.tables import DATASET_PREFIX

router = APIRouter(prefix="/v1/page/jobs/{id}", include_in_schema=False)


@router.get("/request")
async def get_request(id: str, lab: Lab) -> dict[str, Any]:
    """As it was submitted, without the automatic choices; a failed job has one too."""
    job = await lab.read(jobs.job_row, id)
    return {"analysis": job.analysis, "parameters": job.parameters}


@router.get("/outline")
async def get_outline(id: str, lab: Lab) -> Outline:
    return await to_thread.run_sync(outline, await lab.read(results.get_result, id))


@router.get("/column.npy")
async def get_column(id: str, name: str, lab: Lab) -> Response:
    """One column of the job's dataset, as it was read, at the rows that the job selected."""
    parameters = (await lab.read(results.get_result, id))["provenance"]["parameters"]
    if not (source := parameters.get("input", "")).startswith(DATASET_PREFIX):
        raise InputError("wrong_input", f"{id} did not read one dataset, so it has no columns.")
    rows = {key: parameters[key] for key in ("start", "stop", "stride")}
    selection = checked(Selection, rows | {"columns": name})

    def read() -> bytes:
        place = results.locate(lab.store, source)
        selected = select(open_dataset(Path(place["folder"]), place["name"]), selection)
        if selected.shape[1] > 1:
            raise InputError("bad_parameter", f"{name} is a whole field; name one of its points.")
        file = io.BytesIO()
        np.save(file, selected.load().ravel())
        return file.getvalue()

    return Response(await to_thread.run_sync(read, limiter=lab.readers), media_type=BINARY)
