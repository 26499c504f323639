"""Uploading, finding and deleting datasets."""

from typing import Annotated

from anyio import to_thread
from fastapi import APIRouter, Query, Request
from pydantic import Field, StringConstraints, field_validator

from attractory.api.problems import documented
from attractory.api.receiving import receive_file
from attractory.api.schemas import Deleted
from attractory.api.service import Caller, Lab
from attractory.formats.dataset import Attribute
from attractory.formats.options import Name, ReadOptions
from attractory.store import datasets, removal
from attractory.store.datasets import ORIGINAL_FILE, Dataset, Upload
from attractory.store.search import Page, Search

router = APIRouter(prefix="/v1/datasets", tags=["Datasets"])

FILE = {"type": "string", "format": "binary"}
UPLOAD_BODY = {
    "required": True,
    "content": {
        "application/octet-stream": {"schema": FILE, "example": "time,a,b\n0,1,2\n0.1,2,3\n"},
        "multipart/form-data": {
            "schema": {"type": "object", "properties": {"file": FILE}, "required": ["file"]}
        },
    },
}

Force = Annotated[bool, Query(description="Delete it even if results rest on it.")]


class UploadOptions(ReadOptions):
    name: Name | None = Field(None, description="The file's name.", examples=["run1.csv"])
    attribute: list[Annotated[str, StringConstraints(max_length=1000)]] = Field(
        [], max_length=200, description="`name=value`; may repeat.", examples=[["drag=3.17"]]
    )

    @field_validator("attribute")
    @classmethod
    def _check_attributes(cls, given: list[str]) -> list[str]:
        names = [text.partition("=")[0].strip() for text in given]
        if not all(names) or not all("=" in text and "\0" not in text for text in given):
            raise ValueError("write each as name=value, such as drag=3.17")
        if len(set(names)) < len(names):
            raise ValueError("each name may be given once")
        return given


@router.post(
    "", status_code=201, openapi_extra={"requestBody": UPLOAD_BODY}, responses=documented(429, 507)
)
async def upload_dataset(
    request: Request, given: Annotated[UploadOptions, Query()], lab: Lab, user: Caller
) -> Dataset:
    """The body is the file itself, or a multipart form that holds it under `file`."""
    options = ReadOptions(**given.model_dump(exclude={"name", "attribute"}))
    attributes = [Attribute(*map(str.strip, text.split("=", 1))) for text in given.attribute]

    with lab.store.storage.scratch() as scratch:
        (folder := scratch / "received").mkdir()
        sha256, file_name = await receive_file(
            request, folder / ORIGINAL_FILE, user, lab.store.storage
        )
        upload = Upload(folder, sha256, given.name or file_name or "upload", options, attributes)
        dataset = await to_thread.run_sync(
            datasets.add_dataset, lab.store, user.name, upload, lab.read_upload, limiter=lab.readers
        )
    request.state.dataset = dataset.id
    return dataset


@router.get("")
async def list_datasets(search: Annotated[Search, Query()], lab: Lab) -> Page[Dataset]:
    """Newest first."""
    return await lab.read(datasets.list_datasets, search)


@router.get("/{id}", responses=documented(404))
async def get_dataset(id: str, lab: Lab) -> Dataset:
    return await lab.read(datasets.get_dataset, id)


@router.delete("/{id}", responses=documented(404, 409))
def delete_dataset(
    id: str, request: Request, lab: Lab, user: Caller, force: Force = False
) -> Deleted:
    """For its owner or an admin."""
    removal.delete_dataset(lab.store, user, id, force=force)
    request.state.dataset = id
    return Deleted(id=id, deleted=True)
