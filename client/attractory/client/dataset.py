"""An uploaded dataset."""

from functools import cached_property
from typing import TYPE_CHECKING, Any

from attractory.client.arrays import Arrays
from attractory.client.connection import route
from attractory.client.display import Section
from attractory.client.outlines import dataset_outline
from attractory.client.record import Caveat, Record

if TYPE_CHECKING:
    import xarray


class Dataset(Record):
    """How a file was read. Look at its `warnings`, which say what was guessed or left out."""

    name: str
    sha256: str
    format: str
    rows: int
    width: int
    columns: list[str]
    units: list[str]
    dt: float
    time_unit: str
    start: float
    stop: float
    segments: int
    has_weights: bool
    grid: dict[str, Any] | None
    preview: list[list[float | None]]
    warnings: list[Caveat]
    options: dict[str, Any]
    user: str
    created: str

    @property
    def attributes(self) -> dict[str, str]:
        return {entry["name"]: entry["value"] for entry in self.json["attributes"]}

    @cached_property
    def arrays(self) -> Arrays:
        """`values` (rows × width) and `time`, as they were read."""
        return Arrays(self._connection, "datasets", self.id, ("values", "time"))

    def to_xarray(self) -> xarray.DataArray:
        import xarray

        coords: dict[str, Any] = {"time": ("row", self.arrays["time"], {"units": self.time_unit})}
        if len(self.columns) == self.width:
            coords |= {"column": self.columns, "unit": ("column", self.units)}
        values = self.arrays["values"]
        return xarray.DataArray(values, coords, ("row", "column"), self.name, self.attributes)

    def delete(self, *, force: bool = False) -> None:
        """Refused while results rest on it, unless forced: they then stay, but cannot be rerun."""
        self._connection.delete(route("datasets", self.id), {"force": force})

    def _outline(self) -> list[Section]:
        return dataset_outline(self.json)
