"""A result as it is kept: plain values and named arrays, independent of the code that made it."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from attractory.core.results import Caveat
from attractory.core.timeline import Timeline
from attractory.formats.dataset import Columns


@dataclass(frozen=True)
class ArrayInfo:
    name: str
    shape: tuple[int, ...]
    dims: tuple[str, ...]
    unit: str
    description: str


@dataclass(frozen=True)
class PartIndex:
    """What belongs to one part: its arrays (own name to name in the whole) and its warnings."""

    arrays: dict[str, str]
    warnings: tuple[Caveat, ...]


@dataclass(frozen=True)
class Saved:
    """`parameters` has every automatic choice filled in. `arrays` may be memory-mapped."""

    analysis: str
    parameters: dict[str, Any]
    values: dict[str, Any]
    arrays: Mapping[str, np.ndarray]
    array_info: tuple[ArrayInfo, ...]
    warnings: tuple[Caveat, ...]
    dt: float
    time_unit: str
    columns: Columns | None
    parts: dict[str, PartIndex]

    @property
    def timeline(self) -> Timeline:
        return Timeline(self.arrays["time"], self.dt, self.arrays["segment"], self.time_unit)

    @property
    def data_unit(self) -> str:
        return self.columns.unit if self.columns else ""

    def info(self, array: str) -> ArrayInfo:
        return next(entry for entry in self.array_info if entry.name == array)

    def part(self, key: str) -> Self:
        """One of `parts`, as the result of the analysis of that name."""
        index = self.parts[key]
        shared = {name: name for name in ("time", "segment") if name in self.arrays}
        names = shared | index.arrays
        return replace(
            self,
            analysis=key.replace("_", "-"),
            values=self.values[key],
            arrays={own: self.arrays[whole] for own, whole in names.items()},
            array_info=tuple(replace(self.info(whole), name=own) for own, whole in names.items()),
            warnings=index.warnings,
            parts={},
        )
