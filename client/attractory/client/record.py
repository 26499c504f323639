"""What datasets, jobs and results have in common."""

import os
import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import IO, TypedDict

from attractory.client.connection import Connection, Json
from attractory.client.display import Section, as_html, as_text
from attractory.client.errors import InvalidInputError

type Location = str | os.PathLike[str]


class Caveat(TypedDict):
    code: str
    message: str


class Record:
    """Something on the server. The fields of its `json` are attributes."""

    id: str

    def __init__(self, connection: Connection, json: Json) -> None:
        self._connection = connection
        self._take(json)

    def _take(self, json: Json) -> None:
        self.json = json
        vars(self).update({key: held for key, held in json.items() if not hasattr(type(self), key)})

    def _outline(self) -> list[Section]:
        raise NotImplementedError

    def __str__(self) -> str:
        return as_text(self._outline())

    def __repr__(self) -> str:
        facts = [repr(self.json[key]) for key in ("analysis", "name", "status") if key in self.json]
        return f"<{type(self).__name__} {' '.join([self.id, *facts])}>"

    def _repr_html_(self) -> str:
        return as_html(self._outline())


def format_of(path: Location, formats: Sequence[str]) -> str:
    format = Path(path).suffix[1:].lower()
    if format not in formats:
        endings = ", ".join(f".{known}" for known in formats)
        raise InvalidInputError("bad_format", f"The name {path} must end in one of {endings}.")
    return format


@contextmanager
def replacing(path: Location) -> Iterator[IO[bytes]]:
    """A file that takes the place of `path` only once it is whole."""
    target = Path(path).expanduser()
    draft = target.with_name(f".{uuid.uuid4().hex}.part")
    try:
        with draft.open("xb") as file:
            yield file
        draft.replace(target)
    except OSError as error:
        raise InvalidInputError(
            "unwritable", f"{path} cannot be written: {error.strerror}."
        ) from None
    finally:
        draft.unlink(missing_ok=True)
