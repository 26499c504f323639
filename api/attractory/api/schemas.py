"""The shapes of replies that only the API knows."""

from functools import reduce
from operator import or_
from typing import Any, Literal

from pydantic import BaseModel, Field, create_model

from attractory.analyses.catalog import analyses
from attractory.core.results import Caveat
from attractory.formats.descriptions import ValueInfo
from attractory.formats.fields import values_model
from attractory.formats.saved import ArrayInfo


class Deleted(BaseModel):
    id: str
    deleted: Literal[True]


class InputProvenance(BaseModel):
    """A dataset's identity, or a job's own provenance; the other fields are empty."""

    id: str
    name: str
    analysis: str
    sha256: str
    options: dict[str, Any]
    reader_version: str
    provenance: Provenance | None


class Provenance(BaseModel):
    inputs: list[InputProvenance]
    parameters: dict[str, Any] = Field(description="With every automatic choice filled in.")
    seed: int
    versions: dict[str, str]
    user: str
    worker: str
    started: str
    finished: str
    reused_from: str = Field(description="The identical job that computed the numbers, or empty.")
    rerun_of: str


class Result(BaseModel):
    job: str
    value_info: list[ValueInfo]
    arrays: list[ArrayInfo]
    figures: list[str]
    warnings: list[Caveat]
    method: str = Field(description="A paragraph for a paper, with the parameters really used.")
    time_unit: str
    provenance: Provenance


def any_result() -> Any:
    """One result schema for each analysis."""
    return reduce(or_, (_typed(name, analysis.result) for name, analysis in analyses().items()))


def _typed(analysis: str, result: type) -> type[Result]:
    fields: dict[str, Any] = {"analysis": Literal[analysis], "values": values_model(result)}
    return create_model(f"{analysis.title().replace('-', '')}Result", __base__=Result, **fields)
