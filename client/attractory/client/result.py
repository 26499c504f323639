"""A finished job's result."""

import io
import json
import tempfile
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, TypedDict

from attractory.client.arrays import ALL_ROWS, Arrays
from attractory.client.connection import Connection, route
from attractory.client.display import Section
from attractory.client.errors import NotFoundError
from attractory.client.outlines import result_outline
from attractory.client.record import Caveat, Location, Record, format_of, replacing

if TYPE_CHECKING:
    import xarray as xr

FIGURE_FORMATS = ("png", "svg", "pdf")
RESULT_FORMATS = ("nc", "mat", "npz", "json", "html")


class ArrayInfo(TypedDict):
    name: str
    shape: list[int]
    dims: list[str]
    unit: str
    description: str


@dataclass(frozen=True)
class Figure:
    """A notebook shows it; `save` writes it."""

    _connection: Connection = field(repr=False)
    job: str
    name: str

    def save(self, path: Location) -> None:
        """As .png, .svg or .pdf, by the path's ending."""
        source = self._route(format_of(path, FIGURE_FORMATS))
        with replacing(path) as file:
            self._connection.download(source, file)

    def _repr_png_(self) -> bytes:
        self._connection.download(self._route("png"), picture := io.BytesIO())
        return picture.getvalue()

    def _route(self, format: str) -> str:
        return route("jobs", self.job, "figures", f"{self.name}.{format}")


class Result(Record):
    """`values` is plain JSON data, in which None is what could not be estimated."""

    job: str
    analysis: str
    values: dict[str, Any]
    value_info: list[dict[str, Any]]
    figures: list[str]
    warnings: list[Caveat]
    method: str
    time_unit: str
    provenance: dict[str, Any]

    @classmethod
    def fetch(cls, connection: Connection, id: str) -> Self:
        result = cls(connection, connection.get(route("jobs", id, "result")))
        result.id = result.job
        return result

    @property
    def findings(self) -> list[str]:
        """What was found, in plain sentences; empty for an analysis that writes none."""
        return list(self.values.get("findings", []))

    @property
    def array_info(self) -> dict[str, ArrayInfo]:
        return {info["name"]: info for info in self.json["arrays"]}

    @cached_property
    def arrays(self) -> Arrays:
        return Arrays(self._connection, "jobs", self.id, self.array_info)

    def part(self, name: str) -> Result:
        """One part of an `explore` result, such as `diffusion_map`, as a result of its own."""
        return Result.fetch(self._connection, f"{self.id}.{name.replace('-', '_')}")

    def xarray(self, name: str, rows: slice = ALL_ROWS) -> xr.DataArray:
        """One array with its dimensions and unit, and with the times of its rows."""
        import xarray as xr

        data = self.arrays[name] if rows == ALL_ROWS else self.arrays.fetch(name, rows)
        info, coords = self.array_info[name], {}
        if "row" in info["dims"] and "time" in self.arrays:
            times = self.arrays.fetch("time", rows if info["dims"][0] == "row" else ALL_ROWS)
            coords["time"] = ("row", times, {"units": self.array_info["time"]["unit"]})
        about = {"units": info["unit"], "description": info["description"]}
        return xr.DataArray(data, coords, info["dims"], name, about)

    def to_xarray(self) -> xr.Dataset:
        """All arrays and values at once."""
        import xarray as xr

        with tempfile.TemporaryDirectory() as folder:
            self.save(path := Path(folder, "result.nc"))
            return xr.load_dataset(path)

    def figure(self, name: str | None = None) -> Figure:
        """One of `figures`; the first if none is named."""
        chosen = name or next(iter(self.figures), "")
        if chosen not in self.figures:
            there = ", ".join(self.figures) or "none"
            raise NotFoundError("not_found", f"There is no figure {chosen}; there are {there}.")
        return Figure(self._connection, self.id, chosen)

    def save(self, path: Location) -> None:
        """Everything as .nc, .mat or .npz, the values as .json, or the report as .html."""
        format = format_of(path, RESULT_FORMATS)
        name = "report.html" if format == "html" else f"result.{format}"
        with replacing(path) as file:
            if format == "json":
                file.write(json.dumps(self.json, indent=2).encode())
            else:
                self._connection.download(route("jobs", self.id, name), file)

    def _outline(self) -> list[Section]:
        return result_outline(self.json)
