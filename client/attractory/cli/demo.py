"""Loads the two synthetic flows, as ordinary uploads, and analyses them."""

import hashlib
from typing import Any

import numpy as np
import structlog

from attractory.analyses.catalog import analyses
from attractory.api.service import Service
from attractory.core.errors import InputError
from attractory.core.flows.convection import RINGS, convection
from attractory.core.flows.wakes import wakes
from attractory.formats.dataset import Attribute
from attractory.formats.options import ReadOptions
from attractory.store.datasets import ORIGINAL_FILE, Upload, add_dataset, list_datasets
from attractory.store.search import Search
from attractory.store.submission import Submission, submit
from attractory.store.users import FIRST_USER
from attractory.store.versions import digest

MARK = "source=synthetic demo"


def load_demo(service: Service) -> None:
    """Adds only what an earlier start has not."""
    try:
        _load_convection(service)
        _load_wakes(service)
    except (InputError, OSError) as error:
        structlog.get_logger().error("the demo could not be loaded", cause=str(error))


def _load_convection(service: Service) -> None:
    flow = convection()
    arrays = {"time": flow.timeline.time, "values": flow.values, "columns": flow.columns}
    data = _upload(service, "synthetic convection", {}, arrays)
    embedding = _submit(service, "diffusion-map", input=data)
    _submit(service, "transition-matrix", input=embedding)
    _submit(service, "langevin", input=embedding)
    _submit(service, "explore", input=data, rings=len(RINGS))


def _load_wakes(service: Service) -> None:
    flow = wakes()
    x, y = flow.points.T.reshape(2, *flow.shape)
    grid = {"x": x, "y": y, "weights": flow.areas.reshape(flow.shape)}
    runs = [
        _upload(
            service,
            f"synthetic wake {run.name}",
            {"drag": run.drag, "lift": run.lift},
            {"time": run.timeline.time, "u": run.values.reshape(-1, *flow.shape), **grid},
        )
        for run in flow.runs
    ]
    _submit(service, "mao", inputs=runs, clusters=50)


def _upload(service: Service, name: str, numbers: dict[str, float], arrays: dict[str, Any]) -> str:
    with service.store.database.connection() as connection:
        loaded = list_datasets(connection, Search(attribute=[MARK])).items
    if earlier := [dataset.id for dataset in loaded if dataset.name == name]:
        return earlier[0]
    attributes = [Attribute(key, f"{number:.4g}") for key, number in numbers.items()]
    attributes.append(Attribute(*MARK.split("=")))
    with service.store.storage.scratch() as scratch:
        (folder := scratch / "received").mkdir()
        with (folder / ORIGINAL_FILE).open("w+b") as file:
            np.savez(file, **arrays)
            file.seek(0)
            sha256 = hashlib.file_digest(file, "sha256").hexdigest()
        upload = Upload(folder, sha256, name, ReadOptions(), attributes)
        return add_dataset(service.store, FIRST_USER, upload, service.read_upload).id


def _submit(service: Service, name: str, **given: Any) -> str:
    analysis = analyses()[name]
    key = digest(["demo", name, given])
    submission = Submission(analysis, analysis.parameters(**given), FIRST_USER, idempotency_key=key)
    job, _ = submit(service.store, submission)
    service.announce(job.id)
    return job.id
