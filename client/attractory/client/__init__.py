"""The Python client.

lab = Client()
result = lab.run("explore", input=lab.upload("run1.csv"))
"""

from attractory.client.arrays import Arrays
from attractory.client.client import Client
from attractory.client.dataset import Dataset
from attractory.client.errors import (
    AttractoryError,
    ConflictError,
    InvalidInputError,
    JobError,
    NotAllowedError,
    NotFoundError,
    UnavailableError,
    WaitTimeoutError,
)
from attractory.client.job import Job
from attractory.client.result import Figure, Result

__all__ = [
    "Arrays",
    "AttractoryError",
    "Client",
    "ConflictError",
    "Dataset",
    "Figure",
    "InvalidInputError",
    "Job",
    "JobError",
    "NotAllowedError",
    "NotFoundError",
    "Result",
    "UnavailableError",
    "WaitTimeoutError",
]
