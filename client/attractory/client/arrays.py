"""Arrays that stay on the server until they are asked for."""

import tempfile
from collections.abc import Iterable, Iterator, Mapping
from typing import TYPE_CHECKING

from attractory.client.connection import Connection, route
from attractory.client.errors import InvalidInputError, NotFoundError
from attractory.client.record import Location, format_of, replacing

if TYPE_CHECKING:
    import numpy as np

ARRAY_FORMATS = ("npy", "csv", "json")
ALL_ROWS = slice(None)


class NoSuchArrayError(NotFoundError, KeyError):
    """A `KeyError` too, as a mapping's methods expect."""


class Arrays(Mapping[str, "np.ndarray"]):
    """NumPy arrays by name. Each is fetched when it is first used, and then kept."""

    def __init__(self, connection: Connection, kind: str, id: str, names: Iterable[str]) -> None:
        self._connection, self._owner = connection, (kind, id)
        self._held: dict[str, np.ndarray | None] = dict.fromkeys(names)

    def __getitem__(self, name: str) -> np.ndarray:
        if (array := self._held.get(name)) is None:
            array = self._held[name] = self.fetch(name)
        return array

    def __contains__(self, name: object) -> bool:
        return name in self._held

    def __iter__(self) -> Iterator[str]:
        return iter(self._held)

    def __len__(self) -> int:
        return len(self._held)

    def __repr__(self) -> str:
        return f"<Arrays {', '.join(self)}>"

    def fetch(self, name: str, rows: slice = ALL_ROWS) -> np.ndarray:
        """A fresh copy. Only the given rows cross the network."""
        import numpy as np

        with tempfile.TemporaryFile() as file:
            self._connection.download(self._route(name, "npy"), file, _window(rows))
            array: np.ndarray = np.load(file, allow_pickle=False)
        return array

    def save(self, name: str, path: Location, rows: slice = ALL_ROWS) -> None:
        """Write it as .npy, .csv or .json, by the path's ending."""
        source = self._route(name, format_of(path, ARRAY_FORMATS))
        with replacing(path) as file:
            self._connection.download(source, file, _window(rows))

    def _route(self, name: str, format: str) -> str:
        if name not in self:
            there = ", ".join(self) or "none"
            raise NoSuchArrayError("not_found", f"There is no array {name}; there are {there}.")
        return route(*self._owner, "arrays", f"{name}.{format}")


def _window(rows: slice) -> dict[str, int | None]:
    if not isinstance(rows, slice):
        raise InvalidInputError("bad_parameter", "rows must be a slice, such as slice(0, 100).")
    return {"start": rows.start, "stop": rows.stop, "step": rows.step}
