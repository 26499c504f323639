"""The entry point: uploading, submitting and finding."""

import itertools
import os
import re
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Self, TypedDict, Unpack

from attractory.client.connection import Connection, Json, route
from attractory.client.dataset import Dataset
from attractory.client.destination import Destination
from attractory.client.errors import InvalidInputError, NotFoundError
from attractory.client.job import Job
from attractory.client.payloads import name_of, payload_of
from attractory.client.progress import Progress, reporting
from attractory.client.record import Record
from attractory.client.result import Result

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

ID = re.compile(r"(ds|job)_[0-9a-f]{32}(\.\w+)?")
LARGEST_PAGE = 200


class ReadOptions(TypedDict, total=False):
    """What a file may not say plainly. The formats page explains each."""

    dt: float | None
    time_unit: str | None
    variable: str | Sequence[str] | None
    time_axis: int | None
    restarts: Literal["replace", "keep"] | None
    date_order: Literal["dmy", "mdy", "ymd"] | None
    decimal: Literal["point", "comma"] | None
    separator: Literal["comma", "semicolon", "tab", "space", "pipe"] | None
    header: bool | None
    encoding: str | None


class Filters(TypedDict, total=False):
    """`name` is part of a name, and `attribute` is `name` or `name=value`."""

    name: str | None
    attribute: str | Sequence[str] | None
    user: str | None
    since: str | date | None
    until: str | date | None


class Client:
    """A connection to the server at `url`, else at ATTRACTORY_URL, else in the local home.

    The `token` defaults to ATTRACTORY_TOKEN, and for the home's own server to the home's. Once
    the server has answered, an outage of up to `patience` seconds is waited out.
    """

    def __init__(
        self, url: str | None = None, token: str | None = None, *, patience: float = 300
    ) -> None:
        self._connection = Connection(Destination.of(url, token), patience)

    @property
    def url(self) -> str | None:
        return self._connection.destination.address()

    def __repr__(self) -> str:
        return f"<Client {self.url}>"

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._connection.close()

    def upload(
        self,
        data: Any,
        *,
        name: str | None = None,
        time: str | ArrayLike | None = None,
        columns: Sequence[str] | None = None,
        units: str | Sequence[str] | None = None,
        weights: str | ArrayLike | None = None,
        attributes: Mapping[str, object] | None = None,
        progress: Progress = None,
        **options: Unpack[ReadOptions],
    ) -> Dataset:
        """Store a file, a folder, an array, a dict of arrays, a data frame or an xarray object.

        Rows are time. `time` and `weights` name a column or a variable; beside data in memory
        they may be arrays, and `columns` and `units` label its columns.
        """
        either = {"time": time, "weights": weights}
        query: Json = {**options, **{k: v for k, v in either.items() if isinstance(v, str)}}
        beside = {"columns": columns, "units": units, **either}
        beside = {
            key: held for key, held in beside.items() if held is not None and key not in query
        }
        with ExitStack() as stack:
            if isinstance(data, str | os.PathLike):
                path = Path(data).expanduser()
                name = name or name_of(path)
                if beside:
                    raise InvalidInputError(
                        "bad_option",
                        f"A file brings its own {', '.join(beside)}; pick its columns with "
                        "variable=, and give time= or weights= as a name.",
                    )
            else:
                from attractory.client.packing import pack

                path = Path(stack.enter_context(tempfile.TemporaryDirectory()), "data")
                name, query = name or type(data).__name__, pack(data, beside, query, path)
            payload, report = payload_of(path), stack.enter_context(reporting(progress))
            size = payload.size

            def chunks() -> Iterator[bytes]:
                sent = 0
                for chunk in payload.chunks():
                    yield chunk
                    sent += len(chunk)
                    if report:
                        report(sent / size, f"{'sending' if sent < size else 'reading'} {name}")

            pairs = [f"{key}={value}" for key, value in (attributes or {}).items()]
            query = {key: self._plain(held) for key, held in query.items()}
            query |= {"name": name, "attribute": pairs}
            reply = self._connection.upload(route("datasets"), query, chunks, size)
        return Dataset(self._connection, reply)

    def submit(self, analysis: str, /, *, reuse: bool = True, **parameters: Any) -> Job:
        """Start a job. Inputs are datasets, jobs, results, their IDs, or data to upload as it is.

        With `reuse`, an identical earlier job's result is taken over.
        """
        body = self._plain(parameters)
        reply = self._connection.post(route("analyses", analysis), body, {"reuse": reuse})
        return Job(self._connection, reply)

    def run(
        self,
        analysis: str,
        /,
        *,
        reuse: bool = True,
        timeout: float | None = None,
        progress: Progress = None,
        **parameters: Any,
    ) -> Result:
        """`submit`, then wait for the result."""
        job = self.submit(analysis, reuse=reuse, **parameters)
        try:
            return job.result(timeout, progress=progress)
        except KeyboardInterrupt as interrupt:
            interrupt.add_note(f"The job goes on; follow or cancel it through job({job.id!r}).")
            raise

    def analyses(self) -> dict[str, Json]:
        """Each analysis's summary, figures, and the JSON Schema of its parameters."""
        return {item["name"]: item for item in self._connection.get(route("analyses"))["items"]}

    def dataset(self, id: str) -> Dataset:
        return Dataset(
            self._connection, self._connection.get(route("datasets", _checked(id, "ds_")))
        )

    def job(self, id: str) -> Job:
        return Job(self._connection, self._connection.get(route("jobs", _checked(id, "job_"))))

    def result(self, id: str) -> Result:
        """The result of a job that has succeeded, or with `<job>.<part>` one part of it."""
        return Result.fetch(self._connection, _checked(id, "job_"))

    def datasets(self, *, limit: int | None = None, **filters: Unpack[Filters]) -> list[Dataset]:
        """Everyone's datasets that match, newest first."""
        return [Dataset(self._connection, item) for item in self._list("datasets", limit, filters)]

    def jobs(
        self,
        *,
        analysis: str | None = None,
        status: str | None = None,
        input: Record | str | None = None,
        sweep: Record | str | None = None,
        limit: int | None = None,
        **filters: Unpack[Filters],
    ) -> list[Job]:
        """Everyone's jobs that match, newest first. A job may rest on its `input` indirectly."""
        ids = {"input": getattr(input, "id", input), "sweep": getattr(sweep, "id", sweep)}
        query = {"analysis": analysis, "status": status, **ids, **filters}
        return [Job(self._connection, item) for item in self._list("jobs", limit, query)]

    def _list(self, kind: str, limit: int | None, filters: Mapping[str, object]) -> list[Json]:
        def items() -> Iterator[Json]:
            query = {**filters, "limit": min(limit or LARGEST_PAGE, LARGEST_PAGE), "cursor": None}
            while query["cursor"] != "":
                page = self._connection.get(route(kind), query)
                yield from page["items"]
                query["cursor"] = page["next"]

        return list(itertools.islice(items(), limit))

    def _plain(self, given: Any, name: str = "") -> Any:
        """As JSON data, with IDs in place of records and of the data that this uploads."""
        if isinstance(given, Record):
            return given.id
        if isinstance(given, list | tuple | range):
            return [self._plain(item, name) for item in given]
        is_id = given is None or (isinstance(given, str) and ID.fullmatch(given))
        if isinstance(given, os.PathLike) or (name in ("input", "inputs", "each") and not is_id):
            return self.upload(given).id
        if isinstance(given, Mapping):
            return {key: self._plain(held, key) for key, held in given.items()}
        if hasattr(given, "tolist"):
            return given.tolist()
        if isinstance(given, str | float | int | None):
            return given
        raise InvalidInputError(
            "bad_parameter", f"{name} must be a number, text or a list, not {type(given).__name__}."
        )


def _checked(id: str, prefix: str) -> str:
    if not re.fullmatch(rf"{prefix}[\w.-]+", str(id)):
        raise NotFoundError(
            "not_found",
            f"{id!r} is not an ID that starts with {prefix}; list the datasets or jobs to find "
            "one, or inspect or upload a file.",
        )
    return id
